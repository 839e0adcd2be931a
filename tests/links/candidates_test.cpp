#include "graph/link_lists.hpp"
#include "graph/split.hpp"
#include "links/candidates/shortlist.hpp"
#include "links/rerank/pair_search.hpp"
#include "links/stack/query_sampler.hpp"
#include "support/events.hpp"

namespace graphkeel {
namespace {

TEST(Shortlists, HoldOnlyAcceptedNodesAndDoNotDependOnTheOtherQueries) {
  const Context context(2);
  for (const GraphPtr& graph : {view_of(small_planted().graph),
                                GraphAccess::data(event_graph(planted_events(100, 3000)))}) {
    const HistoryFeatures features(graph, history_features_for(*graph), context);
    Allowed even(graph->size());
    for (Id node = 0; node < graph->size(); node += 2) even[node] = 1;
    const Eligibility rule = {graph->known(LinkEnd::source), even};
    const CandidatePool pool(features.history(), rule);
    const Array<Id> anchors = all_ids(40);
    const auto lists = shortlists({pool, anchors, 10, &features}, context);
    for (const Id& anchor : anchors) {
      EXPECT_EQ(lists[anchor].size(), 10);
      for (Id other : lists[anchor]) EXPECT_TRUE(rule.accepts(*graph, anchor, other));
      EXPECT_EQ(shortlist({pool, {&anchor, 1}, 10, &features}), lists[anchor]);
    }
  }
}

TEST(QuerySampler, GivesHiddenPositivesAndNegativesThatAddUpToTheRest) {
  const Context context(2);
  const Fold fold = Split(Fold{view_of(small_planted(1000).graph)}, 1, 0).train(0);
  const GraphView& graph = *fold.graph;
  const HistoryFeatures features(fold.graph, history_features_for(graph), context);
  QuerySampler sampler(fold, predictable_nodes(graph), pair_searches(features, {}, context),
                       Random(0, "test"), context);
  Index queries = 0;
  double weights = 0;
  double others = 0;
  sampler.sample(fold.links, 200, {}, [&](Index, const Rows& rows, View values) {
    ++queries;
    EXPECT_EQ(values.rows, rows.size());
    EXPECT_GT(rows.positives, 0);
    for (Index k = 0; k < rows.size(); ++k) {
      EXPECT_EQ(sampler.hidden().has(rows.query, rows.nodes[k]), k < rows.positives);
      EXPECT_FALSE(graph.linked(rows.pair(k)));
      weights += rows.weights[k];
    }
    others += static_cast<double>(graph.size() - 1 - graph.neighbours().count(rows.query.node));
  });
  EXPECT_EQ(queries, 200);
  EXPECT_NEAR(weights / others, 1, 0.03);
}

}  // namespace
}  // namespace graphkeel
