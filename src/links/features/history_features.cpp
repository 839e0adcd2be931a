#include "links/features/history_features.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>

#include "graph/link_lists.hpp"

namespace graphkeel {
namespace {

/// Everything that is known of a pair. It is all floats.
struct RawValues {
  WalkSums walks;
  BothWays pair;
  BothWays source;
  BothWays target;
  LowRank::Values low_rank;
  float ease;
};

struct Part {
  const char* name;
  std::size_t offset;  // in bytes
  unsigned needs;
};

constexpr Part kTallies[] = {
    {"pair", offsetof(RawValues, pair.out), kTimes},  // without times, it is what is predicted
    {"reverse", offsetof(RawValues, pair.in), kDirection},
    {"source_out", offsetof(RawValues, source.out), kAnyGraph},
    {"source_in", offsetof(RawValues, source.in), kDirection},
    {"target_in", offsetof(RawValues, target.in), kAnyGraph},
    {"target_out", offsetof(RawValues, target.out), kDirection}};
constexpr Part kTallyFields[] = {{"links", offsetof(Tally, links), kAnyGraph},
                                 {"weight", offsetof(Tally, weight), kWeights},
                                 {"high", offsetof(Tally, high), kWeights},
                                 {"low", offsetof(Tally, low), kWeights},
                                 {"recent", offsetof(Tally, recent), kTimes},
                                 {"events", offsetof(Tally, events), kTimes},
                                 {"events_4", offsetof(Tally, events_4), kTimes},
                                 {"events_16", offsetof(Tally, events_16), kTimes},
                                 {"events_64", offsetof(Tally, events_64), kTimes},
                                 {"events_256", offsetof(Tally, events_256), kTimes},
                                 {"last", offsetof(Tally, last), kTimes},
                                 {"first", offsetof(Tally, first), kTimes}};

constexpr Part kWalks[] = {{"two_links", offsetof(RawValues, walks.two), kOneKind},
                           {"three_links", offsetof(RawValues, walks.three), kAnyGraph},
                           {"out_out", offsetof(RawValues, walks.out_out), kDirection},
                           {"out_in", offsetof(RawValues, walks.out_in), kDirection},
                           {"in_out", offsetof(RawValues, walks.in_out), kDirection},
                           {"in_in", offsetof(RawValues, walks.in_in), kDirection},
                           {"out_in_out", offsetof(RawValues, walks.out_in_out), kDirection}};
constexpr Part kViews[] = {{"plain", kPlainView * sizeof(float), kAnyGraph},
                           {"weighted", kWeightedView * sizeof(float), kWeights},
                           {"recent", kRecentView * sizeof(float), kTimes},
                           {"latest", kLatestView * sizeof(float), kTimes}};

constexpr std::size_t kCosines = offsetof(RawValues, walks.cosines);
constexpr Part kModels[] = {{"similar_targets.plain", kCosines, kAnyGraph},
                            {"similar_sources.plain", kCosines + sizeof(float), kAnyGraph},
                            {"similar_targets.recent", kCosines + 2 * sizeof(float), kTimes},
                            {"similar_sources.recent", kCosines + 3 * sizeof(float), kTimes},
                            {"rank_8", offsetof(RawValues, low_rank.rank_8), kAnyGraph},
                            {"rank_32", offsetof(RawValues, low_rank.rank_32), kAnyGraph},
                            {"rank_128", offsetof(RawValues, low_rank.rank_128), kFewNodes},
                            {"low_rank_ease", offsetof(RawValues, low_rank.shrunk), kNoExactEase},
                            {"ease", offsetof(RawValues, ease), kExactEase}};

std::vector<HistoryFeature> make_table() {
  const std::map<std::string, float> priors = {
      {"two_links.plain", 0.4F},     {"three_links.plain", 0.4F}, {"out_in_out.plain", 0.4F},
      {"target_in.links", 0.3F},     {"reverse.links", 1.5F},     {"pair.events_16", 1},
      {"pair.last", 0.3F},           {"reverse.last", 0.2F},      {"target_in.events_16", 0.5F},
      {"source_out.events_16", 0.5F}};
  std::vector<HistoryFeature> table;
  const auto add = [&](const std::string& name, std::size_t offset, unsigned needs, bool count) {
    table.push_back({name, needs, static_cast<Index>(offset / sizeof(float)), count,
                     priors.contains(name) ? priors.at(name) : 0});
  };
  const auto add_each = [&](std::span<const Part> wholes, std::span<const Part> parts, bool count) {
    for (const Part& whole : wholes) {
      for (const Part& part : parts)
        add(std::string(whole.name) + "." + part.name, whole.offset + part.offset,
            whole.needs | part.needs, count);
    }
  };
  add_each(kTallies, kTallyFields, true);
  add_each(kWalks, kViews, false);
  for (const Part& model : kModels) add(model.name, model.offset, model.needs, false);
  return table;
}

/// Sources x targets, with a 1 for each link.
Csr link_matrix(const GraphData& graph) {
  Csr links = known_links(graph, LinkEnd::source);
  if (!graph.bipartite()) return links;
  return links.filtered([&](Pair cell, Index) { return graph.side_of(cell.first) == 0; });
}

}  // namespace

const std::vector<HistoryFeature>& history_feature_table() {
  static const std::vector<HistoryFeature> table = make_table();
  return table;
}

Id find_history_feature(std::string_view name) {
  const auto& table = history_feature_table();
  const auto found = std::ranges::find(table, name, &HistoryFeature::name);
  return found == table.end() ? kNone : static_cast<Id>(found - table.begin());
}

std::vector<Id> history_features_for(const GraphData& graph,
                                     const std::vector<std::string>& left_out) {
  unsigned has = Ease::affordable_side(graph) > 0 ? kExactEase : kNoExactEase;
  if (!graph.links.weights.empty()) has |= kWeights;
  if (graph.timed()) has |= kTimes;
  if (!graph.bipartite()) has |= graph.directed() ? kOneKind | kDirection : kOneKind;
  if (graph.size() < kLargeGraph) has |= kFewNodes;
  std::vector<Id> features = all_ids(std::ssize(history_feature_table()));
  std::erase_if(features, [&](Id k) {
    const HistoryFeature& feature = history_feature_table()[k];
    return (feature.needs & ~has) != 0 || std::ranges::count(left_out, feature.name) > 0;
  });
  return features;
}

HistoryFeatures::HistoryFeatures(GraphPtr graph, std::vector<Id> features, const Context& context,
                                 const Tensors& prepared)
    : graph_(std::move(graph)), history_(*graph_), walks_(history_) {
  for (Id feature : features) offsets_.push_back(history_feature_table()[feature].offset);
  const auto uses = [&](const char* name) {
    return std::ranges::count(features, find_history_feature(name)) > 0;
  };
  if (uses("rank_8") || uses("rank_32") || uses("rank_128") || uses("low_rank_ease")) {
    // Over time, who has been in touch says more than who wrote to whom.
    const bool merged = graph_->timed() && !graph_->bipartite();
    const Index rank = uses("rank_128") ? 128 : 32;
    Tensors factors = prepared.under("low_rank/");
    if (factors.all().empty())
      factors =
          LowRank::factorise(merged ? history_.neighbours() : link_matrix(*graph_), rank, context);
    low_rank_.emplace(std::move(factors), graph_->size(), rank);
  }
  if (uses("ease"))
    ease_.emplace(link_matrix(*graph_), context, EaseConfig(), prepared.under("ease/"));
}

Tensors HistoryFeatures::tensors() const {
  Tensors prepared;
  if (low_rank_) prepared.merge(low_rank_->tensors(), "low_rank/");
  if (ease_) prepared.merge(ease_->tensors(), "ease/");
  return prepared;
}

Index HistoryFeatures::bytes(const GraphData& graph) {
  const Index side = Ease::affordable_side(graph);
  return 7 * side * side + (graph.size() < kLargeGraph ? 2200 : 900) * Index{graph.size()} +
         40 * graph.link_count();
}

Pair HistoryFeatures::oriented(Pair pair) const {
  if (graph_->oriented()) return graph_->as_given(pair);
  const auto key = [&](Id node) { return std::pair(history_.neighbours().count(node), node); };
  return key(pair.first) <= key(pair.second) ? pair : reversed(pair);
}

void HistoryFeatures::fill(Id anchor, std::span<const Pair> pairs, View rows) const {
  std::vector<Pair> turned(pairs.size());
  std::ranges::transform(pairs, turned.begin(), [&](Pair pair) { return oriented(pair); });
  std::vector<WalkSums> sums(pairs.size());
  walks_.between(anchor, turned, sums);
  for (Index p = 0; p < rows.rows; ++p) {
    const Pair pair = turned[p];
    // Asked from the anchor, whose neighbours are in the cache.
    BothWays rows_between = history_.between(pair.first == anchor ? pair : reversed(pair));
    if (pair.first != anchor) std::swap(rows_between.out, rows_between.in);
    const RawValues raw = {sums[p],
                           rows_between,
                           history_.of(pair.first),
                           history_.of(pair.second),
                           low_rank_ ? low_rank_->of(pair) : LowRank::Values(),
                           ease_ ? ease_->of(pair, rows_between.out.links) : 0};
    std::array<float, sizeof raw / sizeof(float)> values;
    std::memcpy(values.data(), &raw, sizeof raw);
    for (std::size_t k = 0; k < offsets_.size(); ++k) rows.row(p)[k] = values[offsets_[k]];
  }
}

Matrix HistoryFeatures::of(std::span<const Pair> pairs, const Context& context) const {
  constexpr Index kLongestRun = 2048;
  struct Run {
    Id anchor;
    Index first;
    Index count;
  };
  std::vector<Run> runs;
  for (Index p = 0; p < std::ssize(pairs); p += runs.back().count) {
    const auto rest = pairs.subspan(p, std::min(kLongestRun, std::ssize(pairs) - p));
    const auto run_of = [&](Id Pair::*end) {
      const Id anchor = rest[0].*end;
      const auto other = std::ranges::find_if(rest, [&](Pair pair) { return pair.*end != anchor; });
      return Run{anchor, p, other - rest.begin()};
    };
    const auto worth = [&](Run run) {
      return std::pair(run.count, -history_.neighbours().count(run.anchor));
    };
    const Run by_first = run_of(&Pair::first);
    const Run by_second = run_of(&Pair::second);
    runs.push_back(worth(by_first) < worth(by_second) ? by_second : by_first);
  }
  Matrix values(std::ssize(pairs), chunk_count(std::ssize(offsets_), kLaneCount) * kLaneCount);
  context.for_each(std::ssize(runs), 2, [&](Index r) {
    const auto [anchor, first, count] = runs[r];
    fill(anchor, pairs.subspan(first, count), values.view().slice(first, count));
  });
  return values;
}

}  // namespace graphkeel
