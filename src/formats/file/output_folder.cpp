#include "formats/file/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <span>

#include "core/errors.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/file/output_file.hpp"

namespace graphkeel {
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
  }
  for (const std::string& name : std::span(names).subspan(1)) {
    if (unlink((folder / name).c_str()) != 0 && errno != ENOENT)
      fail_on_file("write", folder / name);
  }
  // Where there is no old one, the first comes last, so that a folder which has it is complete.
  const std::size_t start = access((folder / names[0]).c_str(), F_OK) == 0 ? 0 : 1;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const std::string& name = names[(start + k) % names.size()];
    if (access((staging / name).c_str(), F_OK) != 0) continue;  // the old one has gone
    if (rename((staging / name).c_str(), (folder / name).c_str()) != 0)
      fail_on_file("write", folder / name);
  }
}

bool was_left_half_written(const std::filesystem::path& folder) {
  std::error_code unknown;
  const std::filesystem::directory_iterator staged(folder / kStagingFolder, unknown);
  return std::any_of(begin(staged), end(staged), [&](const std::filesystem::path& file) {
    return !file.filename().string().starts_with('.') &&
           !std::filesystem::exists(folder / file.filename(), unknown);
  });
}

void require_writable(const std::filesystem::path& path) {
  std::error_code unknown;
  // Opening a pipe would wait for its reader, and closing it would end that reader.
  if (path != "-" && !std::filesystem::is_other(path, unknown)) const OutputFile trial(path);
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
