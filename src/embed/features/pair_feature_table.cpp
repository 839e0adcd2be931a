#include "embed/features/pair_feature_table.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace graphkeel {
namespace {
namespace pair_feature {

using End = const NodeSignals&;

float popularity(End end) { return end.popularity; }
float degree(End end) { return end.log_degree; }
float unlinked_always(End end) { return end.log_degree == 0 ? 1 : 0; }
/// If links went missing at random, a node without any has probably lost some.
float unlinked(End end) { return end.is_new ? 0 : unlinked_always(end); }
/// A new node that comes without links lacks all of its own. No fit sees one, so it keeps its
/// prior.
float new_unlinked(End end) { return end.is_new ? unlinked_always(end) : 0; }
/// In a crowd, closeness says less.
float local_density(End end) { return end.local_density; }

float degree_gap(End a, End b) { return std::abs(a.log_degree - b.log_degree); }
float degree_product(End a, End b) { return a.log_degree * b.log_degree; }

ConstView cosine(const GraphSignals& signals) { return signals.embeddings; }
const Csr& own_attributes(const GraphSignals& signals) { return signals.attributes.sparse; }
ConstView own_vectors(const GraphSignals& signals) { return signals.attributes.dense; }
ConstView spread_attributes(const GraphSignals& signals) { return signals.spread; }

float any_shared(const Paths& paths, End, End) { return paths.allocation > 0 ? 1 : 0; }
float resource_allocation(const Paths& paths, End, End) { return std::sqrt(paths.allocation); }
float adamic_adar(const Paths& paths, End, End) {
  return paths.allocation > 0 ? std::log(1 + paths.adamic_adar) : 0;
}
float three_hop(const Paths& paths, End, End) {
  return std::sqrt(paths.three_hop + paths.three_hop_hubs);
}
float three_hop_no_hubs(const Paths& paths, End, End) { return std::sqrt(paths.three_hop); }

/// The same walks, against what the two degrees would give by chance.
float relative_three_hop(const Paths& paths, End a, End b) {
  return std::log1p(100 * (paths.three_hop + paths.three_hop_hubs) *
                    std::exp(-(a.log_degree + b.log_degree) / 2));
}

/// |a - b| = a + b - 2 min(a, b), and min(a, b) is near the sum over k of step_k(a) step_k(b),
/// where step_k rises from 0 at k to 1 at k + 1.
FeatureFactors degree_gap_factors(const GraphSignals& signals) {
  constexpr Index kSteps = 7;
  FeatureFactors factors{Matrix(std::ssize(signals.nodes), kSteps), Array<float>(kSteps, -2)};
  for (Index i = 0; i < factors.vectors.rows(); ++i) {
    const float own = factors.bias.emplace_back(signals.nodes[i].log_degree);
    for (Index k = 0; k < kSteps; ++k)
      factors.vectors(i, k) = std::clamp(own - static_cast<float>(k), 0.0F, 1.0F);
  }
  return factors;
}

FeatureFactors degree_product_factors(const GraphSignals& signals) {
  FeatureFactors factors{Matrix(std::ssize(signals.nodes), 1), {1}};
  std::ranges::transform(signals.nodes, factors.vectors.row(0), degree);
  return factors;
}

const PairFeature kTable[] = {
    {"popularity", popularity, 1.1F, Needs::nothing, true},
    {"degree", degree, 0.1F, Needs::nothing, true},
    {"unlinked", unlinked, 0, Needs::links_missing_at_random},
    {"new_unlinked", new_unlinked, 1.3F},
    {"local_density", local_density, -2},
    {"degree_gap", degree_gap, 0.25F, Needs::nothing, true, degree_gap_factors},
    {"degree_product", degree_product, -0.15F, Needs::nothing, true, degree_product_factors},
    {"cosine", cosine, 7.5F},
    {"own_attributes", own_attributes, 1.5F, Needs::attributes},
    {"spread_attributes", spread_attributes, 3.5F, Needs::attributes},
    {"any_shared", any_shared, 0.1F},
    {"resource_allocation", resource_allocation, 0.3F},
    {"adamic_adar", adamic_adar, -0.5F},
    {"three_hop", three_hop, 0.9F},
    {"relative_three_hop", relative_three_hop},
    {"three_hop_no_hubs", three_hop_no_hubs},
    {"own_vectors", own_vectors, 1.5F, Needs::dense_block},
    {"unlinked_always", unlinked_always, 0, Needs::an_older_model},
};

}  // namespace pair_feature

bool is_met(Needs needs, const GraphData& graph) {
  if (needs == Needs::attributes) return graph.attributes.count() > 0;
  if (needs == Needs::dense_block) return graph.attributes.dense.width() > 0;
  return needs != Needs::an_older_model;
}

}  // namespace

std::span<const PairFeature> pair_feature_table() { return pair_feature::kTable; }

Id find_pair_feature(std::string_view name) {
  const auto table = pair_feature_table();
  const auto found = std::ranges::find(table, name, &PairFeature::name);
  return found == table.end() ? kNone : static_cast<Id>(found - table.begin());
}

SignalNeeds signals_needed_by(std::span<const Id> features) {
  SignalNeeds needs{false, false, false};
  for (Id k : features) {
    const PairFeature& feature = pair_feature_table()[k];
    if (std::holds_alternative<OfPaths>(feature.compute)) needs.paths = true;
    if (feature.name == "spread_attributes") {
      needs.spread = true;
    } else if (feature.needs == Needs::attributes || feature.needs == Needs::dense_block) {
      needs.attributes = true;
    }
  }
  return needs;
}

Array<Id> link_features_for(const GraphData& graph, const std::vector<std::string>& left_out) {
  Array<Id> features;
  for (const PairFeature& feature : pair_feature_table()) {
    if (is_met(feature.needs, graph) && std::ranges::count(left_out, feature.name) == 0)
      features.push_back(find_pair_feature(feature.name));
  }
  if (features.empty()) fail<UsageError>("--without-features leaves no feature to score links by.");
  return features;
}

PairWeights prior_link_weights(std::span<const Id> features) {
  PairWeights weights;
  for (Id feature : features) weights[feature] = pair_feature_table()[feature].prior;
  return weights;
}

PairWeights::PairWeights(const Tensors& saved) : PairWeights() {
  for (const auto& [name, tensor] : saved.all()) {
    const Id feature = find_pair_feature(name);
    if (feature == kNone) fail("Its link feature '{}' needs a newer graphkeel.", name);
    values_[feature] = saved.span<float>(name, 1)[0];
  }
}

Tensors PairWeights::tensors() const {
  Tensors saved;
  for (Id feature : used())
    saved.set(std::string(pair_feature_table()[feature].name), Array{values_[feature]});
  return saved;
}

Array<Id> PairWeights::used() const {
  Array<Id> features = all_ids(std::ssize(values_));
  std::erase_if(features, [&](Id feature) { return values_[feature] == 0; });
  return features;
}

}  // namespace graphkeel
