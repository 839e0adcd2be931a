// What a review knows of each link before any verdict. See docs/review.md.
#pragma once

#include "core/context.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

/// A value for each link.
using LinkColumn = Array<float>;

/// The distinct_rows() of a graph.
struct DistinctLinks {
  explicit DistinctLinks(const GraphData& graph);

  Index size() const { return std::ssize(rows); }
  template <class ValueOf>
  LinkColumn column(const ValueOf& value_of) const {
    LinkColumn values(size());
    for (Id link = 0; link < size(); ++link) values[link] = static_cast<float>(value_of(link));
    return values;
  }
  /// The pairs that form a triangle with a link. `neighbours` is the adjacency().
  Array<Id> triangle_sides(Id link, const Csr& neighbours) const;

  const GraphData& graph;
  Array<Id> rows;
  /// The source first; where the ends play the same part, the one with fewer neighbours.
  Array<Pair> ends;
  Array<Id> pair;     ///< the number of each link's pair of nodes, ascending
  Array<Id> degrees;  ///< of each node
};

/// log(p / (1 - p)) of each, finite.
LinkColumn log_odds(std::span<const float> chances);

/// The places of some of neighbourhood_columns().
enum TriangleColumn : std::uint8_t { kClosesAny = 0, kAllocation = 2, kAsMiddle = 5, kBlame = 9 };

/// Of the triangles that a link closes, and of its ends. `audit` has a value for each link.
std::vector<LinkColumn> neighbourhood_columns(const DistinctLinks& links, const LinkAudit& audit,
                                              const Context& context);

/// Of its weight, times, reverse and relation, where the graph has them.
std::vector<LinkColumn> record_columns(const DistinctLinks& links);

}  // namespace graphkeel
