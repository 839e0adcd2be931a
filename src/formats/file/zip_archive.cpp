#include "formats/file/zip_archive.hpp"

#include <minizip/unzip.h>

#include <cstdio>
#include <filesystem>
#include <map>

#include "formats/file/file_bytes.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {

struct ZipArchive::State {
  Bytes bytes;
  std::unique_ptr<void, int (*)(unzFile)> zip{nullptr, unzClose};
  std::map<std::string, unz64_file_pos> places = {};
  Index unpacked = 0;
};

ZipArchive::ZipArchive(Bytes bytes, std::string name)
    : name_(std::move(name)), state_(std::make_shared<State>(State{std::move(bytes)})) {
  zlib_filefunc64_def functions = {};
  fill_fopen64_filefunc(&functions);
  functions.zopen64_file = [](void* /*unused*/, const void* file, int /*mode*/) -> void* {
    const auto* contents = static_cast<const std::string*>(file);
    return fmemopen(const_cast<char*>(contents->data()), contents->size(), "rb");
  };
  state_->zip.reset(unzOpen2_64(&state_->bytes, &functions));
  unzFile zip = state_->zip.get();
  if (zip == nullptr) refuse_damaged();
  for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
    char letters[1024] = {};
    unzGetCurrentFileInfo64(zip, nullptr, letters, sizeof letters - 1, nullptr, 0, nullptr, 0);
    const std::string member = letters;
    const std::string file = std::filesystem::path(member).filename();
    if (file.empty() || file.starts_with("._") || file == ".DS_Store" || file == "Thumbs.db" ||
        file == "desktop.ini")
      continue;
    members_.push_back(member);
    unzGetFilePos64(zip, &state_->places[member]);
  }
}

Index ZipArchive::size() const { return std::ssize(state_->bytes); }

bool ZipArchive::has(const std::string& member) const { return state_->places.contains(member); }

Bytes ZipArchive::read(const std::string& member) {
  if (!has(member))
    fail("{} has no {}. It holds {}.", name_, excerpt(member), excerpts(members_, 12));
  unzFile zip = state_->zip.get();
  unz_file_info64 info = {};
  if (unzGoToFilePos64(zip, &state_->places[member]) != UNZ_OK ||
      unzGetCurrentFileInfo64(zip, &info, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK)
    refuse_damaged();
  if ((info.flag & 1) != 0 ||
      (info.compression_method != 0 && info.compression_method != Z_DEFLATED))
    fail("{} is encrypted, or packed by another method than Deflate. Unpack it first.", name_);
  if (unzOpenCurrentFile(zip) != UNZ_OK) refuse_damaged();
  Bytes all;
  char block[1 << 16];
  int count = 0;
  while ((count = unzReadCurrentFile(zip, block, sizeof block)) > 0) {
    all.append(block, count);
    check_unpacked_size(state_->unpacked += count, std::ssize(state_->bytes), name_);
  }
  if (unzCloseCurrentFile(zip) != UNZ_OK || count < 0 || all.size() != info.uncompressed_size)
    refuse_damaged();
  return all;
}

void ZipArchive::refuse_damaged() const {
  fail("{} is a damaged or incomplete zip file. Copy it again.", name_);
}

}  // namespace graphkeel
