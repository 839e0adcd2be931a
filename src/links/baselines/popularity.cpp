#include "links/baselines/popularity.hpp"

#include <algorithm>
#include <cmath>

#include "core/lazy.hpp"
#include "graph/link_lists.hpp"
#include "learn/search/neighbours.hpp"
#include "links/features/link_history.hpp"

namespace graphkeel {
namespace {

/// How often each node is a source, and how often a target.
struct EndCounts {
  Array<float> out;
  Array<float> in;
};

EndCounts distinct_counts(const GraphData& graph) {
  EndCounts counts{Array<float>(graph.size()), Array<float>(graph.size())};
  for (Id row : distinct_rows(graph)) {
    const auto [source, target] = graph.as_given(graph.links.ends[row]);
    ++counts.out[source];
    ++counts.in[target];
    if (graph.one_way()) continue;
    ++counts.out[target];
    ++counts.in[source];
  }
  return counts;
}

EndCounts recent_counts(const LinkHistory& history) {
  const GraphData& graph = history.graph();
  EndCounts counts;
  for (Id node = 0; node < graph.size(); ++node) {
    const auto [out, in] = history.of(node);
    counts.out.push_back((graph.side_of(node) == 1 ? in : out).recent);
    counts.in.push_back((graph.bipartite() && graph.side_of(node) == 0 ? out : in).recent);
  }
  return counts;
}

/// A pair scores the logarithm of the product of its ends' counts. With a history, its own recent
/// events come first, and that only breaks ties.
class Popularity final : public LinkPredictor {
 public:
  Popularity(GraphPtr graph, EndCounts counts, std::shared_ptr<const LinkHistory> history = {})
      : graph_(std::move(graph)), history_(std::move(history)), logs_(std::move(counts)) {
    for (Array<float>* values : {&logs_.out, &logs_.in}) {
      for (float& value : *values) value = (history_ ? kTieBreak : 1) * std::log1p(value);
    }
  }

  const GraphView& graph() const override { return *graph_; }

  Array<float> link_scores(std::span<const Pair> pairs, float, const Context&) const override {
    Array<float> scores;
    for (const Pair pair : pairs) scores.push_back(score(pair));
    return scores;
  }

  void link_rows(std::span<const Id> sources, float, View scores,
                 const Context& context) const override {
    context.for_each(scores.rows, 8, [&](Index s) {
      for (Id other = 0; other < scores.cols; ++other)
        scores(s, other) = prior({sources[s], other});
      for (Id other : contacts(sources[s])) scores(s, other) = score({sources[s], other});
    });
  }

  /// Without scoring every node.
  std::vector<Ranking> best_links(std::span<const Id> anchors, Index count, const Eligibility& rule,
                                  const LinkSearchConfig&, const Context& context) const override {
    std::vector<Ranking> best(anchors.size());
    context.for_each(std::ssize(anchors), 64,
                     [&](Index i) { best[i] = best_of_one(anchors[i], count, rule); });
    return best;
  }

 private:
  static constexpr float kTieBreak = 1e-4F;
  static constexpr float kReverseShare = 0.3F;

  float prior(Pair pair) const { return logs_.out[pair.first] + logs_.in[pair.second]; }

  float score(Pair pair) const {
    if (!history_) return prior(pair);
    const auto [out, in] = history_->between(graph_->as_given(pair));
    return prior(pair) + out.events_4 + kReverseShare * in.events_4;
  }

  Ranking best_of_one(Id source, Index count, const Eligibility& rule) const {
    const std::span<const Id> met = contacts(source);
    TopK best(count);
    for (Id other : met) {
      if (rule.accepts(*graph_, source, other)) best.offer(other, score({source, other}));
    }
    for (const Scored other :
         by_popularity(graph_->bipartite() ? 1 - graph_->side_of(source) : 0)) {
      if (!rule.accepts(*graph_, source, other.id) || std::ranges::binary_search(met, other.id))
        continue;
      best.offer(other.id, prior({source, other.id}));
      if (--count <= 0) break;
    }
    return std::move(best).ranking();
  }

  std::span<const Id> contacts(Id node) const {
    return history_ ? history_->neighbours().row(node) : std::span<const Id>();
  }

  const Ranking& by_popularity(int side) const {
    return targets_[side].get([&] {
      Ranking nodes;
      for (Id node = 0; node < graph_->size(); ++node) {
        if (graph_->side_of(node) == side) nodes.push_back({node, logs_.in[node]});
      }
      std::ranges::sort(nodes, ranks_before);
      return nodes;
    });
  }

  GraphPtr graph_;
  std::shared_ptr<const LinkHistory> history_;
  EndCounts logs_;
  Lazy<Ranking> targets_[2];  // by side
};

}  // namespace

std::vector<LinkBaseline> popularity_baselines(const GraphPtr& graph) {
  std::vector<LinkBaseline> baselines;
  baselines.push_back({"popularity", std::make_unique<Popularity>(graph, distinct_counts(*graph))});
  if (!graph->timed()) return baselines;
  const auto history = std::make_shared<const LinkHistory>(*graph);
  const EndCounts recent = recent_counts(*history);
  baselines.push_back({"recent popularity", std::make_unique<Popularity>(graph, recent)});
  baselines.push_back({"seen before", std::make_unique<Popularity>(graph, recent, history)});
  return baselines;
}

}  // namespace graphkeel
