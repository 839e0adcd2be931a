#include "links/baselines/popularity.hpp"

#include <algorithm>

#include "links/features/link_history.hpp"

namespace graphkeel {
namespace {

/// A pair scores one field of its target's tally, and with `repeats` its own recent events first.
class Popularity final : public Predictor, public CheapRows {
 public:
  Popularity(GraphPtr graph, std::shared_ptr<const LinkHistory> history, float Tally::*field,
             bool repeats)
      : graph_(std::move(graph)), history_(std::move(history)), repeats_(repeats) {
    for (Id node = 0; node < graph_->size(); ++node) {
      const BothWays& own = history_->of(node);
      const float count =
          (graph_->bipartite() && graph_->side_of(node) == 0 ? own.out : own.in).*field;
      popularity_.push_back(repeats ? kTieBreak * count / (1 + count) : count);
    }
  }

  const GraphData& graph() const override { return *graph_; }

  std::vector<float> link_scores(std::span<const Pair> pairs, float,
                                 const Context&) const override {
    std::vector<float> scores;
    for (const Pair pair : pairs) {
      const float own = popularity_[graph_->as_given(pair).second];
      scores.push_back(seen(pair) +
                       (graph_->oriented() ? own : own + popularity_[ordered(pair).first]));
    }
    return scores;
  }

  /// Up to a constant for each source.
  void link_rows(std::span<const Id> sources, float, View scores,
                 const Context& context) const override {
    context.for_each(scores.rows, 8, [&](Index s) {
      std::ranges::copy(popularity_, scores.row(s));
      for (Id other : history_->neighbours().row(sources[s]))
        scores(s, other) += seen({sources[s], other});
    });
  }

  FactorisedScore link_factors(float, const Context&) const override { return {}; }
  ConstView embeddings() const override { return {}; }
  std::vector<float> attribute_scores(std::span<const Pair>, const Context&) const override {
    return {};
  }
  Matrix label_probabilities(const Context&) const override { return {}; }

 private:
  static constexpr float kTieBreak = 1e-3F;
  static constexpr float kReverseShare = 0.3F;

  float seen(Pair pair) const {
    if (!repeats_) return 0;
    const auto [out, in] = history_->between(graph_->as_given(pair));
    return out.events_4 + kReverseShare * in.events_4;
  }

  GraphPtr graph_;
  std::shared_ptr<const LinkHistory> history_;
  bool repeats_;
  std::vector<float> popularity_;
};

}  // namespace

std::vector<Baseline> popularity_baselines(const GraphPtr& graph) {
  std::vector<Baseline> baselines;
  if (!graph->oriented() && !graph->timed()) return baselines;
  const auto history = std::make_shared<const LinkHistory>(*graph);
  const auto add = [&](const char* name, float Tally::*field, bool repeats) {
    baselines.push_back({name, std::make_unique<Popularity>(graph, history, field, repeats)});
  };
  add("popularity", &Tally::links, false);
  if (graph->timed()) {
    add("recent popularity", &Tally::recent, false);
    add("seen before", &Tally::recent, true);
  }
  return baselines;
}

}  // namespace graphkeel
