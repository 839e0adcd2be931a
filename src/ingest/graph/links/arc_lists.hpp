// Rows of links, sorted by their two ends.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/matrix.hpp"
#include "ingest/graph/links/read_links.hpp"

namespace graphkeel {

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
    std::vector<std::vector<std::uint32_t>> next(chunks, std::vector<std::uint32_t>(buckets));
    context.for_chunks(count, kGrain, [&](Index begin, Index end) {
      std::uint32_t* own = next[begin / kGrain].data();
      for (Index i = begin; i < end; ++i) ++own[bucket_of(rows.ends[i])];
    });
    std::vector<std::uint32_t> starts(buckets + 1);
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
    const std::vector<Item> unsorted(arcs() + begin, arcs() + end);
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

  std::vector<std::uint32_t> stops_;  // where each node's arcs end
  std::shared_ptr<void> storage_;
};

}  // namespace graphkeel
