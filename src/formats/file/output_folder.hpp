#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace graphkeel {

/// Within a folder, where its new files wait for each other. A FolderLock removes an abandoned one.
constexpr const char* kStagingFolder = ".graphkeel-staging";

/// Writes through a temporary name, so that the file appears whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Throws what writing there would, so that no work is done in vain. It leaves nothing behind.
void require_writable(const std::filesystem::path& path);

/// Calls `write` with an empty folder, then moves `names` from there into `folder`, which loses
/// any of them but the first that was not written. So a full disk
/// replaces none of them. The others derive from the first: their old versions go before it is
/// replaced, so that a kill never leaves old beside new. The caller holds the lock on `folder`.
void write_together(const std::filesystem::path& folder, const std::vector<std::string>& names,
                    const std::function<void(const std::filesystem::path&)>& write);

/// Whether such a kill left `folder` without one of them.
bool was_left_half_written(const std::filesystem::path& folder);

/// Creates a folder and keeps other writers out of it; throws Error if one is already there.
/// A folder that it created and that is still empty at the end is removed again.
class FolderLock {
 public:
  explicit FolderLock(std::filesystem::path folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::filesystem::path folder_;
  bool created_ = false;
  int descriptor_ = -1;
};

}  // namespace graphkeel
