#pragma once

#include "core/random.hpp"
#include "graph/graph_data.hpp"
#include "learn/nn/device_csr.hpp"

namespace graphkeel {

struct WalkRule {
  Index length;           // in nodes
  bool weighted = false;  // whether a step goes by the links' weights
  float p = 1;            // node2vec's: 1 / p weighs a step back, and 1 / q a step away
  float q = 1;
};

/// Draws random walks on the device.
class Walker {
 public:
  Walker(Backend& backend, const GraphData& graph, const WalkRule& rule);

  /// The nodes that have a link. The others start no walk.
  const Array<Id>& starts() const { return starts_; }
  /// How often each node is visited in the long run, up to a factor.
  const Array<double>& visits() const { return visits_; }

  /// Fills count x length nodes.
  void walk(const Id* starts, Index count, const CounterRng& rng, Id* walks) const;

 private:
  Backend& backend_;
  WalkRule rule_;
  DeviceCsr links_;
  Array<Id> starts_;
  Array<double> visits_;
};

}  // namespace graphkeel
