// The best few of many scores, and exact nearest rows by blocked products.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

struct Scored {
  Id id;
  float score;
};
using Ranking = Array<Scored>;  // best first; ties go to the lower id

Array<Id> ids_of(const Ranking& ranking);

/// How many lists of this length to find at a time, of so many `nodes`. They are on the heap, which
/// no cap counts. The number does not follow the cap, since a score's last digit may depend on it.
constexpr Index lists_at_once(Index length, Index nodes) {
  return std::max<Index>(
      std::max<Index>(1 << 20, 4 * nodes) / (4 + std::min<Index>(length, 1 << 20)), 256);
}

constexpr auto ranks_before = [](Scored a, Scored b) {
  return a.score > b.score || (a.score == b.score && a.id < b.id);
};

/// The score of what may not be an answer.
constexpr float kExcluded = -std::numeric_limits<float>::infinity();

/// Keeps the best `count` of what it is offered. It lets twice as many gather before it sorts them
/// out, which is cheaper than a heap.
class TopK {
 public:
  /// Only scores above `floor` count.
  explicit TopK(Index count, float floor = kExcluded) : count_(count), threshold_(floor) {}

  bool would_keep(float score) const { return score > threshold_; }

  void offer(Id id, float score) {
    if (!would_keep(score)) return;
    kept_.push_back({id, score});
    if (std::ssize(kept_) > 2 * count_) trim();
  }

  /// scores[k] is that of ids[k], or of k if `ids` is null.
  void offer_all(const Id* ids, std::span<const float> scores);

  Ranking ranking() &&;

 private:
  void trim();

  Index count_;
  float threshold_;
  Ranking kept_;
};

/// The `count` best positions of `scores`.
Ranking best_of(std::span<const float> scores, Index count);

/// Fills `scores`, a row for each of `queries`, with their scores against every candidate.
using RowScorer = std::function<void(std::span<const Id> queries, View scores)>;

/// Scores the queries a block at a time, and calls visit(query's position, its row) in parallel.
void for_score_rows(std::span<const Id> queries, Index candidates, const RowScorer& scorer,
                    const Context& context,
                    const std::function<void(Index, std::span<float>)>& visit);

/// Inner products of the rows `queries` of `left` with every row of `right`.
RowScorer inner_products(ConstView left, ConstView right, const Context& context);

/// For each query, the `count` other rows with the largest inner product.
std::vector<Ranking> nearest_rows(ConstView rows, std::span<const Id> queries, Index count,
                                  const Context& context);

/// A copy whose rows have length 1, or 0.
Matrix unit_length_rows(ConstView matrix, const Context& context);

/// <left[first], right[second]> for each pair.
Array<float> pair_products(std::span<const Pair> pairs, ConstView left, ConstView right,
                           const Context& context);

}  // namespace graphkeel
