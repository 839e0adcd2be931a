// TopK. Its comparisons are coin flips to the processor, so it partitions without branches.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/lanes.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

/// An integer that ascends as ranks_before() does.
using RankKey = std::uint64_t;

/// Turns the bits of a float so that larger floats give smaller integers, and back.
std::uint32_t descending(std::uint32_t bits) { return bits >> 31 != 0 ? bits : bits ^ 0x7fffffff; }

RankKey key_of(Scored each) {
  const auto bits = std::bit_cast<std::uint32_t>(each.score + 0.0F);  // -0 ties with 0
  return RankKey{descending(bits)} << 32 | static_cast<std::uint32_t>(each.id);
}

Scored scored_of(RankKey key) {
  return {static_cast<Id>(key), std::bit_cast<float>(descending(key >> 32))};
}

/// Puts the keys of the places [from, to) where sorting would, with the smaller ones before them.
/// It is quicksort, which leaves short stretches, and those that `depth` partitions did not make
/// short, to std::sort.
void sort_part(RankKey* first, RankKey* last, const RankKey* from, const RankKey* to,
               int depth = 32) {
  constexpr Index kShort = 8;
  if (last <= from || first >= to) return;
  if (last - first <= kShort || depth == 0) return std::sort(first, last);
  RankKey* middle = first + (last - first) / 2;
  const auto [low, high] = std::minmax({*first, *middle});
  const RankKey pivot = std::clamp(last[-1], low, high);
  std::swap(pivot == *first ? *first : (pivot == *middle ? *middle : last[-1]), last[-1]);
  RankKey* end = first;  // of the smaller keys
  for (RankKey* next = first; next != last - 1; ++next) {
    const RankKey key = std::exchange(*next, *end);
    *end = key;
    end += key < pivot ? 1 : 0;
  }
  std::swap(*end, last[-1]);
  sort_part(first, end, from, to, depth - 1);
  sort_part(end + 1, last, from, to, depth - 1);
}

/// Keeps the best `to`, with those from `from` on in order.
void keep_best(Ranking& all, Index from, Index to) {
  thread_local std::vector<RankKey> keys;
  keys.resize(all.size());
  std::ranges::transform(all, keys.begin(), key_of);
  sort_part(keys.data(), keys.data() + keys.size(), keys.data() + from, keys.data() + to);
  all.resize(to);
  std::transform(keys.begin(), keys.begin() + to, all.begin(), scored_of);
}

}  // namespace

void TopK::trim() {
  keep_best(kept_, count_, count_ + 1);
  threshold_ = kept_.back().score;
  kept_.pop_back();
}

void TopK::offer_all(const Id* ids, std::span<const float> scores) {
  constexpr Index kGroup = 4 * kLaneCount;  // most groups hold nothing to keep
  for (Index first = 0; first < std::ssize(scores); first += kGroup) {
    const Index end = std::min(first + kGroup, std::ssize(scores));
    if (end - first == kGroup) {
      IntLanes above = {};
#pragma GCC unroll 4
      for (Index k = 0; k < kGroup; k += kLaneCount)
        above |= load_lanes(&scores[first + k]) > threshold_;
      const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(above);
      if ((halves[0] | halves[1]) == 0) continue;
    }
    for (Index k = first; k < end; ++k)
      offer(ids == nullptr ? static_cast<Id>(k) : ids[k], scores[k]);
  }
}

Ranking TopK::ranking() && {
  keep_best(kept_, 0, std::min(count_, std::ssize(kept_)));
  kept_.shrink_to_fit();
  return std::move(kept_);
}

}  // namespace graphkeel
