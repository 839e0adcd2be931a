#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "formats/readers.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/header.hpp"

namespace graphkeel {
namespace {

bool is_no_link(std::string_view cell) {
  return is_missing_mark(cell) || cell.find_first_not_of("0.,-") == std::string_view::npos ||
         flag_value(cell) == false;
}

/// Where a matrix has its names.
struct MatrixShape {
  Line columns;             // their ids
  bool top_is_row = false;  // the names are in what was taken for the first row
  bool named_rows = false;  // in the first column; else as the columns
  bool square = true;
};

/// The share of the sample's cells, from row `top` and column `left` on, that hold no link; or
/// nothing if some are not numbers.
std::optional<double> share_unlinked(const RowSource& table, Index top, Index left) {
  double cells = 0;
  double unlinked = 0;
  for (const Line& line : std::span(table.sample).subspan(top)) {
    for (const std::string& cell : std::span(line).subspan(left)) {
      const bool none = is_no_link(cell);
      if (!none && !looks_numeric(cell) && !flag_value(cell)) return {};
      unlinked += none ? 1 : 0;
      ++cells;
    }
  }
  return cells > 0 ? std::optional(unlinked / cells) : std::nullopt;
}

/// Whether the sample does not rule out that there are `rows`, and a count confirms it.
bool has_rows(const RowSource& table, Index rows) {
  if (std::ssize(table.sample) > rows) return false;
  table.scan([&](const Row&) { --rows; });
  return rows == 0;
}

bool has_empty_diagonal(const RowSource& table) {
  for (Index i = 0; i < std::ssize(table.sample); ++i) {
    if (!is_no_link(table.sample[i][i])) return false;
  }
  return true;
}

std::optional<MatrixShape> shape_of(const RowSource& table, bool told) {
  const Index top = table.header.empty() ? 1 : 0;
  const Line& names = top == 1 ? table.sample[0] : table.header;
  const std::set<std::string> distinct(names.begin() + 1, names.end());
  const auto rows = std::span(table.sample).subspan(top);
  const bool named = std::ssize(distinct) == table.width - 1 && !distinct.contains("");
  const std::optional<double> unlinked = named ? share_unlinked(table, top, 1) : std::nullopt;
  if (unlinked) {
    MatrixShape shape{{names.begin() + 1, names.end()}, top == 1, true};
    std::set<std::string> left;
    for (const Line& line : rows) left.insert(line[0]);
    const bool marked = !looks_numeric(names[0]) || table.width > 4;
    if (marked && left.size() == rows.size() && std::ranges::includes(distinct, left) &&
        has_rows(table, table.width - 1 + top))
      return shape;
    shape.square = false;
    // Row numbers beside a list of links look alike, but for the zeros.
    const bool ids_left = !holds_numbers(rows, 0) || (top == 0 && is_index_column(table, 0));
    const bool likely = (names[0].empty() && table.width > 3) || (top == 0 && table.width > 6);
    if (ids_left && left.size() == rows.size() && (told || (likely && *unlinked >= 0.3)))
      return shape;
  }
  const std::optional<double> bare = share_unlinked(table, 0, 0);
  if (!bare || (top == 0 && !named) || !has_rows(table, table.width)) return {};
  if (!told && !(table.width > 3 && *bare >= 0.25) && !has_empty_diagonal(table)) return {};
  if (top == 0) return MatrixShape{names};
  MatrixShape shape;
  for (Index j = 0; j < table.width; ++j) shape.columns.push_back(std::to_string(j));
  return shape;
}

}  // namespace

std::optional<Input> adjacency_table(const RowSource& table, bool told, LinkKind kind) {
  const bool is_list = has_usual_names(table.header, Role::links) || kind.timed;
  const bool may_be = table.width > 2 && table.sample.size() > 1 && (told || !is_list);
  const std::optional<MatrixShape> shape = may_be ? shape_of(table, told) : std::nullopt;
  if (!shape) {
    if (!told) return {};
    fail(
        "{} is no matrix: one has a number in each cell, and is square or has names on both edges.",
        table.name);
  }
  const auto links = [scan = table.scan, shape = *shape](const RowVisitor& visit) {
    const Index left = shape.named_rows ? 1 : 0;
    Index i = shape.top_is_row ? -2 : -1;
    scan([&](const Row& row) {
      if (++i < 0) return;
      for (Index j = 0; j < std::ssize(shape.columns); ++j) {
        const Cell& value = row[left + j];
        if (value.number == 0 || (std::isnan(value.number) && is_no_link(value.text))) continue;
        const Cell cells[] = {shape.named_rows ? row[0] : Cell{shape.columns[i], kMissing, true},
                              {shape.columns[j], kMissing, true},
                              value};
        visit({cells, row.line});
      }
    });
  };
  RowSource file = {.name = table.name, .unit = table.unit, .separator = table.separator};
  file.remark(fmt::format("a matrix with {}, {}{}", counted(std::ssize(shape->columns), "column"),
                          shape->named_rows || !table.header.empty()
                              ? "whose names are the ids"
                              : "whose ids are numbers from 0",
                          told ? "" : " (--link-format table reads it otherwise)"));
  Input input{derived_table(file, {"source", "target", "weight"}, links)};
  if (shape->square && !kind.prefix_sides)
    input.nodes = table_rows(Table{{{"node", shape->columns}}}, table.name);
  return input;
}

}  // namespace graphkeel
