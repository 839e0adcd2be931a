// TopK. Its comparisons are coin flips to the processor, so it partitions without branches.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "device/cpu/simd.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

/// An integer that ascends as ranks_before() does.
using RankKey = std::uint64_t;

/// A thread keeps room for so many keys between calls, which no cap counts.
constexpr Index kMostKept = 1 << 14;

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
  thread_local std::vector<RankKey> few;
  Array<RankKey> many(std::ssize(all) > kMostKept ? all.size() : 0);
  if (many.empty()) few.resize(std::max(few.size(), all.size()));
  RankKey* keys = many.empty() ? few.data() : many.data();
  sort_part(keys, std::ranges::transform(all, keys, key_of).out, keys + from, keys + to);
  all.resize(to);
  std::transform(keys, keys + to, all.begin(), scored_of);
}

const RowKernels& row_kernels() {
  static const RowKernels kernels = best_row_kernels();
  return kernels;
}

/// A value that at least `count` of the scores are above, and few more; or kExcluded. The scores
/// are dealt into hands, and so many hands have a best score above it.
float floor_for(std::span<const float> scores, Index count) {
  if (count == 0 || count > kMostKept / 2) return kExcluded;
  const Index hands = chunk_count(3 * count / 2, kScoreGroup) * kScoreGroup;
  if (std::ssize(scores) < 4 * hands) return kExcluded;
  thread_local std::vector<float> maxima;
  thread_local std::vector<RankKey> keys;
  maxima.assign(hands, kExcluded);
  row_kernels().column_maxima({scores.data(), std::ssize(scores) / hands, hands}, maxima.data());
  keys.resize(hands);
  for (Id k = 0; k < hands; ++k) keys[k] = key_of({k, maxima[k]});
  sort_part(keys.data(), keys.data() + hands, &keys[count - 1], &keys[count]);
  return std::nextafter(scored_of(keys[count - 1]).score, kExcluded);
}

}  // namespace

void TopK::trim() {
  keep_best(kept_, count_, count_ + 1);
  threshold_ = kept_.back().score;
  kept_.pop_back();
}

void TopK::offer_all(const Id* ids, std::span<const float> scores) {
  if (kept_.empty()) {
    threshold_ = std::max(threshold_, floor_for(scores, count_));
    kept_.reserve(std::min(2 * std::min(count_, kMostKept) + 1, std::ssize(scores)));
  }
  const auto next_above = row_kernels().next_above;
  for (Index first = 0; first < std::ssize(scores); first += kScoreGroup) {
    for (auto bits = next_above(scores, threshold_, first); bits != 0; bits &= bits - 1) {
      const Index k = first + std::countr_zero(bits);
      offer(ids == nullptr ? static_cast<Id>(k) : ids[k], scores[k]);
    }
  }
}

Ranking TopK::ranking() && {
  keep_best(kept_, 0, std::min(count_, std::ssize(kept_)));
  if (kept_.capacity() > kept_.size() + kept_.size() / 2) kept_.shrink_to_fit();
  return std::move(kept_);
}

Ranking best_of(std::span<const float> scores, Index count) {
  TopK best(std::min(count, std::ssize(scores)));
  best.offer_all(nullptr, scores);
  return std::move(best).ranking();
}

Array<Id> ids_of(const Ranking& ranking) {
  Array<Id> ids(ranking.size());
  std::ranges::transform(ranking, ids.begin(), &Scored::id);
  return ids;
}

}  // namespace graphkeel
