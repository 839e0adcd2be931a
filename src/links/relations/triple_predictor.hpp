// Answers about typed links, whatever gives them.
#pragma once

#include "graph/triples.hpp"
#include "learn/search/best_pairs.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

/// Which nodes of the right type may answer a question.
struct AnswerRule {
  Allowed allowed = {};
  bool include_known = false;
  float popularity = 1;
};

/// Scores are log odds up to a calibration. It never changes, and any thread may use it.
class TriplePredictor {
 public:
  virtual ~TriplePredictor() = default;

  /// The ends must have the types of their relation.
  virtual std::vector<float> scores(std::span<const Triple> triples, float popularity,
                                    const Context& context) const = 0;

  /// The `count` best answers to each question.
  virtual std::vector<Ranking> search(std::span<const LinkQuery> questions, Index count,
                                      const AnswerRule& rule, const Context& context) const = 0;
};

/// The scores of a predictor that is blind to relations, with answers of the right type. Both must
/// outlive it.
std::unique_ptr<TriplePredictor> by_relation(const GraphData& graph, const Predictor& predictor);

/// A baseline: the nodes that most often answer the relation.
std::unique_ptr<TriplePredictor> relation_popularity(const GraphData& graph);

/// The positions of the questions of each step.
std::map<Step, std::vector<Id>> positions_by_step(std::span<const LinkQuery> questions);

}  // namespace graphkeel
