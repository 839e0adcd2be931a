// The link tasks of a graph with several relations: filtered ranks of both ends of each test link.
#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "evaluate/link_metrics.hpp"
#include "graph/facts.hpp"
#include "graph/link_lists.hpp"
#include "links/relations/triple_ranks.hpp"

namespace graphkeel {
namespace {

struct TripleTest {
  Array<Triple> links;
  std::string how;
  Array<Triple> untested = {};  // true links that training lacks too
};

/// Ends `training` before the given events, and keeps those between nodes known by then.
TripleTest later_triples(GraphData& training, const TestTriples& given, Random& random) {
  Array<Pair> pairs;
  for (const Triple triple : given.triples) pairs.push_back({triple.source, triple.target});
  const Array<Id> future = events_from_test_on(training, pairs, given.times);
  hide_links(training, future);
  Array<Triple> links = distinct_links(training, given.triples);
  for (const Array<Triple>& events : {triples_at(training, future), links})
    hide_links(training, untimed_spellings(training, events, random));
  const Array<std::uint8_t> exists = predictable_nodes(training);
  std::erase_if(links, [&](Triple link) { return !exists[link.source] || !exists[link.target]; });
  return {links, given.times.empty() ? "given" : "given and later than all training events"};
}

/// Hides the test links from `training`, if it has them.
TripleTest test_triples(GraphData& training, const SplitSpec& spec) {
  Random random(spec.seed, "test links");
  if (!spec.test_triples && training.timed())
    return {split_events(training, spec.test_share, random), "of the latest events"};
  if (!spec.test_triples)
    return {split_triples(training, spec.test_share, random), "hidden at random"};
  if (training.timed()) return later_triples(training, *spec.test_triples, random);
  const Array<Triple> given = distinct_links(training, spec.test_triples->triples);
  // A file that is all in the graph is a part of it to hide. Any other came later.
  if (spec.include_known || !absent_from(training, given).empty()) return {given, "given"};
  return {given, "given and hidden from training", hide_facts(training, given)};
}

}  // namespace

EvalSplit triple_split(const GraphData& graph, const SplitSpec& spec) {
  constexpr Index kMaxQueries = 20000;
  GraphData training = without_labels(graph);
  auto [test, how, untested] = test_triples(training, spec);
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
  Array<Pair> spared;
  for (const Triple triple : test) spared.push_back({triple.source, triple.target});
  Array<Pair> false_links = add_noise(training, graph, std::move(spared), spec);

  std::ranges::copy(spec.untested, std::back_inserter(untested));
  const auto hidden = std::make_shared<const AnswerLists>(graph, test);
  const auto also_true = std::make_shared<const AnswerLists>(graph, untested);
  Random random(spec.seed, "test questions");
  Array<LinkQuery> queries;
  for (Id list : sample(all_ids(hidden->size()), kMaxQueries, random))
    queries.push_back(hidden->query(list));
  EvalSplit split{.training = view_of(std::move(training))};
  split.metrics["audit"] = audit_metrics(std::move(false_links));
  split.triple_metrics = [hidden, also_true, queries, seen = split.training,
                          rule =
                              AnswerRule{predictable_nodes(*split.training), spec.include_known}](
                             const TriplePredictor& predictor, const Context& context) {
    const auto metrics_of = [](const RankTally& ranks) {
      return Metrics{{"mrr", ranks.mrr()}, {"hits@10", ranks.hits_at_10()}};
    };
    const std::map<Id, RankTally> ranks =
        filtered_ranks(predictor, *seen, *hidden, queries, rule, context, also_true.get());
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
