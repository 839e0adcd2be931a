#include "learn/search/k_means.hpp"

#include "learn/blobs.hpp"
#include "learn/statistics/metrics.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(KMeans, FindsSeparateBlobs) {
  for (Index size : {300, 12000}) {  // the larger chooses its start on a sample
    const Blobs blobs = make_blobs(size, 6, 11);
    EXPECT_EQ(adjusted_rand_index(k_means(blobs.points, 6, 0, Context(1)), blobs.blob), 1);
  }
}

TEST(KMeans, IsTheSameAtAnyThreadCount) {
  const Blobs blobs = make_blobs(3000, 2, 5);
  EXPECT_EQ(k_means(blobs.points, 9, 3, Context(1), 2), k_means(blobs.points, 9, 3, Context(5), 2));
}

TEST(KMeans, CopesWithFewerDistinctPointsThanClusters) {
  Matrix points(5, 2);
  points(0, 0) = 1;
  EXPECT_THAT(k_means(points, 4, 0, Context(1)), testing::ElementsAre(1, 0, 0, 0, 0));
  EXPECT_THAT([&] { k_means(points, 6, 0, Context(1)); }, fails_with<UsageError>("from 1 to 5"));
}

TEST(ClusterAgreement, MatchesScikitLearn) {
  const Array<Id> a = {0, 0, 0, 1, 1, 1};
  const Array<Id> b = {7, 7, 1, 1, 2, 2};
  const Array<Id> one(6, 0);
  EXPECT_NEAR(adjusted_rand_index(a, b), 0.242424, 1e-6);
  EXPECT_NEAR(normalised_mutual_information(a, b), 0.515804, 1e-6);
  EXPECT_EQ(adjusted_rand_index(a, one), 0);
  EXPECT_EQ(normalised_mutual_information(a, one), 0);
  EXPECT_EQ(adjusted_rand_index(one, one), 1);
  EXPECT_EQ(normalised_mutual_information(one, one), 1);
}

}  // namespace
}  // namespace graphkeel
