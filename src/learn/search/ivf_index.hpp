// Finding each row's best partners without scoring all pairs.
#pragma once

#include "learn/search/neighbours.hpp"

namespace graphkeel {

/// Matrices with as many rows each, read as if they stood side_by_side(). They must outlive it.
struct ColumnBlocks {
  ColumnBlocks(std::vector<ConstView> all) : blocks(std::move(all)) {}
  ColumnBlocks(ConstView one) : blocks{one} {}
  ColumnBlocks(const Matrix& one) : blocks{one.view()} {}

  std::vector<ConstView> blocks;
};

/// score(i, j) = sum over c of weights[c] rows(i, c) rows(j, c), + bias[j].
struct FactorisedScore {
  /// The `borrowed` columns, and then those of `vectors`.
  ColumnBlocks rows() const {
    ColumnBlocks all = borrowed;
    if (vectors.cols() > 0) all.blocks.push_back(vectors);
    return all;
  }

  Matrix vectors;
  Array<float> weights;
  Array<float> bias;
  /// What cut_into_cells() gave for the first rows, if that was saved.
  std::span<const Id> cells = {};
  std::vector<ConstView> borrowed = {};
};

struct IvfConfig {
  Index max_exact_targets = 8192;  ///< so few are all met
  /// Whether it will answer many requests. It then has cells, however few queries it is given.
  bool kept = false;
  /// A query meets as many cells (faiss's nprobe) as hold this share of the best of a sample,
  double recall = 0.97;
  Index sampled_queries = 200;
  Index max_probes = 64;        ///< up to this many
  Index samples_per_cell = 48;  ///< the points that k-means is run on
  int k_means_steps = 6;
};

/// The cell of each of `rows`, of about sqrt(n): k-means on the vectors and the bias.
Array<Id> cut_into_cells(const FactorisedScore& factors, std::span<const Id> rows,
                         const Context& context, const IvfConfig& config = {});

/// What an index is asked. Only `rows` and `counts` have an entry for each query.
struct IvfQueries {
  ColumnBlocks vectors;  ///< as FactorisedScore::rows()
  std::span<const Id> rows;
  std::span<const Index> counts;  ///< of the best targets that are wanted
  Index probes;                   ///< of IvfIndex::probes()
  /// Empty, or whether a row may be an answer. It holds for this share of the targets.
  std::function<bool(Id)> allows = {};
  double allowed_share = 1;
};

/// An inverted file. A query is scored against the cells whose mean targets suit it best. So n
/// queries take time in n^1.5, as dense products. An answer depends neither on the other queries
/// nor on the number of threads. Any thread may search.
class IvfIndex {
 public:
  /// The depth that a kept index is made for.
  static constexpr Index kKeptDepth = 256;

  /// For about the best `depth` of queries like these. If they are too few to pay for cells, each
  /// meets every target. `factors` must outlive the index.
  IvfIndex(const FactorisedScore& factors, std::span<const Id> targets, std::span<const Id> queries,
           Index depth, const Context& context, const IvfConfig& config = {});

  Index size() const { return size_; }
  /// The cells that a query must meet to find its best `depth`; 0 for all.
  Index probes(Index depth, const IvfConfig& config = {}) const;

  /// The positions of the queries, in an order whose batches meet few cells.
  Array<Id> order_of(std::span<const Id> queries) const;

  std::vector<Ranking> search(const IvfQueries& queries, const Context& context) const;

 private:
  void fill_cells(std::span<const Id> targets, const Context& context, const IvfConfig& config);
  void count_places(std::span<const Id> sample, Index depth, const Context& context,
                    const IvfConfig& config);
  /// The best `count` cells for each query.
  std::vector<Ranking> best_cells(const IvfQueries& queries, Index count,
                                  const Context& context) const;
  /// The bias of each member, or kExcluded.
  Array<float> bias_of(std::span<const Id> members, const IvfQueries& queries) const;
  /// `visitors` has, for each cell, the positions of the queries that meet it.
  std::vector<Ranking> scan(const IvfQueries& queries, const std::vector<Array<Id>>& visitors,
                            const Context& context) const;

  const FactorisedScore& factors_;
  ColumnBlocks vectors_;  // its rows
  Index size_;
  std::vector<Array<Id>> members_;  // of each cell
  Array<Id> cell_of_;               // each row, or kNone; empty if all targets are met
  Matrix centres_;                  // the members' mean vector,
  Array<float> centre_bias_;        // and the bias of their better ones
  // For each depth, how many of the sample's best so far lie in its query's first cell, its second,
  // and so on. The last counts the rest.
  std::vector<Array<Index>> places_;
};

}  // namespace graphkeel
