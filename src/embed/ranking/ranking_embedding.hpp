// Vectors that rank a source's targets. See docs/keel.md.
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.hpp"
#include "core/csr.hpp"
#include "core/tensors.hpp"
#include "learn/search/best_pairs.hpp"
#include "learn/search/ivf_index.hpp"

namespace graphkeel {

/// A matrix of links as a graph with two sides. A node has a row as a source if it has targets, and
/// another as a target if it has sources. The sources' rows come first.
struct RoleGraph {
  /// `links` is n x n. The sources take their rows in the order of `sources`, which lists the
  /// filled rows of `links`.
  RoleGraph(const Csr& links, std::vector<Id> sources);

  Index size() const { return std::ssize(nodes); }

  std::vector<Id> nodes;  ///< of each row
  Index source_count;
  std::vector<Id> source_rows;  ///< of each node, or kNone
  std::vector<Id> target_rows;  ///< likewise
  Csr adjacency;                ///< of the rows: D^-1/2 A D^-1/2
};

/// z = the sum over k of hop_mix[k] * A^k free, with rows of length 1. A pair's affinity is
/// kSharpness * its cosine. Only the free vectors are fitted, so more links give new z at once, and
/// a new node gets one from its neighbours.
class RankingEmbedding {
 public:
  static constexpr float kSharpness = 11;  ///< 1 / the softmax's temperature
  /// The weight of the log degree in a proposal. Negatives are drawn by the root of their degree,
  /// which the cosines therefore leave out.
  static constexpr float kPopularity = 0.7F;

  /// `saved` is what train_ranking_embedding() gave for these links, or for some of them.
  RankingEmbedding(const Csr& links, const Tensors& saved, const Context& context);

  /// Each pair has its source first. It is 0 where an end has no link in its role.
  std::vector<float> affinities(std::span<const Pair> pairs, const Context& context) const;

  /// For each anchor, about the `count` best nodes in the other role, by affinity and popularity.
  /// Those in its row of `known` are passed over.
  std::vector<Ranking> proposals(std::span<const Id> anchors, bool of_sources, Index count,
                                 const Csr& known, const Allowed& allowed,
                                 const Context& context) const;

 private:
  Index source_count_;
  std::vector<Id> nodes_;
  std::vector<Id> source_rows_;
  std::vector<Id> target_rows_;
  FactorisedScore factors_;  // of the rows
};

/// The names of its tensors.
constexpr const char* kFreeVectors = "free_vectors";  ///< a row for each of the two lists below
constexpr const char* kFreeSources = "sources";
constexpr const char* kFreeTargets = "targets";
constexpr const char* kRankingHops = "hop_mix";

}  // namespace graphkeel
