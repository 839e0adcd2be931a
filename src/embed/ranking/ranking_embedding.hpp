// Vectors that rank a source's targets. See docs/keel.md.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "core/context.hpp"
#include "core/patched_rows.hpp"
#include "core/tensors.hpp"
#include "learn/nn/hop_sums.hpp"
#include "learn/search/best_pairs.hpp"
#include "learn/search/target_search.hpp"

namespace graphkeel {

/// A matrix of links as a graph with two sides. A node has a row as a source if it has targets, and
/// another as a target if it has sources. The sources' rows come first.
struct RoleGraph {
  /// `links` is n x n. The sources take their rows in the order of `sources`, which lists the
  /// filled rows of `links`.
  RoleGraph(const Csr& links, Array<Id> sources);

  Index size() const { return std::ssize(nodes); }

  Array<Id> nodes;  ///< of each row
  Index source_count;
  Array<Id> source_rows;  ///< of each node, or kNone
  Array<Id> target_rows;  ///< likewise
  Csr adjacency;          ///< of the rows: D^-1/2 A D^-1/2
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

  /// `saved` is what train_ranking_embedding() gave for these links, or for some of them. links()
  /// gives them, now and once more if a node is folded in.
  RankingEmbedding(std::function<Csr()> links, Tensors saved, const Context& context);

  ConstView vectors() const { return factors_.vectors; }
  /// A node's row of those in one role, or kNone if it has no link there.
  Id row_of(Id node, bool as_source) const {
    return (as_source ? source_rows_ : target_rows_)[node];
  }

  /// Writes the vector that a node would have with these links in one role. It is 0 if none of them
  /// has a vector.
  void fold_in(Id node, bool as_source, std::span<const Id> links, float* vector,
               const Context& context) const;

  struct Proposal {
    Id row;       ///< of its vector, among those that are given
    Index count;  ///< of the best that are looked at
  };
  /// For each, about the `count` best nodes in the other role, by affinity and popularity.
  /// `depth` is the usual Proposal::count.
  std::vector<Ranking> proposals(ConstView vectors, std::span<const Proposal> asked,
                                 bool of_sources, Index depth, const Allowed& allowed,
                                 const Context& context, const IvfConfig& config) const;

 private:
  /// What the nodes pass on to one that is folded in.
  struct Messages {
    HopSums sums;
    Array<float> scales;  // of each row: 1 / sqrt(its links)
    Array<Id> saved_rows;
  };

  std::function<Csr()> links_;
  Tensors saved_;
  Array<Id> nodes_;
  Array<Id> source_rows_;
  Array<Id> target_rows_;
  FactorisedScore factors_;             // of the rows
  std::deque<IndexedTargets> answers_;  // of targets, and of sources
  Lazy<Messages> messages_;
};

/// The names of its tensors.
constexpr const char* kFreeVectors = "free_vectors";  ///< a row for each of the two lists below
constexpr const char* kFreeSources = "sources";
constexpr const char* kFreeTargets = "targets";
constexpr const char* kRankingHops = "hop_mix";

}  // namespace graphkeel
