#include "io/formats/graphml.hpp"

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "io/file/limits.hpp"
#include "io/table/column_names.hpp"

namespace graphkeel {
namespace {

/// Whether the element has this name, after any namespace prefix.
bool is_element(pugi::xml_node element, std::string_view name) {
  const std::string_view full = element.name();
  return full.substr(full.find(':') + 1) == name;
}

/// The nodes or the edges of a document: a row each, with ids first and then a column a key.
struct Elements {
  std::shared_ptr<pugi::xml_document> document;
  Line ids;  // the XML attributes that hold them
  Line header;
  Line defaults = Line(ids.size());
  std::map<std::string, Index, std::less<>> column_of_key = {};
  std::map<std::string, Index> column_of_name = {};
  std::vector<pugi::xml_node> all = {};

  void add_key(pugi::xml_node key) {
    const std::string name = key.attribute("attr.name").as_string(key.attribute("id").value());
    // NetworkX declares a name once for each type that its values have.
    const auto [named, is_new] = column_of_name.emplace(name, std::ssize(header));
    column_of_key[key.attribute("id").value()] = named->second;
    if (!is_new) return;
    header.push_back(name);
    const bool is_weight = ids.size() == 2 && means(name, Meaning::weight);
    const auto fallback = key.find_child([](auto child) { return is_element(child, "default"); });
    defaults.emplace_back(fallback.text().as_string(is_weight ? "1" : ""));
  }

  void scan(Index rows, const std::function<void(const Row&)>& visit) const {
    std::vector<Cell> cells(header.size(), {.quoted = true});
    for (Index row = 0; row < std::min(rows, std::ssize(all)); ++row) {
      for (std::size_t j = 0; j < cells.size(); ++j) {
        cells[j].text = j < ids.size() ? all[row].attribute(ids[j].c_str()).value()
                                       : std::string_view(defaults[j]);
      }
      for (pugi::xml_node data : all[row].children()) {
        const auto key = column_of_key.find(data.attribute("key").value());
        if (key != column_of_key.end()) cells[key->second].text = data.text().get();
      }
      visit({cells, row + 1});
    }
  }
};

RowSource sheet_of(Elements elements, const std::string& name, const std::string& unit) {
  RowSource sheet{name, unit, elements.header, std::ssize(elements.header)};
  if (sheet.width > kMaxColumns) fail("{} has more keys than the limit of {}.", name, kMaxColumns);
  elements.scan(kSampleRows, [&](const Row& row) { add_to_sample(sheet, row); });
  sheet.scan = [shared = std::make_shared<const Elements>(std::move(elements))](const auto& visit) {
    shared->scan(kMaxRows + 1, visit);
  };
  return sheet;
}

void collect_elements(pugi::xml_node parent, Index depth, const std::string& name, Elements& nodes,
                      Elements& edges) {
  if (depth > kMaxNesting)
    fail("{} nests deeper than the limit of {} elements.", name, kMaxNesting);
  for (pugi::xml_node child : parent.children()) {
    if (is_element(child, "hyperedge")) {
      fail("{} has hyperedges. Make each a node that is linked to its members.", name);
    }
    const bool node = is_element(child, "node");
    const bool edge = is_element(child, "edge");
    if (node || edge) (node ? nodes : edges).all.push_back(child);
    if (node || edge || is_element(child, "graph")) {
      collect_elements(child, depth + 1, name, nodes, edges);
    }
  }
}

}  // namespace

Input graphml_input(const std::string& text, const std::string& name, LinkKind kind) {
  require_memory(5.0 * static_cast<double>(text.size()), name);
  // pugixml expands no entity that a document declares and opens no other file.
  const auto document = std::make_shared<pugi::xml_document>();
  const pugi::xml_parse_result parsed = document->load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata, pugi::encoding_utf8);
  if (!parsed) {
    const std::string_view before = std::string_view(text).substr(0, parsed.offset);
    fail("{}, line {}: this is not well-formed XML. {}.", name,
         1 + std::ranges::count(before, '\n'), parsed.description());
  }
  const pugi::xml_node root = document->document_element();
  if (!is_element(root, "graphml")) {
    fail("{} is XML of the kind {}. Export it as GraphML or CSV, as Gephi and NetworkX can.", name,
         excerpt(root.name()));
  }

  Elements nodes{document, {"id"}, {"node"}};
  Elements edges{document, {"source", "target"}, {"source", "target"}};
  Elements bare_nodes = nodes;
  Index graphs = 0;
  for (pugi::xml_node child : root.children()) {
    graphs += is_element(child, "graph") ? 1 : 0;
    if (!is_element(child, "key") || !child.attribute("yfiles.type").empty()) continue;
    const std::string_view owner = child.attribute("for").as_string("all");
    if (owner == "node" || owner == "all") nodes.add_key(child);
    if (owner == "edge" || owner == "all") edges.add_key(child);
  }
  if (graphs != 1) fail("{} holds {} graphs. Save one graph a file.", name, graphs);
  collect_elements(root, 1, name, nodes, edges);

  bare_nodes.all = nodes.all;
  Input input{sheet_of(std::move(edges), name, "edge"),
              sheet_of(std::move(bare_nodes), name, "node")};
  input.sheet.record("GraphML");
  const auto graph = root.find_child([](auto child) { return is_element(child, "graph"); });
  if (kind.directed && std::string_view(graph.attribute("edgedefault").value()) == "undirected") {
    input.sheet.warn("its edges are declared undirected, but --directed reads each as one way");
  }
  if (nodes.header.size() > 1 && !nodes.all.empty()) {
    input.attributes = sheet_of(std::move(nodes), name, "node");
  }
  return input;
}

}  // namespace graphkeel
