#include <algorithm>
#include <map>

#include "formats/file/limits.hpp"
#include "formats/readers.hpp"
#include "formats/record_table.hpp"
#include "formats/xml/xml.hpp"

namespace graphkeel {
namespace {

/// The keys that a document declares for its nodes or for its edges.
class XmlKeys {
 public:
  explicit XmlKeys(RecordTable& table) : table_(table) {}

  /// NetworkX declares a title once for each type that its values have.
  void add(pugi::xml_node key, const char* title, const char* type) {
    const char* id = key.attribute("id").value();
    const Index column = table_.column(key.attribute(title).as_string(id));
    keys_[id] = {column, std::string_view(key.attribute(type).value()) == "string"};
    if (const pugi::xml_node fallback = child_element(key, "default"))
      table_.set_default(column, fallback.text().get());
  }

  void set(std::string_view id, std::string_view value) const {
    const auto key = keys_.find(id);
    if (key != keys_.end()) table_.set(key->second.first, value, key->second.second);
  }

 private:
  RecordTable& table_;
  std::map<std::string, std::pair<Index, bool>, std::less<>> keys_;  // column, and whether text
};

class XmlGraph {
 public:
  XmlGraph(const std::string& name, Index bytes) : name_(name), graph_({name, bytes}) {}

  GraphRecords read_graphml(pugi::xml_node root) && {
    for (const pugi::xml_node key : root.children()) {
      if (!is_element(key, "key") || !key.attribute("yfiles.type").empty()) continue;
      const std::string_view owner = key.attribute("for").as_string("all");
      if (owner == "node" || owner == "all") node_keys_.add(key, "attr.name", "attr.type");
      if (owner == "edge" || owner == "all") edge_keys_.add(key, "attr.name", "attr.type");
    }
    graph_.may_name_nodes = true;
    return read(root, "edgedefault");
  }

  GraphRecords read_gexf(pugi::xml_node root) && {
    gexf_ = true;
    for (const pugi::xml_node group : child_element(root, "graph").children()) {
      if (!is_element(group, "attributes")) continue;
      const bool of_edges = std::string_view(group.attribute("class").value()) == "edge";
      for (const pugi::xml_node key : group.children()) {
        if (!std::string_view(key.attribute("title").value()).starts_with("networkx_key"))
          (of_edges ? edge_keys_ : node_keys_).add(key, "title", "type");
      }
    }
    return read(root, "defaultedgetype");
  }

 private:
  GraphRecords read(pugi::xml_node root, const char* direction_key) {
    const auto graphs = std::count_if(
        root.begin(), root.end(), [](pugi::xml_node child) { return is_element(child, "graph"); });
    if (graphs != 1) fail("{} holds {} graphs. Save one graph a file.", name_, graphs);
    const std::string_view direction =
        child_element(root, "graph").attribute(direction_key).value();
    if (direction.ends_with("directed")) graph_.directed = direction == "directed";
    collect(root, 1);
    return std::move(graph_);
  }

  void add_data(pugi::xml_node element, const XmlKeys& keys) {
    for (const pugi::xml_node child : element.children()) {
      if (!gexf_) keys.set(child.attribute("key").value(), child.text().get());
      graph_.had_drawing |= gexf_ && (is_element(child, "position") || is_element(child, "color"));
    }
    for (const pugi::xml_node data : child_element(element, "attvalues").children())
      keys.set(data.attribute("for").as_string(data.attribute("id").value()),
               data.attribute("value").value());
  }

  void add_edge(pugi::xml_node edge) {
    graph_.add_edge(edge.attribute("source").value(), edge.attribute("target").value());
    for (const char* key : {"weight", "kind", "label", "start", "end", "timestamp"}) {
      if (const pugi::xml_attribute value = edge.attribute(key); value && gexf_)
        graph_.edges.set(graph_.edges.column(key), value.value());
    }
    add_data(edge, edge_keys_);
  }

  void collect(pugi::xml_node parent, Index depth) {
    if (depth > kMaxNesting)
      fail("{} nests deeper than the limit of {} elements.", name_, kMaxNesting);
    for (const pugi::xml_node child : parent.children()) {
      if (is_element(child, "hyperedge"))
        fail("{} has hyperedges. Make each a node that is linked to its members.", name_);
      if (is_element(child, "node")) {
        graph_.add_node(child.attribute("id").value());
        add_data(child, node_keys_);
        const std::string_view label = child.attribute("label").value();
        if (gexf_ && !label.empty() && label != child.attribute("id").value())
          graph_.nodes.set(graph_.nodes.column("label"), label, /*is_text=*/true);
      } else if (is_element(child, "edge")) {
        add_edge(child);
      } else if (!is_element(child, "graph") && !is_element(child, "nodes") &&
                 !is_element(child, "edges")) {
        continue;
      }
      collect(child, depth + 1);
    }
  }

  const std::string& name_;
  GraphRecords graph_;
  XmlKeys node_keys_{graph_.nodes};
  XmlKeys edge_keys_{graph_.edges};
  bool gexf_ = false;
};

}  // namespace

std::optional<std::string> declared_xml_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE<\0"sv) || bytes.starts_with("\xFE\xFF\0<"sv)) return "UTF-16";
  if (!bytes.starts_with("<?xml")) return {};
  pugi::xml_document declaration;
  declaration.load_string(
      (std::string(bytes.substr(0, bytes.substr(0, 200).find("?>"))) + "?><a/>").c_str(),
      pugi::parse_declaration);
  const std::string encoding = declaration.first_child().attribute("encoding").value();
  // What can be read this far is not UTF-16, whatever a .NET program declared.
  if (encoding.empty() || encoding.ends_with("-16")) return {};
  return encoding;
}

Input xml_graph_input(const Bytes& text, const std::string& name, LinkKind kind) {
  const pugi::xml_document document = parse_xml(text, name);
  const pugi::xml_node root = document.document_element();
  if (is_element(root, "graphml"))
    return XmlGraph(name, std::ssize(text)).read_graphml(root).input("GraphML", kind);
  if (is_element(root, "gexf"))
    return XmlGraph(name, std::ssize(text)).read_gexf(root).input("GEXF", kind);
  fail("{} is XML of the kind {}. Export it as GraphML, GEXF or CSV, as Gephi and NetworkX can.",
       name, excerpt(root.name()));
}

}  // namespace graphkeel
