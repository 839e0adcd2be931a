#include "links/self_loops.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/permutation.hpp"
#include "graph/hiding.hpp"
#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {
namespace {

/// A 1; whether the node had a loop; then its loops, and its other events, at each half-life.
using LoopFeatures = std::array<float, 8>;
constexpr std::array kLoopHalfLives = {0.25, 1.0, 4.0};  // in spans
constexpr LoopFeatures kLoopPriors = {-5, 1.5F, 0.5F, 0.7F, 0.7F, 0.1F, 0.1F, 0.1F};

/// What each node did in one relation up to a time.
Array<LoopFeatures> loop_features(const GraphData& graph, Id relation, double now, double span) {
  Array<LoopFeatures> all(graph.size(), {1});
  const auto add = [&](const LinkTable& table, Index row, std::size_t first) {
    if (table.relation(row) != relation || table.time(row) > now) return false;
    for (std::size_t k = 0; k < kLoopHalfLives.size(); ++k) {
      const auto decayed =
          static_cast<float>(std::exp2((table.time(row) - now) / (kLoopHalfLives[k] * span)));
      all[table.ends[row].first][first + k] += decayed;
      if (!graph.schema.relations[relation].directed)
        all[table.ends[row].second][first + k] += decayed;
    }
    return true;
  };
  for (Index row = 0; row < graph.loops.size(); ++row) {
    if (add(graph.loops, row, 2)) all[graph.loops.ends[row].first][1] = 1;
  }
  for (Id row : graph.link_rows()) add(graph.links, row, 2 + kLoopHalfLives.size());
  for (LoopFeatures& own : all)
    std::transform(own.begin() + 2, own.end(), own.begin() + 2,
                   [](float sum) { return std::log1p(sum); });
  return all;
}

Array<Id> looped_relations(const GraphData& graph) {
  Array<bool> looped(graph.schema.relations.size());
  for (Index row = 0; row < graph.loops.size(); ++row) looped[graph.loops.relation(row)] = true;
  Array<Id> relations = all_ids(std::ssize(looped));
  std::erase_if(relations, [&](Id relation) { return !looped[relation]; });
  return relations;
}

/// The first and the last time of the graph's links and loops.
std::pair<double, double> time_range(const GraphData& graph) {
  const auto [first, last] = std::ranges::minmax(graph.links.times);
  const auto [first_loop, last_loop] = std::ranges::minmax(graph.loops.times);
  return {std::min(first, first_loop), std::max(last, last_loop)};
}

/// Each of a few windows of the span is predicted from all before it.
Array<float> fit_loop_weights(const GraphData& graph, double span) {
  constexpr int kWindows = 6;
  constexpr Index kMaxNodes = 20'000;  // without a loop, in each window
  const auto [first, last] = time_range(graph);
  const double stride = std::max(span, (last - first) / (2 * kWindows));
  ConditionalLogit cases(std::ssize(kLoopPriors));
  const Index thinning = chunk_count(graph.size(), kMaxNodes);
  for (Id relation : looped_relations(graph)) {
    for (int back = 0; back < kWindows && is_timed(graph, relation); ++back) {
      const double now = last - span - back * stride;
      if (now < first) break;
      Array<bool> loops(graph.size());
      for (Index row = 0; row < graph.loops.size(); ++row) {
        const double later = graph.loops.time(row) - now;
        if (graph.loops.relation(row) == relation && later > 0 && later <= span)
          loops[graph.loops.ends[row].first] = true;
      }
      const Array<LoopFeatures> features = loop_features(graph, relation, now, span);
      for (Id node = 0; node < graph.size(); ++node) {
        if (graph.type_of(node) != graph.schema.relations[relation].source_type) continue;
        const bool is_rare = loops[node] || features[node][1] > 0;
        if (is_rare || node % thinning == 0)
          cases.add_binary(features[node], loops[node],
                           is_rare ? 1 : static_cast<double>(thinning));
      }
    }
  }
  return cases.fit(kLoopPriors, 1);
}

double bounded_log_odds(double chance) {
  chance = std::clamp(chance, 1e-9, 0.999);
  return std::log(chance / (1 - chance));
}

}  // namespace

SelfLoopHead SelfLoopHead::fit(const GraphView& graph, const LinkHead& links,
                               const Context& context) {
  constexpr Index kSampled = 500;
  SelfLoopHead head;
  head.span_ = links.span();
  if (graph.timed() && head.span_ == 0) {
    const auto [first, last] = time_range(graph);
    head.span_ = last > first ? (last - first) / 6 : 1;
  }
  head.weights_ = graph.timed() ? fit_loop_weights(graph, head.span_)
                                : Array(kLoopPriors.begin(), kLoopPriors.end());

  // The line has the mean and the spread of some known links' scores.
  Random random(0, "self loops");
  const Array<Triple> known = triples_at(graph, sample(graph.link_rows(), kSampled, random));
  const Array<float> scores = links.scores(known, 1, context);
  Array<ScoredTriple> scored;
  for (std::size_t k = 0; k < known.size(); ++k) scored.push_back({known[k], scores[k]});
  Array<float> odds;
  for (double chance : links.probabilities(scored, 0.5, context))
    odds.push_back(static_cast<float>(bounded_log_odds(chance)));
  const auto moments = [](const Array<float>& values) {
    const auto count = static_cast<float>(values.size());
    const float mean = std::accumulate(values.begin(), values.end(), 0.0F) / count;
    float squares = 0;
    for (float value : values) squares += (value - mean) * (value - mean);
    return std::pair(mean, std::sqrt(squares / count));
  };
  const auto [mean_score, score_spread] = moments(scores);
  const auto [mean_odds, odds_spread] = moments(odds);
  const float slope = odds_spread > 0.1F && score_spread > 0 ? score_spread / odds_spread : 1;
  head.line_ = {slope, mean_score - slope * mean_odds};
  return head;
}

SelfLoopHead::SelfLoopHead(const Tensors& saved)
    : span_(saved.span<double>("span", 1)[0]),
      weights_(saved.vector<float>("weights", std::ssize(kLoopPriors))) {
  std::ranges::copy(saved.span<float>("line", std::ssize(line_)), line_.begin());
}

Tensors SelfLoopHead::tensors() const {
  Tensors saved;
  saved.set("span", Array{span_});
  saved.set("weights", weights_);
  saved.set("line", Array(line_.begin(), line_.end()));
  return saved;
}

Array<double> SelfLoopHead::probabilities(const GraphData& graph,
                                          std::span<const Triple> loops) const {
  const Array<Id> looped = looped_relations(graph);
  std::map<Id, Array<LoopFeatures>> features;
  Array<double> chances;
  for (const auto [node, relation, same] : loops) {
    double& chance = chances.emplace_back();
    if (!std::ranges::binary_search(looped, relation) ||
        graph.type_of(node) != graph.schema.relations[relation].source_type)
      continue;
    if (!features.contains(relation)) {
      features[relation] = graph.timed()
                               ? loop_features(graph, relation, time_range(graph).second, span_)
                               : loop_features(graph, relation, 0, 1);
    }
    const LoopFeatures& own = features[relation][node];
    chance =
        is_timed(graph, relation)
            ? 1 / (1 + std::exp(-std::inner_product(own.begin(), own.end(), weights_.begin(), 0.0)))
            : own[1];
  }
  return chances;
}

float SelfLoopHead::score_of(double probability) const {
  return probability > 0 ? line_[0] * static_cast<float>(bounded_log_odds(probability)) + line_[1]
                         : kExcluded;
}

}  // namespace graphkeel
