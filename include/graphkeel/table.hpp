#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "graphkeel/monitor.hpp"
#include "graphkeel/options.hpp"

namespace graphkeel {

/// A row-major block of floats. As a column named `e` it stands for columns e0, e1, ...
struct Vectors {
  std::shared_ptr<const float> data;
  std::int64_t rows = 0;
  std::int64_t width = 0;
};

/// In an input table, empty text and NaN are missing values.
struct Column {
  std::string name;
  std::variant<std::vector<std::string>, std::vector<std::int64_t>, std::vector<double>, Vectors>
      values;
};

/// Named columns of one length: the form of every answer, and of input that is already in memory.
struct Table {
  std::vector<Column> columns;
  /// Of attributes: the columns whose values are categories, even if they look like numbers.
  std::vector<std::string> categorical = {};

  std::int64_t rows() const;
  const std::vector<std::string>& text(const std::string& column) const;
  const std::vector<double>& numbers(const std::string& column) const;
};

/// A file (`-` is standard input) or a table that stands in for one.
using Source = std::variant<std::filesystem::path, Table>;

const OptionSpecs& write_options();

/// Writes in the format that the extension names; `-` is CSV on standard output.
/// The file appears whole or not at all.
void write_table(const Table& table, const std::filesystem::path& path, const Options& options = {},
                 const Monitor& monitor = {});

}  // namespace graphkeel
