#include "labels/features/node_features.hpp"

#include "graph/hiding.hpp"
#include "ingest/inputs.hpp"
#include "labels/features/structure.hpp"
#include "labels/targets.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// One feature at every node.
Array<float> feature_of(const FeatureColumns& columns, const std::string& key) {
  const auto found = std::ranges::find(columns.features, key, &NodeFeature::key);
  if (found == columns.features.end()) throw Error("There is no feature " + key);
  Array<float> values(columns.values.rows());
  for (Index i = 0; i < columns.values.rows(); ++i)
    values[i] = columns.values(i, found - columns.features.begin());
  return values;
}

auto are_near(const Array<float>& expected) {
  return testing::Pointwise(testing::FloatNear(1e-5F), expected);
}

auto are_logs_of(Array<float> counts) {
  for (float& count : counts) count = std::log1p(count);
  return are_near(counts);
}

using NodeFeatureTest = ReadingTest;

TEST_F(NodeFeatureTest, StructureOfATriangleWithATail) {
  const GraphData graph = read({.links = "source,target\na,b\nb,c\nc,a\nc,d\nd,e\n"});
  const FeatureColumns columns = structure_columns(adjacency(graph), context_);
  EXPECT_THAT(feature_of(columns, "degree"), are_logs_of({2, 2, 3, 2, 1}));
  EXPECT_THAT(feature_of(columns, "core_number"), are_logs_of({2, 2, 2, 1, 1}));
  EXPECT_THAT(feature_of(columns, "clustering"), are_near({1, 1, 1.0F / 3, 0, 0}));
  EXPECT_THAT(feature_of(columns, "least_degree"), are_logs_of({2, 2, 2, 1, 2}));
  EXPECT_THAT(feature_of(columns, "most_degree"), are_logs_of({3, 3, 2, 3, 2}));
}

TEST_F(NodeFeatureTest, DirectionSignAndTimeCountWhereTheGraphHasThem) {
  const FeatureColumns columns = activity_columns(
      read({.links = "source,target,weight,time\na,b,1,10\nb,a,-1,20\na,c,2,50\na,c,2,70\n"},
           {{"directed", true}, {"time", "time"}}));
  EXPECT_THAT(feature_of(columns, "out_degree"), are_logs_of({2, 1, 0}));
  EXPECT_THAT(feature_of(columns, "reciprocity"), are_near({0.5F, 1, 0}));
  EXPECT_THAT(feature_of(columns, "negative_share_in"), are_near({1, 0, 0}));
  EXPECT_THAT(feature_of(columns, "events"), are_logs_of({4, 2, 2}));
  EXPECT_THAT(feature_of(columns, "span"), are_logs_of({60, 10, 20}));
  EXPECT_THAT(activity_columns(read({})).features, testing::IsEmpty());
}

/// Two nodes of one fold swap their labels, which keeps the labels' shares.
TEST(NodeFeatures, NoLabelReachesItsOwnNode) {
  const Context context(1);
  const GraphData graph = small_planted(200).graph;
  const OwnColumns own(graph.attributes, context);
  const NodeFeatures features(graph, own, {}, context);
  KnownTargets known =
      NodeTargets(graph, nullptr).known(labelled_nodes(graph), all_ids(graph.labels.count()), 10);
  const Matrix before = features.at(known.nodes, known, features.fit_first_round(known)).values;

  const Index outputs = known.centred.cols();
  Id other = 1;
  while (known.fold[other] != known.fold[0] ||
         std::equal(known.centred.row(0), known.centred.row(1), known.centred.row(other)))
    ++other;
  std::swap_ranges(known.centred.row(0), known.centred.row(0) + outputs, known.centred.row(other));
  const Matrix after = features.at(known.nodes, known, features.fit_first_round(known)).values;

  for (Index row = 0; row < before.rows(); ++row) {
    float change = 0;
    for (Index j = 0; j < before.cols(); ++j)
      change = std::max(change, std::abs(after(row, j) - before(row, j)));
    EXPECT_EQ(change > 1e-4, known.fold[row] != known.fold[0]) << row << ": " << change;
  }
}

}  // namespace
}  // namespace graphkeel
