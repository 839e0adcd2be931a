#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "embed/fastrp/projection.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

void normalise(std::span<float> row) {
  const float length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0F));
  for (float& value : row) value /= length > 0 ? length : 1;
}

void expect_the_sum_of_hops(Index dim, float tolerance) {
  constexpr Index kNodes = 200;
  const auto cpu = make_cpu_backend(Context(2));
  // One hop over the identity shows the random signs themselves.
  Array<Pair> loops;
  for (Id i = 0; i < kNodes; ++i) loops.push_back({i, i});
  Matrix hop = Projection{7, dim, 0, {1}}.of(Csr::from_cells(kNodes, kNodes, loops), *cpu);
  const Csr links = adjacency(small_planted(kNodes).graph);
  Index zeros = 0;
  for (Index i = 0; i < kNodes; ++i) {
    const float scale = std::pow(std::max<Index>(links.count(i), 1), -0.5);
    for (float& value : std::span(hop.row(i), dim)) {
      zeros += value == 0 ? 1 : 0;
      if (value != 0) value = std::copysign(scale, value);
    }
  }
  EXPECT_NEAR(zeros, kNodes * dim * 2.0 / 3, 150);

  const Array<float> weights = {0.5F, 0, 2};
  Matrix sum(kNodes, dim);
  for (float weight : weights) {
    Matrix next(kNodes, dim);
    for (Index i = 0; i < kNodes; ++i) {
      for (Id other : links.row(i)) {
        for (Index j = 0; j < dim; ++j) next(i, j) += hop(other, j);
      }
      normalise(std::span(next.row(i), dim));
      for (Index j = 0; j < dim; ++j) sum(i, j) += weight * next(i, j);
    }
    hop = std::move(next);
  }
  const Matrix actual = Projection{7, dim, -0.5F, weights}.of(links, *cpu);
  for (Index i = 0; i < kNodes; ++i) {
    normalise(std::span(sum.row(i), dim));
    for (Index j = 0; j < dim; ++j) ASSERT_NEAR(actual(i, j), sum(i, j), tolerance);
  }
}

TEST(FastRp, IsTheWeightedSumOfItsNormalisedHops) {
  expect_the_sum_of_hops(48, 1e-5F);
  expect_the_sum_of_hops(64, 3e-3F);  // in bfloat16
}

TEST(FastRp, HoldsNothingBackForVectorsAloneAndShipsTheSameOnes) {
  const Graph graph = GraphAccess::wrap(small_planted().graph);
  const Model plain = fit(graph, {{"method", "fastrp"}, {"for", "vectors"}});
  const Model validated = fit(graph, {{"method", "fastrp"}});
  EXPECT_TRUE(nlohmann::json::parse(plain.json())["validation"].empty());
  EXPECT_GT(nlohmann::json::parse(validated.json())["validation"]["links"]["score"], 0.6);
  EXPECT_EQ(values_of(plain.embeddings()), values_of(validated.embeddings()));
}

TEST(FastRp, RefusesWeightsThatMeanNothing) {
  const Graph graph = GraphAccess::wrap(small_planted(100).graph);
  for (const char* weights : {"0,0", "1,x", "-1,2", ""}) {
    EXPECT_THAT(
        [&] {
          fit(graph, {{"method", "fastrp"}, {"hop-weights", weights}});
        },
        fails_with<UsageError>("--hop-weights"));
  }
}

}  // namespace
}  // namespace graphkeel
