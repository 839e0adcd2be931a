// The reranker's features against their definitions.
#include <numeric>

#include "graph/link_lists.hpp"
#include "learn/statistics/block_inverse.hpp"
#include "links/features/history_features.hpp"
#include "links/features/low_rank.hpp"
#include "support/events.hpp"

namespace graphkeel {
namespace {

using testing::FloatNear;
using testing::Pointwise;

/// n x n, with links only from the first `sources` rows to the first `targets` columns.
Csr random_links(Id sources, Id targets, Index count) {
  Random random(0, "links");
  Array<Pair> cells(count);
  for (Pair& cell : cells)
    cell = {static_cast<Id>(random.below(sources)), static_cast<Id>(random.below(targets))};
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return Csr::from_cells(std::max(sources, targets), std::max(sources, targets), cells);
}

Matrix ridge_gram(const Csr& links, float ridge) {
  Matrix gram(links.rows(), links.rows());
  for (Id row = 0; row < links.rows(); ++row) {
    gram(row, row) += ridge;
    for (Id a : links.row(row)) {
      for (Id b : links.row(row)) ++gram(a, b);
    }
  }
  return gram;
}

float feature_of(const Graph& graph, const std::string& name, const char* from, const char* to) {
  const GraphPtr& data = GraphAccess::data(graph);
  const Context context(1);
  const Pair pair = {data->nodes.find(from), data->nodes.find(to)};
  return HistoryFeatures(data, {find_history_feature(name)}, context).of({&pair, 1}, context)(0, 0);
}

TEST(BlockInverse, TimesItsMatrixIsTheIdentity) {
  for (const Id size : {1, 48, 49, 97, 231, 530}) {
    const Matrix gram = ridge_gram(random_links(size, size, Index{8} * size), 2);
    const Matrix inverse = definite_inverse(Matrix(gram.view()), Context(2));
    float worst = 0;
    for (Id i = 0; i < size; ++i) {
      for (Id j = 0; j < size; ++j) {
        const float cell =
            std::inner_product(gram.row(i), gram.row(i) + size, inverse.row(j), 0.0F);
        worst = std::max(worst, std::abs(cell - (i == j ? 1.0F : 0)));
      }
    }
    EXPECT_LT(worst, 1e-4) << size;
  }
}

TEST(Ease, BothFormsGiveTheClosedSolution) {
  for (const auto [sources, targets] : {Pair{60, 25}, Pair{25, 60}}) {
    const Csr links = random_links(sources, targets, 400);
    const Matrix p = definite_inverse(ridge_gram(links, 5), Context(1));
    const Ease first(links, 60, Context(2), {.ridge = 5});
    const Ease ease(links, 60, Context(2), {.ridge = 5}, first.tensors());
    Matrix rows(2, 60);
    Matrix column(1, 60);
    for (Id i = 0; i < sources; ++i) {
      ease.scores_of(Array<Id>{3, i}, LinkEnd::source, rows);
      for (Id j = 0; j < targets; ++j) {
        float wanted = 0;
        for (Id k : links.row(i)) wanted -= k == j ? 0 : p(k, j) / p(j, j);
        const float linked = links.has({i, j}) ? 1 : 0;
        ease.scores_of({&j, 1}, LinkEnd::target, column);
        ASSERT_THAT((Array{first.of({i, j}, linked), linked + rows(1, j), linked + column(0, i)}),
                    testing::Each(FloatNear(wanted, 1e-4F)));
      }
    }
  }
}

/// The chosen feature whose name starts so, for a ring of this many nodes.
std::string chosen_for_ring(Id nodes, const std::string& start) {
  Array<Event> ring;
  for (Id node = 0; node < nodes; ++node) ring.push_back({node, (node + 1) % nodes, 1});
  std::string last;
  for (Id k : history_features_for(*GraphAccess::data(event_graph(ring)))) {
    if (history_feature_table()[k].name.starts_with(start)) last = history_feature_table()[k].name;
  }
  return last;
}

TEST(HistoryFeatures, EaseAndTheRankShrinkByDegrees) {
  EXPECT_EQ(chosen_for_ring(1090, "ease"), "ease");
  EXPECT_EQ(chosen_for_ring(1100, "ease"), "ease_1024");
  EXPECT_EQ(chosen_for_ring(1200, "ease"), "ease_512");
  EXPECT_EQ(chosen_for_ring(1500, "ease"), "");
  EXPECT_EQ(chosen_for_ring(35000, "rank"), "rank_128");
  EXPECT_EQ(chosen_for_ring(49000, "rank"), "rank_40");
  EXPECT_EQ(chosen_for_ring(51000, "rank"), "rank_32");
}

TEST(LowRank, RebuildsAMatrixWhoseRankIsWithinItsOwn) {
  const Csr links = random_links(100, 20, 600);
  const LowRank low_rank(LowRank::factorise(links, 32, Context(2)), links.rows(), 32, false);
  float missed_by_8 = 0;
  for (Id i = 0; i < 100; ++i) {
    for (Id j = 0; j < 100; ++j) {
      const float linked = links.has({i, j}) ? 1 : 0;
      ASSERT_NEAR(low_rank.of({i, j}).rank_32, linked, 0.01);
      missed_by_8 = std::max(missed_by_8, std::abs(low_rank.of({i, j}).rank_8 - linked));
    }
  }
  EXPECT_GT(missed_by_8, 0.5);
}

TEST(HistoryFeatures, CountEventsByDirectionAndAge) {
  const Graph graph = event_graph(Array<Event>{{1, 2, 10}, {2, 3, 20}, {1, 2, 30}, {2, 1, 40}});
  EXPECT_EQ(feature_of(graph, "pair.events", "1", "2"), 2);
  EXPECT_EQ(feature_of(graph, "reverse.events", "1", "2"), 1);
  EXPECT_EQ(feature_of(graph, "reverse.events", "3", "2"), 1);
  EXPECT_EQ(feature_of(graph, "pair.events", "3", "2"), 0);
  EXPECT_EQ(feature_of(graph, "source_out.links", "2", "3"), 2);
  EXPECT_EQ(feature_of(graph, "target_in.events", "3", "2"), 2);
  // Three quarters of the events follow the first, and one quarter the second.
  EXPECT_FLOAT_EQ(feature_of(graph, "pair.events_4", "1", "2"), 0.125 + 0.5);
}

TEST(HistoryFeatures, TellTheFourTwoLinkWalksApart) {
  const std::map<std::string, Array<Event>> walks = {{"out_out", {{1, 2}, {2, 3}}},
                                                     {"out_in", {{1, 2}, {3, 2}}},
                                                     {"in_out", {{2, 1}, {2, 3}}},
                                                     {"in_in", {{2, 1}, {3, 2}}}};
  for (const auto& [present, events] : walks) {
    for (const auto& [name, unused] : walks) {
      EXPECT_FLOAT_EQ(feature_of(event_graph(events), name + ".plain", "1", "3"),
                      name == present ? 1.0F / 3 : 0);
    }
  }
}

TEST(HistoryFeatures, TheSymmetricWalkIsTheCubeOfTheNormalisedAdjacency) {
  // From 1 to 4 by way of 2 and 3, whose degrees are 3 and 2. Node 4 has one more link.
  const Graph graph = event_graph(Array<Event>{{1, 2}, {2, 3}, {3, 4}, {2, 5}, {4, 6}});
  EXPECT_NEAR(feature_of(graph, "symmetric_walk.plain", "1", "4"), 1 / (3 * 2 * std::sqrt(2)),
              3e-3);
}

TEST(HistoryFeatures, CountWhatFollowsWhat) {
  // Source 1 has 10 and then 11 and then 12, source 2 has 10 with 13, and source 3 has only 10.
  const Graph graph = event_graph(Array<Event>{
      {1, 10, 1}, {1, 11, 2}, {1, 12, 3}, {2, 10, 1}, {2, 13, 1}, {3, 10, 5}, {4, 12, 5}});
  const float scale = 1 / std::sqrt(3.0F);  // as three events have 10
  EXPECT_NEAR(feature_of(graph, "after_last.next", "3", "11"), scale, 0.01);
  EXPECT_EQ(feature_of(graph, "after_last.next", "3", "12"), 0);
  EXPECT_NEAR(feature_of(graph, "after_last.later", "3", "12"), 0.6 * scale, 0.01);
  EXPECT_NEAR(feature_of(graph, "after_last.together", "3", "13"), 0.5 * scale, 0.01);
  EXPECT_EQ(feature_of(graph, "after_last.later", "4", "11"), 0);
  EXPECT_GT(feature_of(graph, "after_last.earlier", "4", "11"), 0);
  EXPECT_FLOAT_EQ(feature_of(graph, "own_recent", "1", "11"), 0.6F);
}

TEST(Ease, ItsRidgeFollowsADenseGraph) {
  const Csr links = random_links(150, 150, 30000);
  const float ridge = 0.75F * 4 * static_cast<float>(links.size()) / 150;
  const Ease dense(links, 150, Context(2), {.follows_density = true});
  EXPECT_NEAR(dense.of({3, 7}, 0), Ease(links, 150, Context(2), {.ridge = ridge}).of({3, 7}, 0),
              1e-4);
  EXPECT_GT(std::abs(dense.of({3, 7}, 0) - Ease(links, 150, Context(2)).of({3, 7}, 0)), 1e-3);
}

TEST(HistoryFeatures, DoNotDependOnWhichEndAsks) {
  Array<Event> events = planted_events(700, 4000);
  for (Id other = 1; other < 700; ++other) events.push_back({0, other, 5});  // a hub
  const Context context(2);
  for (const bool directed : {true, false}) {
    const GraphPtr graph =
        GraphAccess::data(event_graph(events, {{"directed", directed}, {"time", "time"}}));
    const HistoryFeatures features(graph, history_features_for(*graph), context);
    Array<Pair> by_source;
    Array<Pair> by_target;
    for (Id k = 0; k < 400; ++k) {
      by_source.push_back({2 * (k / 20), 2 * (k % 20) + 1});
      by_target.push_back({2 * (k % 20), 2 * (k / 20) + 1});
    }
    const Matrix one = features.of(by_source, context);
    const Matrix other = features.of(by_target, context);
    for (Id k = 0; k < 400; ++k) {
      ASSERT_THAT(Array(one.row(k), one.row(k + 1)),
                  Pointwise(FloatNear(1e-4F), Array(other.row(k % 20 * 20 + k / 20),
                                                    other.row(k % 20 * 20 + k / 20 + 1))));
    }
  }
}

TEST(HistoryFeatures, CountAllTheWalksThatEndAtAHub) {
  // Two hubs share 2,000 neighbours, so each walk between them has a share of 1/2.
  Array<Event> events;
  for (Id other = 2; other < 2002; ++other)
    events.insert(events.end(), {{0, other, 1}, {1, other, 1}});
  const GraphPtr graph = GraphAccess::data(event_graph(events, {{"directed", false}}));
  const Context context(1);
  Array<Id> hubs = all_ids(graph->size());
  std::erase_if(hubs, [&](Id node) { return graph->neighbours().count(node) == 2; });
  const Pair pair = {hubs.at(0), hubs.at(1)};
  const auto walks = [&](const Tensors& settings) {
    return HistoryFeatures(graph, {find_history_feature("two_links.plain")}, context, settings)
        .of({&pair, 1}, context)(0, 0);
  };
  EXPECT_NEAR(walks({}), 1000, 250);
  Tensors of_version_2;
  of_version_2.set("walks/short_ends", Array<std::uint8_t>{1});
  EXPECT_NEAR(walks(of_version_2), walks({}) * 0.256 * 0.256, 0.1);
}

TEST(HistoryFeatures, HiddenEventsCountForNothing) {
  const Array<Event> events = planted_events(60, 2000);
  const GraphPtr past = GraphAccess::data(event_graph(std::span(events).first(1500)));
  GraphData masked = *GraphAccess::data(event_graph(events));
  Array<Id> later = masked.link_rows();
  std::erase_if(later, [&](Id row) { return masked.links.time(row) < 1500; });
  hide_links(masked, later);
  Array<Pair> pairs;
  for (Id k = 0; k < 3600; ++k) pairs.push_back({k / 60, k % 60});
  const Context context(2);
  const auto values = [&](const GraphPtr& graph) {
    const Matrix all =
        HistoryFeatures(graph, history_features_for(*graph), context).of(pairs, context);
    return Array(all.row(0), all.row(all.rows()));
  };
  EXPECT_TRUE(values(view_of(masked)) == values(past));
}

}  // namespace
}  // namespace graphkeel
