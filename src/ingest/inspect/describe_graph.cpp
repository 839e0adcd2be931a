#include "ingest/inspect/describe_graph.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "graph/hiding.hpp"
#include "ingest/inspect/link_facts.hpp"
#include "ingest/inspect/read_report.hpp"
#include "ingest/inspect/type_facts.hpp"

namespace graphkeel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(InputRecord, role, name, rows, decisions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LinkCounts, rows, repeats, self_loops, zero_weights,
                                                dropped_negative)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LinkLayout, header, width, source, target, weight,
                                                time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TimeFormat, calendar, unit, date_order)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ReadReport, inputs, links, layout, time, options,
                                                cells, tokenizer, unmatched_ids, warnings)

namespace {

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
  std::vector<Id> degree(graph.size());
  std::vector<Id> parent = all_ids(graph.size());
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
  std::vector<Id> members(graph.size());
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

Index filled_rows(const Csr& matrix) {
  Index rows = 0;
  for (Index i = 0; i < matrix.rows(); ++i) rows += matrix.count(i) > 0 ? 1 : 0;
  return rows;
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
  text += counted(counts.self_loops, "self loop") + " dropped";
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

std::string describe_labels(const GraphData& graph) {
  if (graph.has_quantity()) {
    std::vector<float> known = picked(graph.quantity, labelled_nodes(graph));
    std::sort(known.begin(), known.end());
    if (known.empty()) return "none";
    return fmt::format("a number on {}: least {}, median {}, largest {}",
                       counted(std::ssize(known), "node"), known.front(), known[known.size() / 2],
                       known.back());
  }
  const Labels& labels = graph.labels;
  if (labels.count() == 0) return "none";
  return fmt::format("{} on {}{}", with_commas(labels.count()),
                     counted(filled_rows(labels.of_node), "node"),
                     labels.multi ? ", multi-label" : "");
}

}  // namespace

std::string reading_to_json(const ReadReport& reading) { return dumped(reading); }

ReadReport reading_from_json(const std::string& text) {
  // Copies of JSON values recurse, so nothing deeper than what is written is kept.
  const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth < 8; };
  try {
    return nlohmann::json::parse(text, is_shallow).get<ReadReport>();
  } catch (const nlohmann::json::exception&) {
    fail("The model's record of its inputs is damaged.");
  }
}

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
  if (graph.attributes.count() > 0) parts.push_back(counted(graph.attributes.count(), "attribute"));
  if (graph.has_quantity())
    parts.push_back("a number on " + counted(std::ssize(labelled_nodes(graph)), "node"));
  if (graph.labels.count() > 0) {
    parts.push_back(fmt::format("{} on {}", counted(graph.labels.count(), "label"),
                                counted(filled_rows(graph.labels.of_node), "node")));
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
  std::vector<std::vector<std::string>> rows = {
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
  all["inputs"] = reading.inputs;
  for (std::size_t k = 0; k < std::min(reading.inputs.size(), graph.first_rows.size()); ++k)
    all["inputs"][k]["first_rows"] = graph.first_rows[k];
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
