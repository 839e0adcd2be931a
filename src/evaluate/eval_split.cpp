#include "evaluate/eval_split.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "ingest/graph/event_times.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {

Array<Pair> add_noise(GraphData& graph, const GraphData& truth, Array<Pair> spared,
                      const SplitSpec& spec) {
  Random random(spec.seed, "false links");
  const auto count = static_cast<Index>(spec.noise * static_cast<double>(graph.link_count()));
  Array<Pair> added = draw_non_links(truth, count, random, spec.noise_kind);
  std::ranges::transform(spared, spared.begin(), ordered);
  std::ranges::sort(spared);
  std::erase_if(added,
                [&](Pair pair) { return std::ranges::binary_search(spared, ordered(pair)); });
  std::ranges::sort(added, {}, ordered);
  if (!added.empty()) add_links(graph, added, random);
  return added;
}

Array<Id> events_from_test_on(const GraphData& graph, std::span<const Pair> pairs,
                              std::span<const double> times) {
  const double start = times.empty() ? INFINITY : std::ranges::min(times);
  Array<Pair> at_start;
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (times[k] == start) at_start.push_back(ordered(pairs[k]));
  }
  std::ranges::sort(at_start);
  Array<Id> rows = graph.link_rows();
  std::erase_if(rows, [&](Id row) { return !graph.is_event(row); });
  const std::size_t earlier = std::erase_if(rows, [&](Id row) {
    const double time = graph.links.time(row);
    return time < start ||
           (time == start && !std::ranges::binary_search(at_start, graph.links.pair(row)));
  });
  if (earlier == 0) {
    fail("The test links start at {}, and no event is earlier, so there is nothing to train on.",
         time_text(graph, start));
  }
  return rows;
}

void require_labels(const GraphData& graph) {
  if (graph.has_quantity())
    fail("This task is judged on classes, so it takes no --label-kind number.");
  if (graph.labels.of_node.size() == 0)
    fail("This task is judged on labels, so it needs --labels.");
}

void require_attributes_for_new_nodes(const GraphData& graph) {
  if (graph.attributes.count() == 0)
    fail("New nodes are known by their attributes alone, so this task needs --attributes.");
}

void set_graphs(EvalSplit& split, GraphData training, GraphData all) {
  all.links = training.links;
  all.hidden = training.hidden;
  split.training = view_of(std::move(training));
  split.grown = view_of(std::move(all));
}

Metrics separation(std::span<const float> positives, std::span<const float> negatives) {
  return {{"auc", auc(positives, negatives)}, {"ap", average_precision(positives, negatives)}};
}

}  // namespace graphkeel
