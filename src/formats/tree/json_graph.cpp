#include "formats/tree/json_graph.hpp"

#include <algorithm>

#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"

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
  JsonGraph(const Tree& nodes, const std::string& name) : name_(name), records_(name) {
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
      has_own_ids_ |= node.find("id") != nullptr && id != nullptr && id->kind == Tree::Kind::plain;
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
      fail("{} needs a list of neighbours for each node.", name_);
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
    if (found == fields.items.end()) fail("{} has a link without {}.", name_, excerpt(usual));
    return *found;
  }

  const std::string& name_;
  GraphRecords records_;
  Line in_order_;
  Names ids_;
  bool has_own_ids_ = false;  // that are numbers
};

}  // namespace

std::optional<Input> json_graph_input(const Tree& root, const std::string& name, LinkKind kind) {
  const Tree* nodes = root.find("nodes");
  const Tree* edges = first_of(root, {"links", "edges"});
  const Tree* adjacency = root.find("adjacency");
  if (nodes == nullptr || (edges == nullptr && adjacency == nullptr)) {
    const Tree* inner = first_of(root, {"elements", "graph"});
    return inner == nullptr ? std::nullopt : json_graph_input(*inner, name, kind);
  }
  JsonGraph graph(*nodes, name);
  if (edges != nullptr) {
    graph.add_edges(*edges);
  } else {
    graph.add_adjacency(*adjacency);
  }
  return std::move(graph).input(root.find("directed"), kind);
}

}  // namespace graphkeel
