#pragma once

#include <atomic>
#include <map>
#include <span>
#include <vector>

#include "links/rerank/reranker.hpp"

namespace graphkeel {

/// How levels are searched for. Saved in model files: never renumber.
enum class Levels : std::uint8_t {
  none = 0,      ///< they count as 0, which spares the search
  by_batch = 1,  ///< exactly, if few are asked for; only a migrated model has this
  by_graph = 2,  ///< exactly, if the graph is small, whatever else is asked
};

/// The level of each node of a graph, as far as they have been found. Any thread may add to them.
class NodeLevels {
 public:
  explicit NodeLevels(Index nodes) : levels_(nodes) {
    for (std::atomic<float>& level : levels_) level.store(NAN, std::memory_order_relaxed);
  }

  /// NaN until it is found.
  float of(Id node) const { return levels_[node].load(std::memory_order_relaxed); }
  void set(Id node, float level) const { levels_[node].store(level, std::memory_order_relaxed); }

 private:
  mutable std::vector<std::atomic<float>> levels_;
};

/// A pair's score beside its ends' degrees and levels. A node's level is the mean of its ten best
/// scores for links that it lacks: a node misses only so many links, so where many pairs score
/// well, each is less likely. Those are the scores of a Reranker's first stage, which are cheaper.
/// Events have no such limit, and their levels are 0.
class PairContext {
 public:
  struct Feature {
    const char* name;  ///< model files hold it
    float prior;       ///< its usual weight in the log odds
  };
  static constexpr Feature kFeatures[] = {{"score", 1},
                                          {"score_above_knee", -0.4F},
                                          {"lower_level", -0.3F},
                                          {"higher_level", -0.15F},
                                          {"lower_degree", 0.2F},
                                          {"higher_degree", 0.2F},
                                          {"degree_product", 0},
                                          {"unlinked", 1},
                                          {"unlinked_score", 0.2F},
                                          {"level_above_knee", 0}};
  static constexpr Index kBestScores = 10;

  /// The scorer must outlive it. The requests to a model share the `kept` levels of its base, which
  /// are then searched for as LinkSearchConfig::of_requests() are.
  PairContext(const PairScorer& scorer, const Context& context, const NodeLevels* kept = nullptr);

  const PairScorer& scorer() const { return scorer_; }
  const GraphView& graph() const { return graph_; }
  const Context& context() const { return context_; }
  PatchedRows neighbours() const { return neighbours_; }
  /// The pairs that are certain, by their source. No event is: a pair may meet again, or not.
  PatchedRows known() const { return known_; }
  bool is_certain(Pair link) const { return !graph_.timed() && graph_.knows(link); }
  /// How many times a pair is met, by asking about every node.
  int times_met() const { return graph_.one_way() ? 1 : 2; }

  /// Spares a search for a node whose kBestScores best links are at hand. Calls for different nodes
  /// may overlap. It does nothing unless levels are made of those very scores.
  void offer(Id node, const Ranking& best);

  /// What a reranker's vectors propose to each source. On a small graph that is the first stage
  /// alone, whose search finds their levels too.
  std::vector<Ranking> proposals(std::span<const Id> sources, const Allowed& allowed);

  /// pairs x kFeatures. Above `threshold`, more of a score may say less.
  Matrix features(std::span<const ScoredPair> pairs, float threshold, Levels levels);

 private:
  void set_level(Id node, const Ranking& best);
  float level_of(Id node) const;
  void find_levels(std::span<const Id> nodes, const LinkPredictor& predictor, Levels levels);

  const PairScorer& scorer_;
  const GraphView& graph_;
  Context context_;
  PatchedRows neighbours_;
  PatchedRows known_;
  NodeLevels own_levels_;  // empty if others are kept
  const NodeLevels& levels_;
  bool is_kept_;
  std::map<Id, float> new_levels_;  // of an overlay's new nodes
};

}  // namespace graphkeel
