#include "model/graph_tensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <future>
#include <utility>

#include "core/errors.hpp"
#include "core/storage.hpp"
#include "formats/file/limits.hpp"
#include "formats/file/name_tensors.hpp"

namespace graphkeel {
namespace {

template <class Enum>
Array<std::uint8_t> as_bytes(const Array<Enum>& values) {
  Array<std::uint8_t> bytes(values.size());
  std::ranges::transform(values, bytes.begin(), [](Enum value) { return std::uint8_t(value); });
  return bytes;
}

/// `size` values up to `largest` or, if `optional`, none.
template <class Enum>
Array<Enum> get_enums(const Tensors& tensors, const std::string& name, Index size, Enum largest,
                      bool optional) {
  Array<Enum> values;
  for (std::uint8_t byte : tensors.span<std::uint8_t>(name)) {
    require_sound(byte <= static_cast<std::uint8_t>(largest), name);
    values.push_back(static_cast<Enum>(byte));
  }
  require_sound(std::ssize(values) == size || (optional && values.empty()), name);
  return values;
}

void put_pattern(Tensors& tensors, const std::string& name, const Csr& matrix) {
  tensors.set(name + ".offsets", matrix.offsets);
  tensors.set(name + ".columns", matrix.columns);
}

/// The entries of a sparse matrix, checked and left in the file.
struct Pattern {
  Index cols;
  SharedArray<Index> offsets;
  SharedArray<Id> columns;

  Csr with(Array<float> values) const {
    return {cols, offsets.copy(), columns.copy(), std::move(values)};
  }
};

Pattern get_pattern(const Tensors& tensors, const std::string& name, Index rows, Index cols) {
  const SharedArray<Id> columns = tensors.shared<Id>(name + ".columns");
  const auto offsets = get_offsets(tensors, name + ".offsets", std::ssize(columns));
  require_sound(std::ssize(offsets) == rows + 1, name + ".offsets");
  bool sound = true;
  for (Index i = 0; i < rows; ++i) {
    Id previous = kNone;
    for (Index at = offsets[i]; at < offsets[i + 1]; ++at) {
      sound = sound && previous < columns[at] && columns[at] < cols;
      previous = columns[at];
    }
  }
  require_sound(sound, name + ".columns");
  return {cols, tensors.shared<Index>(name + ".offsets"), columns};
}

/// The schema that a file without one has.
Schema implied_schema(const GraphData& graph) {
  return graph.node_type.empty() ? Schema() : Schema::two_sided();
}

void put_schema(Tensors& tensors, const Schema& schema) {
  Names types;
  Names relations;
  Array<std::uint8_t> fields;
  for (const std::string& type : schema.node_types) types.add(type);
  for (const Relation& relation : schema.relations) {
    relations.add(relation.name);
    const auto flags =
        static_cast<std::uint8_t>(int{relation.directed} + 2 * int{relation.untimed});
    fields.insert(fields.end(), {relation.source_type, relation.target_type, flags});
  }
  put_names(tensors, "schema.node_types", types);
  put_names(tensors, "schema.relations", relations);
  tensors.set("schema.relations", std::move(fields));
}

Schema get_schema(const Tensors& tensors) {
  const Names types = get_names(tensors, "schema.node_types");
  const Names relations = get_names(tensors, "schema.relations");
  const auto fields = tensors.span<std::uint8_t>("schema.relations", Index{3} * relations.size());
  require_sound(relations.size() > 0 && relations.size() <= kMaxRelations, "schema.relations");
  Schema schema{types.text_of(all_ids(types.size())), {}};
  for (Id k = 0; k < relations.size(); ++k) {
    const auto own = fields.subspan(Index{3} * k, 3);
    require_sound(own[0] < types.size() && own[1] < types.size() && own[2] <= 3,
                  "schema.relations");
    schema.relations.push_back(
        {std::string(relations[k]), own[0], own[1], own[2] % 2 == 1, own[2] >= 2});
  }
  return schema;
}

void get_types(const Tensors& tensors, GraphData& graph) {
  graph.node_type = tensors.shared<NodeType>("side");
  graph.schema = tensors.has("schema.relations") ? get_schema(tensors) : implied_schema(graph);
  const Index types = std::ssize(graph.schema.node_types);
  require_sound(
      std::ssize(graph.node_type) == (types > 1 ? graph.size() : 0) &&
          std::ranges::all_of(graph.node_type, [&](NodeType type) { return type < types; }),
      "side");
}

/// An optional column of the links, left in the file.
template <class T, class Sound>
SharedArray<T> get_link_column(const Tensors& tensors, const std::string& name, Index rows,
                               const Sound& sound) {
  if (!tensors.has(name)) return {};
  const SharedArray<T> column = tensors.shared<T>(name);
  require_sound(
      (column.empty() || std::ssize(column) == rows) && std::ranges::all_of(column, sound), name);
  return column;
}

void put_links(Tensors& tensors, const LinkTable& links) {
  tensors.set_pairs("links", links.ends);
  tensors.set("weights", links.weights);
  if (!links.relations.empty()) tensors.set("relations", links.relations);
  if (!links.times.empty()) tensors.set("times", links.times);
}

/// The graph's links, or its `loops`.
LinkTable get_links(const Tensors& tensors, const GraphData& graph, bool loops = false) {
  const std::vector<Relation>& relations = graph.schema.relations;
  const SharedArray<Pair> ends = tensors.pairs("links", graph.size(), graph.size());
  const Index rows = std::ssize(ends);
  LinkTable links{
      ends,
      get_link_column<float>(tensors, "weights", rows,
                             [](float weight) { return std::isfinite(weight) && weight != 0; }),
      get_link_column<Id>(
          tensors, "relations", rows,
          [&](Id relation) { return relation >= 0 && relation < std::ssize(relations); }),
      get_link_column<double>(tensors, "times", rows,
                              [](double time) { return std::isfinite(time); })};
  for (Index row = 0; row < rows; ++row) {
    const Pair pair = links.pair(row);
    const bool in_order = row == 0 || links.key(row - 1) < links.key(row) ||
                          (!links.times.empty() && links.key(row - 1) == links.key(row));
    require_sound(in_order && (pair.first == pair.second) == loops &&
                      relations[links.relation(row)].joins(graph.type_of(ends[row].first),
                                                           graph.type_of(ends[row].second)) &&
                      (relations[links.relation(row)].directed || ends[row] == pair),
                  "links");
  }
  return links;
}

DenseBlock get_dense_block(const Tensors& tensors, const Attributes& attributes, Index nodes) {
  DenseBlock block{tensors.vector<Id>("attributes.dense_columns")};
  block.values = tensors.shared<float>("attributes.dense", nodes * block.width());
  Id previous = kNone;
  for (Id attribute : block.attributes) {
    require_sound(std::exchange(previous, attribute) < attribute &&
                      attribute < attributes.count() && attributes.is_numeric(attribute),
                  "attributes.dense_columns");
  }
  require_sound(
      std::ranges::none_of(block.values, [](float value) { return std::isinf(value); }) &&
          std::ranges::none_of(attributes.values->columns, [&](Id j) { return block.has(j); }),
      "attributes.dense");
  return block;
}

Attributes get_attributes(const Tensors& tensors, Index nodes) {
  Attributes attributes{get_names(tensors, "attributes.names")};
  attributes.kinds =
      get_enums(tensors, "attributes.kinds", attributes.count(), AttributeKind::piece, false);
  const Pattern pattern = get_pattern(tensors, "attributes", nodes, attributes.count());
  const auto values = tensors.shared<float>("attributes.values", std::ssize(pattern.columns));
  for (Index at = 0; at < std::ssize(values); ++at) {
    require_sound(
        std::isfinite(values[at]) && (values[at] > 0 || attributes.is_numeric(pattern.columns[at])),
        "attributes.values");
  }
  // Many queries never read them, and on a large graph the copy would be half of the wait.
  attributes.values =
      Shared<Csr>::deferred([pattern, values] { return pattern.with(values.copy()); });
  if (tensors.has("attributes.dense"))
    attributes.dense = get_dense_block(tensors, attributes, nodes);
  return attributes;
}

void put_attributes(Tensors& tensors, const Attributes& attributes) {
  put_names(tensors, "attributes.names", attributes.names);
  tensors.set("attributes.kinds", as_bytes(attributes.kinds));
  put_pattern(tensors, "attributes", *attributes.values);
  tensors.set("attributes.values", attributes.values->values);
  if (attributes.dense.width() > 0) {
    tensors.set("attributes.dense_columns", attributes.dense.attributes);
    tensors.set("attributes.dense", attributes.dense.values);
  }
}

Tensors event_tensors(const EventTable& events) {
  Tensors tensors;
  tensors.set_text("type", events.type);
  put_names(tensors, "ids", events.ids);
  tensors.set("times", events.times);
  put_attributes(tensors, events.columns);
  put_names(tensors, "outcomes", events.outcomes);
  put_names(tensors, "dates", events.dates);
  tensors.set("kind", as_bytes(Array{events.kind}));
  for (std::size_t k = 0; k < events.references.size(); ++k) {
    const EventReference& reference = events.references[k];
    const std::string prefix = fmt::format("references/{}/", k);
    tensors.set_text(prefix + "column", reference.column);
    tensors.set_text(prefix + (reference.to_events ? "events" : "nodes"), reference.type);
    tensors.set(prefix + "targets", reference.targets);
  }
  return tensors;
}

/// Adds a table to those of the graph.
void get_events(const Tensors& tensors, GraphData& graph) {
  const Index rows = std::ssize(tensors.span<Index>("attributes.offsets")) - 1;
  require_sound(rows >= 0 && rows <= kMaxRows, "events");
  EventTable& events = graph.events.emplace_back(
      EventTable{.type = tensors.text("type"),
                 .rows = static_cast<Id>(rows),
                 .ids = get_names(tensors, "ids"),
                 .times = get_link_column<double>(tensors, "times", rows,
                                                  [](double time) { return std::isfinite(time); }),
                 .columns = get_attributes(tensors, rows),
                 .outcomes = get_names(tensors, "outcomes")});
  if (tensors.has("kind")) {
    events.dates = get_names(tensors, "dates");
    events.kind = get_enums(tensors, "kind", 1, RowKind::foreign_keys, false)[0];
  }
  require_sound(events.ids.size() == 0 || events.ids.size() == rows, "events");
  for (int k = 0; tensors.has(fmt::format("references/{}/column", k)); ++k) {
    const Tensors own = tensors.under(fmt::format("references/{}/", k));
    const bool to_events = own.has("events");
    const EventReference reference = {own.text("column"), own.text(to_events ? "events" : "nodes"),
                                      to_events, own.shared<Id>("targets", rows)};
    const auto other = std::ranges::find(graph.events, reference.type, &EventTable::type);
    const Id count = !to_events ? graph.size() : other == graph.events.end() ? 0 : other->rows;
    require_sound(
        std::ranges::all_of(reference.targets, [&](Id id) { return id >= kNone && id < count; }),
        "events");
    events.references.push_back(reference);
  }
  require_sound(events.references.size() >= (events.kind == RowKind::events ? 1 : 2), "events");
}

Tensors dated_tensors(const DatedLabels& labels) {
  Tensors tensors;
  tensors.set_text("type", labels.type);
  tensors.set_text("rule", labels.rule);
  tensors.set_text("link_column", labels.link_column);
  tensors.set("spans", Array{labels.horizon, labels.active});
  tensors.set("numbers", Array<std::uint8_t>{labels.numbers});
  put_names(tensors, "classes", labels.classes);
  tensors.set("rows", labels.rows);
  tensors.set("times", labels.times);
  tensors.set("values", labels.values);
  return tensors;
}

DatedLabels get_dated(const Tensors& tensors, const GraphData& graph) {
  const auto spans = tensors.span<double>("spans", 2);
  const Index count = std::ssize(tensors.span<Id>("rows"));
  const DatedLabels labels = {tensors.text("type"),
                              tensors.text("rule"),
                              tensors.text("link_column"),
                              spans[0],
                              spans[1],
                              tensors.span<std::uint8_t>("numbers", 1)[0] != 0,
                              get_names(tensors, "classes"),
                              tensors.shared<Id>("rows"),
                              tensors.shared<double>("times", count),
                              tensors.shared<float>("values", count)};
  const auto events = std::ranges::find(graph.events, labels.type, &EventTable::type);
  const Id rows = events == graph.events.end() ? graph.size() : events->rows;
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const auto is_label = [&](float value) {
    return labels.numbers ? is_finite(value) : value >= 0 && value < labels.classes.size();
  };
  require_sound(
      std::ranges::all_of(spans, is_finite) &&
          std::ranges::all_of(labels.rows, [&](Id row) { return row >= 0 && row < rows; }) &&
          std::ranges::all_of(labels.times, is_finite) && std::ranges::is_sorted(labels.times) &&
          std::ranges::all_of(labels.values, is_label),
      "dated");
  return labels;
}

Labels get_labels(const Tensors& tensors, Index nodes) {
  Labels labels{get_names(tensors, "labels.names")};
  const Pattern pattern = get_pattern(tensors, "labels", nodes, labels.count());
  labels.of_node = pattern.with(Array<float>(pattern.columns.size(), 1));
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
  put_links(tensors, graph.links);
  if (!graph.loops.empty()) {
    Tensors loops;
    put_links(loops, graph.loops);
    tensors.merge(loops, "loops/");
  }
  if (graph.horizon > 0) tensors.set("horizon", Array{graph.horizon});
  put_attributes(tensors, graph.attributes);
  put_names(tensors, "labels.names", graph.labels.names);
  put_pattern(tensors, "labels", graph.labels.of_node);
  tensors.set("labels.multi", Array<std::uint8_t>{graph.labels.multi});
  if (graph.has_quantity()) tensors.set("quantity", graph.quantity);
  tensors.set("split", as_bytes(graph.split));
  tensors.set("side", graph.node_type);
  if (graph.schema != implied_schema(graph)) put_schema(tensors, graph.schema);
  if (!graph.id_types.empty()) tensors.set("id_types", graph.id_types);
  if (!graph.titles.empty()) {
    put_names(tensors, "titles", graph.titles.texts);
    tensors.set("titles.of_node", graph.titles.of_node);
  }
  if (!graph.node_times.empty()) tensors.set("node_times", graph.node_times);
  for (std::size_t k = 0; k < graph.events.size(); ++k)
    tensors.merge(event_tensors(graph.events[k]), fmt::format("events/{}/", k));
  if (graph.dated) tensors.merge(dated_tensors(*graph.dated), "dated/");
  return tensors;
}

GraphData graph_from_tensors(const Tensors& tensors) {
  const Index nodes = std::ssize(tensors.span<Index>("nodes.offsets")) - 1;
  require_sound(nodes >= 0, "nodes.offsets");
  auto attributes = std::async([&, storage = Storage::current()] {
    const StorageScope scope(storage);
    return get_attributes(tensors, nodes);
  });
  GraphData graph{get_names(tensors, "nodes")};
  graph.split = get_enums(tensors, "split", graph.size(), SplitPart::test, true);
  get_types(tensors, graph);
  graph.links = get_links(tensors, graph);
  if (tensors.has("loops/links")) {
    graph.loops = get_links(tensors.under("loops/"), graph, true);
    require_sound(graph.links.empty() || graph.loops.times.empty() == graph.links.times.empty(),
                  "loops");
  }
  if (tensors.has("horizon")) graph.horizon = tensors.span<double>("horizon", 1)[0];
  require_sound(graph.horizon >= 0 && std::isfinite(graph.horizon), "horizon");
  graph.attributes = attributes.get();
  graph.labels = get_labels(tensors, graph.size());
  if (tensors.has("id_types")) graph.id_types = tensors.shared<std::uint8_t>("id_types");
  if (tensors.has("titles.of_node")) {
    graph.titles = {get_names(tensors, "titles"), tensors.shared<Id>("titles.of_node")};
    const auto is_outside = [&](Id place) {
      return place < kNone || place >= graph.titles.texts.size();
    };
    if (std::ranges::any_of(graph.titles.of_node, is_outside))
      fail("The tensor 'titles.of_node' is out of range.");
  }
  graph.node_times = get_link_column<double>(tensors, "node_times", nodes,
                                             [](double time) { return !std::isnan(time); });
  for (int k = 0; tensors.has(fmt::format("events/{}/type", k)); ++k)
    get_events(tensors.under(fmt::format("events/{}/", k)), graph);
  if (tensors.has("dated/type")) graph.dated = get_dated(tensors.under("dated/"), graph);
  if (tensors.has("quantity")) {
    graph.quantity = tensors.vector<float>("quantity", graph.size());
    require_sound(graph.labels.count() == 0 &&
                      std::ranges::none_of(graph.quantity, [](float x) { return std::isinf(x); }),
                  "quantity");
  }
  return graph;
}

}  // namespace graphkeel
