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

struct IvfConfig {
  Index cells_reached = 12;      ///< a query meets about this many times sqrt(n) targets,
  Index min_reach = 8192;        ///< and at least this many,
  Index max_cells = 96;          ///< in at most this many cells (faiss's nprobe)
  Index reach_per_popular = 16;  ///< all queries also meet reach / this targets of the highest bias
  Index samples_per_cell = 48;   ///< the points that k-means is run on
  int k_means_steps = 8;
};

/// An inverted file. The targets are cut by k-means into about sqrt(n) cells. A query is scored
/// against the cells whose centres suit it best, and against the targets of the highest bias. So n
/// queries take time in n^1.5, as dense products; and the answers do not depend on the number of
/// threads.
class IvfIndex {
 public:
  ///  `factors` must outlive the index.
  IvfIndex(const FactorisedScore& factors, std::span<const Id> targets, const Context& context,
           const IvfConfig& config = {});

  /// The best counts[k] targets for queries[k].
  std::vector<Ranking> search(std::span<const Id> queries, std::span<const Index> counts) const;

 private:
  /// The rows' vectors, with column c times scales[c].
  Matrix scaled_rows(std::span<const Id> rows, std::span<const float> scales) const;
  void fill_cells(std::span<const Id> targets, Index cells);
  /// For each cell, the positions of the queries that meet it.
  std::vector<std::vector<Id>> visitors(std::span<const Id> queries) const;

  const FactorisedScore& factors_;
  Context context_;
  IvfConfig config_;
  Index reach_;
  Matrix centres_;
  std::vector<std::vector<Id>> members_;  // of each centre's cell, then those that all queries meet
};

}  // namespace graphkeel
