// The tasks that are judged on links: hidden ones, later ones, false ones, and those of new nodes.
#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "evaluate/link_metrics.hpp"
#include "graph/link_lists.hpp"
#include "ingest/graph/event_times.hpp"

namespace graphkeel {
namespace {

/// The user's test links, each once, in random order.
Array<Pair> given_test_links(const GraphData& graph, Array<Pair> links, Random& random) {
  std::erase_if(links, [&](Pair link) { return !graph.may_link(link.first, link.second); });
  for (Pair& link : links) link = graph.directed() ? graph.as_given(link) : ordered(link);
  std::ranges::sort(links);
  links.erase(std::unique(links.begin(), links.end()), links.end());
  random.shuffle(links);
  return links;
}

/// The links of the graph that are the reverse of one of `links`, and not among them.
Array<Pair> other_directions(const GraphData& graph, Array<Pair> links) {
  std::ranges::sort(links);
  Array<Pair> reverses;
  for (const Pair link : links) {
    if (graph.one_way() && graph.has_link(reversed(link)) &&
        !std::ranges::binary_search(links, reversed(link)))
      reverses.push_back(reversed(link));
  }
  return reverses;
}

Index test_count(const GraphData& graph, const SplitSpec& spec) {
  return std::max<Index>(
      1, static_cast<Index>(spec.test_share * static_cast<double>(graph.link_count())));
}

/// Tests `training` on `links`, which it lacks unless they are repeats. It also lacks `untested`,
/// which are neither right nor wrong.
EvalSplit split_testing(GraphData training, Array<Pair> links, const SplitSpec& spec,
                        Random& random, const Array<Pair>& untested = {}) {
  LabelledPairs test{std::move(links)};
  GraphData truth = training;
  add_links(truth, test.positives, random);
  test.negatives = draw_non_links(truth, std::ssize(test.positives), random);
  Array<Pair> false_links = add_noise(training, truth, test.negatives, spec);
  add_links(truth, false_links, random);

  // A random split hides both directions of a pair, so there the reverse of a link is no answer.
  const bool by_direction = training.timed() || spec.test_links;
  const auto lists_of = [&](const GraphData& graph) {
    return by_direction ? known_links(graph, LinkEnd::source) : adjacency(graph);
  };
  GraphData passed_over = training;
  if (!untested.empty()) {
    for (GraphData* graph : {&truth, &passed_over}) add_links(*graph, untested, random);
  }
  Csr known = spec.include_known ? Csr::from_cells(training.size(), training.size(), {})
                                 : lists_of(passed_over);
  if (spec.include_known) truth.links = LinkTable{test.positives}.sorted();
  EvalSplit split{.training = view_of(std::move(training))};
  split.link_metrics["links"] =
      link_metrics(split.training, std::move(test), lists_of(truth), std::move(known));
  split.metrics["audit"] = audit_metrics(std::move(false_links));
  return split;
}

/// Drops the links that `training` has, unless they are to count, and says so.
std::string settle_repeats(const GraphData& training, Array<Pair>& links, const SplitSpec& spec) {
  const auto is_repeat = [&](Pair link) { return training.has_link(link); };
  const Index repeats = std::ranges::count_if(links, is_repeat);
  if (!spec.include_known) std::erase_if(links, is_repeat);
  if (links.empty()) {
    fail("No test link is a new link between two known nodes.{}",
         repeats > 0 ? " Pass --include-known to test on repeats." : "");
  }
  if (repeats == 0) return "";
  return fmt::format("That {} {}{}.", spec.include_known ? "includes" : "leaves out",
                     counted(repeats, "repeat"),
                     spec.include_known ? "" : ", which --include-known would count");
}

/// The events to hide, and the links to test on.
std::pair<Array<Id>, Array<Pair>> later_events(const GraphData& graph, const SplitSpec& spec,
                                               Random& random) {
  if (spec.test_links) {
    const auto& [pairs, times, unknown] = *spec.test_links;
    return {events_from_test_on(graph, pairs, times), given_test_links(graph, pairs, random)};
  }
  const HiddenLinks window = split_links(graph, graph.link_rows(), test_count(graph, spec), random);
  if (window.rows.empty()) fail("All events have the same time, so none can be tested on.");
  return {window.rows, window.all_pairs()};
}

EvalSplit event_split(const GraphData& graph, const SplitSpec& spec) {
  Random random(spec.seed, "test links");
  auto [hidden, links] = later_events(graph, spec, random);
  GraphData past = without_labels(graph);
  hide_links(past, hidden);
  // Even the ids of later nodes stay out, so the model cannot depend on the future in any way.
  const Array<std::uint8_t> exists = predictable_nodes(past);
  Array<Id> nodes = all_ids(graph.size());
  std::erase_if(nodes, [&](Id node) { return exists[node] == 0; });
  GraphData training = subgraph(past, nodes);
  const Array<Id> number = numbers_among(graph.nodes, training.nodes);
  for (Pair& link : links) link = {number[link.first], number[link.second]};
  std::erase_if(links, [](Pair link) { return ordered(link).first == kNone; });
  const std::string remark = settle_repeats(training, links, spec);
  random.shuffle(links);

  const std::string note = fmt::format(
      "Training sees the {} up to {}. The test is {} of later events, between nodes known by "
      "then.{}{}",
      counted(training.link_count(), "event"),
      time_text(graph, std::ranges::max(training.links.times)),
      counted(std::ssize(links), "distinct link"), remark.empty() ? "" : " ", remark);
  EvalSplit split = split_testing(std::move(training), std::move(links), spec, random);
  split.note = note;
  return split;
}

}  // namespace

EvalSplit link_split(const GraphData& graph, const SplitSpec& spec) {
  if (graph.heterogeneous()) return triple_split(graph, spec);
  if (graph.timed()) return event_split(graph, spec);
  Random random(spec.seed, "test links");
  HiddenLinks hidden;
  Array<Pair> untested;
  std::string remark;
  if (spec.test_links) {
    hidden.pairs = given_test_links(graph, spec.test_links->pairs, random);
    // A file that is all in the graph is a part of it to hide. Any other came later.
    const bool is_part = !spec.include_known && std::ranges::all_of(hidden.pairs, [&](Pair link) {
      return graph.has_link(link);
    });
    if (is_part) {
      untested = other_directions(graph, hidden.pairs);
      hidden.rows = rows_of(graph, hidden.pairs);
      std::ranges::copy(rows_of(graph, untested), std::back_inserter(hidden.rows));
    }
    remark = is_part ? "The graph has every test link, so they are hidden from training."
                     : settle_repeats(graph, hidden.pairs, spec);
  } else {
    hidden = split_links(graph, graph.link_rows(), test_count(graph, spec), random);
  }
  for (const Triple link : spec.untested) untested.push_back({link.source, link.target});
  GraphData training = without_labels(graph);
  hide_links(training, hidden.rows);
  const std::string note = fmt::format(
      "{} are tested against random non-links, and ranked among all nodes; 1 in 18 of the rest "
      "only validates.{}{}",
      counted(std::ssize(hidden.pairs), hidden.rows.empty() ? "given link" : "hidden link"),
      remark.empty() ? "" : " ", remark);
  EvalSplit split =
      split_testing(std::move(training), std::move(hidden.pairs), spec, random, untested);
  split.reserve = {.links = true};
  split.note = note;
  return split;
}

EvalSplit new_node_split(const GraphData& graph, const SplitSpec& spec) {
  require_attributes_for_new_nodes(graph);
  // The nodes are renumbered as old, spare, tested. The spare ones are the usual validation share:
  // they stay out of training so that the figures compare with published ones.
  Random random(spec.seed, "new nodes");
  Array<Id> order = all_ids(graph.size());
  random.shuffle(order);
  const auto first_tested = static_cast<Id>((1 - spec.test_share) * graph.size());
  const Id old = first_tested - first_tested / 18;
  std::sort(order.begin(), order.begin() + old);
  GraphData known = without_labels(subgraph(graph, order));

  LabelledPairs test{known.links.ends.copy(),
                     draw_non_links(known, 2 * known.link_count(), random)};
  for (auto* pairs : {&test.positives, &test.negatives})
    std::erase_if(*pairs, [&](Pair pair) { return ordered(pair).second < first_tested; });
  test.positives.erase(std::unique(test.positives.begin(), test.positives.end()),
                       test.positives.end());
  random.shuffle(test.positives);

  GraphData training = subgraph(known, all_ids(old));
  add_links(known, add_noise(training, GraphData(training), {}, spec), random);
  EvalSplit split;
  set_graphs(split, std::move(training), known);
  split.note = fmt::format("{} are known by their attributes alone, and their links are tested.",
                           counted(graph.size() - first_tested, "new node"));
  split.link_metrics["new-nodes"] =
      separation_and_ranks(std::move(test), adjacency(known), known.directed());
  return split;
}

}  // namespace graphkeel
