#pragma once

#include "core/effort.hpp"
#include "links/relations/relation_stage.hpp"
#include "links/relations/triple_ranks.hpp"
#include "links/rerank/network_training.hpp"

namespace graphkeel {

struct RelationFitConfig {
  static RelationFitConfig at(Effort effort);

  double fold_share = 0.1;
  double window_share = 0.15;
  double window_step = 0.9;  ///< each window ends at this share of the events before the next's end
  Index max_folds = 6;
  Index max_fold_links = 50'000;        ///< over all folds, each of which trains its own vectors
  Index max_head_fold_links = 300'000;  ///< with times or own heads, which have more to learn
  double training_share = 1;            ///< of the work that ComplexConfig allows
  double retraining = 0.25;             ///< the share of the epochs that follow, on all links
  Index queries = 12000;                ///< to train each head, over all folds
  Index max_positives = 24;             ///< of a query
  double test_share = 0.25;             ///< of as many links as a fold hides
  Index max_test_links = 300;
  double tune_share = 0.2;  ///< of the links that the last fold hides; more with more folds
  Index max_tune_links = 1000;
  Index tune_negatives = 800;      ///< for each calibrator
  Index answered_queries = 700;    ///< with a hidden answer, for each head's odds
  Index unanswered_queries = 500;  ///< and without one
  double new_node_share = 0.03;    ///< of the nodes with attributes, for each of up to three folds
  Index max_new_nodes = 200;
  Index shortlist = 150;
  double incoming_share = 0.3;  ///< of the queries of a relation with its own head
  double repeat_share = 0.4;    ///< of the queries about events, which known links may answer
  Index max_own_heads = 8;      ///< with more relations, only the large ones get one
  Index min_head_links = 1000;
  Index large_relation = 50'000;
  NetworkTrainingConfig network = {.epochs = 12};
};

struct FittedRelations {
  std::shared_ptr<const RelationParts> parts;
  RankTally ranks;           ///< of the test links, from both ends
  RankTally baseline_ranks;  ///< of the same, by relation_popularity()
};

/// The heads learn from folds of the graph, each with vectors and rules that never saw what it
/// hides. The last fold's vectors then train on all links.
FittedRelations fit_relation_stage(const GraphData& graph, Index dim, std::uint64_t seed,
                                   const Context& context, const RelationFitConfig& config = {});

/// An estimate of the memory that it takes.
Index bytes_to_fit_relations(const GraphData& graph, Index dim);

}  // namespace graphkeel
