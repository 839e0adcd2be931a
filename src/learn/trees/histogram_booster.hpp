// Gradient boosting for wide, dense tables, under any loss. Each tree reads only a few blocks of
// columns, and sums its gradients as integers, so that the trees are the same on any number of
// threads.
#pragma once

#include <functional>

#include "core/random.hpp"
#include "learn/trees/binned_rows.hpp"
#include "learn/trees/forest.hpp"

namespace graphkeel {

struct HistogramConfig {
  int depth = 4;
  float rate = 0.05F;
  float l2 = 10;               ///< on the leaves' values
  float min_leaf_weight = 10;  ///< the sum of its rows' second derivatives
  double row_share = 0.7;      ///< of each tree,
  Index max_rows = 200'000;    ///< but no more than these
  Index blocks = 6;            ///< of columns, for each tree
};

/// The first and second derivative of a row's loss by its margin.
struct Slopes {
  float first;
  float second;
};

class HistogramBooster {
 public:
  /// Writes the slopes of some rows, given the margins of all.
  using Loss = std::function<void(std::span<const Id> rows, const float* margins, Slopes* slopes)>;

  /// It trains on the first `trained` rows, and keeps the margins of all. `rows` must outlive it.
  HistogramBooster(const BinnedRows& rows, Index trained, float base, Loss loss,
                   const HistogramConfig& config, CounterRng rng);

  /// Adds one tree.
  void grow(const Context& context);

  std::span<const float> margins() const { return margins_; }
  const Forest& forest() const { return forest_; }

 private:
  const BinnedRows& rows_;
  Index trained_;
  Loss loss_;
  HistogramConfig config_;
  CounterRng rng_;
  Array<float> margins_;
  Forest forest_;
};

}  // namespace graphkeel
