#include "links/relations/complex.hpp"

#include "core/errors.hpp"
#include "core/lanes.hpp"

namespace graphkeel {
namespace {

Matrix small_random(Index rows, Index cols, std::uint64_t seed, const char* stream) {
  constexpr float kSpread = 3.5e-3F;
  Matrix values(rows, cols);
  Random random(seed, stream);
  for (float& value : std::span(values.row(0), rows * cols))
    value = kSpread * (to_unit(random.word()) - 0.5F);
  return values;
}

}  // namespace

ComplexModel::ComplexModel(const GraphData& graph, Index rank, std::uint64_t seed)
    : coding(graph.attributes),
      own(small_random(graph.size(), 2 * kLaneCount * chunk_count(rank, kLaneCount), seed,
                       "complex nodes")),
      attributes(graph.attributes.count(), width()),
      steps(small_random(2 * std::ssize(graph.schema.relations), width(), seed, "complex steps")) {
  for (double share : returned_shares(graph)) {
    if (share >= kSymmetricShare)
      std::fill_n(steps.row(2 * std::ssize(symmetric)) + width() / 2, width() / 2, 0.0F);
    symmetric.push_back(share >= kSymmetricShare ? 1 : 0);
  }
}

ComplexModel::ComplexModel(const Tensors& saved, const GraphData& graph)
    : coding(saved.under("coding/"), graph.attributes.count()),
      symmetric(saved.vector<std::uint8_t>("symmetric", std::ssize(graph.schema.relations))),
      own(saved.matrix("own", graph.size())),
      attributes(saved.matrix("attributes", graph.attributes.count(), width())),
      steps(saved.matrix("steps", 2 * std::ssize(symmetric), width())) {
  if (width() == 0 || width() % (Index{2} * kLaneCount) != 0)
    fail("The tensor 'own' has the wrong shape.");
}

Tensors ComplexModel::tensors() const {
  Tensors saved;
  saved.merge(coding.tensors(), "coding/");
  saved.set("symmetric", symmetric);
  saved.set("own", Matrix(own.view()));
  saved.set("attributes", Matrix(attributes.view()));
  saved.set("steps", Matrix(steps.view()));
  return saved;
}

Matrix ComplexModel::node_vectors(const CodedAttributes& coded, const Context& context) const {
  Matrix vectors(own.rows(), width());
  if (attributes.rows() > 0) coded.multiply(attributes, vectors, context);
  context.for_each(own.rows(), 1024, [&](Index i) {
    for (Index k = 0; k < width(); ++k) vectors(i, k) += own(i, k);
  });
  return vectors;
}

void ComplexModel::ask(const float* node, Step step, float* vector) const {
  const Index rank = width() / 2;
  const float* turn = steps.row(row_of(step));
  for (Index k = 0; k < rank; k += kLaneCount) {
    const Lanes real = load_lanes(node + k);
    const Lanes imaginary = load_lanes(node + rank + k);
    const Lanes cos = load_lanes(turn + k);
    const Lanes sin = load_lanes(turn + rank + k);
    store_lanes(real * cos - imaginary * sin, vector + k);
    store_lanes(real * sin + imaginary * cos, vector + rank + k);
  }
}

}  // namespace graphkeel
