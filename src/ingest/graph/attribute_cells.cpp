#include "ingest/graph/attribute_cells.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/list_cells.hpp"
#include "formats/table/numbers.hpp"
#include "ingest/graph/stored_ids.hpp"

namespace graphkeel {

Array<Index> value_columns_of(const RowSource& events) {
  Array<Index> columns = events.filled_columns();
  std::erase_if(columns, [&](Index column) {
    return events.type_of(column) == Declared::spread ||
           (column == 0 && is_index_column(events, 0));
  });
  return columns;
}

AttributeCells::AttributeCells(RowSource& table, ReadContext& reader,
                               const std::string& label_column)
    : table_(table), reader_(reader) {
  Array<Index> others;
  if (reader.options.rows_are_nodes) {
    others = value_columns_of(table);
  } else {
    node_ = reader.find_node_column(table, others);
    if (!reader.options.prefix_sides)
      row_nodes_ = number_stored_nodes(table, node_, reader.options.node_prefix(), reader);
  }
  if (!label_column.empty()) std::erase(others, column_called(table, label_column).value_or(-1));
  if (!table.row_per_node && !reader.options.rows_are_nodes && find_triplets(others)) {
    row_columns_ = number_stored_ids(table, *name_, reader.context, columns_);
    if (is_numbered()) replace_scan(table, [](const RowVisitor&) {});  // which frees its text
    table.record(fmt::format(
        "a row for each entry: attribute in column {}, {}", table.column_name(*name_),
        values_.empty() ? "each of value 1" : "value in column " + table.column_name(values_[0])));
    return;
  }
  if (!reader.options.rows_are_nodes)
    table.record("a row for each node and a column for each attribute");
  values_ = others;
  for (Index column : values_) {
    const Id count = columns_.size();
    std::string name = table.header.empty() ? std::to_string(count) : table.header[column];
    if (name.empty()) name = fmt::format("column {}", column + 1);
    if (std::ssize(name) > kMaxNameBytes) {
      fail("{} has a column whose name is longer than the limit of {} bytes.", table.name,
           with_commas(kMaxNameBytes));
    }
    if (columns_.add(name) != count) {
      fail("{} has two columns called {}. Rename one.", table.name, excerpt(name));
    }
  }
}

Id AttributeCells::column_in(const Row& row) {
  std::string buffer;
  const std::string_view name = row[*name_].spelled(buffer);
  if (name.empty()) table_.fail_at(row, "the attribute has no name. Fill it in or remove the row.");
  return columns_.add(name);
}

/// Whether some node has rows that differ in `column`.
bool AttributeCells::nodes_repeat(Index column) const {
  IdPool nodes;
  Array<std::size_t> hashes;
  bool repeat = false;
  std::string buffer;
  table_.scan([&](const Row& row) {
    if (repeat) return;
    const std::size_t hash = std::hash<std::string_view>()(row[column].spelled(buffer));
    const Id node = nodes.add(row[node_].spelled(buffer));
    if (node == std::ssize(hashes)) hashes.push_back(hash);
    repeat = hashes[node] != hash;
  });
  return repeat;
}

bool AttributeCells::find_triplets(Array<Index> others) {
  const Array<Index> filled = table_.filled_columns();
  std::erase_if(others, [&](Index column) { return !std::ranges::binary_search(filled, column); });
  if (table_.header.empty()) {
    if (others.empty() || others.size() > 2 || !nodes_repeat(others[0])) return false;
    name_ = others[0];
    values_.assign(others.begin() + 1, others.end());
    return true;
  }
  auto name = column_meaning(table_, others, Meaning::attribute);
  auto value = column_meaning(table_, others, Meaning::value);
  if (!name && value && others.size() == 2 && *value == others[1] && nodes_repeat(others[0])) {
    name = others[0];  // such as node,word,count
  }
  if (!name || (!value && others.size() > 2)) return false;
  // A wide table may have a column called `feature` too.
  const auto is_no_name = [&](const Line& line) {
    const std::optional<double> number = plain_number(line[*name]);
    return is_bracketed(line[*name]) || (number && *number != std::trunc(*number));
  };
  const bool unsure =
      !value && (others.size() == 2 || std::ranges::any_of(table_.sample, is_no_name));
  if (unsure && !nodes_repeat(*name)) return false;
  std::erase(others, *name);
  if (!value && !others.empty()) value = others[0];
  name_ = name;
  if (value) values_ = {*value};
  return true;
}

std::string AttributeCells::titles_of(std::span<const Id> columns, std::size_t most) const {
  Line titles;
  for (const Id column : columns.first(std::min(most, columns.size())))
    titles.push_back(title_of(column));
  return join(titles) + (columns.size() > most ? " and more" : "");
}

bool AttributeCells::is_named(Id column, const std::string& wanted) const {
  const std::string_view name = columns()[column];
  if (name_) return name == wanted;
  if (const auto found = column_called(table_, wanted);
      found && table_.type_of(*found) != Declared::spread)
    return found == values_[column];
  return !wanted.empty() && name.starts_with(wanted) && is_digits(name.substr(wanted.size()));
}

}  // namespace graphkeel
