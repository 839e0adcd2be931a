#include "graph/split.hpp"

#include "graph/facts.hpp"
#include "graph/link_lists.hpp"
#include "support/events.hpp"

namespace graphkeel {
namespace {

/// Its links alternate between two relations.
GraphPtr two_relations(GraphData graph) {
  graph.schema.relations = {{"even"}, {"odd"}};
  Array<Id> relations = all_ids(graph.links.size());
  for (Id& relation : relations) relation %= 2;
  graph.links.relations = std::move(relations);
  return view_of(std::move(graph));
}

TEST(GraphView, BuildsAnIndexOnceAndOnlyOfWhatItShows) {
  GraphData graph = *GraphAccess::data(event_graph(planted_events(50, 500)));
  hide_links(graph, all_ids(250));
  const GraphView view(graph);
  EXPECT_EQ(&view.neighbours(), &view.neighbours());
  EXPECT_EQ(view.neighbours().cells(), adjacency(graph).cells());
  EXPECT_FALSE(view.neighbours().has(graph.links.ends[0]));
  for (const LinkEnd end : {LinkEnd::source, LinkEnd::target})
    EXPECT_EQ(view.known(end).cells(), known_links(graph, end).cells());
}

// Training learns that a missing entry is absent, so an earlier model would score too well.
TEST(HoldOut, HidesTheAttributeEntriesUntilTrainingEnds) {
  const GraphPtr graph = view_of(small_planted().graph);
  const HoldOut folds = plan_hold_out(graph, draw_validation_set(*graph, {}, 0), {}, true);
  ASSERT_FALSE(folds.first.held.attributes.empty());
  EXPECT_EQ(folds.last.held.attributes.positives, folds.first.held.attributes.positives);
  EXPECT_TRUE(folds.ending_first().held.attributes.empty());
  for (const Pair cell : folds.last.held.attributes.positives) {
    EXPECT_FALSE(folds.last.graph->attributes.values->has(cell));
    EXPECT_TRUE(folds.shipped->attributes.values->has(cell));
  }
}

TEST(Split, NoTrainFoldShowsOrTrainsOnWhatTunes) {
  const Fold held = with_links(default_hold_out(view_of(small_planted().graph)).first);
  ASSERT_EQ(held.links.size(), held.held.links.positives.size());
  const Split split(held, 3, 0);
  for (Index back = 0; back < split.folds(); ++back) {
    const Fold fold = split.train(back);
    EXPECT_NEAR(std::ssize(fold.links), 0.1 * held.graph->link_count(), 1);
    EXPECT_EQ(absent_from(*fold.graph, fold.links), fold.links);
    EXPECT_EQ(absent_from(*fold.graph, held.links), held.links);
    EXPECT_TRUE(absent_from(*held.graph, fold.links).empty());
  }
}

TEST(Split, EachWindowEndsBeforeTheNext) {
  const Fold held =
      with_links(default_hold_out(GraphAccess::data(event_graph(planted_events(100, 3000)))).first);
  EXPECT_EQ(held.span(), 450);
  const Split split(held, 3, 0);
  double span = held.span();
  for (Index back = 0; back < split.folds(); ++back) {
    const Fold fold = split.train(back);
    EXPECT_FALSE(fold.links.empty());
    EXPECT_GT(fold.span(), std::exchange(span, fold.span()));
  }
}

TEST(Split, OfTypedLinksKeepsItsTestFromEveryFold) {
  const Split split(*two_relations(small_planted().graph), 3, 0);
  ASSERT_GT(split.test().size(), 20);
  ASSERT_GT(split.tune().tune.size(), 20);
  const auto common = [](const Array<Triple>& a, const Array<Triple>& b) {
    Array<Triple> both;
    std::ranges::set_intersection(a, b, std::back_inserter(both));
    return both;
  };
  for (Index back = 0; back < split.folds(); ++back) {
    const Fold fold = split.train(back);
    EXPECT_EQ(absent_from(*fold.graph, split.test()), split.test());
    EXPECT_TRUE(common(fold.links, split.test()).empty());
    EXPECT_EQ(fold.tune, common(fold.links, split.tune().tune));
    EXPECT_EQ(fold.new_nodes.empty(), back < 2);
  }
}

}  // namespace
}  // namespace graphkeel
