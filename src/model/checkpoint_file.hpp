// A fit's checkpoint on disk, which never takes the room that its model needs.
#pragma once

#include <filesystem>
#include <thread>

#include "core/journal.hpp"

namespace graphkeel {

class CheckpointFile {
 public:
  static std::filesystem::path in(const std::filesystem::path& folder);

  /// `identity` is its metadata. Only the thread that makes this calls the context's hooks.
  CheckpointFile(const std::filesystem::path& folder, std::map<std::string, std::string> identity,
                 Context context);

  /// On a full disk, the earlier one stays, and the fit goes on with a warning.
  void write(const Tensors& state);

  /// Calls `write_model`, and removes the checkpoint. If the disk is too full for both, it tries
  /// again without the checkpoint. If that fails too, it puts the journal's latest in its place.
  void replace_by(const std::function<void()>& write_model, Journal& journal);

 private:
  std::filesystem::path path_;
  std::map<std::string, std::string> identity_;
  Context context_;
  std::thread::id thread_ = std::this_thread::get_id();
  bool has_warned_ = false;
};

}  // namespace graphkeel
