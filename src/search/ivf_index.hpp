// Finding each row's best partners without scoring all pairs.
#pragma once

#include "search/neighbours.hpp"

namespace graphkeel {

/// score(i, j) = sum over c of weights[c] vectors(i, c) vectors(j, c), + bias[j].
struct FactorisedScore {
  Matrix vectors;
  std::vector<float> weights;
  std::vector<float> bias;
};

/// The targets are cut by k-means into about sqrt(n) cells. A query is scored against the cells
/// whose centres suit it best, and against the targets of the highest bias. So n queries take time
/// in n^1.5, as dense products; and the answers do not depend on the number of threads.
class IvfIndex {
 public:
  /// A query meets about `reach` targets; 0 chooses. `factors` must outlive the index.
  IvfIndex(const FactorisedScore& factors, std::span<const Id> targets, const Context& context,
           Index reach = 0);

  /// The best counts[k] targets for queries[k].
  std::vector<Ranking> search(std::span<const Id> queries, std::span<const Index> counts) const;

 private:
  /// The rows' vectors, times the weights.
  Matrix weighted(std::span<const Id> rows) const;
  std::vector<Id> nearest_centres(std::span<const Id> rows) const;
  void place_centres(std::span<const Id> targets, Index cells);
  /// For each cell, the positions of the queries that meet it.
  std::vector<std::vector<Id>> visitors(std::span<const Id> queries) const;

  const FactorisedScore& factors_;
  Context context_;
  Index reach_;
  Matrix centres_;
  std::vector<std::vector<Id>> members_;  // of each centre's cell, then those that all queries meet
};

}  // namespace graphkeel
