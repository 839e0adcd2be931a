#include <minizip/zip.h>

#include <algorithm>

#include "formats/file/file_bytes.hpp"
#include "formats/file/output_file.hpp"
#include "formats/numpy/numpy_array.hpp"
#include "formats/writers.hpp"

namespace graphkeel {
namespace {

using ByteSink = std::function<void(std::string_view)>;

void put_array(const ByteSink& put, std::string_view type, const std::string& shape,
               const void* data, std::size_t size) {
  constexpr std::size_t kBeforeHeader = 10;  // the magic, the version and the header's length
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
  header.resize(128 - kBeforeHeader - 1, ' ');
  header += '\n';
  put(std::string(kNpyMagic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header);
  put({static_cast<const char*>(data), size});
}

void put_values(const ByteSink& put, const Vectors& vectors) {
  put_array(put, "f4", fmt::format("{}, {}", vectors.rows, vectors.width), vectors.data.get(),
            sizeof(float) * vectors.rows * vectors.width);
}

template <class Number>
void put_values(const ByteSink& put, const std::vector<Number>& values) {
  put_array(put, std::is_integral_v<Number> ? "i8" : "f8", fmt::format("{},", values.size()),
            values.data(), sizeof(Number) * values.size());
}

void put_values(const ByteSink& put, const Line& texts) {
  const auto letters = [](const std::string& text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  Index width = 1;
  for (const std::string& text : texts) width = std::max(width, letters(text));
  std::string padded;
  for (const std::string& text : texts) {
    if (text.find('\0') != std::string::npos) {
      fail("NumPy strings cannot hold {}. Write .csv instead.", excerpt(text));
    }
    padded.append(text).append(width - letters(text), '\0');
  }
  const Converted wide = convert_text(padded, "UTF-8", "UTF-32LE");
  if (!wide.complete) fail("NumPy strings cannot hold text that is not UTF-8. Write .csv instead.");
  put_array(put, fmt::format("U{}", width), fmt::format("{},", texts.size()), wide.bytes.data(),
            wide.bytes.size());
}

}  // namespace

void write_npy_with_ids(const Line& ids, const Vectors& vectors,
                        const std::filesystem::path& path) {
  OutputFile array(path);
  OutputFile lines(ids_path(path));
  for (const std::string& id : ids) {
    if (id.find_first_of("\r\n") != std::string::npos) {
      fail("A list of ids cannot hold {}, which has a line break. Write .npz instead.",
           excerpt(id));
    }
    lines.write(id + '\n');
  }
  put_values([&](std::string_view bytes) { array.write(bytes); }, vectors);
  array.flush();
  lines.flush();
  // The old array goes first, so that a kill never leaves it beside the new ids.
  array.remove_old();
  lines.commit();
  array.commit();
}

void write_npz(const Table& table, const std::filesystem::path& path) {
  OutputFile file(path);
  const auto close_zip = [](zipFile zip) { return zipClose(zip, nullptr); };
  std::unique_ptr<void, decltype(close_zip)> zip(
      zipOpen64(file.working_path().c_str(), APPEND_STATUS_CREATE));
  const auto require = [&](bool written) {
    if (!written) fail_on_file("write", path);
  };
  require(zip != nullptr);
  const auto put = [&](std::string_view bytes) {
    constexpr std::size_t kMax = 1 << 30;
    for (std::size_t at = 0; at < bytes.size(); at += kMax) {
      const std::string_view part = bytes.substr(at, kMax);
      require(zipWriteInFileInZip(zip.get(), part.data(), part.size()) == ZIP_OK);
    }
  };
  for (const Column& column : table.columns) {
    const std::string member = (column.name == "e" ? "embeddings" : column.name) + ".npy";
    zip_fileinfo undated = {};
    undated.tmz_date = {.tm_mday = 1, .tm_year = 1980};
    require(zipOpenNewFileInZip64(zip.get(), member.c_str(), &undated, nullptr, 0, nullptr, 0,
                                  nullptr,
                                  /*method=*/0, /*level=*/0, /*zip64=*/1) == ZIP_OK);
    std::visit([&](const auto& values) { put_values(put, values); }, column.values);
    require(zipCloseFileInZip(zip.get()) == ZIP_OK);
  }
  require(close_zip(zip.release()) == ZIP_OK);
  file.commit();
}

}  // namespace graphkeel
