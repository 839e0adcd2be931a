// Taking a batch's rows from a sparse matrix.
#pragma once

#include "core/random.hpp"
#include "device/functors/item.hpp"

namespace graphkeel {

/// Into how many parts of at most `most` a row of `count` entries is cut.
GK_HOST_DEVICE inline Index part_count(Index count, Index most) {
  return count <= most ? 1 : (count + most - 1) / most;
}

/// Entries [begin, end) of a row, which stand for `weight` times as many.
struct RowPart {
  Index begin;
  Index end;
  float weight;
};

/// All of a row or, if it is longer than `most`, one of its equal parts. The draw is keyed by the
/// row, so it does not depend on how a batch is shared among ranks.
GK_HOST_DEVICE inline RowPart draw_part(const SparseView& matrix, Id row, Index most,
                                        const CounterRng& rng) {
  const Index first = matrix.begin[row];
  const Index count = matrix.end[row] - first;
  const Index parts = part_count(count, most);
  const Index part = parts == 1 ? 0 : to_below(rng(row).v[0], parts);
  return {first + part * count / parts, first + (part + 1) * count / parts,
          static_cast<float>(parts)};
}

struct PickRows {
  SparseView matrix;
  const Id* rows;
  Index most;
  CounterRng rng;
  Index* begin;
  Index* end;
  float* weight;

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    const RowPart part =
        rows[k] == kNone ? RowPart{0, 0, 1} : draw_part(matrix, rows[k], most, rng);
    begin[k] = part.begin;
    end[k] = part.end;
    weight[k] = part.weight;
    return {};
  }
};

/// Writes the rows into a dense matrix of zeros.
struct ExpandRows {
  SparseView matrix;
  const Id* rows;
  View out;

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index k, const Warp& warp) const {
    if (rows[k] == kNone) return {};
    for (Index at = matrix.begin[rows[k]] + warp.lane; at < matrix.end[rows[k]]; at += warp.width)
      out(k, matrix.columns[at]) = matrix.values[at];
    return {};
  }
};

/// Finds the rows of a batch that repeat an earlier one, within runs of kSpan to stay linear.
struct FindRepeats {
  static constexpr Index kSpan = 512;

  const Id* rows;
  Id* distinct;   // the row, or kNone for a repeat
  float* fresh;   // 1, or 0 for a repeat
  Pair* repeats;  // its place and that of the first, or kNone

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    Index first = k / kSpan * kSpan;
    while (rows[first] != rows[k]) ++first;
    distinct[k] = first == k ? rows[k] : kNone;
    fresh[k] = first == k ? 1 : 0;
    repeats[k] = {first == k ? kNone : static_cast<Id>(k), static_cast<Id>(first)};
    return {};
  }
};

/// Lists the neighbours of row k in slots [starts[k], starts[k + 1]) - starts[0], with their
/// weights. A slot that is left over holds the row itself, with weight 0.
struct ListNeighbours {
  SparseView matrix;
  const Id* rows;
  const Index* starts;
  Index most;
  CounterRng rng;
  Index* offsets;  // `starts`, counted from 0
  Id* neighbours;
  float* weights;

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index k, const Warp& warp) const {
    const RowPart part = draw_part(matrix, rows[k], most, rng);
    if (warp.lane == 0) offsets[k + 1] = starts[k + 1] - starts[0];
    for (Index s = warp.lane; s < starts[k + 1] - starts[k]; s += warp.width) {
      const Index slot = starts[k] - starts[0] + s;
      const Index at = part.begin + s;
      neighbours[slot] = at < part.end ? matrix.columns[at] : rows[k];
      weights[slot] = at < part.end ? part.weight * matrix.values[at] : 0;
    }
    return {};
  }
};

struct ScaleRows {
  const float* factors;
  View matrix;

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index i, const Warp& warp) const {
    const float factor = factors[i];
    for (Index j = warp.lane; j < matrix.cols; j += warp.width) matrix(i, j) *= factor;
    return {};
  }
};

}  // namespace graphkeel
