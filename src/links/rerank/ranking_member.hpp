// The ranking vectors as a member of the head for plain links.
#pragma once

#include <memory>

#include "core/settings.hpp"
#include "embed/ranking/ranking_embedding.hpp"
#include "graph/graph_view.hpp"
#include "links/rerank/link_blend.hpp"

namespace graphkeel {

/// The prefix of its tensors, among those of a reranker.
constexpr const char* kRankingVectors = "ranking_vectors/";
/// The name by which --without-features leaves it out.
constexpr const char* kRankingVectorsFeature = "ranking_vectors";

class RankingMember {
 public:
  /// Whether a fit on this graph trains them.
  static bool suits(const GraphData& graph, const Settings& settings);
  static Tensors train(const GraphView& graph, const Settings& settings, const Context& context);
  /// An estimate of the memory that train() takes.
  static Index bytes(const GraphData& graph, const Settings& settings);

  /// `saved` is what train() gave for this graph, or for one with fewer links or nodes.
  RankingMember(GraphPtr graph, const Tensors& saved, const Context& context);

  /// Of a view that is laid_over() the graph of `base`.
  RankingMember(const RankingMember& base, GraphPtr laid, const Context& context);

  /// Sets the affinity and the popularities of each pair. `popularity` scales the latter.
  void describe(std::span<const Pair> pairs, float popularity, std::span<BlendInputs> inputs,
                const Context& context) const;

  /// For each anchor, about the `count` best nodes that it has no link with in this role. Across
  /// two sides, an anchor's role is its side.
  std::vector<Ranking> proposals(std::span<const Id> anchors, LinkEnd role, Index count,
                                 const Allowed& allowed, const Context& context,
                                 const IvfConfig& config = {}) const;

 private:
  /// Where a node's vector in one role is.
  struct Place {
    bool of_guest;
    Id row;  // kNone without one
  };
  Place place_of(Id node, bool as_source) const;
  ConstView vectors(bool of_guests) const {
    return of_guests ? guests_.view() : embedding_->vectors();
  }

  GraphPtr graph_;
  std::shared_ptr<const RankingEmbedding> embedding_;
  Matrix guests_;  // two rows each: as a target, and as a source
};

}  // namespace graphkeel
