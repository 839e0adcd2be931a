#include "links/features/transitions.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "core/random.hpp"

namespace graphkeel {
namespace {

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

/// Each source's baskets in order of time, one source after another.
class Transitions::Baskets {
 public:
  Baskets(const GraphView& graph, Index most, const Context& context) {
    const Array<Id> rows = graph.link_rows();
    Array<Index> starts(graph.size() + 1);
    for (Id row : rows) ++starts[graph.as_given(graph.links.ends[row]).first + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Array<Event> events(rows.size());
    Array<Index> next = starts;
    for (Id row : rows) {
      const Pair link = graph.as_given(graph.links.ends[row]);
      events[next[link.first]++] = event_of(link, graph.links.time(row));
    }
    context.for_each(graph.size(), 256, [&](Index node) {
      std::sort(events.begin() + starts[node], events.begin() + starts[node + 1]);
    });
    for (Id node = 0; node < graph.size(); ++node)
      add_source(std::span(events).subspan(starts[node], starts[node + 1] - starts[node]), most);
  }

  /// Those of one guest with the nodes of the base, as source 0.
  Baskets(const GraphView& laid, Id guest, Index most) {
    const LinkTable& links = laid.overlay()->links;
    // A new node's number depends on the other guests, and its sample must not.
    const Id drawn_as = std::min(guest, laid.base().size());
    Array<Event> events;
    for (Id target : links_to_base(laid, guest, LinkEnd::source)) {
      for (auto [row, last] = links.rows_between({guest, target}); row < last; ++row) {
        if (laid.as_given(links.ends[row]).first == guest)
          events.push_back(event_of({drawn_as, target}, links.time(row)));
      }
    }
    std::sort(events.begin(), events.end());
    add_source(events, most);
  }

  /// The baskets [first, last) of a source.
  std::pair<Index, Index> of(Id source) const { return {firsts_[source], firsts_[source + 1]}; }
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
    return Csr{nodes, starts_, targets_, Array<float>(targets_.size(), 1)}.transposed();
  }

  /// Adds to `sums` the targets around one basket.
  void count_around(Index basket, const TransitionConfig& config, SparseSums<Lanes>& sums) const {
    const auto [first, last] = of(sources_[basket]);
    const auto add = [&](Index other, Lanes weights) {
      weights *= share(basket) * share(other);
      for (Id target : targets(other)) sums[target] += weights;
    };
    if (targets(basket).size() > 1) add(basket, Lanes{0, 0, 0, 1});
    float weight = 1;
    for (Index gap = 1; gap <= config.window; ++gap, weight *= config.fading) {
      if (basket + gap < last) add(basket + gap, Lanes{gap == 1 ? 1.0F : 0, weight, 0, 0});
      if (basket - gap >= first) add(basket - gap, Lanes{0, 0, weight, 0});
    }
  }

 private:
  struct Event {
    double time;
    std::uint32_t draw;  // by which a large basket is sampled
    Id target;
    auto operator<=>(const Event&) const = default;
  };

  Event event_of(Pair link, double time) const {
    return {time, draws_(Index{link.first} * 8191 + link.second), link.second};
  }

  /// Its events ascend. A basket keeps the `most` first.
  void add_source(std::span<const Event> events, Index most) {
    for (std::size_t at = 0; at < events.size(); ++at) {
      if (at == 0 || events[at].time != events[at - 1].time) {
        starts_.push_back(starts_.back());
        sources_.push_back(static_cast<Id>(firsts_.size() - 1));
      } else if (events[at] == events[at - 1] || starts_.back() - starts_.end()[-2] == most) {
        continue;
      }
      targets_.push_back(events[at].target);
      ++starts_.back();
    }
    firsts_.push_back(std::ssize(sources_));
  }

  HashRng draws_{CounterRng{0, stream_key("baskets")}};
  Array<Index> firsts_ = {0};  // a node each, and one more
  Array<Index> starts_ = {0};  // a basket each, and one more
  Array<Id> sources_;          // a basket each
  Array<Id> targets_;
};

Transitions::Transitions(const GraphView& graph, const Context& context,
                         const TransitionConfig& config)
    : config_(config), voter_starts_{0}, followers_(graph.size()) {
  const Baskets baskets(graph, config.basket, context);
  for (Id source = 0; source < graph.size(); ++source) {
    add_voters(baskets, source, voters_);
    voter_starts_.push_back(std::ssize(voters_));
  }

  const Csr places = baskets.by_target();
  context.for_each(graph.size(), 32, [&](Index target) {
    if (places.count(target) == 0) return;
    thread_local SparseSums<Lanes> own_sums;
    SparseSums<Lanes>& sums = own_sums;
    sums.reset(graph.size());
    for (Id basket : places.row(target)) baskets.count_around(basket, config, sums);
    TopK strongest(config.followers);
    for (Id other : sums.touched()) {
      if (other != target) strongest.offer(other, sum_lanes(sums.of(other)));
    }
    const float scale = 1 / std::sqrt(static_cast<float>(places.count(target)));
    Array<Follower>& kept = followers_[target];
    for (const Scored& each : std::move(strongest).ranking())
      kept.push_back({each.id, narrowed(sums.of(each.id) * scale)});
    std::ranges::sort(kept, {}, &Follower::target);
  });
}

void Transitions::add_voters(const Baskets& baskets, Id source, Array<Voter>& voters) const {
  const auto [first, last] = baskets.of(source);
  const Index most = std::ssize(voters) + config_.history;
  float weight = 1;
  for (Index basket = last - 1; basket >= first && std::ssize(voters) < most; --basket) {
    const float share = baskets.share(basket);
    for (Id target : baskets.targets(basket))
      voters.push_back({target, basket == last - 1 ? share : 0, weight * share});
    weight = std::max(weight * config_.fading, 0.02F);
  }
}

std::span<const Transitions::Voter> Transitions::voters_of(
    const GraphView& graph, Id source, GuestValues<Array<Voter>>& guests) const {
  if (!graph.is_guest(source))
    return {voters_.begin() + voter_starts_[source], voters_.begin() + voter_starts_[source + 1]};
  return guests.of(source, [&] {
    Array<Voter> voters;
    add_voters(Baskets(graph, source, config_.basket), 0, voters);
    return voters;
  });
}

const SparseSums<Transitions::Values>& Transitions::votes_of(std::span<const Voter> voters) const {
  thread_local SparseSums<Values> own_votes;
  SparseSums<Values>& votes = own_votes;
  votes.reset(std::ssize(followers_));
  for (const auto [voter, last, recent] : voters) {
    votes[voter].own_recent += recent;
    for (const auto [target, counts] : followers_[voter]) {
      Values& sums = votes[target];
      sums.after_last += last * widened(counts);
      sums.after_recent += recent * widened(counts);
    }
  }
  return votes;
}

Transitions::Values Transitions::votes_for(std::span<const Voter> voters, Id target) const {
  Values sums;
  for (const auto [voter, last, recent] : voters) {
    if (voter == target) sums.own_recent += recent;
    const auto found = std::ranges::lower_bound(followers_[voter], target, {}, &Follower::target);
    if (found == followers_[voter].end() || found->target != target) continue;
    sums.after_last += last * widened(found->counts);
    sums.after_recent += recent * widened(found->counts);
  }
  return sums;
}

void Transitions::fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const {
  constexpr Index kManyPairs = 16;  // for which all of a source's votes are worth adding up
  const auto from_anchor = [&](Pair pair) { return pair.first == batch.anchor; };
  const bool at_once = rows.rows >= kManyPairs && std::ranges::all_of(batch.pairs, from_anchor);
  const GraphView& graph = batch.history.graph();
  GuestValues<Array<Voter>> guests;
  const SparseSums<Values>* votes =
      at_once ? &votes_of(voters_of(graph, batch.anchor, guests)) : nullptr;
  for (Index p = 0; p < rows.rows; ++p) {
    const auto [source, target] = batch.pairs[p];
    columns.put(at_once && target < std::ssize(followers_)
                    ? votes->of(target)
                    : votes_for(voters_of(graph, source, guests), target),
                rows.row(p));
  }
}

Ranking Transitions::propose(const GraphView& graph, Id source, Index count,
                             const std::function<bool(Id)>& accepts) const {
  GuestValues<Array<Voter>> guests;
  const SparseSums<Values>& votes = votes_of(voters_of(graph, source, guests));
  TopK best(count, 0);
  for (Id node : votes.touched()) {
    const float score = sum_lanes(votes.of(node).after_recent * Lanes{0, 1, 0.5F, 0.5F});
    if (best.would_keep(score) && accepts(node)) best.offer(node, score);
  }
  return std::move(best).ranking();
}

}  // namespace graphkeel
