#include "formats/numpy/numpy_array.hpp"

#include <bit>

#include "core/matrix.hpp"
#include "core/text.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

std::uint64_t unsigned_from(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

/// In the header, a Python dictionary, what follows `key` and the next `open` up to `close`.
std::string_view header_value(std::string_view header, std::string_view key, char open,
                              char close) {
  const std::size_t at = header.find(key);
  const std::size_t begin = at == std::string_view::npos ? at : header.find(open, at + key.size());
  if (begin == std::string_view::npos) return "?";
  header.remove_prefix(begin + 1);
  return header.substr(0, header.find(close));
}

/// -1 unless it is digits, and few enough that products of sizes stay exact in a double.
Index size_in(std::string_view text) {
  return is_digits(text) && text.size() <= 10 ? std::stoll(std::string(text)) : -1;
}

}  // namespace

NumpyArray::NumpyArray(Bytes bytes, std::string name)
    : bytes_(std::move(bytes)), name_(std::move(name)) {
  const std::string_view all = bytes_;
  if (all.size() < 12 || !all.starts_with(kNpyMagic)) fail("{} is not a NumPy array.", name_);
  const Index length_size = all[6] == 1 ? 2 : 4;  // by the format's version
  const auto length = static_cast<Index>(unsigned_from(all.substr(8, length_size), false));
  start_ = 8 + length_size + length;
  read_header(all.substr(8 + length_size, length));
  const double needed =
      static_cast<double>(rows_) * static_cast<double>(cols_) * static_cast<double>(element_size_);
  if (needed > static_cast<double>(std::ssize(all) - start_)) {
    fail("{} is cut short: it lacks some of its {} by {} values.", name_, rows_, cols_);
  }
  if (needed == 0) rows_ = cols_ = 0;
}

void NumpyArray::read_header(std::string_view header) {
  const std::string_view type = header_value(header, "'descr'", '\'', '\'');
  if (type.size() >= 3) {
    big_endian_ = type[0] == '>';
    kind_ = type[1];
    element_size_ = size_in(type.substr(2)) * (kind_ == 'U' ? 4 : 1);
  }
  const bool is_word = element_size_ > 0 && element_size_ <= 8 &&
                       std::has_single_bit(static_cast<unsigned>(element_size_));
  const bool is_number =
      is_word && (holds_integers() || kind_ == 'b' || (kind_ == 'f' && element_size_ > 1));
  const bool is_record = header.find("'descr': [") != std::string_view::npos;
  if (is_record || !(is_number || (holds_text() && element_size_ > 0))) {
    fail("{} holds {}. Save an array of numbers or strings, as array.astype(str) makes.", name_,
         type == "|O" ? "pickled Python objects" : "values of another type");
  }
  by_columns_ =
      header_value(header, "'fortran_order'", ':', ',').find("True") != std::string_view::npos;
  const Line shape = split_list(header_value(header, "'shape'", '(', ')'));
  if (shape.size() > 2) fail("{} has {} dimensions. Reshape it to two.", name_, shape.size());
  if (!shape.empty()) rows_ = size_in(shape[0]);
  if (shape.size() == 2) cols_ = size_in(shape[1]);
  if (rows_ < 0 || cols_ < 0) fail("{} is damaged: its shape cannot be read.", name_);
}

void NumpyArray::transpose() {
  std::swap(rows_, cols_);
  by_columns_ = !by_columns_;
}

std::string_view NumpyArray::element(Index row, Index column) const {
  const Index at = by_columns_ ? column * rows_ + row : row * cols_ + column;
  return std::string_view(bytes_).substr(start_ + at * element_size_, element_size_);
}

std::uint64_t NumpyArray::bits(Index row, Index column) const {
  return unsigned_from(element(row, column), big_endian_);
}

Index NumpyArray::integer(Index row, Index column) const {
  const Index unused = kind_ == 'i' ? 64 - 8 * element_size_ : 0;  // shifts extend the sign
  return static_cast<Index>(bits(row, column) << unused) >> unused;
}

double NumpyArray::number(Index row, Index column) const {
  if (holds_text()) fail("{} holds strings where numbers are needed.", name_);
  if (kind_ == 'i') return static_cast<double>(integer(row, column));
  const std::uint64_t raw = bits(row, column);
  if (kind_ != 'f') return static_cast<double>(raw);
  if (element_size_ == 2) return half_value(static_cast<std::uint16_t>(raw));
  return element_size_ == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(raw))
                            : std::bit_cast<double>(raw);
}

std::vector<Index> NumpyArray::integers(Index column) const {
  if (!holds_integers()) fail("{} must hold integers.", name_);
  std::vector<Index> values(rows_);
  for (Index row = 0; row < rows_; ++row) values[row] = integer(row, column);
  return values;
}

Line NumpyArray::texts(Index column) const {
  Line values;
  if (!holds_text()) {
    std::string buffer;
    for (Index row = 0; row < rows_; ++row) {
      if (kind_ == 'f') {
        values.emplace_back(Cell{{}, number(row, column)}.spelled(buffer));
      } else {
        values.push_back(kind_ == 'i' ? std::to_string(integer(row, column))
                                      : std::to_string(bits(row, column)));
      }
    }
    return values;
  }
  // Strings are padded with NUL. They are converted at once, with one NUL after each.
  const std::string nul(kind_ == 'U' ? 4 : 1, '\0');
  std::string joined;
  for (Index row = 0; row < rows_; ++row) {
    const std::string_view padded = element(row, column);
    std::size_t length = 0;
    while (length < padded.size() && !padded.substr(length).starts_with(nul)) length += nul.size();
    joined.append(padded.substr(0, length)).append(nul);
  }
  const char* wide = big_endian_ ? "UTF-32BE" : "UTF-32LE";
  const Converted text = convert_text(joined, kind_ == 'U' ? wide : "UTF-8", "UTF-8");
  if (!text.complete) fail("{} holds a string that is not Unicode.", name_);
  for (std::size_t at = 0; at < text.bytes.size(); at += values.back().size() + 1) {
    values.emplace_back(text.bytes.c_str() + at);
  }
  return values;
}

Column NumpyArray::column(Index column, std::string title) const {
  if (holds_text() || (kind_ == 'u' && element_size_ == 8))
    return {std::move(title), texts(column)};
  if (holds_integers()) return {std::move(title), integers(column)};
  std::vector<double> values(rows_);
  for (Index row = 0; row < rows_; ++row) values[row] = number(row, column);
  return {std::move(title), std::move(values)};
}

Vectors NumpyArray::vectors() const {
  require_room(4.0 * static_cast<double>(rows_ * cols_), name_);
  Matrix matrix(rows_, cols_);
  for (Index row = 0; row < rows_; ++row) {
    for (Index column = 0; column < cols_; ++column) {
      matrix(row, column) = static_cast<float>(number(row, column));
    }
  }
  return {{matrix.storage(), matrix.row(0)}, rows_, cols_};
}

}  // namespace graphkeel
