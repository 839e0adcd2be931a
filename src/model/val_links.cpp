#include "model/val_links.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "graph/link_lists.hpp"
#include "graph/verdicts.hpp"
#include "ingest/graph/event_times.hpp"
#include "ingest/graph/read_graph.hpp"
#include "ingest/graph/read_query.hpp"
#include "ingest/graph/typed_rows.hpp"

namespace graphkeel {
namespace {

TestTriples read_link_file(const std::filesystem::path& file, const GraphData& graph) {
  if (graph.heterogeneous()) return read_test_triples(file, graph);
  TestLinks links = read_test_links(file, graph);
  TestTriples read{{}, std::move(links.times), links.unknown};
  for (const auto [source, target] : links.pairs) read.triples.push_back({source, 0, target});
  return read;
}

/// From the graph's last event to the last of these, which must all follow it.
double span_after(const GraphData& graph, Array<double> times, const std::string& name) {
  std::erase(times, INFINITY);
  if (times.empty())
    fail("{} has no times. Give it the column of times that the training events have.", name);
  double end = -INFINITY;
  for (Id row : graph.link_rows()) end = std::max(end, graph.links.time(row));
  const auto [first, last] = std::ranges::minmax(times);
  if (first < end || last == end) {
    fail(
        "The events of {} must come after those to train on, which end at {}, and its first is at "
        "{}. Cut the training events there.",
        name, time_text(graph, end), time_text(graph, first));
  }
  return last - end;
}

}  // namespace

const OptionSpecs& val_link_options() {
  static const OptionSpecs specs = {
      {"val-links", "",
       "Links to tune on, in place of a random share, in the form of the training file. They are "
       "not trained on"}};
  return specs;
}

std::filesystem::path take_val_links(Options& options) {
  return Settings(take_options(options, val_link_options()), val_link_options()).text("val-links");
}

GivenLinks read_val_links(const std::filesystem::path& file, const GraphData& graph,
                          const Context& context) {
  if (file.empty()) return {};
  if (graph.dated)
    fail<UsageError>(
        "Dated labels and those of links are split by time, so they take no --val-links.");
  TestTriples read = read_link_file(file, graph);
  if (read.unknown > 0) {
    context.note(fmt::format("Left out {} of --val-links, with a node {}that the graph lacks.",
                             counted(read.unknown, "row"),
                             graph.heterogeneous() ? "or relation " : ""));
  }
  GivenLinks given{distinct_links(graph, std::move(read.triples))};
  const Array<std::uint8_t> exists = predictable_nodes(graph);
  std::erase_if(given.links,
                [&](Triple link) { return !exists[link.source] || !exists[link.target]; });
  if (const Index least = ValidationConfig().min_cases; std::ssize(given.links) < least) {
    fail("{} has {} between nodes of the graph, and tuning takes at least {}.", file.string(),
         counted(std::ssize(given.links), "distinct link"), least);
  }
  if (std::ranges::any_of(given.links, [&](Triple link) { return is_timed(graph, link.relation); }))
    given.span = span_after(graph, std::move(read.times), file.string());
  return given;
}

GraphPtr without_val_links(const GraphPtr& graph, const GivenLinks& given, const Context& context) {
  Array<Triple> known = given.links;
  std::erase_if(known, [&](Triple link) {
    return is_timed(*graph, link.relation) || rows_of(*graph, link).empty();
  });
  if (known.empty()) return graph;
  context.note(fmt::format("The graph has {} of --val-links too, which the fit leaves out.",
                           counted(std::ssize(known), "link")));
  return view_of(without_links(*graph, known));
}

}  // namespace graphkeel
