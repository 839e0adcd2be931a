// The link tasks of a graph with several relations: filtered ranks of both ends of each test link.
#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "evaluate/link_metrics.hpp"
#include "graph/link_lists.hpp"
#include "links/relations/triple_ranks.hpp"

namespace graphkeel {
namespace {

/// Each once. One without a direction has the lower number first.
std::vector<Triple> distinct_test_triples(const GraphData& graph, std::vector<Triple> triples) {
  std::erase_if(triples, [&](Triple& triple) {
    const Relation& relation = graph.schema.relations[triple.relation];
    if (!relation.oriented() && triple.source > triple.target)
      std::swap(triple.source, triple.target);
    return triple.source == triple.target || graph.type_of(triple.source) != relation.source_type ||
           graph.type_of(triple.target) != relation.target_type;
  });
  std::ranges::sort(triples);
  triples.erase(std::unique(triples.begin(), triples.end()), triples.end());
  return triples;
}

/// Hides the test links from `training`, if it has them, and says how.
std::pair<std::vector<Triple>, std::string> test_triples(GraphData& training,
                                                         const SplitSpec& spec) {
  Random random(spec.seed, "test links");
  if (!spec.test_triples && training.timed())
    return {split_events(training, spec.test_share, random), "of the latest events"};
  if (!spec.test_triples)
    return {split_triples(training, spec.test_share, random), "hidden at random"};
  const std::vector<Triple> given = distinct_test_triples(training, *spec.test_triples);
  // A file that is all in the graph is a part of it to hide. Any other came later.
  const auto is_absent = [&](Triple triple) { return rows_of(training, triple).empty(); };
  if (spec.include_known || training.timed() || std::ranges::any_of(given, is_absent))
    return {given, "given"};
  for (const Triple triple : given) hide_links(training, rows_of(training, triple));
  return {given, "given and hidden from training"};
}

}  // namespace

EvalSplit triple_split(const GraphData& graph, const SplitSpec& spec) {
  constexpr Index kMaxQuestions = 20000;
  GraphData training = without_labels(graph);
  auto [test, how] = test_triples(training, spec);
  const Index repeats =
      spec.include_known ? 0 : static_cast<Index>(std::erase_if(test, [&](Triple triple) {
        return !rows_of(training, triple).empty();
      }));
  if (test.empty()) {
    fail("No test link is a new link between two known nodes. {}",
         repeats > 0 ? "Pass --include-known to test on repeats." : "Raise --test-share.");
  }
  // The hidden rows go altogether, so that nothing can depend on them.
  training.links = training.links.rows_at(training.link_rows());
  training.hidden = {};
  std::vector<Pair> spared;
  for (const Triple triple : test) spared.push_back({triple.source, triple.target});
  std::vector<Pair> false_links = add_noise(training, graph, std::move(spared), spec);

  const auto hidden = std::make_shared<const AnswerLists>(graph, test);
  Random random(spec.seed, "test questions");
  std::vector<LinkQuery> questions;
  for (Id list : sample(all_ids(hidden->size()), kMaxQuestions, random))
    questions.push_back(hidden->question(list));
  EvalSplit split{.training = std::make_shared<const GraphData>(std::move(training))};
  split.metrics["audit"] = audit_metrics(std::move(false_links));
  split.triple_metrics = [hidden, questions, seen = split.training,
                          rule =
                              AnswerRule{predictable_nodes(*split.training), spec.include_known}](
                             const TriplePredictor& predictor, const Context& context) {
    const auto metrics_of = [](const RankTally& ranks) {
      return Metrics{{"mrr", ranks.mrr()}, {"hits@10", ranks.hits_at_10()}};
    };
    const std::map<Id, RankTally> ranks =
        filtered_ranks(predictor, *seen, *hidden, questions, rule, context);
    std::map<std::string, Metrics> by_task = {{"links", metrics_of(total_of(ranks))}};
    for (const auto& [relation, own] : ranks)
      by_task[kRelationTask + seen->schema.relations[relation].name] = metrics_of(own);
    return by_task;
  };
  split.note = fmt::format(
      "{}, {}, are tested. Each end is ranked among the nodes of its type that make no true "
      "link.{}",
      counted(std::ssize(test), "link"), how,
      repeats > 0 ? fmt::format(" That leaves out {}, which --include-known would count.",
                                counted(repeats, "repeat"))
                  : "");
  return split;
}

}  // namespace graphkeel
