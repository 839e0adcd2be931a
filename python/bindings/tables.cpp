#include "tables.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string_view>
#include <unordered_map>

#include "core/errors.hpp"

namespace graphkeel::python {
namespace {

template <class T, std::size_t Dimensions>
using Array = nb::ndarray<const T, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> copied(const Array<T, 1>& array) {
  return {array.data(), array.data() + array.size()};
}

decltype(Column::values) to_values(nb::handle values) {
  if (Array<std::int64_t, 1> array; nb::try_cast(values, array, false)) return copied(array);
  if (Array<double, 1> array; nb::try_cast(values, array, false)) return copied(array);
  if (Array<float, 2> array; nb::try_cast(values, array, false)) {
    return Vectors{{array.data(), [](const float*) {}},
                   static_cast<std::int64_t>(array.shape(0)),
                   static_cast<std::int64_t>(array.shape(1))};
  }
  if (std::vector<std::string> text; nb::try_cast(values, text)) return text;
  fail("A column holds text that is not valid Unicode.");
}

/// Moves `value` to the heap, where it lives as long as the capsule.
template <class T>
std::pair<T*, nb::capsule> owned_by_python(T value) {
  T* kept = new T(std::move(value));
  return {kept, nb::capsule(kept, [](void* erased) noexcept { delete static_cast<T*>(erased); })};
}

template <class T>
nb::object from_values(std::vector<T> values) {
  const auto [kept, owner] = owned_by_python(std::move(values));
  return nb::cast(nb::ndarray<nb::numpy, T, nb::ndim<1>>(kept->data(), {kept->size()}, owner));
}

nb::object from_values(const std::vector<std::string>& text) {
  std::unordered_map<std::string_view, std::int64_t> code_of;
  std::vector<std::int64_t> codes;
  codes.reserve(text.size());
  nb::list distinct;
  for (const std::string& value : text) {
    const auto [entry, is_new] = code_of.try_emplace(value, std::ssize(code_of));
    if (is_new) distinct.append(value);
    codes.push_back(entry->second);
  }
  return nb::make_tuple(from_values(std::move(codes)), distinct);
}

nb::object from_values(const Vectors& vectors) { return from_vectors(vectors); }

}  // namespace

Table to_table(nb::handle columns) {
  Table table;
  for (const nb::handle column : columns) {
    const nb::object values = column[1];
    table.columns.push_back({nb::cast<std::string>(column[0]), to_values(values)});
    if (nb::hasattr(column[0], "categorical"))
      table.categorical.push_back(table.columns.back().name);
    if (std::cmp_not_equal(nb::len(values), table.rows())) {
      fail("Column '{}' has {} rows, but column '{}' has {}.", table.columns.back().name,
           nb::len(values), table.columns[0].name, table.rows());
    }
  }
  return table;
}

std::optional<Source> to_source(nb::handle source) {
  if (source.is_none()) return std::nullopt;
  if (nb::isinstance<nb::list>(source)) return to_table(source);
  if (std::filesystem::path path; nb::try_cast(source, path)) return path;
  fail("{} is not a possible path.", nb::repr(source).c_str());
}

nb::list from_table(Table table) {
  nb::list columns;
  for (Column& column : table.columns) {
    const auto convert = [](auto& values) { return from_values(std::move(values)); };
    columns.append(nb::make_tuple(column.name, std::visit(convert, column.values)));
  }
  return columns;
}

nb::object from_vectors(const Vectors& vectors) {
  const auto [kept, owner] = owned_by_python(vectors.data);
  return nb::cast(nb::ndarray<nb::numpy, const float, nb::ndim<2>>(
      kept->get(),
      {static_cast<std::size_t>(vectors.rows), static_cast<std::size_t>(vectors.width)}, owner));
}

}  // namespace graphkeel::python
