// One array in NumPy's .npy format.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/array.hpp"
#include "formats/table/row_source.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// NAME.ids.txt, which gives the rows of NAME.npy their ids, one a line.
inline std::filesystem::path ids_path(std::filesystem::path npy) {
  return npy.replace_extension(".ids.txt");
}

/// Booleans, integers, floats or strings, in up to two dimensions. A vector is one column.
class NumpyArray {
 public:
  /// Throws InputError for a damaged file and for other arrays. Pickles are never opened.
  NumpyArray(Bytes bytes, std::string name);

  const std::string& name() const { return name_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  bool holds_text() const { return kind_ == 'U' || kind_ == 'S'; }
  bool holds_integers() const { return kind_ == 'i' || kind_ == 'u'; }

  void transpose();

  double number(Index row, Index column) const;
  /// In the array's own type, so that no id is rounded.
  Column column(Index column, std::string title) const;
  Vectors vectors() const;

  /// Throws unless it holds integers.
  std::vector<Index> integers(Index column = 0) const;
  Line texts(Index column = 0) const;

 private:
  void read_header(std::string_view header);
  std::string_view element(Index row, Index column) const;
  std::uint64_t bits(Index row, Index column) const;
  Index integer(Index row, Index column) const;

  Bytes bytes_;
  std::string name_;
  Index start_ = 0;  // of the elements in bytes_
  char kind_ = 0;
  Index element_size_ = 0;
  bool big_endian_ = false;
  bool by_columns_ = false;
  Index rows_ = 1;
  Index cols_ = 1;
};

}  // namespace graphkeel
