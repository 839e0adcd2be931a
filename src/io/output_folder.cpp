#include "io/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "core/errors.hpp"
#include "io/file_bytes.hpp"
#include "io/output_file.hpp"

namespace graphkeel {

void write_file(const std::filesystem::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

FolderLock::FolderLock(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::error_code problem;
  created_ = std::filesystem::create_directories(folder_, problem);
  errno = problem.value();
  if (!problem) descriptor_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) fail_on_file("create the folder", folder_);
  // The lock is on the folder itself and ends with the process, so a kill leaves none behind.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    fail<Error>("Another process is writing to {}. Wait for it, or choose another folder.",
                folder_.string());
  }
  OutputFile::remove_abandoned(folder_);
}

FolderLock::~FolderLock() {
  if (created_) rmdir(folder_.c_str());  // fails unless it is empty
  close(descriptor_);
}

}  // namespace graphkeel
