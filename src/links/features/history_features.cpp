#include "links/features/history_features.hpp"

#include <algorithm>

#include "device/mpi/shared_work.hpp"

namespace graphkeel {

std::unique_ptr<LinkFeatureSource> tally_features();
std::unique_ptr<LinkFeatureSource> walk_features();
std::unique_ptr<LinkFeatureSource> low_rank_features();
std::unique_ptr<LinkFeatureSource> ease_features();
std::unique_ptr<LinkFeatureSource> transition_features();

namespace {

struct SourceRow {
  const char* prefix;  // of its tensors
  std::unique_ptr<LinkFeatureSource> (*make)();
  bool always = false;  // prepared even if no feature is chosen, since it proposes candidates
};

constexpr SourceRow kFeatureSources[] = {
    {"tallies/", tally_features},          {"walks/", walk_features, true},
    {"low_rank/", low_rank_features},      {"ease/", ease_features},
    {"transitions/", transition_features},
};

}  // namespace

const std::vector<HistoryFeature>& history_feature_table() {
  static const std::vector<HistoryFeature> table = [] {
    std::vector<HistoryFeature> all;
    for (const SourceRow& row : kFeatureSources)
      std::ranges::move(row.make()->features(), std::back_inserter(all));
    return all;
  }();
  return table;
}

Id find_history_feature(std::string_view name) {
  const auto& table = history_feature_table();
  const auto found = std::ranges::find(table, name, &HistoryFeature::name);
  return found == table.end() ? kNone : static_cast<Id>(found - table.begin());
}

Array<Id> history_features_for(const GraphData& graph, const std::vector<std::string>& left_out) {
  unsigned has = graph.links.weights.empty() ? kAnyGraph : kWeights;
  if (graph.timed()) has |= kTimes;
  if (graph.oriented()) has |= kSources;
  if (!graph.bipartite()) has |= graph.directed() ? kOneKind | kDirection : kOneKind;
  std::vector<std::string> unused = left_out;
  for (const SourceRow& row : kFeatureSources)
    std::ranges::move(row.make()->unused(graph), std::back_inserter(unused));
  Array<Id> features = all_ids(std::ssize(history_feature_table()));
  std::erase_if(features, [&](Id k) {
    const HistoryFeature& feature = history_feature_table()[k];
    return (feature.needs & ~has) != 0 || std::ranges::count(unused, feature.name) > 0;
  });
  return features;
}

HistoryFeatures::HistoryFeatures(GraphPtr graph, Array<Id> features, const Context& context,
                                 const Tensors& prepared)
    : graph_(std::move(graph)),
      width_(std::ssize(features)),
      history_(std::make_unique<LinkHistory>(*graph_)) {
  Index last = 0;
  for (const SourceRow& row : kFeatureSources) {
    const auto source = row.make();
    const Index first = last;  // its features are [first, last) of the table
    last += std::ssize(source->features());
    Part part{row.prefix, {}, {}};
    for (Index column = 0; column < width_; ++column) {
      if (features[column] >= first && features[column] < last)
        part.columns.entries.push_back({&history_feature_table()[features[column]], column});
    }
    if (part.columns.entries.empty() && !row.always) continue;
    part.features = source->prepare(*history_, part.columns, prepared.under(row.prefix), context);
    parts_.push_back(std::move(part));
  }
}

HistoryFeatures::HistoryFeatures(const HistoryFeatures& base, GraphPtr laid)
    : graph_(std::move(laid)),
      width_(base.width_),
      history_(std::make_unique<LinkHistory>(*base.history_, *graph_)),
      parts_(base.parts_) {}

Tensors HistoryFeatures::tensors() const {
  Tensors prepared;
  for (const Part& part : parts_) prepared.merge(part.features->tensors(), part.prefix);
  return prepared;
}

Index HistoryFeatures::bytes(const GraphData& graph) {
  Index sum = 500 * Index{graph.size()} + 40 * graph.link_count();  // the history and the walks
  for (const SourceRow& row : kFeatureSources) sum += row.make()->bytes(graph);
  return sum;
}

Pair HistoryFeatures::oriented(Pair pair) const {
  if (graph_->oriented()) return graph_->as_given(pair);
  const auto key = [&](Id node) { return std::pair(history_->neighbours().count(node), node); };
  return key(pair.first) <= key(pair.second) ? pair : reversed(pair);
}

void HistoryFeatures::fill(Id anchor, std::span<const Pair> pairs, View rows) const {
  Array<Pair> turned(pairs.size());
  std::ranges::transform(pairs, turned.begin(), [&](Pair pair) { return oriented(pair); });
  Array<BothWays> links;
  links.reserve(turned.size());
  for (const Pair pair : turned) {
    // Asked from the anchor, whose neighbours are in the cache.
    BothWays& between =
        links.emplace_back(history_->between(pair.first == anchor ? pair : reversed(pair)));
    if (pair.first != anchor) std::swap(between.out, between.in);
  }
  for (const Part& part : parts_)
    part.features->fill({*history_, anchor, turned, links}, part.columns, rows);
}

Matrix HistoryFeatures::of(std::span<const Pair> pairs, const Context& context) const {
  return share_matrix(context, std::ssize(pairs), padded_width(),
                      [&](Share share) { return of_runs(share.of(pairs), context); });
}

Index HistoryFeatures::padded_width() const { return chunk_count(width_, kLaneCount) * kLaneCount; }

Matrix HistoryFeatures::of_runs(std::span<const Pair> pairs, const Context& context) const {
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
      return std::pair(run.count, -history_->neighbours().count(run.anchor));
    };
    const Run by_first = run_of(&Pair::first);
    const Run by_second = run_of(&Pair::second);
    runs.push_back(worth(by_first) < worth(by_second) ? by_second : by_first);
  }
  Matrix values(std::ssize(pairs), padded_width());
  context.for_each(std::ssize(runs), 2, [&](Index r) {
    const auto [anchor, first, count] = runs[r];
    fill(anchor, pairs.subspan(first, count), values.view().slice(first, count));
  });
  return values;
}

}  // namespace graphkeel
