#include "io/model/graph_tensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/errors.hpp"
#include "io/file/limits.hpp"

namespace graphkeel {
namespace {

void require_sound(bool holds, std::string_view tensor) {
  if (!holds) fail("The tensor '{}' does not describe a graph.", tensor);
}

template <class Enum>
std::vector<std::uint8_t> as_bytes(const std::vector<Enum>& values) {
  std::vector<std::uint8_t> bytes(values.size());
  std::ranges::transform(values, bytes.begin(), [](Enum value) { return std::uint8_t(value); });
  return bytes;
}

/// `size` values up to `largest` or, if `optional`, none.
template <class Enum>
std::vector<Enum> get_enums(const Tensors& tensors, const std::string& name, Index size,
                            Enum largest, bool optional) {
  std::vector<Enum> values;
  for (std::uint8_t byte : tensors.span<std::uint8_t>(name)) {
    require_sound(byte <= static_cast<std::uint8_t>(largest), name);
    values.push_back(static_cast<Enum>(byte));
  }
  require_sound(std::ssize(values) == size || (optional && values.empty()), name);
  return values;
}

std::span<const Index> get_offsets(const Tensors& tensors, const std::string& name, Index total) {
  const auto offsets = tensors.span<Index>(name);
  require_sound(!offsets.empty() && std::ssize(offsets) <= kMaxIds + 1 && offsets.front() == 0 &&
                    offsets.back() == total && std::ranges::is_sorted(offsets),
                name);
  return offsets;
}

void put_names(Tensors& tensors, const std::string& name, const Names& names) {
  tensors.set_text(name + ".bytes", names.bytes());
  tensors.set(name + ".offsets", names.offsets());
}

Names get_names(const Tensors& tensors, const std::string& name) {
  const std::string bytes = tensors.text(name + ".bytes");
  const auto offsets = get_offsets(tensors, name + ".offsets", std::ssize(bytes));
  Names names;
  for (Id id = 0; id + 1 < std::ssize(offsets); ++id) {
    const auto text = std::string_view(bytes).substr(offsets[id], offsets[id + 1] - offsets[id]);
    require_sound(names.add(text) == id, name + ".bytes");
  }
  return names;
}

void put_pattern(Tensors& tensors, const std::string& name, const Csr& matrix) {
  tensors.set(name + ".offsets", matrix.offsets);
  tensors.set(name + ".columns", matrix.columns);
}

/// With every value 1.
Csr get_pattern(const Tensors& tensors, const std::string& name, Index rows, Index cols) {
  Csr matrix{.cols = cols, .columns = tensors.vector<Id>(name + ".columns")};
  const auto offsets = get_offsets(tensors, name + ".offsets", matrix.size());
  require_sound(std::ssize(offsets) == rows + 1, name + ".offsets");
  matrix.offsets.assign(offsets.begin(), offsets.end());
  matrix.values.assign(matrix.size(), 1);
  bool sound = true;
  for (Index i = 0; i < rows; ++i) {
    Id previous = kNone;
    for (Id column : matrix.row(i)) {
      sound = sound && previous < column && column < cols;
      previous = column;
    }
  }
  require_sound(sound, name + ".columns");
  return matrix;
}

void get_links(const Tensors& tensors, GraphData& graph) {
  const Tensor& tensor = tensors.get("links", ElementType::i32, {Tensors::kAny, 2});
  const auto* ends = static_cast<const Id*>(tensor.data.get());
  graph.links.reserve(tensor.shape[0]);
  for (Index i = 0; i < tensor.shape[0]; ++i) {
    const Pair link = {ends[2 * i], ends[2 * i + 1]};
    require_sound(link.first >= 0 && link.first < link.second && link.second < graph.size() &&
                      graph.may_link(link.first, link.second) &&
                      (i == 0 || graph.links.back() < link),
                  "links");
    graph.links.push_back(link);
  }
  graph.weights = tensors.vector<float>("weights");
  const auto is_weight = [](float weight) { return std::isfinite(weight) && weight != 0; };
  require_sound((graph.weights.empty() || graph.weights.size() == graph.links.size()) &&
                    std::ranges::all_of(graph.weights, is_weight),
                "weights");
}

Attributes get_attributes(const Tensors& tensors, Index nodes) {
  Attributes attributes{get_names(tensors, "attributes.names")};
  attributes.kinds =
      get_enums(tensors, "attributes.kinds", attributes.count(), AttributeKind::numeric, false);
  Csr& matrix = attributes.values;
  matrix = get_pattern(tensors, "attributes", nodes, attributes.count());
  matrix.values = tensors.vector<float>("attributes.values", matrix.size());
  for (Index at = 0; at < matrix.size(); ++at) {
    const float value = matrix.values[at];
    require_sound(std::isfinite(value) && (value > 0 || attributes.is_numeric(matrix.columns[at])),
                  "attributes.values");
  }
  return attributes;
}

Labels get_labels(const Tensors& tensors, Index nodes) {
  Labels labels{get_names(tensors, "labels.names")};
  labels.of_node = get_pattern(tensors, "labels", nodes, labels.count());
  labels.multi = get_enums<std::uint8_t>(tensors, "labels.multi", 1, 1, false)[0] == 1;
  for (Index node = 0; node < nodes; ++node) {
    require_sound(labels.multi || labels.of_node.count(node) <= 1, "labels.multi");
  }
  return labels;
}

}  // namespace

Tensors graph_to_tensors(const GraphData& graph) {
  Tensors tensors;
  put_names(tensors, "nodes", graph.nodes);
  static_assert(sizeof(Pair) == 2 * sizeof(Id));
  const auto links = std::make_shared<const std::vector<Pair>>(graph.links);
  tensors.set("links", Tensor{ElementType::i32, {graph.link_count(), 2}, {links, links->data()}});
  tensors.set("weights", graph.weights);
  put_names(tensors, "attributes.names", graph.attributes.names);
  tensors.set("attributes.kinds", as_bytes(graph.attributes.kinds));
  put_pattern(tensors, "attributes", graph.attributes.values);
  tensors.set("attributes.values", graph.attributes.values.values);
  put_names(tensors, "labels.names", graph.labels.names);
  put_pattern(tensors, "labels", graph.labels.of_node);
  tensors.set("labels.multi", std::vector<std::uint8_t>{graph.labels.multi});
  tensors.set("split", as_bytes(graph.split));
  tensors.set("side", graph.side);
  return tensors;
}

GraphData graph_from_tensors(const Tensors& tensors) {
  GraphData graph{get_names(tensors, "nodes")};
  graph.split = get_enums(tensors, "split", graph.size(), Split::test, true);
  graph.side = get_enums<std::uint8_t>(tensors, "side", graph.size(), 1, true);
  get_links(tensors, graph);
  graph.attributes = get_attributes(tensors, graph.size());
  graph.labels = get_labels(tensors, graph.size());
  return graph;
}

}  // namespace graphkeel
