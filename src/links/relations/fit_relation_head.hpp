#pragma once

#include "core/effort.hpp"
#include "graph/split.hpp"
#include "links/relations/relation_head.hpp"
#include "links/relations/triple_ranks.hpp"
#include "links/stack/network_training.hpp"

namespace graphkeel {

struct RelationFitConfig {
  static RelationFitConfig at(Effort effort);

  Index max_folds = 6;
  Index max_fold_links = 50'000;        ///< over all folds, each of which trains its own vectors
  Index max_rich_fold_links = 300'000;  ///< with times or own rankers, which have more to learn
  double training_share = 1;            ///< of the work that ComplexConfig allows
  double retraining = 0.25;             ///< the share of the epochs that follow, on all links
  /// With the user's own links, the vectors train only once, so they can be twice as wide and
  /// ComplexConfig::thorough().
  bool thorough_if_given = true;
  Index queries = 9000;            ///< to train each ranker, over all folds
  Index given_queries = 30'000;    ///< likewise, of those that the user's own links answer
  Index tune_negatives = 800;      ///< for each calibrator
  Index answered_queries = 700;    ///< with a hidden answer, for each ranker's odds
  Index unanswered_queries = 500;  ///< and without one
  double incoming_share = 0.3;     ///< of the queries of a relation with its own ranker
  Index max_own_rankers = 8;       ///< with more relations, only the large ones get one
  Index min_ranker_links = 1000;
  Index large_relation = 50'000;
  bool long_rules = true;
  NetworkTrainingConfig network = {.epochs = 12};
  SplitConfig split = {};
};

struct FittedRelations {
  std::shared_ptr<const RelationParts> parts;
  std::map<Id, RankTally> ranks;           ///< of each relation's test links, from both ends
  std::map<Id, RankTally> baseline_ranks;  ///< of the same, by relation_popularity()
};

/// The rankers learn from folds of the graph, each with vectors and rules that never saw what it
/// hides. The last fold's vectors then train on all links. `given` links are the last fold's, on
/// the whole graph.
FittedRelations fit_relation_head(const GraphPtr& whole_graph, const GivenLinks& given, Index dim,
                                  std::uint64_t seed, const Context& context,
                                  const RelationFitConfig& config = {});

/// An estimate of the memory that it takes.
Index bytes_to_fit_relations(const GraphData& graph, Index dim);

}  // namespace graphkeel
