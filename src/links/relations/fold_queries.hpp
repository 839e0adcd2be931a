// A fold of a typed graph, and the queries that its hidden links answer.
#pragma once

#include "links/relations/fit_relation_head.hpp"
#include "links/stack/query_sampler.hpp"

namespace graphkeel {

/// A sampled answer, with its network's score or its log odds.
struct WeightedAnswer {
  Answer answer;
  bool hidden;
  double weight;  ///< 1 / the chance that it was sampled
};

/// A sample of queries, each with 1 / the chance that it was sampled.
struct WeightedQueries {
  Array<LinkQuery> queries;
  Array<double> weights;
};

/// About `count` positions, each by a chance that is in proportion to its importance or else 1, and
/// with the inverse of that chance.
Array<std::pair<Id, double>> sample_by_importance(std::span<const double> importance, Index count,
                                                  Random& random);

class FoldQueries {
 public:
  /// `vectors` were trained on the fold's graph. The references must outlive it.
  /// A ranker is named by its relation, or kNone.
  FoldQueries(Fold fold, const ComplexModel& vectors, const RelationParts& parts, Random random,
              const RelationFitConfig& config, const Context& context);

  Random& random() { return sampler_.random(); }
  const Fold& fold() const { return fold_; }
  const std::shared_ptr<const TripleFeatures>& features() const { return features_; }
  const AnswerLists& hidden() const { return sampler_.hidden(); }
  /// The nodes that may be answers.
  const Allowed& allowed() const { return sampler_.allowed(); }

  void add_examples(Id ranker, Index count, std::vector<RankingExample>& examples);

  /// A sample of all of a ranker's queries, those without a hidden answer too.
  WeightedQueries sample_queries(Id ranker);
  /// A sample of the answers to those, with their network's scores.
  Array<WeightedAnswer> sample_answers(const WeightedQueries& asked, Id ranker) {
    return scored(asked, ranker, hidden());
  }
  /// The same for the queries of the fold's new nodes, weighted as if each step had twenty.
  Array<WeightedAnswer> sample_answers_of_new_nodes(Id ranker);

 private:
  bool belongs(Step step, Id ranker) const;
  /// Those of the ranker that have an answer among `answers`.
  Array<LinkQuery> answered(const AnswerLists& answers, Id ranker) const;
  Array<WeightedAnswer> scored(const WeightedQueries& asked, Id ranker,
                               const AnswerLists& positives);

  Fold fold_;
  const GraphData& graph_;
  const RelationParts& parts_;
  const RelationFitConfig& config_;
  const Context& context_;
  std::shared_ptr<const TripleFeatures> features_;
  QuerySampler sampler_;
};

}  // namespace graphkeel
