#include "graphkeel/table.hpp"

#include "core/errors.hpp"

namespace graphkeel {
namespace {

template <class Values>
const Values& column_values(const Table& table, const std::string& name, const char* kind) {
  for (const Column& column : table.columns) {
    const auto* values = std::get_if<Values>(&column.values);
    if (column.name == name && values != nullptr) return *values;
  }
  fail<UsageError>("The table has no column of {} named '{}'.", kind, name);
}

std::int64_t length_of(const Vectors& vectors) { return vectors.rows; }
template <class T>
std::int64_t length_of(const std::vector<T>& values) {
  return std::ssize(values);
}

}  // namespace

std::int64_t Table::rows() const {
  if (columns.empty()) return 0;
  return std::visit([](const auto& values) { return length_of(values); }, columns[0].values);
}

const std::vector<std::string>& Table::text(const std::string& column) const {
  return column_values<std::vector<std::string>>(*this, column, "text");
}

const std::vector<double>& Table::numbers(const std::string& column) const {
  return column_values<std::vector<double>>(*this, column, "numbers");
}

}  // namespace graphkeel
