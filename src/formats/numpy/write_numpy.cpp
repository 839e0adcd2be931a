#include <algorithm>

#include "core/text.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/file/output_file.hpp"
#include "formats/file/zip_writer.hpp"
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
  Index width = 1;
  for (const std::string& text : texts) width = std::max(width, letter_count(text));
  std::string padded;
  for (const std::string& text : texts) {
    if (text.find('\0') != std::string::npos) {
      fail("NumPy strings cannot hold {}. Write .csv instead.", excerpt(text));
    }
    padded.append(text).append(width - letter_count(text), '\0');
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
  ZipWriter zip(path);
  const ByteSink put = [&](std::string_view bytes) { zip.write(bytes); };
  for (const Column& column : table.columns) {
    zip.start_member((column.name == "e" ? "embeddings" : column.name) + ".npy",
                     ZipWriter::Packing::stored);
    std::visit([&](const auto& values) { put_values(put, values); }, column.values);
  }
  zip.commit();
}

}  // namespace graphkeel
