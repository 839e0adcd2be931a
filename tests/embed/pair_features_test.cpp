#include "embed/features/pair_features.hpp"
#include "graph/attribute_coding.hpp"
#include "model/fit_limits.hpp"
#include "model/fitting.hpp"
#include "support/gradients.hpp"

namespace graphkeel {
namespace {

/// Users 0 to 599 each like the hub of their parity, 600 or 601, and one of 20 rare items.
GraphData users_and_hubs() {
  GraphData graph = planted_graph({.nodes = 622, .links = 1000}).graph;
  Array<Pair> links;
  for (Id user = 0; user < 600; ++user)
    links.insert(links.end(), {{user, 600 + user % 2}, {user, 602 + user % 20}});
  graph.links = {links};
  return graph;
}

TEST(PathCounts, WalksThroughHubsAreSampledWithoutBias) {
  const Csr neighbours = adjacency(users_and_hubs());
  const PathCounts exact(neighbours, {.hub_degree = 1000});
  const PathCounts sampled(neighbours);
  double truth = 0;
  double estimate = 0;
  for (Id item = 604; item < 622; item += 2) {  // which user 0 reaches through its hub alone
    const Paths paths = sampled.between({0, item});
    EXPECT_EQ(paths.three_hop, 0);
    EXPECT_GT(paths.three_hop_hubs, 0);
    EXPECT_FALSE(sampled.between({0, item + 1}).any());
    estimate += paths.three_hop_hubs;
    truth += exact.between({0, item}).three_hop;
  }
  EXPECT_NEAR(estimate / truth, 1, 0.2);
}

/// A new row of the table is tested here with no edit.
TEST(PairFeatures, EachIsSymmetricAndTheSameForPairsAndForRows) {
  const Context context(2);
  const Model model = quick_fit(with_dense_block(small_planted(200).graph), {{"epochs", 3}});
  GraphData graph = *data_of(model).graph;
  for (Id row = 0; row < graph.links.size(); ++row) {  // an old node and a new one lose all links
    if (graph.links.ends[row].first == 0 || graph.links.ends[row].second == 199)
      hide_links(graph, {&row, 1});
  }
  const Tensors& tensors = data_of(model).tensors;
  const PairFeatures features(
      {graph,
       [] { return Array<float>(); },
       [&] { return AttributeCoding(graph.attributes).coded(graph.attributes); },
       {tensors.matrix("embeddings"), {tensors.matrix("popularity").data, 200}},
       {190, 128, {.hub_degree = 10}},
       context});
  const Array<Id> sources = all_ids(20);
  Array<Pair> forward;
  Array<Pair> backward;
  for (Id source : sources) {
    for (Id target = 0; target < 200; ++target) {
      forward.push_back({source, target});
      backward.push_back({target, source});
    }
  }
  for (const PairFeature& feature : pair_feature_table()) {
    SCOPED_TRACE(std::string(feature.name));
    PairMix mix;
    mix.weights[find_pair_feature(feature.name)] = 1;
    Matrix rows(20, 200);
    features.score_rows(sources, mix, rows, context);
    const Array<float> expected(rows.row(0), rows.row(20));
    EXPECT_LT(std::ranges::min(expected), std::ranges::max(expected));
    for (const auto& pairs : {forward, backward})
      EXPECT_THAT(features.scores(pairs, mix, context),
                  testing::Pointwise(testing::FloatNear(1e-4F), expected));
  }
}

TEST(PairFeatures, HavingNoLinkCountsOnlyIfTheDataSaysSo) {
  const GraphData graph = small_planted(50).graph;
  const Id unlinked = find_pair_feature("unlinked");
  EXPECT_THAT(link_features_for(graph, {}), testing::Contains(unlinked));
  EXPECT_EQ(prior_link_weights(link_features_for(graph, {}))[unlinked], 0);
  EXPECT_THAT(link_features_for(graph, {"unlinked"}), testing::Not(testing::Contains(unlinked)));
  EXPECT_THAT(
      [&] {
        check_fit(graph, fit_settings({{"without-features", "unliked"}}), {});
      },
      fails_with<UsageError>("Choose from"));
}

TEST(PairWeights, AreSavedByNameAndAnUnknownNameIsRefused) {
  Tensors saved;
  saved.set("cosine", Array{2.0F});
  EXPECT_THAT(PairWeights(saved).used(), testing::ElementsAre(find_pair_feature("cosine")));
  EXPECT_EQ(PairWeights(saved).tensors().span<float>("cosine")[0], 2);
  saved.set("telepathy", Array{1.0F});
  EXPECT_THAT([&] { PairWeights{saved}.used(); },
              fails_with("'telepathy' needs a newer graphkeel"));
}

}  // namespace
}  // namespace graphkeel
