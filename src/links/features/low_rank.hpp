#pragma once

#include "links/features/feature_source.hpp"

namespace graphkeel {

/// Each row of X projected on the leading right singular vectors of Y = R^-0.5 X C^-0.4, where R
/// and C are the row and column sums. The vectors come from a few rounds of subspace iteration.
class LowRank final : public PreparedLinkFeatures {
 public:
  struct Values {
    float rank_8 = 0;
    float rank_32 = 0;
    float full_rank = 0;
    /// EASE within these vectors: a ridge shrinks each by s^2 / (s^2 + the median s^2).
    float shrunk = 0;
  };

  /// `rank` is a multiple of 8.
  static Tensors factorise(const Csr& links, Index rank, const Context& context);

  /// X is the graph's link_matrix(), or if `merged` its neighbours.
  LowRank(Tensors factors, Index nodes, Index rank, bool merged);
  Tensors tensors() const override { return tensors_; }

  Values of(Pair pair) const { return of(left_.row(pair.first), right_.row(pair.second)); }
  void fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const override;

 private:
  Values of(const float* left, const float* right) const;
  /// The row of `left_` or of `right_` that a guest's links give it.
  Array<float> folded_in(const GraphView& laid, Id guest, LinkEnd role) const;
  PatchedRows links_of(const GraphView& graph, LinkEnd role) const;

  bool merged_;
  Tensors tensors_;
  ConstView left_;   // n x rank: X V / C^0.4
  ConstView right_;  // n x rank: V C^0.4
  std::span<const float> shrinkage_;
  Lazy<Array<float>> squares_;  // of the singular values
};

}  // namespace graphkeel
