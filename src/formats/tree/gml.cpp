#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "core/tokenizer.hpp"
#include "formats/file/limits.hpp"
#include "formats/readers.hpp"
#include "formats/tree/tree.hpp"

namespace graphkeel {
namespace {

/// GML spells characters as XML does: `&#38;`, `&quot;`.
std::string without_entities(std::string_view text) {
  if (text.find('&') == std::string_view::npos) return std::string(text);
  pugi::xml_document document;
  document.load_string(fmt::format("<a b=\"{}\"/>", text).c_str(), pugi::parse_escapes);
  return document.first_child().attribute("b").value();
}

/// Pairs of a key and a value, which is a number, a "string" or [ more pairs ].
class GmlParser {
 public:
  GmlParser(std::string_view text, const std::string& name) : text_(text), name_(name) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ = 3;
  }

  Tree pairs(Index depth) {
    if (depth > kMaxNesting)
      refuse(fmt::format("it nests deeper than the limit of {} levels", kMaxNesting));
    Tree record{Tree::Kind::record};
    for (std::string_view key = next(); key != (depth == 0 ? "" : "]"); key = next()) {
      if (key.empty()) refuse("a bracket is never closed");
      if (key[0] == '"' || key == "[" || key == "]")
        refuse("a key is needed in place of " + excerpt(key));
      const std::string_view value = next();
      if (value.empty() || value == "]") refuse(excerpt(key) + " has no value");
      Tree& item = record.items.emplace_back(value == "[" ? pairs(depth + 1) : scalar(value));
      item.key = key;
    }
    return record;
  }

 private:
  static Tree scalar(std::string_view token) {
    if (token[0] == '"')
      return {Tree::Kind::text, "", without_entities(token.substr(1, token.size() - 2))};
    if (lower_case(token) == "nan") return {};
    return {Tree::Kind::plain, "", std::string(token)};
  }

  /// Empty at the end.
  std::string_view next() {
    const auto reach = [&](std::size_t found) { return std::min(found, text_.size()); };
    while ((at_ = reach(text_.find_first_not_of(" \t\r\n", at_))) < text_.size() &&
           text_[at_] == '#')
      at_ = reach(text_.find_first_of("\r\n", at_));
    if (at_ == text_.size()) return "";
    std::size_t end = std::max(at_ + 1, reach(text_.find_first_of(" \t\r\n[]\"", at_)));
    if (text_[at_] == '"') {
      end = text_.find('"', at_ + 1) + 1;
      if (end == 0) refuse("a quote is never closed");
    }
    const std::string_view token = text_.substr(at_, end - at_);
    at_ = end;
    return token;
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    fail("{}, line {}: this is not valid GML: {}.", name_,
         1 + std::ranges::count(text_.substr(0, at_), '\n'), problem);
  }

  std::string_view text_;
  const std::string& name_;
  std::size_t at_ = 0;
};

/// All but the `own` keys of a node or edge. A key that is repeated makes a list.
void add_gml_data(const Tree& element, const Line& own, RecordTable& table, bool& had_drawing) {
  std::map<std::string_view, Tree> values;
  for (const Tree& item : element.items) {
    if (item.key.ends_with("raphics") && item.is_record()) {
      had_drawing = true;
    } else if (!is_among(item.key, own)) {
      values.try_emplace(item.key, Tree{Tree::Kind::list}).first->second.items.push_back(item);
    }
  }
  for (auto& [key, list] : values) {
    const bool single = list.items.size() == 1;
    if (list.items[0].value == "_networkx_list_start") list.items.erase(list.items.begin());
    set_from_tree(table, std::string(key), single && !list.items.empty() ? list.items[0] : list);
  }
}

}  // namespace

Input gml_input(const Bytes& text, const std::string& name, LinkKind kind) {
  require_memory(kTreeBytesPerByte * static_cast<double>(text.size()), name);
  const Tree file = GmlParser(text, name).pairs(0);
  const Tree* graph = file.find("graph");
  if (const auto count = std::ranges::count(file.items, "graph", &Tree::key); count != 1)
    fail("{} holds {} graphs. Save one graph a file.", name, count);
  const auto required = [&](const Tree& element, const char* key) -> const std::string& {
    const Tree* value = element.find(key);
    if (value == nullptr) fail("{} has {} without {}.", name, excerpt(element.key), excerpt(key));
    return value->value;
  };

  Names numbers;
  Names labels;
  for (const Tree& node : graph->items) {
    if (node.key != "node") continue;
    const Id before = numbers.size();
    if (numbers.add(required(node, "id")) != before)
      fail("{} has two nodes with the id {}.", name, excerpt(required(node, "id")));
    if (const Tree* label = node.find("label"); label != nullptr && !label->value.empty())
      labels.add(label->value);
  }
  const bool by_label = labels.size() == numbers.size();
  const auto id_of = [&](const Tree& element, const char* key) {
    const Id node = numbers.find(required(element, key));
    if (node == kNone)
      fail("{} has an edge to {}, which is no node's id.", name, excerpt(required(element, key)));
    return (by_label ? labels : numbers)[node];
  };

  GraphRecords records({name, std::ssize(text)});
  records.may_name_nodes = !by_label;
  const Tree* directed = graph->find("directed");
  records.directed = directed != nullptr && directed->value == "1";
  if (!by_label && labels.size() > 0) records.remarks.emplace_back(kNumbersAsIds);
  const Line node_keys = by_label ? Line{"id", "label"} : Line{"id"};
  const Line edge_keys = {"source", "target"};
  for (const Tree& element : graph->items) {
    if (element.key == "node") {
      records.add_node(id_of(element, "id"));
      add_gml_data(element, node_keys, records.nodes, records.had_drawing);
    } else if (element.key == "edge") {
      records.add_edge(id_of(element, "source"), id_of(element, "target"));
      add_gml_data(element, edge_keys, records.edges, records.had_drawing);
    }
  }
  return std::move(records).input("GML", kind);
}

}  // namespace graphkeel
