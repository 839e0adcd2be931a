#include "ingest/inspect/describe_graph.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <vector>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "graph/hiding.hpp"
#include "graph/triples.hpp"
#include "ingest/graph/event_times.hpp"
#include "ingest/graph/outcome_columns.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {
namespace {

/// {"node_types": [{name, nodes}], "relations": [{name, source, target, links, ...}]}.
nlohmann::json types_json(const GraphData& graph) {
  const Schema& schema = graph.schema;
  const std::vector<Array<Id>> members = nodes_by_type(graph);
  nlohmann::json facts;
  for (std::size_t type = 0; type < members.size(); ++type)
    facts["node_types"].push_back(
        {{"name", schema.node_types[type]}, {"nodes", members[type].size()}});
  Array<Index> sizes(schema.relations.size());
  Array<bool> weighted(sizes.size());
  for (Id row : graph.link_rows()) {
    ++sizes[graph.links.relation(row)];
    if (graph.links.weight(row) != 1) weighted[graph.links.relation(row)] = true;
  }
  const Array<double> returned = returned_shares(graph);
  for (std::size_t r = 0; r < sizes.size(); ++r) {
    const Relation& relation = schema.relations[r];
    facts["relations"].push_back({{"name", relation.name},
                                  {"source", schema.node_types[relation.source_type]},
                                  {"target", schema.node_types[relation.target_type]},
                                  {"links", sizes[r]},
                                  {"directed", relation.oriented()},
                                  {"symmetric", returned[r] >= kSymmetricShare},
                                  {"weighted", static_cast<bool>(weighted[r])},
                                  {"timed", graph.timed() && !relation.untimed}});
  }
  return facts;
}

/// [{type, rows, has_ids, timed, references: {column: type}, columns}].
nlohmann::json events_json(const GraphData& graph) {
  nlohmann::json all;
  for (const EventTable& events : graph.events) {
    nlohmann::json references = nlohmann::json::object();
    for (const EventReference& reference : events.references)
      references[reference.column] = reference.type;
    Names columns;
    for (Id j = 0; j < events.columns.count(); ++j)
      columns.add(source_column_of(events.columns, j));
    all.push_back({{"type", events.type},
                   {"rows", events.rows},
                   {"has_ids", events.ids.size() > 0},
                   {"timed", !events.times.empty()},
                   {"references", references},
                   {"columns", columns.text_of(all_ids(columns.size()))}});
  }
  return all;
}

/// A line for each of the largest relations, as an arrow between its types.
std::string type_diagram(const GraphData& graph) {
  constexpr std::size_t kShown = 30;
  const nlohmann::json facts = types_json(graph);
  const auto box = [&](NodeType type) {
    return fmt::format("[{} {}]", graph.schema.node_types[type],
                       with_commas(facts["node_types"][type]["nodes"]));
  };
  const auto size_of = [&](Id r) { return facts["relations"][r]["links"].get<Index>(); };
  Array<Id> order = all_ids(std::ssize(graph.schema.relations));
  std::ranges::stable_sort(order, std::greater(), size_of);
  order.resize(std::min(order.size(), kShown));
  std::vector<Line> rows;
  for (Id r : order) {
    const Relation& relation = graph.schema.relations[r];
    const nlohmann::json& own = facts["relations"][r];
    const std::string noun =
        fmt::format("{}{}", own["weighted"] ? "weighted " : "", own["timed"] ? "event" : "link");
    rows.push_back({box(relation.source_type),
                    fmt::format("--{}--{}", relation.name, relation.oriented() ? ">" : "-"),
                    box(relation.target_type),
                    counted(size_of(r), noun) +
                        (relation.oriented() && own["symmetric"] ? ", symmetric" : "")});
  }
  const Index more = std::ssize(graph.schema.relations) - std::ssize(order);
  return aligned(rows) +
         (more > 0 ? fmt::format("and {}\n", counted(more, "smaller relation")) : "");
}

/// The rows with different ends: events between them count once, and each direction counts.
Index distinct_pairs(const LinkTable& links) {
  Index pairs = 0;
  for (Index row = 0; row < links.size(); ++row) {
    pairs += row == 0 || links.ends[row] != links.ends[row - 1] ? 1 : 0;
  }
  return pairs;
}

/// Of the distinct links, those whose reverse is a link too.
double returned_share(const LinkTable& links) {
  Index returned = 0;
  for (Index row = 1; row < links.size(); ++row) {
    const auto [source, target] = links.ends[row - 1];
    returned += links.ends[row] == Pair{target, source} ? 2 : 0;
  }
  return static_cast<double>(returned) /
         static_cast<double>(std::max<Index>(1, distinct_pairs(links)));
}

/// Of the events, those that are not the first between their ends.
double repeat_share(const LinkTable& links) {
  return 1 - static_cast<double>(distinct_pairs(links)) / static_cast<double>(links.size());
}

/// Rows of a title and a text. None for a graph with neither direction nor times.
std::vector<Line> describe_direction_and_times(const GraphData& graph) {
  const LinkTable& links = graph.links;
  std::vector<Line> rows;
  if (graph.directed() && graph.bipartite()) {
    rows.push_back({"direction", "from source to target"});
  } else if (graph.directed()) {
    rows.push_back({"direction", fmt::format("from source to target; {:.1f}% of links are returned",
                                             100 * returned_share(links))});
  }
  if (const auto times = known_times(graph)) {
    if (!graph.heterogeneous())
      rows.push_back(
          {"pairs", fmt::format("{} distinct; {:.1f}% of events are repeats",
                                with_commas(distinct_pairs(links)), 100 * repeat_share(links))});
    rows.push_back(
        {"times",
         fmt::format("{} to {} ({}), read as {}", time_text(graph, times->first),
                     time_text(graph, times->last), span_text(graph, times->last - times->first),
                     describe_time_format(times->format))});
  }
  return rows;
}

/// The same facts as an object.
nlohmann::json direction_and_times_json(const GraphData& graph) {
  const LinkTable& links = graph.links;
  nlohmann::json facts = {{"directed", graph.directed()}, {"timed", graph.timed()}};
  if (graph.directed()) facts["returned_share"] = returned_share(links);
  if (const auto times = known_times(graph)) {
    facts["events"] = links.size();
    facts["distinct_pairs"] = distinct_pairs(links);
    facts["repeat_share"] = repeat_share(links);
    facts["time"] = {{"first", times->first},
                     {"last", times->last},
                     {"first_text", time_text(graph, times->first)},
                     {"last_text", time_text(graph, times->last)},
                     {"calendar", times->format.calendar},
                     {"read_as", describe_time_format(times->format)},
                     {"column", reading_from_json(graph.reading).options["time"]}};
  }
  return facts;
}

/// File names need not be UTF-8.
std::string dumped(const nlohmann::json& value, int indent = -1) {
  return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

struct Structure {
  Index isolated = 0;
  Index least_degree = 0;
  Index median_degree = 0;
  Index largest_degree = 0;
  double mean_degree = 0;
  Index components = 0;
  Index largest_component = 0;
};

Structure structure_of(const GraphData& graph) {
  if (graph.size() == 0) return {};
  Array<Id> degree(graph.size());
  Array<Id> parent = all_ids(graph.size());
  const auto root = [&](Id node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  const std::span<const Pair> ends(graph.links.ends.begin(), graph.links.size());
  Index pairs = 0;
  const auto count_degrees = [&] {
    for (std::size_t row = 0; row < ends.size(); ++row) {
      if (row > 0 && ends[row] == ends[row - 1]) continue;
      ++pairs;
      ++degree[ends[row].first];
      ++degree[ends[row].second];
    }
  };
  const auto join_components = [&] {
    for (std::size_t row = 0; row < ends.size(); ++row) {
      __builtin_prefetch(&parent[ends[std::min(row + 24, ends.size() - 1)].second]);
      const auto [a, b] = ends[row];
      if (parent[a] == parent[b]) continue;
      const Pair roots = ordered({root(a), root(b)});
      parent[a] = parent[b] = parent[roots.second] = roots.first;
    }
  };
  Context(ends.size() < 100'000 ? 1 : 0).beside(count_degrees, join_components);
  Array<Id> members(graph.size());
  for (Id node = 0; node < graph.size(); ++node) ++members[root(node)];
  std::ranges::nth_element(degree, degree.begin() + graph.size() / 2);
  return {.isolated = std::ranges::count(degree, 0),
          .least_degree = std::ranges::min(degree),
          .median_degree = degree[graph.size() / 2],
          .largest_degree = std::ranges::max(degree),
          .mean_degree = 2.0 * static_cast<double>(pairs) / graph.size(),
          .components = graph.size() - std::ranges::count(members, 0),
          .largest_component = std::ranges::max(members)};
}

Index negative_links(const GraphData& graph) {
  return std::ranges::count_if(graph.links.weights, [](float weight) { return weight < 0; });
}

nlohmann::json counts_of(const GraphData& graph, const ReadReport& reading) {
  nlohmann::json counts = {
      {"nodes", graph.size()},
      {"links", graph.link_count()},
      {"weighted", !graph.links.weights.empty()},
      {"negative_links", negative_links(graph)},
      {"bipartite", graph.bipartite()},
      {"attributes", graph.attributes.count()},
      {"numeric_attributes", std::ranges::count(graph.attributes.kinds, AttributeKind::numeric)},
      {"attribute_entries", graph.attributes.entry_count()},
      {"labels", graph.labels.count()},
      {"labelled_nodes", labelled_nodes(graph).size()},
      {"multi_label", graph.labels.multi},
      {"link_rows", reading.links.rows},
      {"repeats", reading.links.repeats},
      {"self_loops", reading.links.self_loops},
      {"zero_weights", reading.links.zero_weights},
      {"dropped_negative", reading.links.dropped_negative},
      {"unmatched_ids", reading.unmatched_ids},
      {"warnings", reading.warnings}};
  if (graph.has_quantity()) counts["label_kind"] = "number";
  if (graph.dated) counts["dated_labels"] = graph.dated->rows.size();
  counts.update(direction_and_times_json(graph));
  if (graph.typed()) counts.update(types_json(graph));
  if (!graph.split.empty()) {
    counts["split"] = {{"train", std::ranges::count(graph.split, SplitPart::train)},
                       {"val", std::ranges::count(graph.split, SplitPart::val)},
                       {"test", std::ranges::count(graph.split, SplitPart::test)}};
  }
  return counts;
}

std::string describe_nodes(const GraphData& graph, const Structure& structure) {
  std::string text = with_commas(graph.size());
  if (graph.bipartite() && !graph.typed()) {
    text += fmt::format(" ({}, {})", counted(std::ranges::count(graph.node_type, 0), "source"),
                        counted(std::ranges::count(graph.node_type, 1), "target"));
  }
  if (structure.isolated > 0)
    text += fmt::format(", {} without a link", with_commas(structure.isolated));
  return text;
}

std::string describe_links(const GraphData& graph) {
  std::string text = with_commas(graph.link_count());
  if (graph.links.weights.empty()) return text;
  const auto [least, largest] = std::ranges::minmax(graph.links.weights);
  text += fmt::format(", weights from {} to {}", least, largest);
  if (least < 0) text += fmt::format(", {} negative", with_commas(negative_links(graph)));
  return text;
}

std::string describe_link_rows(const LinkCounts& counts, bool timed) {
  std::string text = with_commas(counts.rows) + ": ";
  if (!timed) text += counted(counts.repeats, "repeat") + " merged, ";
  if (counts.kept_loops > 0) text += counted(counts.kept_loops, "self loop") + " kept";
  if (const Index dropped = counts.self_loops - counts.kept_loops;
      dropped > 0 || counts.kept_loops == 0)
    text += (counts.kept_loops > 0 ? ", " : "") + counted(dropped, "self loop") + " dropped";
  if (counts.zero_weights > 0) {
    text += fmt::format(", {} of weight 0 dropped",
                        counted(counts.zero_weights, timed ? "event" : "pair"));
  }
  if (counts.dropped_negative > 0) {
    text += fmt::format(", {} dropped", counted(counts.dropped_negative, "negative link"));
  }
  return text;
}

std::string describe_attributes(const Attributes& attributes) {
  if (attributes.count() == 0) return "none";
  return fmt::format(
      "{} ({} numeric), {} on {}", with_commas(attributes.count()),
      with_commas(std::ranges::count(attributes.kinds, AttributeKind::numeric)),
      counted(attributes.entry_count(), "value"),
      counted(std::ranges::count_if(all_ids(attributes.values->rows()),
                                    [&](Id node) { return attributes.describes(node); }),
              "node"));
}

/// "12,027 dated labels".
std::string describe_dated_labels(const DatedLabels& labels) {
  if (!labels.rule.empty()) return fmt::format("'{}', to be made from the events", labels.rule);
  return labels.of_links() ? counted(std::ssize(labels.rows), "label") + " on links"
                           : counted(std::ssize(labels.rows), "dated label");
}

std::string describe_labels(const GraphData& graph) {
  if (graph.dated) return describe_dated_labels(*graph.dated);
  if (graph.has_quantity()) {
    Array<float> known = picked(graph.quantity, labelled_nodes(graph));
    std::sort(known.begin(), known.end());
    if (known.empty()) return "none";
    return fmt::format("a number on {}: least {}, median {}, largest {}",
                       counted(std::ssize(known), "node"), known.front(), known[known.size() / 2],
                       known.back());
  }
  const Labels& labels = graph.labels;
  if (labels.count() == 0) return "none";
  return fmt::format("{} on {}{}", with_commas(labels.count()),
                     counted(std::ssize(labels.of_node.filled_rows()), "node"),
                     labels.multi ? ", multi-label" : "");
}

}  // namespace

std::string summarise_graph(const GraphData& graph) {
  const std::string link =
      fmt::format("{}{}{}", graph.links.weights.empty() ? "" : "weighted ",
                  graph.directed() ? "directed " : "", graph.timed() ? "event" : "link");
  std::vector<std::string> parts = {counted(graph.size(), "node"),
                                    counted(graph.link_count(), link)};
  if (graph.typed() && !graph.node_type.empty())
    parts[0] += " of " + counted(std::ssize(graph.schema.node_types), "type");
  if (graph.heterogeneous())
    parts[1] = fmt::format("{} of {}", counted(graph.link_count(), "link"),
                           counted(std::ssize(graph.schema.relations), "relation"));
  if (graph.dated) {
    Array<Index> sizes;
    for (const EventTable& events : graph.events) {
      if (events.kind != RowKind::foreign_keys) sizes.push_back(events.rows);
    }
    parts[1] = counted(std::accumulate(sizes.begin(), sizes.end(), Index{0}),
                       graph.dated->of_links() ? "link" : "event") +
               (sizes.size() > 1 ? " in " + counted(std::ssize(sizes), "table") : "");
  }
  if (graph.attributes.count() > 0) parts.push_back(counted(graph.attributes.count(), "attribute"));
  if (graph.dated && graph.dated->rule.empty())
    parts.push_back(describe_dated_labels(*graph.dated));
  if (graph.has_quantity())
    parts.push_back("a number on " + counted(std::ssize(labelled_nodes(graph)), "node"));
  if (graph.labels.count() > 0) {
    parts.push_back(fmt::format("{} on {}", counted(graph.labels.count(), "label"),
                                counted(std::ssize(graph.labels.of_node.filled_rows()), "node")));
  }
  return fmt::format("{} and {}.", join(std::span(parts).first(parts.size() - 1)), parts.back());
}

std::string graph_counts_json(const GraphData& graph) {
  return dumped(counts_of(graph, reading_from_json(graph.reading)));
}

std::string describe_graph(const GraphData& graph, FitEstimate fit) {
  const ReadReport reading = reading_from_json(graph.reading);
  std::string text;
  for (std::size_t k = 0; k < reading.inputs.size(); ++k) {
    const InputRecord& input = reading.inputs[k];
    if (input.role == kSchemaRole) continue;
    text += fmt::format("{} ({}, {})\n", input.name, input.role, counted(input.rows, "row"));
    for (const std::string& decision : input.decisions) text += "  " + decision + "\n";
    if (k < graph.first_rows.size() && !graph.first_rows[k].empty())
      text += "  first rows, as read:\n    " + join(graph.first_rows[k], "\n    ") + "\n";
  }
  const Structure structure = structure_of(graph);
  std::vector<Line> rows = {
      {"nodes", describe_nodes(graph, structure)},
      {graph.timed() && !graph.heterogeneous() ? "events" : "links", describe_links(graph)},
      {"link rows", describe_link_rows(reading.links, graph.timed())},
      {"degrees",
       fmt::format("least {}, median {}, mean {:.1f}, largest {}",
                   with_commas(structure.least_degree), with_commas(structure.median_degree),
                   structure.mean_degree, with_commas(structure.largest_degree))},
      {"components", fmt::format("{}, the largest with {}", with_commas(structure.components),
                                 counted(structure.largest_component, "node"))},
      {"attributes", describe_attributes(graph.attributes)},
      {"labels", describe_labels(graph)}};
  const auto of_links = describe_direction_and_times(graph);
  rows.insert(rows.begin() + 2, of_links.begin(), of_links.end());
  if (!graph.split.empty()) {
    const auto size = [&](SplitPart part) {
      return with_commas(std::ranges::count(graph.split, part));
    };
    rows.push_back({"split", fmt::format("{} train, {} val, {} test", size(SplitPart::train),
                                         size(SplitPart::val), size(SplitPart::test))});
  }
  rows.push_back(
      {"memory", fmt::format("about {} to fit with --dim {}", describe_bytes(fit.bytes), fit.dim)});
  text += (text.empty() ? "" : "\n") + aligned(rows);
  if (graph.typed()) text += "\n" + type_diagram(graph);
  if (!reading.warnings.empty()) text += "\nWarnings\n  " + join(reading.warnings, "\n  ") + "\n";
  return text;
}

std::string graph_json(const GraphData& graph, FitEstimate fit) {
  const ReadReport reading = reading_from_json(graph.reading);
  const Structure structure = structure_of(graph);
  nlohmann::json all = counts_of(graph, reading);
  all["inputs"] = nlohmann::json::parse(reading_to_json(reading)).at("inputs");
  for (std::size_t k = 0; k < std::min(reading.inputs.size(), graph.first_rows.size()); ++k)
    all["inputs"][k]["first_rows"] = graph.first_rows[k];
  if (!graph.events.empty()) all["event_tables"] = events_json(graph);
  all["isolated_nodes"] = structure.isolated;
  all["degrees"] = {{"min", structure.least_degree},
                    {"median", structure.median_degree},
                    {"mean", structure.mean_degree},
                    {"max", structure.largest_degree}};
  all["components"] = structure.components;
  all["largest_component"] = structure.largest_component;
  all["fit_bytes"] = fit.bytes;
  return dumped(all, 2);
}

}  // namespace graphkeel
