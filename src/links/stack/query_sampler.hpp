#pragma once

#include <optional>

#include "graph/hold_out.hpp"
#include "graph/rows.hpp"
#include "links/stack/step_search.hpp"

namespace graphkeel {

/// The ranking queries that a fold's hidden links answer, with weighted negatives and their
/// features.
class QuerySampler {
 public:
  /// Takes a query's position, its rows, and their features.
  using Visitor = std::function<void(Index, const Rows&, View)>;

  /// Only `allowed` nodes take part. The fold's graph must outlive it.
  QuerySampler(const Fold& fold, Allowed allowed, SearchMaker search, Random random,
               const Context& context);

  const AnswerLists& hidden() const { return hidden_; }
  const Allowed& allowed() const { return allowed_; }
  Random& random() { return random_; }

  /// Visits about `count` of the queries that these hidden links answer. Of events, a share are
  /// queries that known links may answer too.
  /// @param incoming_share  of the queries, those that targets ask; if empty, as many as there are
  void sample(Array<Triple> links, Index count, std::optional<double> incoming_share,
              const Visitor& visit);

  /// Visits these queries. With `repeats`, the known links of events are candidates too.
  void describe(std::span<const LinkQuery> queries, const AnswerLists& positives, bool repeats,
                const Visitor& visit);

 private:
  /// Those at `positions`, which are all of the search's step.
  void describe_step(const StepSearch& search, std::span<const LinkQuery> queries,
                     std::span<const Id> positions, const AnswerLists& positives,
                     std::uint64_t seed, const Visitor& visit) const;

  const Context& context_;
  const GraphData& graph_;
  Index hidden_links_;
  AnswerLists hidden_;
  Allowed allowed_;
  SearchMaker search_;
  Random random_;
};

}  // namespace graphkeel
