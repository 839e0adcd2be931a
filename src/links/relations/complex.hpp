// ComplEx (Trouillon et al. 2016), with a vector for each direction of a relation.
#pragma once

#include "graph/attribute_coding.hpp"
#include "graph/triples.hpp"

namespace graphkeel {

/// Node b answers (a, step) with the score Re <e_a * w_step, conj(e_b)>, where e = own + x W for a
/// node's coded attributes x. A row has its real parts first, then its imaginary ones.
struct ComplexModel {
  /// Untrained. `rank` is rounded up to whole Lanes.
  ComplexModel(const GraphData& graph, Index rank, std::uint64_t seed);
  ComplexModel(const Tensors& saved, const GraphData& graph);
  Tensors tensors() const;

  Index width() const { return own.cols(); }

  /// Its row of `steps`.
  Step row_of(Step step) const {
    return symmetric[relation_in(step)] != 0 ? 2 * relation_in(step) : step;
  }

  /// e, for every node.
  Matrix node_vectors(const CodedAttributes& coded, const Context& context) const;

  /// vector = node * w_step, whose inner product with a row of e is the score.
  void ask(const float* node, Step step, float* vector) const;

  AttributeCoding coding;
  /// A relation each. One whose links are mostly returned has a single, real vector.
  Array<std::uint8_t> symmetric;
  Matrix own;
  Matrix attributes;  ///< W
  Matrix steps;
};

}  // namespace graphkeel
