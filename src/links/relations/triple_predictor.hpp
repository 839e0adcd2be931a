// Answers about typed links, whatever gives them.
#pragma once

#include "graph/graph_view.hpp"
#include "learn/search/best_pairs.hpp"

namespace graphkeel {

/// Which nodes of the right type may answer a query.
struct AnswerRule {
  /// A flag for each node: whether it is allowed, and of the type that answers the step.
  Allowed allowed_for(const GraphData& graph, Step step) const;

  Allowed allowed = {};
  bool include_known = false;
  float popularity = 1;
  bool is_request = false;  ///< as in LinkSearchConfig::of_requests()
};

/// A node that was found for a query.
struct Answer {
  Triple triple() const { return query.answered_by(node); }

  LinkQuery query;
  Id node = kNone;
  float score = 0;
};

/// How many of search()'s answers to rescore, for a list of `count`.
constexpr Index proposals_for(Index count) { return count + std::max<Index>(count / 2, 10); }

/// Scores are log odds up to a calibration. It never changes, and any thread may use it.
class TriplePredictor {
 public:
  virtual ~TriplePredictor() = default;

  /// The ends must have the types of their relation.
  virtual Array<float> scores(std::span<const Triple> triples, float popularity,
                              const Context& context) const = 0;

  /// The `count` best answers to each query, by their scores from its end alone. They do not depend
  /// on the other queries.
  virtual std::vector<Ranking> search(std::span<const LinkQuery> queries, Index count,
                                      const AnswerRule& rule, const Context& context) const = 0;

  /// Turns the scores that search() gave into those of scores().
  virtual void rescore(std::span<Answer>, float /*popularity*/, const Context&) const {}
};

/// A baseline: the nodes that most often answer the relation. The graph must outlive it.
std::unique_ptr<TriplePredictor> relation_popularity(const GraphView& graph);

/// Those of a list of queries that have one step.
struct StepQueries {
  Array<Id> positions;  ///< in the list
  Array<Id> anchors;    ///< the node of each
};
std::map<Step, StepQueries> queries_by_step(std::span<const LinkQuery> queries);

}  // namespace graphkeel
