#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace graphkeel {

/// Writes through a temporary name, so that the file appears whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Calls `write` with an empty folder, then moves `names` from there into `folder` in their order.
/// So a full disk replaces none of a set of files. The caller holds the lock on `folder`.
void write_together(const std::filesystem::path& folder, const std::vector<std::string>& names,
                    const std::function<void(const std::filesystem::path&)>& write);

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
