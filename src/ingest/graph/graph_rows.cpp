#include "ingest/graph/graph_rows.hpp"

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "ingest/graph/outcome_columns.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {

Array<std::uint8_t> mentions_of(const GraphRows& rows, std::span<const Id> place) {
  Array<std::uint8_t> mentions(place.size());
  const auto mark = [&](std::span<const Id> nodes, Mention input) {
    for (Id node : nodes) mentions[place[node]] |= input;
  };
  mark(all_ids(rows.linked), kInLinks);
  mark(rows.nodes, kInNodes);
  mark(rows.attributes.nodes, kInAttributes);
  mark(rows.labels.nodes, kInLabels);
  if (rows.split) mark(rows.split->nodes, kInSplit);
  return mentions;
}

Array<Id> number_by_type(const Line& types, const GraphRows& rows, ReadContext& reader,
                         GraphData& graph) {
  const Names& met = reader.nodes.names();
  const bool typed = !types[0].empty();
  std::vector<IdPool> own_ids(types.size());
  std::vector<Array<Id>> members(types.size());
  for (Id node = 0; node < met.size(); ++node) {
    const std::string_view id = met[node];
    const std::size_t mark = typed ? id.find(kTypeMark) : 0;
    const auto type = std::ranges::lower_bound(types, id.substr(0, mark)) - types.begin();
    own_ids[type].add(id.substr(typed ? mark + 1 : 0));
    members[type].push_back(node);
  }
  const Array<std::uint8_t> mentions = mentions_of(rows, all_ids(met.size()));
  Array<Id> place(met.size());
  Array<NodeType> node_type;
  for (std::size_t type = 0; type < types.size(); ++type) {
    const IdPool::Sorted sorted = own_ids[type].sorted();
    const Array<Id> in_order = picked(members[type], inverse_of(sorted.place));
    for (Id node : in_order) place[node] = graph.nodes.add(met[node]);
    node_type.resize(graph.size(), static_cast<NodeType>(type));
    Line& warnings = reader.reading.warnings;
    const std::size_t first = warnings.size();
    note_unmatched(sorted.names, picked(mentions, in_order), reader.reading);
    for (std::size_t k = first; typed && k < warnings.size(); ++k)
      warnings[k] = fmt::format("Type {}: {}", excerpt(types[type]), warnings[k]);
  }
  if (typed) graph.schema.node_types = types;
  if (types.size() > 1) graph.node_type = std::move(node_type);
  reader.nodes = {};
  return place;
}

void add_node_data(GraphRows& rows, std::span<const Id> place, ReadContext& reader,
                   GraphData& graph) {
  graph.attributes = build_attributes(std::move(rows.attributes), place, graph.nodes);
  graph.titles = rows.titles.placed(place);
  if (!rows.labels.quantity.empty()) graph.quantity.resize(graph.size(), NAN);
  for (Id node = 0; node < std::ssize(rows.labels.quantity); ++node)
    graph.quantity[place[node]] = rows.labels.quantity[node];
  graph.labels = build_labels(std::move(rows.labels), place);
  if (rows.split) {
    graph.split.resize(graph.size());
    rows.split->of_node.resize(place.size());
    Index unplaced = 0;
    for (Id node = 0; node < std::ssize(place); ++node) {
      const std::optional<SplitPart> part = rows.split->of_node[node];
      const bool trains = !part && graph.has_label(place[node]);
      graph.split[place[node]] = trains ? SplitPart::train : part.value_or(SplitPart::none);
      unplaced += trains ? 1 : 0;
    }
    if (unplaced > 0) {
      reader.reading.remarks.push_back(
          fmt::format("The split lacks {}, which join train. The part 'none' leaves a label out.",
                      counted(unplaced, "labelled node")));
    }
  }
  check_label_variety(graph, reader.reading);
}

void finish_reading(ReadContext& reader, GraphData& graph) {
  if (graph.links.empty() && !graph.dated) {
    fail("{} has no link between two nodes. {}", reader.reading.inputs[0].name,
         reader.reading.remarks.empty() ? "" : reader.reading.remarks.back());
  }
  leave_out_outcome_columns(graph, reader.reading);
  reader.announce();
  reader.reading.options = reader.options.changed;
  reader.reading.tokenizer = kTokenizerVersion;
  graph.reading = reading_to_json(reader.reading);
  for (const InputRecord& input : reader.reading.inputs)
    graph.first_rows.push_back(input.first_rows);
}

bool has_side_prefixes(const GraphData& graph) {
  return graph.schema.node_types == Schema::two_sided().node_types && has_type_prefixes(graph);
}

bool assign_sides(std::span<const Pair> rows, std::span<const Id> place, ReadContext& reader,
                  GraphData& graph, const GraphData* earlier) {
  constexpr std::uint8_t kUnknown = 2;
  Array<NodeType> side = graph.node_type.copy();
  const auto old_count = static_cast<Id>(side.size());
  side.resize(graph.size(), kUnknown);
  const auto put = [&](Id node, std::uint8_t wanted) {
    if (side[node] != kUnknown && side[node] != wanted) {
      fail("{} is both a source and a target, so the links are not bipartite. {}",
           excerpt(graph.nodes[node]),
           earlier != nullptr ? "Each new link must join the two sides."
                              : "If the two sides number their nodes apart, add --prefix-sides.");
    }
    side[node] = wanted;
  };
  for (const Pair row : rows) {
    const Id a = place[row.first];
    const Id b = place[row.second];
    // An old node tells the sides, whichever column it is in.
    const bool reversed = (a < old_count && side[a] == 1) || (b < old_count && side[b] == 0);
    put(a, reversed ? 1 : 0);
    put(b, reversed ? 0 : 1);
  }

  // A node without links joins the side whose nodes have attributes like its own.
  const Attributes flat = graph.attributes.flattened();
  const Csr& values = *flat.values;
  Array<Index> lean(values.cols);  // targets less sources, of those with each attribute
  Index lean_of_names = 0;         // likewise, of those with a name
  for (Id node = 0; node < graph.size(); ++node) {
    if (side[node] == kUnknown) continue;
    if (!graph.titles.of(node).empty()) lean_of_names += side[node] == 1 ? 1 : -1;
    for (Id attribute : values.row(node)) lean[attribute] += side[node] == 1 ? 1 : -1;
  }
  if (earlier != nullptr && !reader.options.prefix_sides &&
      std::ranges::count(side, kUnknown) > 0) {
    for (Id node = 0; node < earlier->size(); ++node) {
      if (!earlier->titles.of(node).empty()) lean_of_names += earlier->type_of(node) == 1 ? 1 : -1;
      earlier->attributes.for_entries(node, [&](Id attribute, float) {
        lean[attribute] += earlier->type_of(node) == 1 ? 1 : -1;
      });
    }
  }
  Line guessed;
  for (Id node = old_count; node < graph.size(); ++node) {
    if (side[node] != kUnknown) continue;
    if (reader.options.prefix_sides) {
      side[node] = graph.nodes[node].starts_with(kSidePrefixes[1]) ? 1 : 0;
      continue;
    }
    Index votes = 0;
    for (Id attribute : values.row(node)) votes += lean[attribute];
    if (votes == 0 && !graph.titles.of(node).empty()) votes = lean_of_names;
    side[node] = votes > 0 ? 1 : 0;
    guessed.emplace_back(graph.nodes[node]);
  }
  if (earlier == nullptr) graph.schema = Schema::two_sided();
  graph.node_type = std::move(side);
  if (guessed.empty()) return false;
  reader.reading.warnings.push_back(fmt::format(
      "No link shows the side of {} ({}). Each joins the side that shares its attributes, or else "
      "the sources, unless a query puts it on the other.",
      counted(std::ssize(guessed), "node"), excerpts(guessed)));
  return true;
}

}  // namespace graphkeel
