#include "device/functors/ranking/softmax_items.hpp"
#include "embed/ranking/ranking_training.hpp"
#include "learn/statistics/metrics.hpp"
#include "support/emulated_gpu.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

constexpr Id kUsers = 1200;
constexpr Id kNodes = 1360;
constexpr Id kTastes = 8;

bool suits(Pair pair) { return pair.first % kTastes == pair.second % kTastes; }

/// Each user has about a third of the items of its taste, and this share of the others.
Csr purchases(double false_share) {
  Random random(0, "purchases");
  Array<Pair> cells;
  for (Id user = 0; user < kUsers; ++user) {
    for (Id item = kUsers; item < kNodes; ++item) {
      if (random.uniform() < (suits({user, item}) ? 0.35 : false_share))
        cells.push_back({user, item});
    }
  }
  return Csr::from_cells(kNodes, kNodes, cells);
}

Tensors trained(const Csr& links, Backend& backend, Index dim = 32) {
  return train_ranking_embedding(links, 0, backend, Context(1),
                                 {.dim = dim, .steps = 15, .block = 150, .negatives = 64});
}

/// Of the missing pairs that suit, against those that do not.
double auc_of(const Csr& links, const Tensors& saved) {
  Array<Pair> pairs[2];
  for (Id user = 0; user < kUsers; ++user) {
    for (Id item = kUsers; item < kNodes; ++item) {
      if (!links.has({user, item})) pairs[suits({user, item}) ? 0 : 1].push_back({user, item});
    }
  }
  const Context context(2);
  const RankingEmbedding embedding([&] { return links; }, saved, context);
  const auto cosines = [&](Array<Pair> rows) {
    for (Pair& pair : rows)
      pair = {embedding.row_of(pair.first, true), embedding.row_of(pair.second, false)};
    std::erase_if(rows, [](Pair pair) { return ordered(pair).first == kNone; });
    return pair_products(rows, embedding.vectors(), embedding.vectors(), context);
  };
  return auc(cosines(pairs[0]), cosines(pairs[1]));
}

TEST(RankingEmbedding, RanksTheMissingLinksOnEveryBackend) {
  const Csr links = purchases(0.02);
  for (const Index dim : {32, 20})  // with rounded rows, and without
    EXPECT_GT(auc_of(links, trained(links, *make_cpu_backend(Context(2)), dim)), 0.98) << dim;
  EXPECT_GT(auc_of(links, trained(links, *make_emulated_gpu(1), 20)), 0.98);
}

TEST(RankingEmbedding, LearnsFewerFalseLinksByHeartWithABoundedLoss) {
  const Csr links = purchases(0.02);
  const auto auc_at = [&](float gamma) {
    return auc_of(
        links, train_ranking_embedding(links, 0, *make_cpu_backend(Context(2)), Context(1),
                                       {.dim = 16, .block = 150, .negatives = 64, .gamma = gamma}));
  };
  EXPECT_GT(auc_at(0.3F), auc_at(0) + 0.02);
}

TEST(RankingEmbedding, DoesNotDependOnTheThreads) {
  const Csr links = purchases(0.02);
  const auto values = [&](int threads) {
    const Tensors saved = trained(links, *make_cpu_backend(Context(threads)));
    const ConstView free = saved.matrix(kFreeVectors);
    return Array(free.data, free.data + free.size());
  };
  EXPECT_TRUE(values(1) == values(3));
}

TEST(RankingEmbedding, ProposesToAUserWhoCameAfterTheFit) {
  const Csr links = purchases(0);
  const Context context(2);
  const Tensors saved = trained(links, *make_cpu_backend(context));
  Array<Pair> cells = links.cells();
  for (Id item : {1203, 1211, 1219}) cells.push_back({kNodes, item});
  const Csr grown = Csr::from_cells(kNodes + 1, kNodes + 1, cells);
  const RankingEmbedding embedding([&] { return grown; }, saved, context);
  const RankingEmbedding::Proposal asked = {embedding.row_of(kNodes, true), 10};
  const Ranking best =
      embedding.proposals(embedding.vectors(), {&asked, 1}, true, 10, {}, context, {})[0];

  // Folded in, the user has nearly that vector.
  Array<float> folded(embedding.vectors().cols);
  RankingEmbedding([&] { return links; }, saved, context)
      .fold_in(kNodes, true, grown.row(kNodes), folded.data(), context);
  EXPECT_GT(
      std::inner_product(folded.begin(), folded.end(), embedding.vectors().row(asked.row), 0.0),
      0.99);
  ASSERT_EQ(best.size(), 10);
  for (const Scored& each : best) EXPECT_EQ(each.id % kTastes, 3);
}

TEST(SampledSoftmaxLoss, HasItsGradientAndLetsGoOfAHopelessLink) {
  const auto run = [](float cosine, float log_sum, float* d_cosine = nullptr,
                      float* push = nullptr) {
    const Index offsets[] = {0, 1};
    const float weight = 0.7F;
    float pushed = 0;
    const float loss =
        SampledSoftmaxLoss{{0.25F}, 11, 1, offsets, &weight, &log_sum, &cosine, &pushed}(0).loss;
    if (d_cosine != nullptr) std::tie(*d_cosine, *push) = std::pair(cosine, pushed);
    return loss;
  };
  float slope = 0;
  float push = 0;
  run(0.6F, 8, &slope, &push);
  EXPECT_NEAR((run(0.601F, 8) - run(0.599F, 8)) / 0.002F, slope, 0.02);
  EXPECT_NEAR(11 * (run(0.6F, 8.01F) - run(0.6F, 7.99F)) / 0.02F, push, 0.02);
  float hopeless = 0;
  run(-0.5F, 8, &hopeless, &push);
  EXPECT_LT(-hopeless, -slope / 10);
}

}  // namespace
}  // namespace graphkeel
