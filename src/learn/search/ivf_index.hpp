// Finding each row's best partners without scoring all pairs.
#pragma once

#include "learn/search/neighbours.hpp"

namespace graphkeel {

/// score(i, j) = sum over c of weights[c] vectors(i, c) vectors(j, c), + bias[j].
struct FactorisedScore {
  Matrix vectors;
  std::vector<float> weights;
  std::vector<float> bias;
  /// What cut_into_cells() gave for the first rows, if that was saved.
  std::span<const Id> cells = {};
};

struct IvfConfig {
  Index max_exact_targets = 8192;  ///< so few are all met
  /// A query meets as many cells (faiss's nprobe) as hold this share of the best of a sample,
  double recall = 0.97;
  Index sampled_queries = 200;
  Index max_probes = 64;        ///< up to this many
  Index samples_per_cell = 48;  ///< the points that k-means is run on
  int k_means_steps = 6;
};

/// The cell of each of `rows`, of about sqrt(n): k-means on the vectors and the bias.
std::vector<Id> cut_into_cells(const FactorisedScore& factors, std::span<const Id> rows,
                               const Context& context, const IvfConfig& config = {});

/// An inverted file. A query is scored against the cells whose mean targets suit it best. So n
/// queries take time in n^1.5, as dense products; and the answers do not depend on the number of
/// threads.
class IvfIndex {
 public:
  /// For about the best `count` of these queries. If they are too few to pay for cells, each meets
  /// every target. `factors` must outlive the index.
  IvfIndex(const FactorisedScore& factors, std::span<const Id> targets, std::span<const Id> queries,
           Index count, const Context& context, const IvfConfig& config = {});

  Index probes() const { return probes_; }

  /// The positions of the queries, in an order whose batches meet few cells.
  std::vector<Id> order_of(std::span<const Id> queries) const;

  /// The best counts[k] targets for queries[k].
  std::vector<Ranking> search(std::span<const Id> queries, std::span<const Index> counts) const;

 private:
  void fill_cells(std::span<const Id> targets, const IvfConfig& config);
  Index probes_needed(std::span<const Id> sample, Index count, const IvfConfig& config) const;
  /// The best `count` cells for each query.
  std::vector<Ranking> best_cells(std::span<const Id> queries, Index count) const;
  /// `visitors` has, for each cell, the positions of the queries that meet it.
  std::vector<Ranking> scan(std::span<const Id> queries, std::span<const Index> counts,
                            const std::vector<std::vector<Id>>& visitors) const;
  std::vector<Ranking> scan_all(std::span<const Id> queries, std::span<const Index> counts) const;

  const FactorisedScore& factors_;
  Context context_;
  std::vector<std::vector<Id>> members_;  // of each cell
  std::vector<Id> cell_of_;               // each row, or kNone
  Matrix centres_;                        // the members' mean vector,
  std::vector<float> centre_bias_;        // and the bias of their better ones
  Index probes_ = 0;                      // 0 meets all
};

}  // namespace graphkeel
