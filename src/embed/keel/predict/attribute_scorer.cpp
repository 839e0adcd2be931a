#include "embed/keel/predict/attribute_scorer.hpp"

#include <cmath>
#include <numeric>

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
  for (std::size_t c = 0; c < cells.size(); ++c) scored[c] = mixed(cells[c].second, all[c], mix);
  return scored;
}

void AttributeScorer::score_rows(std::span<const Id> nodes, std::span<const float> mix, View scores,
                                 const Context& context) const {
  inner_products(model_.embedded.unit, model_.attribute_head, context)(nodes, scores);
  const Csr& links = neighbours();
  context.for_each(scores.rows, 8, [&](Index i) {
    const Id node = nodes[i];
    Array<float> shares(scores.cols);
    for (Index at = links.offsets[node]; at < links.offsets[node + 1]; ++at) {
      for (Id attribute : graph_.attributes.values->row(links.columns[at]))
        shares[attribute] += links.values[at];
    }
    for (Id j = 0; j < scores.cols; ++j)
      scores(i, j) = mixed(j, signals({node, j}, scores(i, j), shares[j]), mix);
  });
}

}  // namespace graphkeel
