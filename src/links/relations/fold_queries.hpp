// A fold of a typed graph, and the queries that its hidden links answer.
#pragma once

#include "links/relations/fit_relation_stage.hpp"

namespace graphkeel {

/// A graph without some of its links. All lists ascend.
struct TripleFold {
  GraphPtr graph;
  std::vector<Triple> hidden = {};
  std::vector<Triple> tune = {};  ///< those of them that no network trains on, to calibrate with
  /// Nodes that keep only their attributes, and their links that are no events. Nothing trains on
  /// these either.
  std::vector<Id> new_nodes = {};
  std::vector<Triple> of_new_nodes = {};
};

/// A sampled answer, with its network's score or its log odds.
struct WeightedAnswer {
  Answer answer;
  bool hidden;
  double weight;  ///< 1 / the chance that it was sampled
};

/// A sample of queries, each with 1 / the chance that it was sampled.
struct WeightedQueries {
  std::vector<LinkQuery> queries;
  std::vector<double> weights;
};

/// About `count` positions, each by a chance that is in proportion to its importance or else 1, and
/// with the inverse of that chance.
std::vector<std::pair<Id, double>> sample_by_importance(std::span<const double> importance,
                                                        Index count, Random& random);

class FoldQueries {
 public:
  /// `vectors` were trained on the fold's graph, whose `lists` these are. The references must
  /// outlive it. A head is named by its relation, or kNone.
  FoldQueries(TripleFold fold, AnswerLists lists, const ComplexModel& vectors,
              const RelationParts& parts, Random random, const RelationFitConfig& config,
              const Context& context);

  const TripleFold& fold() const { return fold_; }
  const std::shared_ptr<const TripleFeatures>& features() const { return features_; }
  const AnswerLists& hidden() const { return hidden_; }
  /// The nodes that may be answers.
  const Allowed& allowed() const { return allowed_; }

  void add_examples(Id head, Index count, std::vector<RankingExample>& examples);

  /// A sample of all of a head's queries, those without a hidden answer too.
  WeightedQueries sample_queries(Id head);
  /// A sample of the answers to those, with their network's scores.
  std::vector<WeightedAnswer> sample_answers(const WeightedQueries& asked, Id head) {
    return scored(asked, head, hidden_);
  }
  /// The same for the queries of the fold's new nodes, weighted as if each step had twenty.
  std::vector<WeightedAnswer> sample_answers_of_new_nodes(Id head);

 private:
  /// A query's positives, then a sample of its negatives.
  struct Sample {
    Index positives = 0;
    std::vector<Id> nodes;
    std::vector<double> weights;  // 1 for a positive
  };
  /// Takes a query's position, its sample, and a row of features for each node of that.
  using Visitor = std::function<void(Index, const Sample&, View)>;

  bool belongs(Step step, Id head) const;
  /// Those of the head that have an answer among `answers`.
  std::vector<LinkQuery> answered(const AnswerLists& answers, Id head) const;
  /// With `repeats`, the known links of events are candidates too.
  void describe(std::span<const LinkQuery> queries, Id head, const AnswerLists& positives,
                bool repeats, const Visitor& visit);
  std::vector<WeightedAnswer> scored(const WeightedQueries& asked, Id head,
                                     const AnswerLists& positives);

  TripleFold fold_;
  const GraphData& graph_;
  const RelationParts& parts_;
  Random random_;
  const RelationFitConfig& config_;
  const Context& context_;
  std::shared_ptr<const TripleFeatures> features_;
  AnswerLists hidden_;
  Allowed allowed_;
};

}  // namespace graphkeel
