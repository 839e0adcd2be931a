#include "links/probability/link_rate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/errors.hpp"
#include "device/functors/losses.hpp"
#include "learn/statistics/conditional_logit.hpp"
#include "learn/statistics/count_smoothing.hpp"
#include "learn/statistics/probe.hpp"

namespace graphkeel {
namespace {

std::vector<float> fit_index_weights(ConstView positives, const NegativeSample& survey,
                                     const LinkRateConfig& config) {
  const ConstView negatives = survey.features;
  const Index width = positives.cols;
  // Centred columns, and an intercept whose large scale frees it from the penalty.
  constexpr float kInterceptScale = 100;
  const std::vector<float> means = column_means(positives);
  ConditionalLogit cases(width + 1);
  std::vector<float> row(width + 1, kInterceptScale);
  const auto add = [&](const float* features, bool linked, double count) {
    std::transform(features, features + width, means.begin(), row.begin(), std::minus());
    cases.add_binary(row, linked, count);
  };
  for (Index p = 0; p < positives.rows; ++p) add(positives.row(p), true, 1);

  // The negatives that count most are all kept, and the others thinned.
  std::vector<double> masses(negatives.rows);
  for (Index k = 0; k < negatives.rows; ++k)
    masses[k] = survey.weight[k] * sigmoid(negatives(k, 0) - means[0] - 2);
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  Random random(0, "link rate");
  for (Index k = 0; k < negatives.rows; ++k) {
    const double share = (masses[k] / total + 1 / static_cast<double>(negatives.rows)) / 2;
    const double chance = std::min(1.0, static_cast<double>(config.max_negatives) * share);
    if (random.uniform() < chance) add(negatives.row(k), false, survey.weight[k] / chance);
  }

  std::vector<float> prior;
  for (const auto& feature : PairContext::kFeatures) prior.push_back(feature.prior);
  prior.push_back(static_cast<float>(std::log(static_cast<double>(positives.rows) / total) - 2) /
                  kInterceptScale);
  std::vector<float> weights = cases.fit(prior, config.l2);
  weights.pop_back();
  return weights;
}

double last_time(const GraphData& graph, std::span<const Id> rows) {
  return graph.links.time(
      std::ranges::max(rows, {}, [&](Id row) { return graph.links.time(row); }));
}

}  // namespace

LinkRate::LinkRate(const Tensors& saved) {
  if (saved.all().empty()) return;
  threshold_ = saved.span<float>("knee", 1)[0];
  if (saved.has("span")) span_ = saved.span<double>("span", 1)[0];
  for (const auto& feature : PairContext::kFeatures) {
    const std::string name = std::string("weights/") + feature.name;
    weights_.push_back(saved.has(name) ? saved.span<float>(name, 1)[0] : 0);
  }
  indices_ = saved.vector<float>("indices");
  ranks_ = saved.vector<float>("ranks", std::ssize(indices_));
  log_rates_ = saved.vector<float>("log_rates", std::ssize(indices_));
  if (!std::ranges::is_sorted(indices_, std::greater()))
    fail("The tensor 'link_rate/indices' is out of order.");
}

Tensors LinkRate::tensors() const {
  Tensors saved;
  if (empty()) return saved;
  for (std::size_t k = 0; k < weights_.size(); ++k)
    saved.set(std::string("weights/") + PairContext::kFeatures[k].name, std::vector{weights_[k]});
  saved.set("knee", std::vector{threshold_});
  if (span_ > 0) saved.set("span", std::vector{span_});
  saved.set("ranks", ranks_);
  saved.set("indices", indices_);
  saved.set("log_rates", log_rates_);
  return saved;
}

std::vector<float> LinkRate::indices_of(ConstView features) const {
  std::vector<float> indices(features.rows);
  for (Index p = 0; p < features.rows; ++p)
    indices[p] = std::inner_product(weights_.begin(), weights_.end(), features.row(p), 0.0F);
  return indices;
}

LinkRate LinkRate::fit(PairContext& model, const LinkSplit& hidden,
                       std::span<const ScoredPair> known, const LinkRateConfig& config) {
  const GraphData& graph = model.graph();
  std::vector<Pair> held = hidden.all_pairs();
  const Index in_window = std::ssize(held);
  Random random(0, "link rate positives");
  if (graph.timed()) held = sample(std::move(held), config.max_positives, random);
  std::vector<float> scores(held.size());
  if (pairs_of(known) == held) {
    std::ranges::transform(known, scores.begin(), &ScoredPair::score);
  } else {
    scores = model.predictor().link_scores(held, 1, model.context());
  }
  const std::vector<ScoredPair> scored = with_scores(held, scores);
  const auto median = scores.begin() + std::ssize(scores) / 2;
  std::ranges::nth_element(scores, median);
  LinkRate rate;
  rate.threshold_ = *median;
  if (graph.timed())
    rate.span_ = last_time(graph, hidden.rows) - last_time(graph, graph.link_rows());
  const NegativeSample survey(model, rate.threshold_, config.survey);
  if (survey.weight.empty()) return {};
  const Matrix positives = model.features(scored, rate.threshold_);
  rate.weights_ = fit_index_weights(positives, survey, config);
  const std::vector<float> held_indices = rate.indices_of(positives);
  const RankTable ranks(rate.indices_of(survey.features), survey.weight);

  // What the held links are a sample of.
  const auto links = static_cast<double>(
      graph.timed() ? in_window : model.known().size() / model.times_met() + std::ssize(held));
  std::vector<double> hits;
  std::vector<double> exposures;
  double hits_above = 0;
  double pairs_above = 0;
  for (double end = ranks.pairs_in_best(config.top_samples); pairs_above < ranks.total();
       end *= 2) {
    const float floor = std::numbers::sqrt2 * end < ranks.total() ? ranks.value_at(end) : kExcluded;
    const double pairs = ranks.rank_of(floor) - pairs_above;
    if (pairs == 0) continue;
    const double found = static_cast<double>(std::ranges::count_if(
                             held_indices, [&](float index) { return index >= floor; })) -
                         hits_above;
    // The held-back links are among those pairs now, and will be known by the time of a question.
    const double unlinked = graph.timed() ? pairs : std::max(pairs - found, pairs / 2);
    const double middle = pairs_above + pairs / 2;
    hits.push_back(found);
    exposures.push_back(unlinked * static_cast<double>(held.size()) / links);
    rate.ranks_.push_back(static_cast<float>((middle - hits_above - found / 2) / links));
    rate.indices_.push_back(ranks.value_at(middle));
    hits_above += found;
    pairs_above = ranks.rank_of(floor);
  }
  for (double each : falling_rates(hits, exposures, config.smoothness))
    rate.log_rates_.push_back(static_cast<float>(std::log(each)));
  return rate;
}

LinkRate LinkRate::moved_to(PairContext& model, const NegativeSampleConfig& config) const {
  if (empty()) return {};
  const NegativeSample survey(model, threshold_, config);
  if (survey.weight.empty()) return {};
  const RankTable ranks(indices_of(survey.features), survey.weight);
  const double links = static_cast<double>(model.known().size()) / model.times_met();
  LinkRate moved = *this;
  std::ranges::transform(ranks_, moved.indices_.begin(),
                         [&](float rank) { return ranks.value_at(rank * links); });
  std::ranges::sort(moved.indices_, std::greater());
  return moved;
}

std::vector<double> LinkRate::of(PairContext& model, std::span<const ScoredPair> pairs) const {
  std::vector<double> rates;
  for (const float index : indices_of(model.features(pairs, threshold_))) {
    // Linear between the bins, and flat beyond them.
    const Index passed =
        std::ranges::lower_bound(indices_, index, std::greater()) - indices_.begin();
    const Index above = std::max<Index>(passed - 1, 0);
    const Index below = std::min(passed, std::ssize(indices_) - 1);
    const float share =
        above == below ? 0 : (index - indices_[below]) / (indices_[above] - indices_[below]);
    rates.push_back(std::exp(std::lerp(log_rates_[below], log_rates_[above], share)));
  }
  return rates;
}

double link_probability(double rate, double missing_share) {
  // Were the share overstated, the best pairs would pass 1. This bends only near there.
  constexpr double kSharpness = 8;
  const double expected = std::min(rate * missing_share / (1 - missing_share), 1e6);
  return expected / std::pow(1 + std::pow(expected / 0.99, kSharpness), 1 / kSharpness);
}

}  // namespace graphkeel
