#include "features/pair_features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "backend/backend.hpp"
#include "features/propagated.hpp"
#include "search/neighbours.hpp"

namespace graphkeel {
namespace {

Csr carrying_links(const GraphData& graph, std::span<const float> link_weights) {
  const Csr all = adjacency(graph, link_weights);
  return all.filtered([&](Pair, Index at) { return all.values[at] != 0; });
}

/// Measured against the first `settled` rows, or an even sample of them in a large graph.
std::vector<float> local_density(ConstView unit, Id settled, const Context& context) {
  constexpr Index kNearest = 10;
  constexpr Index kMaxProducts = 1 << 22;
  std::vector<Id> landmarks;
  const Index stride = chunk_count(settled, std::max<Index>(kMaxProducts / settled, 256));
  for (Index node = 0; node < settled; node += stride) landmarks.push_back(static_cast<Id>(node));
  const Matrix sample = gather_rows(unit, landmarks);
  std::vector<float> means(unit.rows);
  for_score_rows(all_ids(unit.rows), sample.rows(), inner_products(unit, sample, context), context,
                 [&](Index node, std::span<float> cosines) {
                   if (node < settled && node % stride == 0) cosines[node / stride] = kExcluded;
                   for (const Scored& near : best_of(cosines, kNearest))
                     means[node] += near.score / kNearest;
                 });
  return means;
}

void write_paths(const Paths& paths, PairValues& values) {
  values[kAnyShared] = paths.allocation > 0 ? 1 : 0;
  values[kAllocation] = std::sqrt(paths.allocation);
  values[kAdamicAdar] = paths.allocation > 0 ? std::log(1 + paths.adamic_adar) : 0;
  values[kThreeHop] = std::sqrt(paths.three_hop);
}

}  // namespace

float PairMix::operator()(const PairValues& values) const {
  return std::inner_product(weights.begin(), weights.end(), values.begin(), offset);
}

PairFeatures::PairFeatures(const GraphData& graph, std::span<const float> link_weights, Id settled,
                           Csr inputs, Index spread_columns, const Embedded& embedded,
                           const Context& context)
    : unit_(embedded.unit),
      paths_(carrying_links(graph, link_weights)),
      inputs_(std::move(inputs)),
      holders_(inputs_.transposed()),
      spread_(spread_inputs(inputs_, normalised_adjacency(graph, link_weights, settled),
                            spread_columns, context)),
      nodes_(graph.size()) {
  const std::vector<float> density =
      unit_.rows > 0 ? local_density(unit_, settled, context) : std::vector<float>();
  for (Id i = 0; i < graph.size(); ++i) {
    NodeValues& own = nodes_[i];
    own[kDegree] = std::log1p(static_cast<float>(neighbours().count(i)));
    own[kUnlinked] = neighbours().count(i) == 0 ? 1 : 0;
    if (unit_.rows > 0) {
      own[kPopularity] = embedded.popularity[i];
      own[kLocalDensity] = density[i];
    }
    for (std::size_t k = 0; k < own.size(); ++k)
      average_[k] += (own[k] - average_[k]) / static_cast<float>(i + 1);
  }
}

PairMix PairFeatures::mix(std::span<const float> weights, float popularity) const {
  PairMix mix;
  std::ranges::copy(weights, mix.weights.begin());
  const std::pair<PairFeature, float> of_average_ends[] = {
      {kPopularity, 2 * average_[kPopularity]},
      {kDegree, 2 * average_[kDegree]},
      {kDegreeGap, 0},
      {kDegreeProduct, average_[kDegree] * average_[kDegree]}};
  for (const auto& [feature, usual] : of_average_ends) {
    mix.offset += (1 - popularity) * mix.weights[feature] * usual;
    mix.weights[feature] *= popularity;
  }
  return mix;
}

std::vector<PairValues> PairFeatures::of(std::span<const Pair> pairs,
                                         const Context& context) const {
  const std::vector<float> cosines = pair_products(pairs, unit_, unit_, context);
  const std::vector<float> spread = pair_products(pairs, spread_, spread_, context);
  std::vector<PairValues> features(pairs.size());
  context.for_each(std::ssize(pairs), 256, [&](Index p) {
    const Id a = pairs[p].first;
    const Id b = pairs[p].second;
    PairValues& values = features[p];
    std::ranges::transform(nodes_[a], nodes_[b], values.begin(), std::plus());
    values[kDegreeGap] = std::abs(nodes_[a][kDegree] - nodes_[b][kDegree]);
    values[kDegreeProduct] = nodes_[a][kDegree] * nodes_[b][kDegree];
    values[kCosine] = cosines[p];
    for_shared(inputs_.row(a), inputs_.row(b), [&](Id, auto i, auto j) {
      values[kOwnAttributes] += inputs_.row_values(a)[i] * inputs_.row_values(b)[j];
    });
    values[kSpreadAttributes] = spread[p];
  });
  context.for_chunks(std::ssize(pairs), 1024, [&](Index first, Index last) {
    constexpr std::size_t kWorthWalking = 8;
    std::vector<Paths> paths;
    for (Index p = first; p < last; p += std::ssize(paths)) {
      const auto rest = pairs.subspan(p, last - p);
      paths.resize(
          std::ranges::find_if(rest, [&](Pair pair) { return pair.first != rest[0].first; }) -
          rest.begin());
      if (paths.size() >= kWorthWalking) {
        paths_.between(rest.first(paths.size()), paths);
      } else {
        paths = {paths_.between(rest[0])};
      }
      for (Index k = 0; k < std::ssize(paths); ++k) write_paths(paths[k], features[p + k]);
    }
  });
  return features;
}

std::vector<float> PairFeatures::scores(std::span<const Pair> pairs, const PairMix& mix,
                                        const Context& context) const {
  std::vector<float> mixed(pairs.size());
  std::ranges::transform(of(pairs, context), mixed.begin(), mix);
  return mixed;
}

FactorisedScore PairFeatures::factors(const PairMix& mix) const {
  // |a - b| = a + b - 2 min(a, b), and min(a, b) is near the sum over k of step_k(a) step_k(b),
  // where step_k rises from 0 at k to 1 at k + 1.
  constexpr Index kSteps = 7;
  const PairValues& w = mix.weights;
  Matrix degrees(std::ssize(nodes_), 1 + kSteps);
  std::vector<float> bias(nodes_.size());
  for (Index i = 0; i < degrees.rows(); ++i) {
    const float degree = degrees(i, 0) = nodes_[i][kDegree];
    for (Index k = 0; k < kSteps; ++k)
      degrees(i, 1 + k) = std::clamp(degree - static_cast<float>(k), 0.0F, 1.0F);
    bias[i] =
        std::inner_product(nodes_[i].begin(), nodes_[i].end(), w.begin(), w[kDegreeGap] * degree);
  }
  std::vector<float> weights(unit_.cols, w[kCosine]);
  weights.insert(weights.end(), spread_.cols(), w[kSpreadAttributes]);
  weights.push_back(w[kDegreeProduct]);
  weights.insert(weights.end(), kSteps, -2 * w[kDegreeGap]);
  return {side_by_side({unit_, spread_, degrees}), std::move(weights), std::move(bias)};
}

void PairFeatures::score_rows(std::span<const Id> sources, const PairMix& mix, View scores,
                              const Context& context) const {
  const PairValues& w = mix.weights;
  std::vector<float> own(nodes_.size());
  std::ranges::transform(nodes_, own.begin(), [&](const NodeValues& values) {
    return std::inner_product(values.begin(), values.end(), w.begin(), mix.offset / 2);
  });
  context.for_chunks(scores.rows, 8, [&](Index first, Index last) {
    std::vector<Paths> paths(nodes_.size());
    for (Index s = first; s < last; ++s) {
      const Id source = sources[s];
      const float degree = nodes_[source][kDegree];
      float* row = scores.row(s);
      paths_.add_from(source, paths);
      for (std::size_t target = 0; target < paths.size(); ++target) {
        const float other = nodes_[target][kDegree];
        row[target] = own[source] + own[target] + w[kDegreeGap] * std::abs(degree - other) +
                      w[kDegreeProduct] * degree * other;
        if (paths[target].allocation + paths[target].three_hop == 0) continue;
        PairValues values = {};
        write_paths(std::exchange(paths[target], {}), values);
        row[target] +=
            std::inner_product(w.begin() + kAnyShared, w.end(), values.begin() + kAnyShared, 0.0F);
      }
      for (Index at = inputs_.offsets[source]; at < inputs_.offsets[source + 1]; ++at) {
        const Id attribute = inputs_.columns[at];
        const float weight = w[kOwnAttributes] * inputs_.values[at];
        for (Index k = holders_.offsets[attribute]; k < holders_.offsets[attribute + 1]; ++k) {
          row[holders_.columns[k]] += weight * holders_.values[k];
        }
      }
    }
  });

  const auto backend = make_cpu_backend(context);
  for (const auto& [rows, weight] :
       {std::pair(unit_, w[kCosine]), std::pair(spread(), w[kSpreadAttributes])}) {
    if (rows.cols == 0 || weight == 0) continue;
    backend->gemm({gather_rows(rows, sources).view(), transpose(rows), scores, Write::add, weight});
  }
}

}  // namespace graphkeel
