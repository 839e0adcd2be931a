// What pair features are computed from.
#pragma once

#include <functional>
#include <span>

#include "core/context.hpp"
#include "core/tensors.hpp"
#include "embed/features/path_counts.hpp"
#include "graph/coded_attributes.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

constexpr const char* kLocalDensity = "local_density";

/// What a model adds to the graph's own signals. It may be empty.
struct Embedded {
  ConstView unit;
  std::span<const float> popularity;
};

struct NodeSignals {
  float popularity = 0;     ///< the model's h
  float log_degree = 0;     ///< log(1 + degree)
  float local_density = 0;  ///< its mean cosine with its ten nearest vectors
  bool is_new = false;
};

/// The signals that take long to set up. Those that are not needed are left empty.
struct SignalNeeds {
  bool paths = true;
  bool attributes = true;
  bool spread = true;
};

struct SignalConfig {
  Id settled;            ///< the nodes from here on are new, as in normalised_adjacency
  Index spread_columns;  ///< the most that the spread attributes take
  PathConfig paths = {};
  SignalNeeds needs = {};
  /// What GraphSignals::tensors() gave, which is then not computed again. The densities may be
  /// those of fewer nodes.
  Tensors prepared = {};
  const Csr* propagation = nullptr;  ///< the normalised_adjacency(), if it is at hand
};

struct GraphSignals {
  /// Links of weight 0 are left out. The functions are called only if they are needed; the weights
  /// may be empty, and the attributes may have no columns. `embedded` must outlive it.
  GraphSignals(const GraphData& graph, const std::function<Array<float>()>& link_weights,
               const std::function<CodedAttributes()>& coded, const Embedded& embedded,
               const SignalConfig& config, const Context& context);

  /// Of nodes that join the `settled` ones of `old`, with no paths. Each has a row of `degrees`,
  /// `coded` and both matrices, which it keeps.
  GraphSignals(const GraphSignals& old, Id settled, std::span<const Id> degrees,
               CodedAttributes coded, Matrix unit, std::span<const float> popularity,
               Matrix spread_rows, const Context& context);

  /// What is most expensive to compute.
  Tensors tensors() const { return tensors_; }

  ConstView embeddings;  ///< n x d, in rows of length 1
  PathCounts paths;
  CodedAttributes attributes;
  ConstView spread;  ///< those, spread over 0 to 4 hops, in rows of length 1
  Array<NodeSignals> nodes;
  NodeSignals average;

 private:
  Tensors tensors_;
};

}  // namespace graphkeel
