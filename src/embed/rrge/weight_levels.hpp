#pragma once

#include "core/tensors.hpp"
#include "device/buffer.hpp"
#include "device/functors/rrge/pair_loss_cells.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// The few values that RRGE takes a link's weight to have, in ascending order, with 0 among them.
/// They are the graph's own if there are at most `bins`, and else quantiles of each sign.
struct WeightLevels {
  WeightLevels(const GraphData& graph, Index bins);

  Index count() const { return std::ssize(values); }
  /// The nearest level, of the same sign if there is one.
  Id level_of(float weight) const;
  Array<Id> of_links(const GraphData& graph) const;
  /// The share of `pairs` that has each level, where all but the links have weight 0.
  Array<float> shares(const GraphData& graph, double pairs) const;

  /// What a predictor needs to guess the weight of a link, for this w0.
  Tensors tensors(const GraphData& graph, float centre) const;

  Array<float> values;
  Id zero = 0;
  /// The w in h(w). They are ranks, counted from 0 and squeezed into [-2, 2], so that neither the
  /// unit of the weights nor a huge count matters. For weights 0, 1 and 2 they are the weights.
  Array<float> positions;
};

/// RRGE's two sums over a table of pairs, on the device.
class RatioSums {
 public:
  RatioSums(Backend& backend, const WeightLevels& levels, Array<float> shares, float gamma);

  /// Once for each value of w0.
  void set_centre(const float* centre);
  /// Adds the mean of the gamma terms. The second sum is over `permuted` levels or, if that is
  /// null, exact: a term for each level, weighed by its share.
  void add(const PairCells& cells, const Id* levels, const Id* permuted, SumTargets sums);

 private:
  Backend& backend_;
  Array<float> shares_;
  float gamma_;
  Buffer<float> positions_;
  Buffer<float> factors_;
  Buffer<float> d_factors_;
};

}  // namespace graphkeel
