#include "backend/cpu/pair_groups.hpp"

#include <algorithm>
#include <numeric>

namespace graphkeel {
namespace {

template <class T>
void grow(std::vector<T>& values, Index size) {
  if (std::ssize(values) < size) values.resize(size);
}

}  // namespace

SparseView PairGroups::group(PairList pairs, End end, const float* weights, Index rows,
                             const Context& context) {
  // A counting sort. Each part reads all the pairs and keeps its own rows, so the result does not
  // depend on the number of parts; past a few, that reading outweighs the gain.
  const Index span = chunk_count(rows, std::min(context.threads(), 8));
  const Index parts = chunk_count(rows, span);
  grow(parts_, parts);
  part_starts_.assign(parts + 1, 0);
  context.for_chunks(rows, span, [&](Index low, Index high) {
    constexpr Index kBatch = 4096;
    std::vector<Entry>& kept = parts_[low / span];
    Index count = 0;
    for (Index first = 0; first < pairs.count; first += kBatch) {
      grow(kept, count + 2 * kBatch + 1);
      Entry* slots = kept.data();
      const auto offer = [&](Entry entry, bool live) {  // without a branch
        slots[count] = entry;
        count += static_cast<Index>(live) & static_cast<Index>(entry.row >= low) &
                 static_cast<Index>(entry.row < high);
      };
      for (Index p = first; p < std::min(pairs.count, first + kBatch); ++p) {
        const auto [a, b] = pairs.pairs[p];
        if (end != End::second) offer({a, b, weights[p]}, true);
        if (end != End::first) offer({b, a, weights[p]}, a != kNone);
      }
    }
    part_starts_[low / span + 1] = count;
  });
  std::partial_sum(part_starts_.begin(), part_starts_.end(), part_starts_.begin());

  grow(begin_, rows);
  grow(end_, rows);
  grow(columns_, part_starts_.back());
  grow(values_, part_starts_.back());
  context.for_chunks(rows, span, [&](Index low, Index high) {
    const Index start = part_starts_[low / span];
    const Index count = part_starts_[low / span + 1] - start;
    const Entry* kept = parts_[low / span].data();
    std::fill(end_.begin() + low, end_.begin() + high, 0);
    for (Index k = 0; k < count; ++k) ++end_[kept[k].row];
    std::exclusive_scan(end_.begin() + low, end_.begin() + high, begin_.begin() + low, start);
    std::copy(begin_.begin() + low, begin_.begin() + high, end_.begin() + low);
    for (Index k = 0; k < count; ++k) {
      const Index at = end_[kept[k].row]++;
      columns_[at] = kept[k].column;
      values_[at] = kept[k].weight;
    }
  });
  return {rows, begin_.data(), end_.data(), columns_.data(), values_.data()};
}

}  // namespace graphkeel
