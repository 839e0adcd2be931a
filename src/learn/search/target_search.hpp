// The best rows of a factorised score among those that a request allows.
#pragma once

#include <memory>
#include <optional>

#include "core/lazy.hpp"
#include "learn/search/ivf_index.hpp"

namespace graphkeel {

/// Some rows as the targets of others, with an index that is made on first use and then kept. Any
/// thread may search. `factors` must outlive it.
class IndexedTargets {
 public:
  IndexedTargets(const FactorisedScore& factors, Array<Id> targets, Array<Id> askers)
      : factors_(factors), targets_(std::move(targets)), askers_(std::move(askers)) {}

  const FactorisedScore& factors() const { return factors_; }
  std::span<const Id> targets() const { return targets_; }
  const IvfIndex& index(const Context& context) const;

 private:
  const FactorisedScore& factors_;
  Array<Id> targets_;
  Array<Id> askers_;  // the rows that its queries are like
  Lazy<IvfIndex> index_;
};

/// One request's search. With IvfConfig::kept it uses the kept index, so that a query has one
/// answer whatever else is asked. Otherwise it makes one that suits `queries`.
class TargetSearch {
 public:
  /// `allows` is empty, or says which rows may be answers. `depth` is the usual count of a query.
  TargetSearch(const IndexedTargets& all, std::function<bool(Id)> allows,
               std::span<const Id> queries, Index depth, const Context& context,
               const IvfConfig& config);

  Array<Id> order_of(std::span<const Id> queries) const { return index_->order_of(queries); }

  /// The best counts[k] targets for row rows[k] of `vectors`.
  std::vector<Ranking> best(const ColumnBlocks& vectors, std::span<const Id> rows,
                            std::span<const Index> counts) const {
    return index_->search({vectors, rows, counts, probes_, allows_, share_}, context_);
  }

 private:
  const Context& context_;
  std::unique_ptr<const IvfIndex> own_;
  const IvfIndex* index_;
  Index probes_;
  std::function<bool(Id)> allows_;
  double share_ = 1;
};

}  // namespace graphkeel
