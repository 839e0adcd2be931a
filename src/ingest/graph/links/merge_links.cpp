// From the rows of a links input to distinct links, or to events in order.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/matrix.hpp"
#include "core/text.hpp"
#include "ingest/graph/links/read_links.hpp"

namespace graphkeel {
namespace {

/// A row, filed under its smaller end.
struct BareArc {
  std::uint32_t key;  // 2 * the larger end, + 1 if the row named it first

  Id end() const { return static_cast<Id>(key / 2); }
  /// As the row gave them.
  Pair ends(Id smaller) const { return key % 2 == 0 ? Pair{smaller, end()} : Pair{end(), smaller}; }
  bool operator<(const BareArc& other) const { return key < other.key; }
};

/// Sorting by weight too keeps sums free of the row order.
struct Arc : BareArc {
  float weight;

  bool operator<(const Arc& other) const {
    return key != other.key ? key < other.key : weight < other.weight;
  }
};

struct TimedArc : Arc {
  double time;

  bool operator<(const TimedArc& other) const {
    return std::tie(key, time, weight) < std::tie(other.key, other.time, other.weight);
  }
};

/// The arcs of each node in order. A counting sort by the smaller end would miss the cache at every
/// row, so rows first go to buckets of nodes, each of which is then sorted within the cache.
template <class Item>
class ArcLists {
 public:
  ArcLists(const LinkRows& rows, Id nodes, const Context& context)
      : stops_(nodes), storage_(allocate_host(std::ssize(rows.ends) * Index{sizeof(Item)})) {
    constexpr Index kGrain = 1 << 18;
    const Index count = std::ssize(rows.ends);
    const int shift =
        std::clamp(static_cast<int>(std::bit_width(static_cast<unsigned>(nodes))) - 9, 0, 16);
    const Index buckets = (nodes >> shift) + 1;
    const Index chunks = chunk_count(count, kGrain);
    const auto bucket_of = [shift](Pair ends) {
      return std::min(ends.first, ends.second) >> shift;
    };
    std::vector<Array<std::uint32_t>> next(chunks, Array<std::uint32_t>(buckets));
    context.for_chunks(count, kGrain, [&](Index begin, Index end) {
      std::uint32_t* own = next[begin / kGrain].data();
      for (Index i = begin; i < end; ++i) ++own[bucket_of(rows.ends[i])];
    });
    Array<std::uint32_t> starts(buckets + 1);
    for (Index bucket = 0; bucket < buckets; ++bucket) {
      std::uint32_t& at = starts[bucket + 1] = starts[bucket];
      for (auto& own : next) at += std::exchange(own[bucket], at);
    }
    const std::shared_ptr<void> room = allocate_host(2 * count);
    auto* within = static_cast<std::uint16_t*>(room.get());  // each arc's node, within its bucket
    context.for_chunks(count, kGrain, [&](Index begin, Index end) {
      std::uint32_t* own = next[begin / kGrain].data();
      for (Index i = begin; i < end; ++i) {
        const auto [a, b] = rows.ends[i];
        const std::uint32_t at = own[bucket_of({a, b})]++;
        within[at] = std::min(a, b) & ((1 << shift) - 1);
        Item& arc = arcs()[at];
        arc.key = 2 * static_cast<std::uint32_t>(std::max(a, b)) + (a > b ? 1 : 0);
        if constexpr (std::is_base_of_v<Arc, Item>)
          arc.weight = rows.weights.empty() ? 1 : rows.weights[i];
        if constexpr (std::is_same_v<Item, TimedArc>) arc.time = rows.times[i];
      }
    });
    context.for_each(buckets, 1, [&](Index bucket) {
      const Index first = bucket << shift;
      sort_bucket(starts[bucket], starts[bucket + 1], within,
                  std::span(stops_).subspan(first, std::min(Index{1} << shift, nodes - first)));
    });
  }

  std::span<Item> of(Index a) const {
    return {arcs() + (a == 0 ? 0 : stops_[a - 1]), arcs() + stops_[a]};
  }

 private:
  Item* arcs() const { return static_cast<Item*>(storage_.get()); }

  void sort_bucket(std::uint32_t begin, std::uint32_t end, const std::uint16_t* within,
                   std::span<std::uint32_t> stops) {
    for (std::uint32_t at = begin; at < end; ++at) ++stops[within[at]];
    std::exclusive_scan(stops.begin(), stops.end(), stops.begin(), begin);
    const Array<Item> unsorted(arcs() + begin, arcs() + end);
    for (std::uint32_t at = begin; at < end; ++at)
      arcs()[stops[within[at]]++] = unsorted[at - begin];
    for (const std::uint32_t stop : stops)
      sort_list({arcs() + std::exchange(begin, stop), arcs() + stop});
  }

  /// Most lists are short, and there counting the smaller keys beats a sort's mispredicted
  /// branches.
  static void sort_list(std::span<Item> list) {
    constexpr std::size_t kShort = 32;
    if (list.size() > 2 && list.size() <= kShort) {
      std::array<Item, kShort> copy;
      std::array<std::int32_t, kShort> keys;
      keys.fill(INT32_MAX);
      std::ranges::copy(list, copy.begin());
      std::ranges::transform(list, keys.begin(), &Item::key);
      std::array<std::uint8_t, kShort> taken = {};
      for (std::size_t i = 0; i < list.size(); ++i) {
        int smaller = 0;
        for (const std::int32_t key : keys) smaller += key < keys[i] ? 1 : 0;
        list[smaller + taken[smaller]++] = copy[i];
      }
    }
    if (!std::is_sorted(list.begin(), list.end())) std::sort(list.begin(), list.end());
  }

  Array<std::uint32_t> stops_;  // where each node's arcs end
  std::shared_ptr<void> storage_;
};

enum class Repeats { one, by_direction, count, sum, mean, max };

Repeats repeats_rule(const std::string& name, bool weighted) {
  if (name == "count") return Repeats::count;
  if (name == "sum") return Repeats::sum;
  if (name == "mean") return Repeats::mean;
  if (name == "max") return Repeats::max;
  return weighted ? Repeats::by_direction : Repeats::one;
}

double merged_weight(std::span<const Arc> arcs, Repeats rule) {
  double sum = 0;
  double count = 0;
  double largest = arcs[0].weight;
  for (const Arc& arc : arcs) {
    sum += arc.weight;
    count += arc.weight != 0 ? 1 : 0;
    largest = std::max<double>(largest, arc.weight);
  }
  switch (rule) {
    case Repeats::count:
      return count;
    case Repeats::sum:
      return sum;
    case Repeats::mean:
      return sum / static_cast<double>(arcs.size());
    case Repeats::max:
      return largest;
    default:
      return arcs.front().key == arcs.back().key ? sum : sum / 2;
  }
}

void note_merges(ReadContext& reader) {
  const LinkCounts& counts = reader.reading.links;
  if (reader.options.timed() && reader.options.repeats != "auto") {
    reader.reading.remarks.emplace_back("--repeats has no effect on events, which are not merged.");
  }
  Line parts;
  const auto note = [&](const char* verb, Index count, const char* noun, const char* more = "") {
    if (count > 0) parts.push_back(fmt::format("{} {}{}", verb, counted(count, noun), more));
  };
  note("merged", counts.repeats, "repeat");
  note("dropped", counts.self_loops - counts.kept_loops, "self loop");
  note("dropped", counts.zero_weights, reader.options.timed() ? "event" : "pair", " of weight 0");
  note("dropped", counts.dropped_negative, "negative link");
  if (parts.empty()) return;
  reader.reading.remarks.push_back(
      fmt::format("Of {} of links, {}.", counted(counts.rows, "row"), join(parts)));
}

/// Whether a row or merged link of this weight stays. Counts those that go.
bool keeps_weight(float weight, ReadContext& reader) {
  LinkCounts& counts = reader.reading.links;
  const bool dropped = weight < 0 && reader.options.drop_negative;
  counts.zero_weights += weight == 0 ? 1 : 0;
  counts.dropped_negative += dropped ? 1 : 0;
  return weight != 0 && !dropped;
}

/// Replaces the rows by the distinct links, in the same memory.
template <class Item>
void merge_repeats(LinkRows& rows, bool directed, ReadContext& reader, const GraphData& graph) {
  LinkCounts& counts = reader.reading.links;
  const ArcLists<Item> lists(rows, graph.size(), reader.context);
  const Repeats rule = repeats_rule(reader.options.repeats, !rows.weights.empty());
  rows.ends.clear();
  rows.weights.clear();
  for (Id a = 0; a < graph.size(); ++a) {
    for (std::span<const Item> rest = lists.of(a); !rest.empty();) {
      const Item arc = rest[0];
      const Id b = arc.end();
      Index same = 1;
      while (same < std::ssize(rest) &&
             (directed ? rest[same].key == arc.key : rest[same].end() == b))
        ++same;
      float weight = 1;
      if constexpr (std::is_same_v<Item, Arc>)
        weight = static_cast<float>(merged_weight(rest.first(same), rule));
      rest = rest.subspan(same);
      (a == b ? counts.self_loops : counts.repeats) += a == b ? same : same - 1;
      if (a == b && !directed) continue;
      if (a == b) counts.kept_loops += same;
      if (weight <= 0 && !keeps_weight(weight, reader)) continue;
      if (!std::isfinite(weight)) {
        fail(
            "The weights between {} and {} add up to more than a 32-bit float holds. Rescale them.",
            excerpt(graph.nodes[a]), excerpt(graph.nodes[b]));
      }
      rows.ends.push_back(directed ? arc.ends(a) : Pair{a, b});
      if (rule != Repeats::one) rows.weights.push_back(weight);
    }
  }
}

/// Puts the rows in the order of a LinkTable, in the same memory.
void sort_events(LinkRows& rows, bool directed, ReadContext& reader, const GraphData& graph) {
  if (!directed) std::ranges::transform(rows.ends, rows.ends.begin(), ordered);
  const ArcLists<TimedArc> lists(rows, graph.size(), reader.context);
  const bool weighted = !rows.weights.empty();
  rows.ends.clear();
  rows.weights.clear();
  rows.times.clear();
  for (Id a = 0; a < graph.size(); ++a) {
    for (const TimedArc& arc : lists.of(a)) {
      if (!keeps_weight(arc.weight, reader)) continue;
      rows.ends.push_back(arc.ends(a));
      rows.times.push_back(arc.time);
      if (weighted) rows.weights.push_back(arc.weight);
      if (arc.end() != a) continue;
      ++reader.reading.links.self_loops;
      ++reader.reading.links.kept_loops;
    }
  }
}

LinkTable merged_rows(LinkRows rows, const Relation& relation, std::span<const Id> place,
                      ReadContext& reader, const GraphData& graph) {
  reader.reading.links.rows += std::ssize(rows.ends);
  // A new link may name its target first. Its types then tell its direction.
  const bool by_types = relation.directed && relation.source_type != relation.target_type;
  const bool in_place = !by_types && std::ranges::is_sorted(place);
  reader.context.for_each(in_place ? 0 : std::ssize(rows.ends), 1 << 16, [&](Index i) {
    const Pair ends = {place[rows.ends[i].first], place[rows.ends[i].second]};
    const bool turned = by_types && graph.type_of(ends.first) != relation.source_type;
    rows.ends[i] = turned ? reversed(ends) : ends;
  });
  const bool bare = repeats_rule(reader.options.repeats, !rows.weights.empty()) == Repeats::one;
  (!rows.times.empty() ? sort_events
   : bare              ? merge_repeats<BareArc>
                       : merge_repeats<Arc>)(rows, relation.directed, reader, graph);
  auto& [ends, weights, times, relations] = rows;
  if (std::ranges::count(weights, 1.0F) == std::ssize(weights)) weights.clear();
  weights.shrink_to_fit();
  if (2 * ends.size() <= ends.capacity()) ends.shrink_to_fit();
  if (2 * times.size() <= times.capacity()) times.shrink_to_fit();
  return {.ends = std::move(ends), .weights = std::move(weights), .times = std::move(times)};
}

/// Moves the loops out of the graph's links.
void set_loops_apart(GraphData& graph) {
  const LinkTable all = graph.links;
  const auto is_loop = [](Pair ends) { return ends.first == ends.second; };
  if (std::ranges::none_of(all.ends, is_loop)) return;
  Array<Id> rows[2];
  for (Id row = 0; row < all.size(); ++row) rows[is_loop(all.ends[row]) ? 1 : 0].push_back(row);
  graph.links = all.rows_at(rows[0]);
  graph.loops = all.rows_at(rows[1]);
  graph.loops.weights = {};
  if (std::ranges::count(graph.links.weights, 1.0F) == graph.links.size()) graph.links.weights = {};
}

}  // namespace

void merge_links(LinkRows rows, std::span<const Id> place, ReadContext& reader, GraphData& graph) {
  graph.links = merged_rows(std::move(rows), graph.schema.relations[0], place, reader, graph);
  set_loops_apart(graph);
  note_merges(reader);
}

void merge_relations(std::vector<RelationRows> relations, std::span<const Id> place,
                     std::optional<double> no_time, ReadContext& reader, GraphData& graph) {
  if (!no_time) {
    for (const RelationRows& each : relations) {
      for (const double time : each.rows.times) no_time = std::min(no_time.value_or(time), time);
    }
  }
  LinkRows all;
  for (Id r = 0; r < std::ssize(relations); ++r) {
    reader.options = std::move(relations[r].options);
    const LinkTable part =
        merged_rows(std::move(relations[r].rows), graph.schema.relations[r], place, reader, graph);
    for (Index row = 0; row < part.size(); ++row) {
      all.ends.push_back(part.ends[row]);
      all.weights.push_back(part.weight(row));
      if (relations.size() > 1) all.relations.push_back(r);
      if (no_time) all.times.push_back(part.times.empty() ? *no_time : part.times[row]);
    }
  }
  if (std::ranges::count(all.weights, 1.0F) == std::ssize(all.weights)) all.weights = {};
  graph.links = LinkTable{std::move(all.ends), std::move(all.weights), std::move(all.relations),
                          std::move(all.times)}
                    .sorted();
  set_loops_apart(graph);
  note_merges(reader);
}

}  // namespace graphkeel
