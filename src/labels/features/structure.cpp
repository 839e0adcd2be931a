#include "labels/features/structure.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {
namespace {

float log_count(Index count) { return std::log1p(static_cast<float>(count)); }

/// The logarithm of PageRank, scaled so that its mean is about 1 on a graph of any size.
Array<float> log_page_ranks(const Csr& links, const Context& context) {
  constexpr int kRounds = 20;
  constexpr float kDamping = 0.85F;
  Array<float> ranks(links.rows(), 1);
  Array<float> given(links.rows());
  for (int round = 0; round < kRounds; ++round) {
    for (Index i = 0; i < links.rows(); ++i)
      given[i] = ranks[i] / static_cast<float>(std::max<Index>(links.count(i), 1));
    context.for_each(links.rows(), 2048, [&](Index i) {
      float sum = 0;
      for (Id other : links.row(i)) sum += given[other];
      ranks[i] = 1 - kDamping + kDamping * sum;
    });
  }
  for (float& rank : ranks) rank = std::log(rank);
  return ranks;
}

/// The share of each node's pairs of neighbours that are linked.
Array<float> clustering(const Csr& links) {
  // With each link pointing to its better-linked end, this takes O(m^1.5) steps.
  const auto rank = [&](Id node) { return std::pair(links.count(node), node); };
  const Csr upward =
      links.filtered([&](Pair link, Index) { return rank(link.first) < rank(link.second); });
  Array<Index> triangles(links.rows());
  Array<Id> marked_by(links.rows(), kNone);
  for (Id a = 0; a < links.rows(); ++a) {
    for (Id soon : upward.row(std::min<Index>(a + 2, links.rows() - 1)))
      __builtin_prefetch(&upward.offsets[soon]);
    for (Id soon : upward.row(std::min<Index>(a + 1, links.rows() - 1)))
      __builtin_prefetch(upward.row(soon).data());
    for (Id b : upward.row(a)) marked_by[b] = a;
    for (Id b : upward.row(a)) {
      Index closed = 0;
      for (Id c : upward.row(b)) {
        const Index closes = marked_by[c] == a ? 1 : 0;
        triangles[c] += closes;
        closed += closes;
      }
      triangles[a] += closed;
      triangles[b] += closed;
    }
  }
  Array<float> shares(links.rows());
  for (Index i = 0; i < links.rows(); ++i) {
    const Index pairs = std::max<Index>(links.count(i) * (links.count(i) - 1) / 2, 1);
    shares[i] = static_cast<float>(triangles[i]) / static_cast<float>(pairs);
  }
  return shares;
}

/// By peeling off the nodes of least degree, level by level.
Array<float> log_core_numbers(const Csr& links) {
  Array<Index> degree(links.rows());
  for (Index i = 0; i < links.rows(); ++i) degree[i] = links.count(i);
  Array<Id> left = all_ids(links.rows());
  Array<Id> peeled;
  for (Index level = 0; !left.empty(); ++level) {
    std::erase_if(left, [&](Id node) {
      if (degree[node] == level) peeled.push_back(node);
      return degree[node] <= level;
    });
    while (!peeled.empty()) {
      const Id node = peeled.back();
      peeled.pop_back();
      for (Id other : links.row(node)) {
        if (degree[other] > level && --degree[other] == level) peeled.push_back(other);
      }
    }
  }
  Array<float> cores(degree.size());
  std::ranges::transform(degree, cores.begin(), log_count);
  return cores;
}

}  // namespace

FeatureColumns structure_columns(const Csr& links, const Context& context) {
  const Index n = links.rows();
  Array<float> degree(n);
  for (Index i = 0; i < n; ++i) degree[i] = log_count(links.count(i));
  Array<float> least(n);
  Array<float> most(n);
  Array<float> spread(n);
  context.for_each(n, 2048, [&](Index i) {
    if (links.count(i) == 0) return;
    least[i] = INFINITY;
    double mean = 0;
    double square = 0;
    for (Id other : links.row(i)) {
      least[i] = std::min(least[i], degree[other]);
      most[i] = std::max(most[i], degree[other]);
      mean += degree[other];
      square += static_cast<double>(degree[other]) * degree[other];
    }
    const auto count = static_cast<double>(links.count(i));
    spread[i] = static_cast<float>(std::sqrt(std::max(square - mean * mean / count, 0.0) / count));
  });
  Array<float> ranks;
  Array<float> shares;
  Array<float> cores;
  context.beside(
      [&] {
        cores = log_core_numbers(links);
        ranks = log_page_ranks(links, context);
      },
      [&] { shares = clustering(links); });
  std::vector<FeatureColumns> parts;
  parts.emplace_back(NodeFeature{kDegreeFeature, "degree"}, degree);
  parts.emplace_back(NodeFeature{"page_rank", "PageRank"}, ranks);
  parts.emplace_back(NodeFeature{"clustering", "clustering"}, shares);
  parts.emplace_back(NodeFeature{"core_number", "core number"}, cores);
  parts.emplace_back(NodeFeature{"least_degree", "least degree of a neighbour"}, least);
  parts.emplace_back(NodeFeature{"most_degree", "highest degree of a neighbour"}, most);
  parts.emplace_back(NodeFeature{"degree_spread", "spread of neighbours' degrees"}, spread);
  return side_by_side(parts);
}

}  // namespace graphkeel
