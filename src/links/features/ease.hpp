#pragma once

#include <span>

#include "links/features/feature_source.hpp"

namespace graphkeel {

struct EaseConfig {
  float ridge = 100;  ///< the least
  /// Whether it rises to `chance_share` of the largest eigenvalue that chance would give X'X.
  bool follows_density = false;
  double chance_share = 0.75;
  Index max_side = 7280;  ///< the inverse takes 4 side^2 bytes
  /// Its time grows as side^3, and a fit's as the links. On a graph too sparse for this, the ridge
  /// dominates, and EASE is little more than a count of walks.
  double max_cube_per_link = 1.2e6;
  /// For each node beyond what those two afford, it uses this many fewer, down to none. A small
  /// part of a side adds little to the low-rank form.
  double taper = 8;
};

/// EASE (Steck 2019): each column of X regressed on the others. With P = inverse(X'X + ridge I),
/// the scores are X - X P / diag(P). If fewer rows than columns have links, the Woodbury identity
/// gives them from Q = inverse(X X' + ridge I), as X - ridge Q X / (1 - diag(X' Q X)).
class Ease final : public PreparedLinkFeatures {
 public:
  /// The side of the matrix that this graph's links would invert, or 0 if none is worth it.
  static Index affordable_side(const GraphData& graph, const EaseConfig& config = {});

  /// Whether that is all of the smaller side.
  static bool is_exact(const GraphData& graph, const EaseConfig& config = {});

  /// It uses at most the `max_side` busiest nodes of the smaller side. `prepared` is empty, or what
  /// tensors() gave for these links.
  Ease(Csr links, Index max_side, const Context& context, const EaseConfig& config = {},
       Tensors prepared = {});

  Tensors tensors() const override { return tensors_; }

  /// `linked` is that cell of X.
  float of(Pair pair, float linked) const;
  void fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const override;

  /// So many anchors cost little more than one.
  static constexpr Index kBlock = 16;

  /// The row or column of each of at most kBlock anchors, without X itself.
  void scores_of(std::span<const Id> anchors, LinkEnd role, View scores) const;
  /// The same for a guest of this view, with each node of the base.
  void scores_of_guest(const GraphView& laid, Id guest, LinkEnd role, float* scores) const;

 private:
  /// A row of the inverse's width, which the guest's links give in its role. It is empty if a node
  /// like it would have no part in the matrix.
  Array<float> folded_in(const GraphView& laid, Id guest, LinkEnd role) const;
  /// With a node of the base.
  float of_guest(std::span<const float> row, LinkEnd role, Id other, float linked) const;
  void invert(const Csr& dense_side, const Context& context);
  float sum_of(const float* row, Id listed) const;

  bool by_rows_;   // whether the inverse is Q
  bool is_whole_;  // whether it has all of that side
  float ridge_;
  Array<Id> nodes_;  // of each row of the inverse
  Array<Id> place_;  // of each node, or kNone
  Csr lists_;        // for each node of the other side, the places that it is linked to
  Tensors tensors_;
  ConstView inverse_;
  std::span<const float> factors_;  // of each column of X
};

}  // namespace graphkeel
