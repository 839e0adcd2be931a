#include "learn/search/neighbours.hpp"

#include <algorithm>

#include "device/backend.hpp"

namespace graphkeel {

void for_score_rows(std::span<const Id> queries, Index candidates, const RowScorer& scorer,
                    const Context& context,
                    const std::function<void(Index, std::span<float>)>& visit) {
  constexpr Index kBlockFloats = 1 << 22;
  const Index block = std::clamp<Index>(kBlockFloats / std::max<Index>(candidates, 1), 48,
                                        candidates > 2048 ? 192 : 768);
  Matrix scores(std::min(block, std::ssize(queries)), candidates);
  for (Index first = 0; first < std::ssize(queries); first += block) {
    context.stop_if_cancelled();
    const Index count = std::min(block, std::ssize(queries) - first);
    scorer(queries.subspan(first, count), scores.view().slice(0, count));
    context.for_each(count, 1,
                     [&](Index i) { visit(first + i, std::span(scores.row(i), candidates)); });
  }
}

RowScorer inner_products(ConstView left, ConstView right, const Context& context) {
  return [=](std::span<const Id> queries, View scores) {
    make_cpu_backend(context)->gemm({gather_rows(left, queries).view(), transpose(right), scores});
  };
}

std::vector<Ranking> nearest_rows(ConstView rows, std::span<const Id> queries, Index count,
                                  const Context& context) {
  std::vector<Ranking> nearest(queries.size());
  for_score_rows(queries, rows.rows, inner_products(rows, rows, context), context,
                 [&](Index i, std::span<float> scores) {
                   scores[queries[i]] = kExcluded;
                   nearest[i] = best_of(scores, count);
                 });
  return nearest;
}

Matrix unit_length_rows(ConstView matrix, const Context& context) {
  Matrix unit(matrix);
  make_cpu_backend(context)->unit_rows({unit});
  return unit;
}

Array<float> pair_products(std::span<const Pair> pairs, ConstView left, ConstView right,
                           const Context& context) {
  Array<float> products(pairs.size());
  make_cpu_backend(context)->pair_dots({pairs.data(), std::ssize(pairs)}, left, right,
                                       products.data());
  return products;
}

}  // namespace graphkeel
