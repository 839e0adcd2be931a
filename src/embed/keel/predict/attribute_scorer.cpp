#include "embed/keel/predict/attribute_scorer.hpp"

#include <cmath>
#include <numeric>

#include "core/sparse_sums.hpp"
#include "device/backend.hpp"
#include "learn/search/neighbours.hpp"
#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {

Array<float> default_attribute_mix() { return {1, 0, 0, 0}; }

const Csr& AttributeScorer::neighbours() const {
  return neighbours_->get([&] {
    Csr links = adjacency(graph_, model_.link_weights(graph_));
    for (Id node = 0; node < graph_.size(); ++node) {
      const std::span weights =
          std::span(links.values).subspan(links.offsets[node], links.count(node));
      const float total = std::accumulate(weights.begin(), weights.end(), 1.0F);
      for (float& weight : weights) weight /= total;
    }
    return links;
  });
}

AttributeScorer::Signals AttributeScorer::signals(Pair cell, float product, float share) const {
  const auto known = static_cast<float>(graph_.attributes.values->count(cell.first));
  return {kHeadScale * product + model_.attribute_bias(0, cell.second), std::sqrt(share),
          std::log(1 + known), 1};
}

Array<AttributeScorer::Signals> AttributeScorer::signals_of(std::span<const Pair> cells,
                                                            bool with_shares,
                                                            const Context& context) const {
  const Array<float> products =
      pair_products(cells, model_.embedded.unit, model_.attribute_head, context);
  Array<Signals> all(cells.size());
  const Csr* links = with_shares ? &neighbours() : nullptr;
  context.for_each(std::ssize(cells), 256, [&](Index c) {
    const Pair cell = cells[c];
    float share = 0;
    for (Index k = 0; links != nullptr && k < links->count(cell.first); ++k) {
      if (graph_.attributes.values->has({links->row(cell.first)[k], cell.second}))
        share += links->row_values(cell.first)[k];
    }
    all[c] = signals(cell, products[c], share);
  });
  return all;
}

float AttributeScorer::mixed(Id attribute, const Signals& signals,
                             std::span<const float> mix) const {
  if (graph_.attributes.is_numeric(attribute))
    return model_.inputs.coding.in_own_units(attribute, signals[kHead]);
  return std::inner_product(signals.begin(), signals.end(), mix.begin(), 0.0F);
}

Array<float> AttributeScorer::fit_mix(const LabelledPairs& held, const Context& context) const {
  ConditionalLogit choices(kMixSize);
  for (const auto* cells : {&held.positives, &held.negatives}) {
    // As many of each, so that the intercept is that of even odds.
    for (Signals signals :
         signals_of(std::span(*cells).first(held.positives.size()), true, context)) {
      signals[kEntryCount] = 0;
      choices.add_binary(signals, cells == &held.positives);
    }
  }
  return choices.fit(default_attribute_mix(), /*l2=*/1);
}

Array<float> AttributeScorer::scores(std::span<const Pair> cells, std::span<const float> mix,
                                     const Context& context) const {
  const Array<Signals> all = signals_of(cells, mix[kShare] != 0, context);
  Array<float> scored(cells.size());
  context.for_each(std::ssize(cells), 4096,
                   [&](Index c) { scored[c] = mixed(cells[c].second, all[c], mix); });
  return scored;
}

void AttributeScorer::score_rows(std::span<const Id> nodes, std::span<const float> mix, View scores,
                                 const Context& context) const {
  // The mix is linear, so the dense product gives all of it but what is a node's own.
  const Attributes& attributes = graph_.attributes;
  Array<float> bias(scores.cols);
  Array<Id> numeric;
  for (Id j = 0; j < scores.cols; ++j) {
    bias[j] = mix[kHead] * model_.attribute_bias(0, j) + mix[kIntercept];
    if (attributes.is_numeric(j)) numeric.push_back(j);
  }
  const Matrix unit = gather_rows(model_.embedded.unit, nodes);
  const auto backend = make_cpu_backend(context);
  backend->gemm({unit.view(), transpose(model_.attribute_head), scores, Write::replace,
                 mix[kHead] * kHeadScale, bias.data()});
  Matrix products(scores.rows, std::ssize(numeric));
  if (!numeric.empty())
    inner_products(unit, gather_rows(model_.attribute_head, numeric), context)(all_ids(scores.rows),
                                                                               products);

  const Csr& links = neighbours();
  const Csr& values = *attributes.values;
  context.for_each(scores.rows, 8, [&](Index i) {
    const Id node = nodes[i];
    const std::span row(scores.row(i), scores.cols);
    for (Id other : links.row(node)) __builtin_prefetch(values.row(other).data());
    thread_local SparseSums<float> shares;
    shares.reset(scores.cols);
    for (Index at = links.offsets[node]; at < links.offsets[node + 1]; ++at) {
      for (Id j : values.row(links.columns[at])) shares[j] += links.values[at];
    }
    for (Id j : shares.touched()) row[j] += mix[kShare] * std::sqrt(shares.of(j));
    if (const float own = mix[kEntryCount] * signals({node, 0}, 0, 0)[kEntryCount]; own != 0) {
      for (float& score : row) score += own;
    }
    for (Index k = 0; k < products.cols(); ++k)
      row[numeric[k]] = mixed(numeric[k], signals({node, numeric[k]}, products(i, k), 0), mix);
  });
}

}  // namespace graphkeel
