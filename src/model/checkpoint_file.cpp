#include "model/checkpoint_file.hpp"

#include <cerrno>

#include "core/errors.hpp"
#include "formats/file/tensor_file.hpp"

namespace graphkeel {
namespace {

bool lacks_room(const FileError& error) {
  return error.code().value() == ENOSPC || error.code().value() == EDQUOT;
}

}  // namespace

std::filesystem::path CheckpointFile::in(const std::filesystem::path& folder) {
  return folder / "checkpoint.safetensors";
}

CheckpointFile::CheckpointFile(const std::filesystem::path& folder,
                               std::map<std::string, std::string> identity, Context context)
    : path_(in(folder)), identity_(std::move(identity)), context_(std::move(context)) {}

void CheckpointFile::write(const Tensors& state) {
  try {
    write_tensor_file({state, identity_}, path_);
  } catch (const FileError& error) {
    if (!lacks_room(error) && error.code().value() != EFBIG) throw;
    if (thread_ == std::this_thread::get_id() && !std::exchange(has_warned_, true))
      context_.warn(fmt::format("{} The fit goes on without this checkpoint.", error.what()));
  }
}

void CheckpointFile::replace_by(const std::function<void()>& write_model, Journal& journal) {
  try {
    write_model();
  } catch (const FileError& error) {
    if (!lacks_room(error) || !std::filesystem::exists(path_)) throw;
    const TensorFile earlier = read_tensor_file(path_);
    std::filesystem::remove(path_);
    try {
      write_model();
    } catch (...) {
      journal.flush(true);
      if (!std::filesystem::exists(path_)) write(earlier.tensors);
      throw;
    }
  }
  journal.reach(nullptr, "");
  std::filesystem::remove(path_);
}

}  // namespace graphkeel
