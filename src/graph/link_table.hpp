#pragma once

#include <span>
#include <tuple>

#include "core/shared.hpp"

namespace graphkeel {

/// A row for each link or event. Copies share the columns, which a mapped file may back.
///
/// In a graph, the rows ascend by key(), so those of one pair of nodes are adjacent whatever their
/// direction, and nothing depends on the order of the input. Only rows with times may repeat a key.
struct LinkTable {
  SharedArray<Pair> ends;           ///< (source, target); the lower number first if undirected
  SharedArray<float> weights = {};  ///< never 0; empty when all are 1
  SharedArray<Id> relations = {};   ///< numbers in the schema; empty when all are 0
  SharedArray<double> times = {};   ///< empty unless the rows are events

  Index size() const { return std::ssize(ends); }
  bool empty() const { return ends.empty(); }

  Pair pair(Index row) const { return ordered(ends[row]); }
  float weight(Index row) const { return weights.empty() ? 1 : weights[row]; }
  Id relation(Index row) const { return relations.empty() ? 0 : relations[row]; }
  double time(Index row) const { return times.empty() ? 0 : times[row]; }
  auto key(Index row) const { return std::tuple(pair(row), relation(row), ends[row], time(row)); }

  /// The rows [first, last) between two nodes, in either direction.
  std::pair<Id, Id> rows_between(Pair nodes) const;

  LinkTable rows_at(std::span<const Id> rows) const;
  LinkTable sorted() const;

  friend bool operator==(const LinkTable&, const LinkTable&) = default;
};

/// The rows of both, sorted, as `a` must be. Both have times, or neither.
LinkTable joined(const LinkTable& a, const LinkTable& b);

/// The values of the rows of `from`, for the rows of `to` with the same keys.
Array<float> remap_link_values(const LinkTable& from, std::span<const float> values,
                               const LinkTable& to, float fallback);

}  // namespace graphkeel
