#include "methods/pair_features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/neighbours.hpp"
#include "backend/backend.hpp"
#include "methods/spreading.hpp"

namespace graphkeel {

/// Sums over the shared neighbours of a pair.
struct PairFeatures::Shared {
  float allocation = 0;
  float adamic_adar = 0;

  void operator+=(Shared more) {
    allocation += more.allocation;
    adamic_adar += more.adamic_adar;
  }
  void write(PairValues& values) const {
    values[kAnyShared] = allocation > 0 ? 1 : 0;
    values[kAllocation] = std::sqrt(allocation);
    values[kAdamicAdar] = std::log(1 + adamic_adar);
  }
};

namespace {

/// The part of a score that belongs to the pair and not to either node.
float joint_term(const PairValues& weights, PairValues values) {
  values[kPopularity] = values[kDegree] = 0;
  return std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0F);
}

}  // namespace

PairFeatures::PairFeatures(const GraphData& graph, std::span<const float> link_weights, Id settled,
                           Csr inputs, const Context& context)
    : inputs_(std::move(inputs)),
      holders_(inputs_.transposed()),
      spread_(spread_inputs(inputs_, spreading_matrix(graph, link_weights, settled), context)) {
  const Csr all = adjacency(graph, link_weights);
  neighbours_ = all.filtered([&](Pair, Index at) { return all.values[at] != 0; });
  for (Id i = 0; i < graph.size(); ++i)
    log_degree_.push_back(std::log1p(static_cast<float>(neighbours_.count(i))));
}

PairFeatures::Shared PairFeatures::through(Id neighbour) const {
  const auto degree = static_cast<float>(neighbours_.count(neighbour));
  return {1 / degree, 1 / std::log(std::max(degree, 2.0F))};
}

std::vector<PairValues> PairFeatures::of(std::span<const Pair> pairs, const Embedded& embedded,
                                         const Context& context) const {
  const std::vector<float> cosines = pair_products(pairs, embedded.unit, embedded.unit, context);
  const std::vector<float> spread = pair_products(pairs, spread_, spread_, context);
  std::vector<PairValues> features(pairs.size());
  context.for_each(std::ssize(pairs), 256, [&](Index p) {
    const Id a = pairs[p].first;
    const Id b = pairs[p].second;
    PairValues& values = features[p];
    values[kCosine] = cosines[p];
    if (!embedded.popularity.empty())
      values[kPopularity] = embedded.popularity[a] + embedded.popularity[b];
    values[kDegree] = log_degree_[a] + log_degree_[b];
    Shared shared;
    for_shared(neighbours_.row(a), neighbours_.row(b),
               [&](Id neighbour, auto, auto) { shared += through(neighbour); });
    shared.write(values);
    for_shared(inputs_.row(a), inputs_.row(b), [&](Id, auto i, auto j) {
      values[kOwnAttributes] += inputs_.row_values(a)[i] * inputs_.row_values(b)[j];
    });
    values[kSpreadAttributes] = spread[p];
  });
  return features;
}

std::vector<float> PairFeatures::node_terms(const Embedded& embedded, const PairMix& mix) const {
  std::vector<float> terms(log_degree_.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    terms[i] = mix.weights[kDegree] * log_degree_[i];
    if (!embedded.popularity.empty()) terms[i] += mix.weights[kPopularity] * embedded.popularity[i];
  }
  if (mix.popularity == 1) return terms;
  const auto mean = static_cast<float>(std::accumulate(terms.begin(), terms.end(), 0.0) /
                                       static_cast<double>(terms.size()));
  for (float& term : terms) term = mean + mix.popularity * (term - mean);
  return terms;
}

std::vector<float> PairFeatures::scores(std::span<const Pair> pairs, const Embedded& embedded,
                                        const PairMix& mix, const Context& context) const {
  const std::vector<float> own = node_terms(embedded, mix);
  const std::vector<PairValues> features = of(pairs, embedded, context);
  std::vector<float> mixed(pairs.size());
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    mixed[p] = joint_term(mix.weights, features[p]) + (own[pairs[p].first] + own[pairs[p].second]);
  }
  return mixed;
}

void PairFeatures::score_rows(std::span<const Id> sources, const Embedded& embedded,
                              const PairMix& mix, View scores, const Context& context) const {
  const std::vector<float> own = node_terms(embedded, mix);
  const auto backend = make_cpu_backend(context);
  context.for_each(scores.rows, 1, [&](Index s) {
    std::ranges::transform(own, scores.row(s), [&](float term) { return term + own[sources[s]]; });
  });
  const auto add_products = [&](ConstView rows, float weight) {
    if (rows.cols == 0 || weight == 0) return;
    backend->gemm({gather_rows(rows, sources).view(), transpose(rows), scores, Write::add, weight});
  };
  add_products(embedded.unit, mix.weights[kCosine]);
  add_products(spread_, mix.weights[kSpreadAttributes]);

  // The sparse signals are pushed out from each source.
  context.for_chunks(scores.rows, 8, [&](Index first, Index last) {
    std::vector<Shared> shared(own.size());
    for (Index s = first; s < last; ++s) {
      const Id source = sources[s];
      float* row = scores.row(s);
      for (Id neighbour : neighbours_.row(source)) {
        const Shared part = through(neighbour);
        for (Id target : neighbours_.row(neighbour)) shared[target] += part;
      }
      for (std::size_t target = 0; target < shared.size(); ++target) {
        if (shared[target].allocation == 0) continue;
        PairValues values = {};
        std::exchange(shared[target], {}).write(values);
        row[target] += joint_term(mix.weights, values);
      }
      for (Index at = inputs_.offsets[source]; at < inputs_.offsets[source + 1]; ++at) {
        const Id attribute = inputs_.columns[at];
        const float weight = mix.weights[kOwnAttributes] * inputs_.values[at];
        for (Index k = holders_.offsets[attribute]; k < holders_.offsets[attribute + 1]; ++k) {
          row[holders_.columns[k]] += weight * holders_.values[k];
        }
      }
    }
  });
}

}  // namespace graphkeel
