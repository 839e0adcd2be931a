// From the scores of the relations' networks to log odds, and from those to probabilities.
#pragma once

#include "links/relations/fold_queries.hpp"

namespace graphkeel {

/// Queries of each ranker, and a sample of their answers with the log odds from the end that asks.
struct AnswerSample {
  std::map<Id, WeightedQueries> queries;
  Array<WeightedAnswer> answers;
};

/// Fits each ranker's `odds`, and the `step_odds`, by a Stack on the sample that it returns.
AnswerSample fit_odds(FoldQueries& queries, RelationParts& parts, Random& random);

/// Fits the calibrators of all kinds of links but those of new nodes.
/// @param head    of the fold's graph
/// @param tested  links that the fold lacks too, and that are no negatives
void fit_calibrators(const RelationHead& head, const Fold& fold, const AnswerSample& sampled,
                     const Array<Triple>& tested, RelationParts& parts, Random& random,
                     const RelationFitConfig& config, const Context& context);

/// More links and more training raise the scores, but not the rate at a rank. So this asks the
/// sampled queries again of the `whole` graph, and moves all calibrators to its scores.
void move_calibrators(const RelationHead& head, FoldQueries& whole, const AnswerSample& sampled,
                      RelationParts& parts, Random& random, const RelationFitConfig& config,
                      const Context& context);

/// Fits a calibrator for each step that the fold's new nodes take.
void fit_new_node_calibrators(const RelationHead& head, FoldQueries& queries, RelationParts& parts,
                              Random& random, const RelationFitConfig& config,
                              const Context& context);

/// Platt scaling of these hidden links, against random links of the same relations.
Calibration fit_calibration(const RelationHead& head, const FoldQueries& queries,
                            Array<Triple> positives, Random& random, const Context& context);

}  // namespace graphkeel
