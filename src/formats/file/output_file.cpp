#include "formats/file/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "core/errors.hpp"
#include "formats/file/file_bytes.hpp"

namespace graphkeel {
namespace {

constexpr std::size_t kWriteBlock = 1 << 18;
constexpr std::string_view kHiddenPrefix = ".graphkeel-partial-";

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  struct stat old = {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (path_ == "-") {
    std::fflush(stdout);
    path_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    std::error_code ignored;
    if (exists && std::filesystem::is_symlink(path_, ignored)) {
      path_ = std::filesystem::canonical(path_, ignored);
    }
    for (int attempt = 0; descriptor_ < 0 && (attempt == 0 || errno == EEXIST); ++attempt) {
      hidden_ = folder_of(path_) / fmt::format("{}{}-{}", kHiddenPrefix, getpid(), attempt);
      descriptor_ = open(hidden_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor_ >= 0) {
      flock(descriptor_, LOCK_EX | LOCK_NB);  // tells remove_abandoned that it is in use
      if (exists) fchmod(descriptor_, old.st_mode & 0777);
    }
  }
  if (descriptor_ < 0) fail_on_file("write", path_);
}

OutputFile::~OutputFile() {
  if (!hidden_.empty()) unlink(hidden_.c_str());
  close(descriptor_);
}

void OutputFile::write_through(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_on_file("write", path_);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void OutputFile::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kWriteBlock) flush();
  if (bytes.size() > kWriteBlock) {
    write_through(bytes);
  } else {
    buffer_ += bytes;
  }
}

void OutputFile::commit() {
  flush();
  if (hidden_.empty()) return;
  // Without the sync, a power cut could leave the new name on a file with nothing in it.
  if (fsync(descriptor_) != 0 || rename(hidden_.c_str(), path_.c_str()) != 0) {
    fail_on_file("write", path_);
  }
  hidden_.clear();
}

void OutputFile::remove_old() const {
  if (!hidden_.empty()) unlink(path_.c_str());
}

void OutputFile::remove_abandoned(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with(kHiddenPrefix)) continue;
    const int descriptor = open(entry.path().c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
    close(descriptor);
  }
}

}  // namespace graphkeel
