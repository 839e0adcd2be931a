#include "io/file/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>

#include "core/errors.hpp"
#include "io/file/file_bytes.hpp"
#include "io/file/output_file.hpp"

namespace graphkeel {
namespace {

constexpr const char* kStagingFolder = ".graphkeel-staging";

}  // namespace

void write_file(const std::filesystem::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

void write_together(const std::filesystem::path& folder, const std::vector<std::string>& names,
                    const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path staging = folder / kStagingFolder;
  const auto remove = [](const std::filesystem::path* path) {
    std::error_code ignored;
    std::filesystem::remove_all(*path, ignored);
  };
  const std::unique_ptr<const std::filesystem::path, decltype(remove)> cleanup(&staging);
  if (mkdir(staging.c_str(), 0777) != 0) fail_on_file("write to", folder);
  try {
    write(staging);
  } catch (const FileError& error) {
    errno = error.code().value();
    fail_on_file("write to", folder);
  }
  for (const std::string& name : names) {
    struct stat old = {};
    if (stat((folder / name).c_str(), &old) == 0)
      chmod((staging / name).c_str(), old.st_mode & 0777);
    if (rename((staging / name).c_str(), (folder / name).c_str()) != 0)
      fail_on_file("write", folder / name);
  }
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
  std::filesystem::remove_all(folder_ / kStagingFolder, problem);
}

FolderLock::~FolderLock() {
  if (created_) rmdir(folder_.c_str());  // fails unless it is empty
  close(descriptor_);
}

}  // namespace graphkeel
