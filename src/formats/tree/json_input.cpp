#include "formats/tree/json_input.hpp"

#include <algorithm>

#include "formats/tree/json_graph.hpp"

namespace graphkeel {
namespace {

bool all_are(std::span<const Tree> items, Tree::Kind kind) {
  return std::ranges::all_of(items, [&](const Tree& item) { return item.kind == kind; });
}

Line keys_of(const Tree& record) {
  Line keys;
  for (const Tree& item :
       std::span(record.items).first(std::min<Index>(std::ssize(record.items), kSampleRows)))
    keys.push_back(item.key);
  return keys;
}

/// Rows that are records, or lists whose places `columns` may name. `index` is as pandas has it.
RowSource rows_table(std::span<const Tree> rows, const std::string& name, const Line& index = {},
                     const Tree* columns = nullptr) {
  RecordTable records(name, index.empty() ? Line() : Line{""});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    records.add_row();
    if (i < index.size()) records.set(0, index[i]);
    if (!rows[i].is_list() && !rows[i].is_record()) set_from_tree(records, "node", rows[i]);
    for (std::size_t j = 0; j < rows[i].items.size(); ++j) {
      const Tree& item = rows[i].items[j];
      const bool titled = columns != nullptr && j < columns->items.size();
      set_from_tree(records,
                    rows[i].is_record() ? item.key
                    : titled            ? columns->items[j].cell()
                                        : std::to_string(j),
                    item);
    }
  }
  RowSource table = std::move(records).table("record");
  if (columns == nullptr && index.empty() && all_are(rows, Tree::Kind::list)) table.header.clear();
  return table;
}

/// {"source": [...], ...} or, as pandas writes by default, {"source": {"0": ...}, ...}.
RowSource json_columns_table(const Tree& root, const std::string& name) {
  const bool indexed = root.items[0].is_record();
  Names index;
  std::vector<std::vector<std::pair<const Tree*, const Tree*>>> rows;  // (column, value)
  for (const Tree& column : root.items) {
    if (!indexed && column.items.size() != root.items[0].items.size())
      fail("{}: {} and {} differ in length.", name, excerpt(root.items[0].key),
           excerpt(column.key));
    for (std::size_t i = 0; i < column.items.size(); ++i) {
      const std::size_t row = indexed ? index.add(column.items[i].key) : i;
      if (row == rows.size()) rows.emplace_back();
      rows[row].emplace_back(&column, &column.items[i]);
    }
  }
  RecordTable records(name, indexed ? Line{""} : Line());
  for (Id row = 0; row < std::ssize(rows); ++row) {
    records.add_row();
    if (indexed) records.set(0, index[row]);
    for (const auto& [column, value] : rows[row]) set_from_tree(records, column->key, *value);
  }
  return std::move(records).table("record");
}

/// {"a": ["b", "c"]} or {"a": {"b": {"weight": 2}}}.
Input neighbours_input(const Tree& root, const std::string& name, LinkKind kind) {
  GraphRecords graph(name);
  for (const Tree& node : root.items) {
    graph.add_node(node.key);
    for (const Tree& other : node.items) {
      graph.add_edge(node.key, node.is_record() ? other.key : other.cell());
      if (!node.is_record()) continue;
      if (!other.is_record()) set_from_tree(graph.edges, "weight", other);
      for (const Tree& item : other.items) set_from_tree(graph.edges, item.key, item);
    }
  }
  return std::move(graph).input("the neighbours of each node, in JSON", kind);
}

/// {"a": "fraud"} or {"a": [3, 17]}.
RowSource keyed_table(const Tree& root, const std::string& name, Role role) {
  RecordTable records(name, {"node"});
  for (const Tree& value : root.items) {
    records.add_row();
    records.set(0, value.key);
    set_from_tree(records,
                  role == Role::attributes ? "value"
                  : role == Role::split    ? "split"
                                           : "label",
                  value);
  }
  return std::move(records).table("record");
}

/// Whether the keys of `root` are nodes or rows, not columns.
bool is_keyed_by_node(const Tree& root, const Expected& expected) {
  const Line keys = keys_of(root);
  if (has_usual_names(keys, expected.role)) return false;
  if (2 * std::ranges::count_if(keys, expected.is_id) > std::ssize(keys)) return true;
  if (expected.role != Role::links || keys.size() > 100) return keys.size() > 100;
  const auto names_a_key = [&](const Tree& inner) {
    return root.find(inner.key.empty() ? inner.value : inner.key) != nullptr;
  };
  const bool ragged = std::ranges::any_of(root.items, [&](const Tree& item) {
    return item.items.size() != root.items[0].items.size();
  });
  // pandas calls nameless columns 0, 1 and 2, which its index and ids may be too.
  const bool numbered =
      keys[0] == "0" && keys.size() <= 4 && root.items[0].items.size() > keys.size();
  return ragged || (!numbered && std::ranges::any_of(root.items[0].items, names_a_key));
}

Input record_input(const Tree& root, const std::string& name, const Expected& expected,
                   LinkKind kind) {
  const std::span<const Tree> items = root.items;
  const Tree* data = root.find("data");
  if (data != nullptr && data->is_list() &&
      (root.find("columns") != nullptr || root.find("schema") != nullptr)) {
    Line index;
    if (const Tree* ids = root.find("index")) {
      for (const Tree& id : ids->items) index.push_back(id.cell());
    }
    return {rows_table(data->items, name, index, root.find("columns"))};
  }
  const auto holds_rows = [](const Tree& item) {
    return item.is_list() && !item.items.empty() && !item.items[0].items.empty();
  };
  if (std::ranges::count_if(items, &Tree::is_list) == 1 && std::ranges::any_of(items, holds_rows))
    return {rows_table(std::ranges::find_if(items, holds_rows)->items, name)};

  const bool records = all_are(items, Tree::Kind::record);
  const bool nested = records || all_are(items, Tree::Kind::list);
  const bool of_links = expected.role == Role::links || expected.role == Role::pairs;
  const bool by_node = is_keyed_by_node(root, expected);
  if (records && (has_usual_names(keys_of(items[0]), expected.role) || (by_node && !of_links))) {
    Line index;
    for (const Tree& row : items) index.push_back(row.key);
    return {rows_table(items, name, index)};
  }
  if (nested && !by_node) return {json_columns_table(root, name)};
  if (nested && of_links) return neighbours_input(root, name, kind);
  if (by_node && !of_links) return {keyed_table(root, name, expected.role)};
  return {rows_table({&root, 1}, name)};
}

}  // namespace

Input json_input(const std::string& text, const std::string& name, const Expected& expected,
                 LinkKind kind) {
  const std::vector<Tree> values = parse_json(text, name);
  if (values.empty() || (values.size() == 1 && values[0].items.empty())) fail("{} is empty.", name);
  const Tree& root = values[0];
  if (values.size() == 1) {
    if (auto graph = json_graph_input(root, name, kind))
      return part_for(*std::move(graph), expected.role);
  }
  Input input = values.size() > 1 ? Input{rows_table(values, name)}
                : root.is_list()  ? Input{rows_table(root.items, name)}
                                  : record_input(root, name, expected, kind);
  if (input.table.findings.empty())
    input.table.record(values.size() > 1 ? "JSON lines" : "a table in JSON");
  return input;
}

}  // namespace graphkeel
