#pragma once

#include <cmath>

#include "core/settings.hpp"
#include "graph/attribute_coding.hpp"

namespace graphkeel {

/// Embeddings have length 1, so the heads need a larger input.
constexpr float kHeadScale = 5;

/// The parameter that holds the free vectors.
constexpr const char* kNodeTable = "node_table";

/// How keel reads a graph. It is fixed when training starts, and saved with the model.
struct KeelInputs {
  KeelInputs(const GraphData& graph, const Settings& settings, const Context& context = Context(1));
  KeelInputs(const Tensors& model, const GraphData& graph);
  static Array<Id> table_of(const Tensors& model, const GraphData& graph);
  Tensors tensors() const;

  /// n x table rows, with a 1 that picks the row of each node that has one.
  Csr table_inputs(Index node_count) const;

  /// The inputs of the label head that sees a node's own attributes. Rare words are no better
  /// signs of a class than common ones, so there is no idf.
  CodedAttributes own_head_inputs(const Attributes& attributes,
                                  const Context& context = Context(1)) const;

  /// How much each link counts: 1 at the typical weight, growing with the logarithm, so that one
  /// huge count cannot silence a node's other links; times the weight of its relation.
  Array<float> link_strengths(const GraphData& graph) const;
  /// That of one weight, before its relation's.
  float strength_of(float weight) const {
    return static_cast<float>(std::log2(1 + static_cast<double>(weight) / typical_weight));
  }

  AttributeCoding coding;
  /// The nodes that get a free vector of their own: those without attributes, or all of them when
  /// the attributes cannot stand in for them.
  Array<Id> table;
  float typical_weight = 1;       // the median
  Array<float> relation_weights;  // empty unless the graph is heterogeneous
};

}  // namespace graphkeel
