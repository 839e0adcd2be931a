#include "formats/file/zip_writer.hpp"

#include <minizip/zip.h>

#include "formats/file/file_bytes.hpp"

namespace graphkeel {

ZipWriter::ZipWriter(std::filesystem::path path)
    : path_(std::move(path)),
      file_(path_),
      zip_(zipOpen64(file_.working_path().c_str(), APPEND_STATUS_CREATE),
           [](zipFile zip) { return zipClose(zip, nullptr); }) {
  require(zip_ != nullptr);
}

void ZipWriter::start_member(const std::string& name, Packing packing) {
  const bool is_stored = packing == Packing::stored;
  zip_fileinfo undated = {};
  undated.tmz_date = {.tm_mday = 1, .tm_year = 1980};
  require(zipOpenNewFileInZip64(zip_.get(), name.c_str(), &undated, nullptr, 0, nullptr, 0, nullptr,
                                is_stored ? 0 : Z_DEFLATED, is_stored ? 0 : Z_BEST_SPEED,
                                /*zip64=*/is_stored ? 1 : 0) == ZIP_OK);
}

void ZipWriter::write(std::string_view bytes) {
  constexpr std::size_t kMax = 1 << 30;
  for (std::size_t at = 0; at < bytes.size(); at += kMax) {
    const std::string_view part = bytes.substr(at, kMax);
    require(zipWriteInFileInZip(zip_.get(), part.data(), part.size()) == ZIP_OK);
  }
}

void ZipWriter::commit() {
  require(zipClose(zip_.release(), nullptr) == ZIP_OK);
  file_.commit();
}

void ZipWriter::require(bool written) const {
  if (!written) fail_on_file("write", path_);
}

}  // namespace graphkeel
