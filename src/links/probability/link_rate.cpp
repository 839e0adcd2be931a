#include "links/probability/link_rate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/permutation.hpp"
#include "device/functors/losses.hpp"
#include "learn/statistics/conditional_logit.hpp"
#include "learn/statistics/probe.hpp"
#include "links/probability/activity_trend.hpp"

namespace graphkeel {
namespace {

Array<float> fit_index_weights(ConstView positives, ConstView negatives,
                               std::span<const double> negative_weights,
                               const LinkRateConfig& config) {
  const Index width = positives.cols;
  // Centred columns, and an intercept whose large scale frees it from the penalty.
  constexpr float kInterceptScale = 100;
  const Array<float> means = column_means(positives);
  ConditionalLogit cases(width + 1);
  Array<float> row(width + 1, kInterceptScale);
  const auto add = [&](const float* features, bool linked, double count) {
    std::transform(features, features + width, means.begin(), row.begin(), std::minus());
    cases.add_binary(row, linked, count);
  };
  for (Index p = 0; p < positives.rows; ++p) add(positives.row(p), true, 1);

  // The negatives that count most are all kept, and the others thinned.
  Array<double> masses(negatives.rows);
  for (Index k = 0; k < negatives.rows; ++k)
    masses[k] = negative_weights[k] * sigmoid(negatives(k, 0) - means[0] - 2);
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  Random random(0, "link rate");
  for (Index k = 0; k < negatives.rows; ++k) {
    const double share = (masses[k] / total + 1 / static_cast<double>(negatives.rows)) / 2;
    const double chance = std::min(1.0, static_cast<double>(config.max_negatives) * share);
    if (random.uniform() < chance) add(negatives.row(k), false, negative_weights[k] / chance);
  }

  Array<float> prior;
  for (const auto& feature : PairContext::kFeatures) prior.push_back(feature.prior);
  prior.push_back(static_cast<float>(std::log(static_cast<double>(positives.rows) / total) - 2) /
                  kInterceptScale);
  Array<float> weights = cases.fit(prior, config.l2);
  weights.pop_back();
  return weights;
}

/// A node without links is known less well than those that the rates were measured on.
double flattened_rate(double rate) { return std::pow(rate, 0.95); }

}  // namespace

LinkRateConfig LinkRateConfig::at(Effort effort) {
  LinkRateConfig config{.negatives = NegativeSampleConfig::at(effort)};
  if (effort != Effort::quick) return config;
  config.levels = Levels::none;
  config.max_positives = 1000;
  config.max_negatives = 3000;
  return config;
}

LinkRateConfig LinkRateConfig::for_warm_start() const {
  constexpr Index kSources = 1200;
  LinkRateConfig config = *this;
  config.negatives.max_sources = std::min(negatives.max_sources, kSources);
  return config;
}

LinkRate::LinkRate(const Tensors& saved) : calibrator_(saved) {
  if (empty()) return;
  threshold_ = saved.span<float>("knee", 1)[0];
  if (saved.has("span")) {
    span_ = saved.span<double>("span", 1)[0];
    growth_ = saved.span<double>("growth", 1)[0];
  }
  levels_ = static_cast<Levels>(saved.span<std::uint8_t>("levels", 1)[0]);
  scales_new_nodes_ = saved.span<std::uint8_t>("scales_new_nodes", 1)[0] != 0;
  for (const auto& feature : PairContext::kFeatures) {
    const std::string name = std::string("weights/") + feature.name;
    weights_.push_back(saved.has(name) ? saved.span<float>(name, 1)[0] : 0);
  }
}

Tensors LinkRate::tensors() const {
  Tensors saved = calibrator_.tensors();
  if (empty()) return saved;
  for (std::size_t k = 0; k < weights_.size(); ++k)
    saved.set(std::string("weights/") + PairContext::kFeatures[k].name, Array{weights_[k]});
  saved.set("knee", Array{threshold_});
  if (span_ > 0) {
    saved.set("span", Array{span_});
    saved.set("growth", Array{growth_});
  }
  saved.set("levels", Array{static_cast<std::uint8_t>(levels_)});
  saved.set("scales_new_nodes", Array<std::uint8_t>(1, scales_new_nodes_));
  return saved;
}

Array<float> LinkRate::indices_of(ConstView features) const {
  Array<float> indices(features.rows);
  for (Index p = 0; p < features.rows; ++p)
    indices[p] = std::inner_product(weights_.begin(), weights_.end(), features.row(p), 0.0F);
  return indices;
}

LinkRate LinkRate::fit(PairContext& model, const Fold& fold, std::span<const float> held_scores,
                       const LinkRateConfig& config) {
  const GraphView& graph = model.graph();
  Array<Pair> held = fold.held.links.positives;
  Array<float> scores(held_scores.begin(), held_scores.end());
  double links = 0;  // that the held ones are a sample of
  if (graph.timed()) {
    Random random(0, "link rate positives");
    held.clear();
    for (const auto [source, relation, target] : fold.links) {
      if (graph.hubs().draws({source, target}, random)) held.push_back({source, target});
    }
    links = static_cast<double>(held.size() + fold.taught.links.size());
    held = sample(std::move(held), config.max_positives, random);
    std::ranges::sort(held);  // so that those of one source share its walks
    scores = model.scorer().predictor().link_scores(held, 1, model.context());
  } else {
    links = static_cast<double>(held.size()) + graph.hubs().of_links(graph);
  }
  if (held.empty()) return {};
  const Array<ScoredPair> scored = with_scores(held, scores);
  const auto median = scores.begin() + std::ssize(scores) / 2;
  std::ranges::nth_element(scores, median);

  LinkRate rate;
  rate.threshold_ = *median;
  rate.levels_ = config.levels;
  if (graph.timed()) {
    rate.span_ = answered_span(graph, fold.span());
    rate.growth_ = expected_growth(graph, fold.span());
  }
  const NegativeSample sample(model, config.negatives);
  if (sample.pairs.empty()) return {};
  const Matrix negatives = model.features(sample.pairs, rate.threshold_, rate.levels_);
  const Matrix positives = model.features(scored, rate.threshold_, rate.levels_);
  rate.weights_ = fit_index_weights(positives, negatives, sample.weights, config);
  rate.calibrator_ =
      Calibrator::fit({rate.indices_of(positives), Array<double>(held.size(), 1)},
                      {rate.indices_of(negatives), sample.weights}, {.odds = !graph.timed()})
          .scaled(links / static_cast<double>(held.size()), 1 / links);
  return rate;
}

LinkRate LinkRate::moved_to(PairContext& model, const NegativeSampleConfig& config) const {
  if (empty()) return {};
  NegativeSample sample(model, config);
  const double links = model.graph().hubs().of_links(model.graph());
  for (double& weight : sample.weights) weight /= links;
  LinkRate moved = *this;
  moved.calibrator_ = calibrator_.moved_to(
      {indices_of(model.features(sample.pairs, threshold_, levels_)), sample.weights});
  return moved;
}

Array<double> LinkRate::rates(PairContext& model, std::span<const ScoredPair> pairs) const {
  Array<double> all;
  for (const float index : indices_of(model.features(pairs, threshold_, levels_)))
    all.push_back(calibrator_.rate(index));
  return all;
}

std::map<Id, double> LinkRate::scales_of(PairContext& model, Array<Id> nodes, Id first_new) const {
  if (nodes.empty()) return {};
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  const GraphView& graph = model.graph();
  Allowed trained(graph.size());
  std::fill_n(trained.begin(), first_new, 1);
  double links[] = {0, 0};  // by side
  double sizes[] = {0, 0};
  for (Id node = 0; node < first_new; ++node) {
    links[graph.side_of(node)] += static_cast<double>(model.known().count(node));
    ++sizes[graph.side_of(node)];
  }

  const auto rows = sample_targets(model, nodes, trained);
  Array<Pair> pairs;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const SampledCandidate& each : rows[i]) pairs.push_back({nodes[i], each.id});
  }
  const Array<double> sampled = rates(
      model, with_scores(pairs, model.scorer().predictor().link_scores(pairs, 1, model.context())));
  auto rate = sampled.begin();
  std::map<Id, double> scales;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    double total = 0;
    for (const SampledCandidate& each : rows[i]) total += each.weight * flattened_rate(*rate++);
    const int side = graph.side_of(nodes[i]);
    scales[nodes[i]] = total > 0 ? links[side] / std::max(sizes[side], 1.0) / total : 0;
  }
  return scales;
}

Array<double> LinkRate::probabilities(PairContext& model, std::span<const ScoredPair> pairs,
                                      double missing_share, Id first_new) const {
  Array<double> chances = rates(model, pairs);
  if (span_ > 0) {
    // At a share of a half, a rate stands as it is. Events come as a Poisson process.
    for (double& chance : chances)
      chance = -std::expm1(growth_ * std::log1p(-link_probability(chance, 0.5)));
    return chances;
  }
  const auto cold_end = [&](Pair pair) {
    for (Id end : {ordered(pair).first, ordered(pair).second}) {
      if (scales_new_nodes_ && end >= first_new && model.neighbours().count(end) == 0) return end;
    }
    return kNone;
  };
  Array<Id> cold;
  for (const ScoredPair& each : pairs) {
    if (const Id end = cold_end(each.pair); end != kNone) cold.push_back(end);
  }
  const std::map<Id, double> scales = scales_of(model, std::move(cold), first_new);
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const Id end = cold_end(pairs[p].pair);
    chances[p] = end == kNone ? link_probability(chances[p], missing_share)
                              : -std::expm1(-scales.at(end) * flattened_rate(chances[p]));
  }
  return chances;
}

double link_probability(double rate, double missing_share) {
  // Were the share overstated, the best pairs would pass 1. This bends only near there.
  constexpr double kSharpness = 8;
  const double expected = std::min(rate * missing_share / (1 - missing_share), 1e6);
  return expected / std::pow(1 + std::pow(expected / 0.99, kSharpness), 1 / kSharpness);
}

}  // namespace graphkeel
