#pragma once

#include "graph/triples.hpp"

namespace graphkeel {

/// The rows of one ranking query: its true answers, and then a sample of the others. A plain link
/// is a triple of relation 0.
struct Rows {
  Index size() const { return std::ssize(nodes); }
  /// The link of a row, with its source first.
  Pair pair(Index row) const {
    return is_incoming(query.step) ? Pair{nodes[row], query.node} : Pair{query.node, nodes[row]};
  }
  void add(Id node, double weight, bool is_listed = true) {
    nodes.push_back(node);
    weights.push_back(weight);
    listed.push_back(is_listed);
  }

  LinkQuery query;
  Index positives = 0;         ///< the first rows
  Array<Id> nodes = {};        ///< the answer of each row
  Array<double> weights = {};  ///< 1 / the chance of being sampled; 1 for a positive
  Array<bool> listed = {};     ///< whether the shortlist of the query has it
};

/// The links of all rows, one query after another.
inline Array<Pair> pairs_of(std::span<const Rows> queries) {
  Array<Pair> pairs;
  for (const Rows& rows : queries) {
    for (Index row = 0; row < rows.size(); ++row) pairs.push_back(rows.pair(row));
  }
  return pairs;
}

}  // namespace graphkeel
