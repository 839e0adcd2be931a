#pragma once

#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/tensors.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

struct EaseConfig {
  float ridge = 100;
  Index max_side = 8192;  ///< the inverse takes 4 side^2 bytes
  /// Its time grows as side^3, and a fit's as the links. On a graph too sparse for this, the ridge
  /// dominates, and EASE is little more than a count of walks.
  double max_cube_per_link = 1.2e6;
};

/// EASE (Steck 2019): each column of X regressed on the others. With P = inverse(X'X + ridge I),
/// the scores are X - X P / diag(P). If fewer rows than columns have links, the Woodbury identity
/// gives them from Q = inverse(X X' + ridge I), as X - ridge Q X / (1 - diag(X' Q X)).
class Ease {
 public:
  /// The side of the matrix that this graph's links would invert, or 0 if that is too expensive.
  static Index affordable_side(const GraphData& graph, const EaseConfig& config = {});

  /// If the smaller side has grown beyond half again the limit, only its busiest nodes are used.
  /// `prepared` is empty, or what tensors() gave for these links.
  Ease(Csr links, const Context& context, const EaseConfig& config = {}, Tensors prepared = {});

  Tensors tensors() const { return tensors_; }

  /// `linked` is that cell of X.
  float of(Pair pair, float linked) const;

  /// So many anchors cost little more than one.
  static constexpr Index kBlock = 16;

  /// The row or column of each of at most kBlock anchors, without X itself.
  void scores_of(std::span<const Id> anchors, LinkEnd role, View scores) const;

 private:
  void invert(const Csr& dense_side, float ridge, const Context& context);
  float sum_of(const float* row, Id listed) const;

  bool by_rows_;           // whether the inverse is Q
  std::vector<Id> nodes_;  // of each row of the inverse
  std::vector<Id> place_;  // of each node, or kNone
  Csr lists_;              // for each node of the other side, the places that it is linked to
  Tensors tensors_;
  ConstView inverse_;
  std::span<const float> factors_;  // of each column of X
};

}  // namespace graphkeel
