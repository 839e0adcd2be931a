// The predictor of every method but keel: embeddings under linear heads. A head that is not among
// the tensors is fitted as a probe. docs/model-file.md lists the tensors.
#pragma once

#include "graph/attribute_coding.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

/// A saved model, and its graph with more nodes.
struct NewNodeBatch {
  const GraphData& grown;
  const Tensors& model;
  const AttributeCoding& coding;
  Id trained;  // how many of the nodes training saw
  Id first;    // the first node that has no vector yet
  const Context& context;

  Array<Id> nodes() const { return all_ids(grown.size(), first); }
  /// Row i of `vectors`, which is for node first + i, becomes zero if that node is not `known`.
  void forget_unknown(View vectors, const std::function<bool(Id)>& known) const;
};

/// Gives a row for each of Newcomers::nodes(). Throws UsageError if the model cannot.
using NewNodeEncoder = Matrix (*)(const NewNodeBatch&);

std::unique_ptr<FittedPredictor> open_probed(GraphPtr graph, Tensors model, NewNodeEncoder encoder);

template <NewNodeEncoder kEncoder>
std::unique_ptr<FittedPredictor> open_with(GraphPtr graph, Tensors model) {
  return open_probed(std::move(graph), std::move(model), kEncoder);
}

/// The tensors that any such model has.
Tensors probed_tensors(Matrix embeddings, const AttributeCoding& coding);

}  // namespace graphkeel
