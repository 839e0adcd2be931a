#include <algorithm>
#include <optional>

#include "formats/readers.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "formats/tree/tree.hpp"

namespace graphkeel {
namespace {

const Tree* first_of(const Tree& record, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (const Tree* found = record.find(key)) return found;
  }
  return nullptr;
}

/// Cytoscape keeps all that is not drawing under `data`.
const Tree& fields_of(const Tree& element) {
  const Tree* data = element.find("data");
  return data != nullptr && data->is_record() && element.find("id") == nullptr ? *data : element;
}

void add_json_data(const Tree& element, std::initializer_list<const Tree*> skipped,
                   RecordTable& table) {
  for (const Tree& item : element.items) {
    if (std::ranges::count(skipped, &item) > 0 || !element.is_record()) continue;
    if (item.is_record() &&
        (item.key == "attributes" || item.key == "metadata" || item.key == "properties")) {
      add_json_data(item, {}, table);
    } else {
      set_from_tree(table, item.key, item);
    }
  }
}

class JsonGraph {
 public:
  JsonGraph(const Tree& nodes, const ExpansionLimit& file) : file_(file), records_(file) {
    // NetworkX writes each id again under these keys, for Cytoscape.
    const auto repeats_ids = [&](const char* key) {
      return std::ranges::all_of(nodes.items, [&](const Tree& element) {
        const Tree* id = fields_of(element).find("id");
        const Tree* copy = fields_of(element).find(key);
        return id != nullptr && copy != nullptr && copy->cell() == id->cell();
      });
    };
    const bool named_by_id = repeats_ids("name");
    const bool valued_by_id = repeats_ids("value");
    for (const Tree& element : nodes.items) {
      const Tree& node = fields_of(element);
      const Tree* id = nodes.is_record() ? nullptr : first_of(node, {"id", "key", "name"});
      std::string text = id != nullptr ? id->cell() : nodes.is_record() ? element.key : node.value;
      if (text.empty() && id == nullptr) text = std::to_string(in_order_.size());
      has_own_ids_ |= node.find("id") != nullptr;
      ids_.add(text);
      records_.add_node(in_order_.emplace_back(std::move(text)));
      add_json_data(node,
                    {id, named_by_id ? node.find("name") : nullptr,
                     valued_by_id ? node.find("value") : nullptr},
                    records_.nodes);
    }
  }

  void add_edges(const Tree& edges) {
    const auto ends_are = [&](const auto& test) {
      return std::ranges::all_of(edges.items, [&](const Tree& edge) {
        return test(end_of(edge, Meaning::source)) && test(end_of(edge, Meaning::target));
      });
    };
    // D3, and NetworkX before 2.0, give a node's place in the list.
    const bool by_place =
        ends_are([&](const Tree& end) {
          return end.kind == Tree::Kind::plain && is_digits(end.value) &&
                 plain_number(end.value).value_or(INFINITY) < static_cast<double>(in_order_.size());
        }) &&
        !(has_own_ids_ && ends_are([&](const Tree& end) { return ids_.find(end.value) != kNone; }));
    if (by_place)
      records_.remarks.emplace_back("the links name nodes by their places in the list, from 0");
    const auto id_of = [&](const Tree& end) {
      return by_place ? in_order_[std::stoul(end.value)] : end.cell();
    };
    for (const Tree& edge : edges.items) {
      const Tree& source = end_of(edge, Meaning::source);
      const Tree& target = end_of(edge, Meaning::target);
      records_.add_edge(id_of(source), id_of(target));
      if (edge.is_list() && edge.items.size() > 2)
        set_from_tree(records_.edges, "weight", edge.items[2]);
      add_json_data(fields_of(edge), {&source, &target}, records_.edges);
    }
  }

  void add_adjacency(const Tree& lists) {
    if (lists.items.size() != in_order_.size())
      fail("{} needs a list of neighbours for each node.", file_.name());
    for (std::size_t node = 0; node < in_order_.size(); ++node) {
      for (const Tree& neighbour : lists.items[node].items) {
        const Tree* id = neighbour.find("id");
        records_.add_edge(in_order_[node], (id == nullptr ? neighbour : *id).cell());
        add_json_data(neighbour, {id}, records_.edges);
      }
    }
  }

  Input input(const Tree* directed, LinkKind kind) && {
    if (directed != nullptr) records_.directed = directed->value == "True";
    return std::move(records_).input("a graph in JSON", kind);
  }

 private:
  const Tree& end_of(const Tree& edge, Meaning end) const {
    if (edge.is_list() && edge.items.size() >= 2) return edge.items[end == Meaning::source ? 0 : 1];
    const Tree& fields = fields_of(edge);
    const char* usual = end == Meaning::source ? "source" : "target";
    if (const Tree* found = fields.find(usual)) return *found;
    const auto found =
        std::ranges::find_if(fields.items, [&](const Tree& item) { return means(item.key, end); });
    if (found == fields.items.end())
      fail("{} has a link without {}.", file_.name(), excerpt(usual));
    return *found;
  }

  const ExpansionLimit& file_;
  GraphRecords records_;
  Line in_order_;
  Names ids_;
  bool has_own_ids_ = false;
};

/// A whole graph: node-link as NetworkX, D3 and vis.js write it, NetworkX's adjacency data,
/// Cytoscape's elements, or the JSON Graph Format. Nothing if `root` is none of them.
std::optional<Input> json_graph_input(const Tree& root, const ExpansionLimit& file, LinkKind kind) {
  const Tree* nodes = root.find("nodes");
  const Tree* edges = first_of(root, {"links", "edges"});
  const Tree* adjacency = root.find("adjacency");
  if (nodes == nullptr || (edges == nullptr && adjacency == nullptr)) {
    const Tree* inner = first_of(root, {"elements", "graph"});
    return inner == nullptr ? std::nullopt : json_graph_input(*inner, file, kind);
  }
  JsonGraph graph(*nodes, file);
  if (edges != nullptr) {
    graph.add_edges(*edges);
  } else {
    graph.add_adjacency(*adjacency);
  }
  return std::move(graph).input(root.find("directed"), kind);
}

bool all_are(std::span<const Tree> items, Tree::Kind kind) {
  return std::ranges::all_of(items, [&](const Tree& item) { return item.kind == kind; });
}

Line keys_of(const Tree& record, Index most = kSampleRows) {
  Line keys;
  for (Index k = 0; k < std::min(std::ssize(record.items), most); ++k)
    keys.push_back(record.items[k].key);
  return keys;
}

/// Rows that are records, or lists whose places `columns` may name. `index` is as pandas has it.
RowSource rows_table(std::span<const Tree> rows, const ExpansionLimit& file, const Line& index = {},
                     const Tree* columns = nullptr) {
  RecordTable records(file, index.empty() ? Line() : Line{""});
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
RowSource json_columns_table(const Tree& root, const ExpansionLimit& file) {
  const bool indexed = root.items[0].is_record();
  Names index;
  std::vector<std::vector<std::pair<const Tree*, const Tree*>>> rows;  // (column, value)
  for (const Tree& column : root.items) {
    if (!indexed && column.items.size() != root.items[0].items.size())
      fail("{}: {} and {} differ in length.", file.name(), excerpt(root.items[0].key),
           excerpt(column.key));
    for (std::size_t i = 0; i < column.items.size(); ++i) {
      const std::size_t row = indexed ? index.add(column.items[i].key) : i;
      if (row == rows.size()) rows.emplace_back();
      rows[row].emplace_back(&column, &column.items[i]);
    }
  }
  RecordTable records(file, indexed ? Line{""} : Line());
  for (Id row = 0; row < std::ssize(rows); ++row) {
    records.add_row();
    if (indexed) records.set(0, index[row]);
    for (const auto& [column, value] : rows[row]) set_from_tree(records, column->key, *value);
  }
  return std::move(records).table("record");
}

/// {"a": ["b", "c"]} or {"a": {"b": {"weight": 2}}}.
Input neighbours_input(const Tree& root, const ExpansionLimit& file, LinkKind kind) {
  GraphRecords graph(file);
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
RowSource keyed_table(const Tree& root, const ExpansionLimit& file, Role role) {
  RecordTable records(file, {"node"});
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

Input record_input(const Tree& root, const ExpansionLimit& file, const Expected& expected,
                   LinkKind kind) {
  const std::span<const Tree> items = root.items;
  const Tree* data = root.find("data");
  if (data != nullptr && data->is_list() &&
      (root.find("columns") != nullptr || root.find("schema") != nullptr)) {
    Line index;
    if (const Tree* ids = root.find("index")) {
      for (const Tree& id : ids->items) index.push_back(id.cell());
    }
    return {rows_table(data->items, file, index, root.find("columns"))};
  }
  const auto holds_rows = [](const Tree& item) {
    return item.is_list() && !item.items.empty() && !item.items[0].items.empty();
  };
  if (std::ranges::count_if(items, &Tree::is_list) == 1 && std::ranges::any_of(items, holds_rows))
    return {rows_table(std::ranges::find_if(items, holds_rows)->items, file)};

  const bool records = all_are(items, Tree::Kind::record);
  const bool nested = records || all_are(items, Tree::Kind::list);
  const bool of_links = expected.role == Role::links || expected.role == Role::pairs;
  const bool by_node = is_keyed_by_node(root, expected);
  if (records && (has_usual_names(keys_of(items[0]), expected.role) || (by_node && !of_links)))
    return {rows_table(items, file, keys_of(root, std::ssize(items)))};
  if (nested && !by_node) return {json_columns_table(root, file)};
  if (nested && of_links) return neighbours_input(root, file, kind);
  if (by_node && !of_links) return {keyed_table(root, file, expected.role)};
  return {rows_table({&root, 1}, file)};
}

}  // namespace

Input json_input(const Bytes& text, const std::string& name, const Expected& expected,
                 LinkKind kind) {
  const std::vector<Tree> values = parse_json(text, name);
  if (values.empty() || (values.size() == 1 && values[0].items.empty())) fail("{} is empty.", name);
  const Tree& root = values[0];
  const ExpansionLimit file(name, std::ssize(text));
  if (values.size() == 1) {
    if (auto graph = json_graph_input(root, file, kind))
      return part_for(*std::move(graph), expected.role);
  }
  Input input = values.size() > 1 ? Input{rows_table(values, file)}
                : root.is_list()  ? Input{rows_table(root.items, file)}
                                  : record_input(root, file, expected, kind);
  if (input.table.findings.empty())
    input.table.record(values.size() > 1 ? "JSON lines" : "a table in JSON");
  return input;
}

}  // namespace graphkeel
