#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "core/context.hpp"
#include "device/cpu/simd.hpp"

namespace graphkeel {

/// Sorts terms into buckets of a few rows each, so that one thread adds all that a row receives: no
/// locks, and one order of summation. Every term is read twice, however many threads there are. It
/// keeps its memory from step to step.
class RowBuckets {
 public:
  /// list(items, put) calls put(term, whether it is live) for a Range of the items. Then
  /// add(terms) is called for each bucket, in parallel, with its live terms in that order.
  template <class List, class Add>
  void run(Index items, Index rows, const Context& context, const List& list, const Add& add) {
    constexpr int kMinShift = 5;  // a bucket's rows fit the first-level cache,
    constexpr int kMaxBits = 11;  // unless the ends of all buckets would not fit the second
    constexpr Index kMinItems = 2048;
    constexpr Index kLine = 8;  // no two threads on one cache line
    const int shift =
        std::max<int>(kMinShift, std::bit_width(static_cast<std::uint64_t>(rows)) - kMaxBits);
    const Index buckets = (rows >> shift) + 1;  // and one more, for the dead terms
    const Index grain = std::max(kMinItems, chunk_count(items, 2 * context.threads()));
    const Index chunks = chunk_count(items, grain);
    const Index stride = buckets + 1 + kLine;
    const auto bucket_of = [=](RowTerm term, bool live) {  // without a coin-toss branch
      return buckets + (-Index{live} & ((term.row >> shift) - buckets));
    };

    next_.assign(chunks * stride, 0);
    context.for_chunks(items, grain, [&](Index begin, Index end) {
      Index* counts = &next_[begin / grain * stride];
      list(Range{begin, end}, [=](RowTerm term, bool live) { ++counts[bucket_of(term, live)]; });
    });
    starts_.resize(buckets + 1);
    Index total = 0;
    for (Index bucket = 0; bucket < buckets; ++bucket) {
      starts_[bucket] = total;
      for (Index c = 0; c < chunks; ++c) total += std::exchange(next_[c * stride + bucket], total);
    }
    starts_[buckets] = total;
    if (const Index room = total + (chunks + 1) * kLine; room > std::ssize(terms_)) {
      terms_ = Array<RowTerm>();  // first, so that two are never in memory
      terms_.resize(room + room / 32);
    }
    context.for_chunks(items, grain, [&](Index begin, Index end) {
      Index* next = &next_[begin / grain * stride];
      next[buckets] = total + (begin / grain + 1) * kLine;
      list(Range{begin, end}, [=, terms = terms_.data()](RowTerm term, bool live) {
        Index& at = next[bucket_of(term, live)];
        terms[at] = term;
        at += Index{live};
      });
    });
    context.for_each(buckets, 1, [&](Index bucket) {
      add(std::span<const RowTerm>(&terms_[starts_[bucket]], &terms_[starts_[bucket + 1]]));
    });
  }

 private:
  Array<Index> next_;  // chunks x buckets: first how many terms, then where they go
  Array<Index> starts_;
  Array<RowTerm> terms_;
};

}  // namespace graphkeel
