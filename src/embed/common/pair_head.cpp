#include "embed/common/pair_head.hpp"

#include <algorithm>

#include "device/backend.hpp"
#include "learn/statistics/probe.hpp"

namespace graphkeel {

PairHead::PairHead(const Tensors& saved, Index dim)
    : centre(saved.vector<float>("centre", dim)),
      weights(saved.vector<float>("weights", dim)),
      direction(saved.vector<float>("direction", dim)),
      bias(saved.span<float>("bias", 1)[0]) {}

Tensors PairHead::tensors() const {
  Tensors saved;
  saved.set("centre", centre);
  saved.set("weights", weights);
  saved.set("direction", direction);
  saved.set("bias", Array{bias});
  return saved;
}

PairHead PairHead::shifted_product(Index dim, Index first, Index last) {
  PairHead head(dim);
  std::fill(head.weights.begin() + first, head.weights.begin() + last, 1.0F);
  head.direction[last] = 1;
  return head;
}

PairHead PairHead::probe(ConstView embeddings, const LabelledPairs& cases, const Context& context) {
  PairHead head(embeddings.cols);
  head.centre = column_means(embeddings);
  Matrix products(std::ssize(cases.positives) + std::ssize(cases.negatives), embeddings.cols);
  ProbeTask task{.truth = {.cols = 1}};
  for (const auto* pairs : {&cases.positives, &cases.negatives}) {
    for (const auto [a, b] : *pairs) {
      for (Index j = 0; j < embeddings.cols; ++j) {
        products(task.truth.rows(), j) =
            (embeddings(a, j) - head.centre[j]) * (embeddings(b, j) - head.centre[j]);
      }
      if (pairs == &cases.positives) task.truth.add(0, 1);
      task.truth.end_row();
    }
  }
  const LinearHead fitted = fit_probe(products, task, context);
  std::copy_n(fitted.weights.row(0), embeddings.cols, head.weights.begin());
  head.bias = fitted.bias(0, 0);
  return head;
}

Array<float> PairHead::shifts(ConstView embeddings, float popularity,
                              const Context& context) const {
  Array<float> shifts(embeddings.rows);
  if (std::ranges::count(direction, 0) == std::ssize(direction)) return shifts;
  context.for_each(embeddings.rows, 1024, [&](Index i) {
    for (Index j = 0; j < embeddings.cols; ++j)
      shifts[i] += direction[j] * (embeddings(i, j) - centre[j]);
  });
  const float mean = column_means({shifts.data(), embeddings.rows, 1})[0];
  for (float& shift : shifts) shift += (1 - popularity) * (mean - shift);
  return shifts;
}

Array<float> PairHead::scores(ConstView embeddings, std::span<const Pair> pairs,
                              std::span<const float> shifts, const Context& context) const {
  Array<float> scores(pairs.size());
  context.for_each(std::ssize(pairs), 512, [&](Index p) {
    const auto [a, b] = pairs[p];
    float sum = bias + (shifts[a] + shifts[b]);
    for (Index j = 0; j < embeddings.cols; ++j)
      sum += weights[j] * ((embeddings(a, j) - centre[j]) * (embeddings(b, j) - centre[j]));
    scores[p] = sum;
  });
  return scores;
}

void PairHead::score_rows(ConstView embeddings, std::span<const Id> sources,
                          std::span<const float> shifts, View scores,
                          const Context& context) const {
  Matrix queries = gather_rows(embeddings, sources);
  context.for_each(queries.rows(), 4, [&](Index i) {
    double own = bias + shifts[sources[i]];
    for (Index j = 0; j < queries.cols(); ++j) {
      queries(i, j) = weights[j] * (queries(i, j) - centre[j]);
      own -= double{queries(i, j)} * centre[j];
    }
    std::fill_n(scores.row(i), scores.cols, static_cast<float>(own));
  });
  make_cpu_backend(context)->gemm(
      {queries.view(), transpose(embeddings), scores, Write::add, 1, shifts.data()});
}

FactorisedScore PairHead::factors(ConstView embeddings, Array<float> shifts) const {
  FactorisedScore factors{Matrix(embeddings), weights, std::move(shifts)};
  for (Index i = 0; i < embeddings.rows; ++i) {
    for (Index j = 0; j < embeddings.cols; ++j) factors.vectors(i, j) -= centre[j];
  }
  return factors;
}

}  // namespace graphkeel
