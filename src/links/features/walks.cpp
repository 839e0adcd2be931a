#include "links/features/walks.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "core/random.hpp"

namespace graphkeel {
namespace {

HalfLanes views_of(const Tally& tally) {
  if (tally.links == 0) return HalfLanes{};
  return narrowed(
      Lanes{1, std::log2(1 + tally.weight), tally.recent, std::log2(1 + tally.events_64)});
}

/// Degrees are raised a little, so that one faded link does not count as much as a fresh one.
Lanes inverse_power(Lanes degrees, float power) {
  for (int view = 0; view < kLaneCount; ++view)
    degrees[view] = std::pow(degrees[view] + 0.01F, -power);
  return degrees;
}

/// The plain view twice and the recent one twice, for WalkSums::cosines.
Lanes doubled(Lanes views) {
  return Lanes{views[kPlainView], views[kPlainView], views[kRecentView], views[kRecentView]};
}
Lanes interleaved(Lanes even, Lanes odd) {
  return Lanes{even[kPlainView], odd[kPlainView], even[kRecentView], odd[kRecentView]};
}

constexpr Lanes kOnes = {1, 1, 1, 1};
constexpr float kMiddlePower = 0.7F;
constexpr float kEndPower = 0.4F;
constexpr float kCosinePower = 0.5F;

class WalkSource final : public LinkFeatureSource {
 public:
  std::vector<HistoryFeature> features() const override {
    std::vector<HistoryFeature> all = crossed(
        {{"two_links", kOneKind, in_floats(offsetof(WalkSums, two))},
         {"three_links", kAnyGraph, in_floats(offsetof(WalkSums, three))},
         {"symmetric_walk", kAnyGraph, in_floats(offsetof(WalkSums, symmetric))},
         {"out_out", kDirection, in_floats(offsetof(WalkSums, out_out))},
         {"out_in", kDirection, in_floats(offsetof(WalkSums, out_in))},
         {"in_out", kDirection, in_floats(offsetof(WalkSums, in_out))},
         {"in_in", kDirection, in_floats(offsetof(WalkSums, in_in))},
         {"out_in_out", kDirection, in_floats(offsetof(WalkSums, out_in_out))}},
        {{"plain", kAnyGraph, kPlainView},
         {"weighted", kWeights, kWeightedView},
         {"recent", kTimes, kRecentView},
         {"latest", kTimes, kLatestView}},
        {{"two_links.plain", 0.4F}, {"three_links.plain", 0.4F}, {"out_in_out.plain", 0.4F}});
    constexpr Index kCosines = in_floats(offsetof(WalkSums, cosines));
    all.insert(all.end(), {{"similar_targets.plain", kAnyGraph, kCosines},
                           {"similar_sources.plain", kAnyGraph, kCosines + 1},
                           {"similar_targets.recent", kTimes, kCosines + 2},
                           {"similar_sources.recent", kTimes, kCosines + 3}});
    return all;
  }

  std::unique_ptr<PreparedLinkFeatures> prepare(const LinkHistory& history, const ChosenColumns&,
                                                Tensors saved, const Context&) const override {
    return std::make_unique<Walks>(history, WalkConfig{.short_ends = saved.has("short_ends")});
  }
};

}  // namespace

std::unique_ptr<LinkFeatureSource> walk_features() { return std::make_unique<WalkSource>(); }

/// What a node adds to the walks from the anchor to each of its own neighbours. It is one cache
/// line.
struct alignas(64) Walks::Offer {
  Lanes two{};
  Lanes three{};
  Lanes symmetric{};
  Lanes source_cosines{};  // if the anchor is the source
};
struct Walks::DirectedOffer : Offer {
  Lanes target_cosines{};
  Lanes out{};
  Lanes in{};
  Lanes out_in{};
  Lanes in_out{};
};

Walks::Step Walks::step_to(Id node, float boost, const BothWays& rows, Degrees& degrees) const {
  HalfLanes out = views_of(rows.out);
  HalfLanes in = views_of(rows.in);
  if (!directed_) out = in = out > in ? out : in;
  degrees.out += widened(out);
  degrees.in += widened(in);
  degrees.both += max_lanes(widened(out), widened(in));
  return {node, boost, out, in};
}

Walks::Degrees Walks::scales_of(const Degrees& degrees, float power) const {
  const Lanes both = inverse_power(degrees.both, power);
  if (!directed_) return {both, both, both};
  return {inverse_power(degrees.out, power), inverse_power(degrees.in, power), both};
}

Walks::End Walks::end_of(const LinkHistory& history, Id node, GuestValues<Guest>& guests) const {
  if (!history.graph().is_guest(node))
    return {steps_of(node), &end_scales_[node], &cosine_scales_[node], end_boosts_[node]};
  const Guest& guest = guests.of(node, [&] {
    Array<Step> steps;
    Degrees degrees;
    for (Id other : neighbours_in_base(history.graph(), node))
      steps.push_back(step_to(other, 0, history.between({node, other}), degrees));
    return Guest{std::move(steps), scales_of(degrees, kEndPower), scales_of(degrees, kCosinePower)};
  });
  return {guest.steps, &guest.scales, &guest.cosine_scales, 1};
}

template <bool kDirected>
const Walks::Surroundings<kDirected>& Walks::surroundings_of(const LinkHistory& history,
                                                             Id anchor) const {
  thread_local Surroundings<kDirected> around;
  // A request proposes for its anchor, and then describes the proposals.
  thread_local std::pair<std::uint64_t, Id> walked;
  if (walked == std::pair(history.serial(), anchor)) return around;
  walked = {};
  around.reset(std::ssize(degrees_));
  GuestValues<Guest> guests;
  walk_from<kDirected>(end_of(history, anchor, guests).steps, around);
  walked = {history.serial(), anchor};
  return around;
}

Walks::Walks(const LinkHistory& history, const WalkConfig& config)
    : config_(config),
      directed_(history.graph().one_way()),
      two_sided_(history.graph().bipartite()),
      proposing_view_(history.graph().timed() ? kRecentView : kPlainView),
      offsets_(history.graph().neighbours().offsets),
      steps_(offsets_.back()),
      end_boosts_(history.graph().size(), 1) {
  const Csr& neighbours = history.graph().neighbours();
  const Index n = neighbours.rows();
  const CounterRng rng{0, stream_key("history walks")};
  // The draw belongs to the link, so both ends of a walk agree on it.
  const auto draw = [&](Pair link) {
    return to_unit(rng(Index{ordered(link).first} << 32 | ordered(link).second).v[0]);
  };
  Array<Degrees> degrees(n);
  Array<Index> next = offsets_;
  history.for_pairs([&](Pair pair, const BothWays& rows) {
    const auto [a, b] = pair;
    const Index most = std::max({neighbours.count(a), neighbours.count(b), config.hub_degree});
    float boost = static_cast<float>(most) / static_cast<float>(config.hub_degree);
    if (boost > 1 && draw(pair) * boost >= 1) boost = 0;
    steps_[next[a]++] = step_to(b, boost, rows, degrees[a]);
    steps_[next[b]++] = step_to(a, boost, {rows.in, rows.out}, degrees[b]);
  });

  Index kept = 0;
  for (Id node = 0; node < n; ++node) {
    const auto first = steps_.begin() + offsets_[node];
    auto last = steps_.begin() + offsets_[node + 1];
    const auto rest = std::stable_partition(first, last, [](Step step) { return step.boost > 0; });
    if (const Index count = last - first; count > config.hub_degree) {
      const float chance = static_cast<float>(config.hub_degree) / static_cast<float>(count);
      last = std::remove_if(rest, last, [&](Step to) { return draw({node, to.node}) >= chance; });
      if (!config.short_ends) end_boosts_[node] = 1 / chance;
    }
    offsets_[node] = kept;
    for (auto step = first; step != last; ++step) steps_[kept++] = *step;
    degrees_.push_back(degrees[node].both);
    middle_scales_.push_back(scales_of(degrees[node], kMiddlePower));
    end_scales_.push_back(scales_of(degrees[node], kEndPower));
    cosine_scales_.push_back(scales_of(degrees[node], kCosinePower));
  }
  offsets_[n] = kept;
  steps_.resize(kept);
}

template <bool kDirected>
void Walks::walk_from(std::span<const Step> steps, Surroundings<kDirected>& around) const {
  for (const Step& first : steps) {
    if (&first != &steps.back()) __builtin_prefetch(steps_of((&first)[1].node).data());
    const Lanes degree = degrees_[first.node];
    const Degrees& scale = middle_scales_[first.node];
    const Lanes out = widened(first.out);
    const Lanes in = widened(first.in);
    const Lanes both = max_lanes(out, in);
    const Lanes narrow = both / (degree + 0.01F);
    auto& shared = around[first.node];
    shared.two = narrow;
    if constexpr (kDirected) {
      shared.out = out / (degree + 1);
      shared.in = in / (degree + 1);
    }
    const Lanes through = both * scale.both;
    const Lanes as_source = doubled(out) * interleaved(cosine_scales_[first.node].in, kOnes);
    const Lanes as_target = doubled(in) * interleaved(kOnes, cosine_scales_[first.node].out);
    for (const Step& second : steps_of(first.node)) {
      if (second.boost == 0) break;
      const Lanes onward = widened(second.out) * second.boost;
      auto& middle = around[second.node];
      if constexpr (kDirected) {
        const Lanes back = widened(second.in) * second.boost;
        middle.three += through * max_lanes(onward, back);
        middle.symmetric += narrow * max_lanes(onward, back);
        middle.out_in += out * scale.in * back;
        middle.in_out += in * scale.out * onward;
        middle.source_cosines += as_source * doubled(back);
        middle.target_cosines += as_target * doubled(onward);
      } else {
        middle.three += through * onward;
        middle.symmetric += narrow * onward;
        middle.source_cosines += as_source * doubled(onward);
      }
    }
  }
  around.for_each([&](Id node, auto& middle) {
    middle.three *= middle_scales_[node].both;
    middle.symmetric /= degrees_[node] + 0.01F;
    middle.source_cosines *= interleaved(kOnes, cosine_scales_[node].out);
    if constexpr (kDirected) {
      middle.out_in *= middle_scales_[node].out;
      middle.in_out *= middle_scales_[node].in;
      middle.target_cosines *= interleaved(cosine_scales_[node].in, kOnes);
    }
  });
}

template <bool kDirected>
WalkSums Walks::sums_to(const Surroundings<kDirected>& around, const End& first, const End& second,
                        bool from_first) const {
  WalkSums sums;
  for (const Step& last : (from_first ? second : first).steps) {
    const auto& offer = around.of(last.node);
    Lanes both = widened(last.out);
    if constexpr (kDirected) {
      const Lanes leaving = both;
      const Lanes arriving = widened(last.in);
      both = max_lanes(leaving, arriving);
      sums.out_out += offer.out * arriving;
      sums.out_in += offer.out * leaving;
      sums.in_out += offer.in * arriving;
      sums.in_in += offer.in * leaving;
      sums.out_in_out += from_first ? offer.out_in * arriving : offer.in_out * leaving;
      sums.cosines += from_first ? offer.source_cosines * doubled(arriving)
                                 : offer.target_cosines * doubled(leaving);
    } else {
      sums.cosines += offer.source_cosines * doubled(both);
    }
    sums.two += offer.two * both;
    sums.three += offer.three * both;
    sums.symmetric += offer.symmetric * both;
  }
  if (const Lanes same = sums.cosines; !from_first && !kDirected)
    sums.cosines = Lanes{same[1], same[0], same[3], same[2]};
  if (!from_first) std::swap(sums.out_out, sums.in_in);
  sums.three *= second.scales->both;
  sums.symmetric *= first.cosine_scales->both * second.cosine_scales->both;
  sums.out_in_out *= second.scales->in;
  sums.cosines *= interleaved(second.cosine_scales->in, first.cosine_scales->out);
  if (const float boost = first.boost * second.boost; boost > 1) {
    for (Lanes* each : {&sums.two, &sums.three, &sums.symmetric, &sums.out_out, &sums.out_in,
                        &sums.in_out, &sums.in_in, &sums.out_in_out, &sums.cosines})
      *each *= boost;
  }
  return sums;
}

template <bool kDirected>
void Walks::fill_rows(const PairBatch& batch, const ChosenColumns& columns, View rows) const {
  const Id anchor = batch.anchor;
  const std::span<const Pair> pairs = batch.pairs;
  const auto& around = surroundings_of<kDirected>(batch.history, anchor);
  GuestValues<Guest> guests;
  const End own = end_of(batch.history, anchor, guests);
  const auto other_of = [&](Index p) {
    return pairs[p].first == anchor ? pairs[p].second : pairs[p].first;
  };
  for (Index p = 0; p < rows.rows; ++p) {
    if (p + 2 < rows.rows && other_of(p + 2) < std::ssize(degrees_))
      __builtin_prefetch(steps_of(other_of(p + 2)).data());
    const bool from_first = pairs[p].first == anchor;
    const End other = end_of(batch.history, other_of(p), guests);
    const End& first = from_first ? own : other;
    const End& second = from_first ? other : own;
    columns.put(sums_to<kDirected>(around, first, second, from_first), rows.row(p));
  }
}

template <bool kDirected>
std::array<Ranking, 2> Walks::proposals(const LinkHistory& history, Id anchor, LinkEnd role,
                                        Index count, const Filter& accepts) const {
  const Index n = std::ssize(degrees_);
  const auto& around = surroundings_of<kDirected>(history, anchor);
  thread_local SparseSums<float> own_scores;
  SparseSums<float>& scores = own_scores;
  const auto best_through = [&](auto offered, int view, const auto& onward, const auto& end_scale) {
    TopK middles(config_.proposing_middles);
    around.for_each([&](Id node, const auto& offer) {
      if (const float value = (offer.*offered)[view]; value > 0) middles.offer(node, value);
    });
    scores.reset(n);
    for (const auto [middle, value] : std::move(middles).ranking()) {
      for (const Step& last : steps_of(middle)) scores[last.node] += value * onward(last)[view];
    }
    TopK best(count);
    scores.for_each([&](Id node, float sum) {
      const float score = sum * end_scale(node);
      if (score > 0 && best.would_keep(score) && accepts(node)) best.offer(node, score);
    });
    return std::move(best).ranking();
  };

  const bool forward = role == LinkEnd::source;
  std::array<Ranking, 2> found;
  const auto of_three_links = [&] {
    if constexpr (kDirected) {
      return forward ? &DirectedOffer::out_in : &DirectedOffer::in_out;
    } else {
      return &Offer::three;
    }
  };
  found[0] = best_through(
      of_three_links(), kPlainView,
      [&](const Step& last) { return widened(forward ? last.out : last.in); },
      [&](Id node) {
        return (forward ? end_scales_[node].in : end_scales_[node].out)[kPlainView];
      });
  if (two_sided_) return found;
  found[1] = best_through(
      &Offer::two, proposing_view_,
      [](const Step& last) { return max_lanes(widened(last.out), widened(last.in)); },
      [](Id) { return 1.0F; });
  return found;
}

void Walks::fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const {
  directed_ ? fill_rows<true>(batch, columns, rows) : fill_rows<false>(batch, columns, rows);
}

std::array<Ranking, 2> Walks::propose(const LinkHistory& history, Id anchor, LinkEnd role,
                                      Index count, const Filter& accepts) const {
  return directed_ ? proposals<true>(history, anchor, role, count, accepts)
                   : proposals<false>(history, anchor, role, count, accepts);
}

}  // namespace graphkeel
