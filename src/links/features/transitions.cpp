#include "links/features/transitions.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "core/random.hpp"

namespace graphkeel {
namespace {

/// Each source's baskets in order of time, one source after another.
class Baskets {
 public:
  Baskets(const GraphView& graph, Index most, const Context& context) {
    struct Event {
      double time;
      std::uint32_t draw;  // by which a large basket is sampled
      Id target;
      auto operator<=>(const Event&) const = default;
    };
    const std::vector<Id> rows = graph.link_rows();
    std::vector<Index> starts(graph.size() + 1);
    for (Id row : rows) ++starts[graph.as_given(graph.links.ends[row]).first + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Event> events(rows.size());
    std::vector<Index> next = starts;
    const HashRng draws(CounterRng{0, stream_key("baskets")});
    for (Id row : rows) {
      const auto [source, target] = graph.as_given(graph.links.ends[row]);
      events[next[source]++] = {graph.links.time(row), draws(Index{source} * 8191 + target),
                                target};
    }
    context.for_each(graph.size(), 256, [&](Index node) {
      std::sort(events.begin() + starts[node], events.begin() + starts[node + 1]);
    });
    for (Id node = 0; node < graph.size(); ++node) {
      firsts_.push_back(std::ssize(starts_));
      for (Index at = starts[node]; at < starts[node + 1]; ++at) {
        if (at == starts[node] || events[at].time != events[at - 1].time) {
          starts_.push_back(std::ssize(targets_));
          sources_.push_back(node);
        } else if (events[at] == events[at - 1] || std::ssize(targets_) - starts_.back() == most) {
          continue;
        }
        targets_.push_back(events[at].target);
      }
    }
    firsts_.push_back(std::ssize(starts_));
    starts_.push_back(std::ssize(targets_));
  }

  /// The baskets [first, last) of a source.
  std::pair<Index, Index> of(Id source) const { return {firsts_[source], firsts_[source + 1]}; }
  Id source(Index basket) const { return sources_[basket]; }
  std::span<const Id> targets(Index basket) const {
    return std::span(targets_).subspan(starts_[basket], starts_[basket + 1] - starts_[basket]);
  }
  /// What each of its targets counts.
  float share(Index basket) const {
    return 1 / std::sqrt(static_cast<float>(targets(basket).size()));
  }

  /// nodes x baskets: where each is a target.
  Csr by_target() const {
    const Index nodes = std::ssize(firsts_) - 1;
    return Csr{nodes, starts_, targets_, std::vector<float>(targets_.size(), 1)}.transposed();
  }

 private:
  std::vector<Index> firsts_;  // a node each, and one more
  std::vector<Index> starts_;  // a basket each, and one more
  std::vector<Id> sources_;    // a basket each
  std::vector<Id> targets_;
};

/// Adds to `sums` the targets around one basket.
void count_around(const Baskets& baskets, Index basket, const TransitionConfig& config,
                  SparseSums<Lanes>& sums) {
  const auto [first, last] = baskets.of(baskets.source(basket));
  const auto add = [&](Index other, Lanes weights) {
    weights *= baskets.share(basket) * baskets.share(other);
    for (Id target : baskets.targets(other)) sums[target] += weights;
  };
  if (baskets.targets(basket).size() > 1) add(basket, Lanes{0, 0, 0, 1});
  float weight = 1;
  for (Index gap = 1; gap <= config.window; ++gap, weight *= config.fading) {
    if (basket + gap < last) add(basket + gap, Lanes{gap == 1 ? 1.0F : 0, weight, 0, 0});
    if (basket - gap >= first) add(basket - gap, Lanes{0, 0, weight, 0});
  }
}

class TransitionSource final : public LinkFeatureSource {
 public:
  std::vector<HistoryFeature> features() const override {
    using Values = Transitions::Values;
    constexpr unsigned kNeeds = kTimes | kSources;
    std::vector<HistoryFeature> all =
        crossed({{"after_last", kNeeds, in_floats(offsetof(Values, after_last))},
                 {"after_recent", kNeeds, in_floats(offsetof(Values, after_recent))}},
                {{"next", kAnyGraph, Transitions::kNext},
                 {"later", kAnyGraph, Transitions::kLater},
                 {"earlier", kAnyGraph, Transitions::kEarlier},
                 {"together", kAnyGraph, Transitions::kTogether}},
                {});
    all.push_back({"own_recent", kNeeds, in_floats(offsetof(Values, own_recent))});
    return all;
  }

  Index bytes(const GraphData& graph) const override {
    return graph.timed() && graph.oriented() ? 100 * graph.link_count() : 0;
  }

  std::unique_ptr<PreparedLinkFeatures> prepare(const LinkHistory& history, const ChosenColumns&,
                                                Tensors, const Context& context) const override {
    return std::make_unique<Transitions>(history.graph(), context);
  }
};

}  // namespace

std::unique_ptr<LinkFeatureSource> transition_features() {
  return std::make_unique<TransitionSource>();
}

Transitions::Transitions(const GraphView& graph, const Context& context,
                         const TransitionConfig& config)
    : voter_starts_{0}, followers_(graph.size()) {
  const Baskets baskets(graph, config.basket, context);
  for (Id source = 0; source < graph.size(); ++source) {
    const auto [first, last] = baskets.of(source);
    const Index most = std::ssize(voters_) + config.history;
    float weight = 1;
    for (Index basket = last - 1; basket >= first && std::ssize(voters_) < most; --basket) {
      const float share = baskets.share(basket);
      for (Id target : baskets.targets(basket))
        voters_.push_back({target, basket == last - 1 ? share : 0, weight * share});
      weight = std::max(weight * config.fading, 0.02F);
    }
    voter_starts_.push_back(std::ssize(voters_));
  }

  const Csr places = baskets.by_target();
  context.for_each(graph.size(), 32, [&](Index target) {
    if (places.count(target) == 0) return;
    thread_local SparseSums<Lanes> own_sums;
    SparseSums<Lanes>& sums = own_sums;
    sums.reset(graph.size());
    for (Id basket : places.row(target)) count_around(baskets, basket, config, sums);
    TopK strongest(config.followers);
    for (Id other : sums.touched()) {
      if (other != target) strongest.offer(other, sum_lanes(sums.of(other)));
    }
    const float scale = 1 / std::sqrt(static_cast<float>(places.count(target)));
    std::vector<Follower>& kept = followers_[target];
    for (const Scored& each : std::move(strongest).ranking())
      kept.push_back({each.id, narrowed(sums.of(each.id) * scale)});
    std::ranges::sort(kept, {}, &Follower::target);
  });
}

const SparseSums<Transitions::Values>& Transitions::votes_of(Id source) const {
  thread_local SparseSums<Values> own_votes;
  SparseSums<Values>& votes = own_votes;
  votes.reset(std::ssize(followers_));
  for (Index at = voter_starts_[source]; at < voter_starts_[source + 1]; ++at) {
    const auto [voter, last, recent] = voters_[at];
    votes[voter].own_recent += recent;
    for (const auto [target, counts] : followers_[voter]) {
      Values& sums = votes[target];
      sums.after_last += last * widened(counts);
      sums.after_recent += recent * widened(counts);
    }
  }
  return votes;
}

Transitions::Values Transitions::votes_for(Pair pair) const {
  Values sums;
  for (Index at = voter_starts_[pair.first]; at < voter_starts_[pair.first + 1]; ++at) {
    const auto [voter, last, recent] = voters_[at];
    if (voter == pair.second) sums.own_recent += recent;
    const auto found =
        std::ranges::lower_bound(followers_[voter], pair.second, {}, &Follower::target);
    if (found == followers_[voter].end() || found->target != pair.second) continue;
    sums.after_last += last * widened(found->counts);
    sums.after_recent += recent * widened(found->counts);
  }
  return sums;
}

void Transitions::fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const {
  constexpr Index kManyPairs = 16;  // for which all of a source's votes are worth adding up
  const auto from_anchor = [&](Pair pair) { return pair.first == batch.anchor; };
  const bool at_once = rows.rows >= kManyPairs && std::ranges::all_of(batch.pairs, from_anchor);
  const SparseSums<Values>* votes = at_once ? &votes_of(batch.anchor) : nullptr;
  for (Index p = 0; p < rows.rows; ++p)
    columns.put(at_once ? votes->of(batch.pairs[p].second) : votes_for(batch.pairs[p]),
                rows.row(p));
}

Ranking Transitions::propose(Id source, Index count, const std::function<bool(Id)>& accepts) const {
  const SparseSums<Values>& votes = votes_of(source);
  TopK best(count, 0);
  for (Id node : votes.touched()) {
    const float score = sum_lanes(votes.of(node).after_recent * Lanes{0, 1, 0.5F, 0.5F});
    if (best.would_keep(score) && accepts(node)) best.offer(node, score);
  }
  return std::move(best).ranking();
}

}  // namespace graphkeel
