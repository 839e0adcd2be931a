#pragma once

#include "core/tensors.hpp"
#include "graph/hiding.hpp"
#include "learn/search/ivf_index.hpp"

namespace graphkeel {

/// Scores a pair from its two embeddings. With a = e_i - centre and b = e_j - centre,
/// score = <weights, a * b> + <direction, a + b> + bias.
/// That covers the inner product, the shifted one, and a regression on Hadamard products.
struct PairHead {
  explicit PairHead(Index dim) : centre(dim), weights(dim), direction(dim) {}
  PairHead(const Tensors& saved, Index dim);
  Tensors tensors() const;

  /// <f_i, f_j> + h_i + h_j, where f is columns [first, last) and h is column `last`.
  static PairHead shifted_product(Index dim, Index first, Index last);
  /// A logistic regression on the Hadamard products of these pairs.
  static PairHead probe(ConstView embeddings, const LabelledPairs& cases, const Context& context);

  /// <direction, a> of each row, drawn towards their mean if `popularity` is below 1.
  Array<float> shifts(ConstView embeddings, float popularity, const Context& context) const;

  Array<float> scores(ConstView embeddings, std::span<const Pair> pairs,
                      std::span<const float> shifts, const Context& context) const;
  void score_rows(ConstView embeddings, std::span<const Id> sources, std::span<const float> shifts,
                  View scores, const Context& context) const;
  FactorisedScore factors(ConstView embeddings, Array<float> shifts) const;

  Array<float> centre;
  Array<float> weights;
  Array<float> direction;
  float bias = 0;
};

}  // namespace graphkeel
