// Scores of pairs of nodes, and the search for the best ones.
#pragma once

#include <deque>
#include <mutex>

#include "graph/graph_view.hpp"
#include "learn/search/best_pairs.hpp"
#include "learn/search/target_search.hpp"

namespace graphkeel {

/// Which nodes may answer a query about an anchor.
struct Eligibility {
  bool allows(Id node) const { return allowed.empty() || allowed[node] != 0; }
  /// allows(), or an empty function if it allows all.
  std::function<bool(Id)> filter() const {
    if (allowed.empty()) return {};
    return [flags = allowed.data()](Id node) { return flags[node] != 0; };
  }
  bool accepts(const GraphData& graph, Id anchor, Id other) const {
    return allows(other) && graph.may_link(anchor, other) && !known.has({anchor, other});
  }

  PatchedRows known;  ///< an anchor's row lists those that may not
  const Allowed& allowed;
  LinkEnd role = LinkEnd::source;  ///< the anchor's
};

struct LinkSearchConfig {
  /// For the requests to a model. Each list is the same whatever else is asked, since the size of
  /// the graph decides how it is searched, and the indices are kept.
  static LinkSearchConfig of_requests(float popularity = 1) {
    return {.popularity = popularity, .index = {.kept = true}};
  }

  float popularity = 1;
  Index max_exact_pairs = kMaxExactPairs;  ///< a larger search reranks a shortlist
  Index shortlist = 50;                    ///< from each proposer, beside twice what is asked for
  Index max_hub_degree = 1000;  ///< a larger shared neighbour says almost nothing, at great cost
  IvfConfig index = {};
  bool index_alone = false;  ///< a large search returns what the index finds, as it scores it
};

/// A predictor's factors at one popularity, and the targets of each type of node.
struct LinkIndex {
  LinkIndex(FactorisedScore scored, float at_popularity, const GraphData& graph);

  FactorisedScore factors;
  float popularity;
  std::deque<IndexedTargets> by_type;
};

/// Scores are log odds up to a calibration. It never changes, and any thread may use it.
class LinkPredictor {
 public:
  virtual ~LinkPredictor() = default;

  virtual const GraphView& graph() const = 0;

  /// `popularity` scales the part of a score that comes from how well linked each end is.
  virtual Array<float> link_scores(std::span<const Pair> pairs, float popularity,
                                   const Context& context) const = 0;
  /// The same scores, of each source against every node.
  virtual void link_rows(std::span<const Id> sources, float popularity, View scores,
                         const Context& context) const = 0;
  /// Those scores, nearly and up to a constant for each source, in a form that can be indexed.
  virtual FactorisedScore link_factors(float /*popularity*/, const Context&) const { return {}; }
  /// Where its graph has an overlay, the predictor of the base, whose factors it is searched by.
  virtual const LinkPredictor& base() const { return *this; }
  /// The rows that those factors would have for the overlay's new nodes.
  virtual Matrix new_factors(float /*popularity*/, const Context&) const { return {}; }
  /// Whether a search must look beyond those factors, among the nodes two links away.
  virtual bool reads_paths() const { return false; }

  /// For each anchor, the `count` best links that `rule` accepts. By default, a large search scores
  /// what an index of the factors finds and, if it reads paths, the strongest two-hop neighbours
  /// and the neighbours that are not known.
  virtual std::vector<Ranking> best_links(std::span<const Id> anchors, Index count,
                                          const Eligibility& rule, const LinkSearchConfig& config,
                                          const Context& context) const;

  /// link_rows() at the usual popularity, for for_score_rows().
  RowScorer row_scorer(const Context& context) const {
    return [this, &context](auto sources, View scores) { link_rows(sources, 1, scores, context); };
  }

  /// Those of the usual popularity are kept for good, and those of another until the next is asked.
  std::shared_ptr<const LinkIndex> kept_index(float popularity, const Context& context) const;

 private:
  Lazy<std::shared_ptr<const LinkIndex>> usual_index_;
  mutable std::mutex other_mutex_;
  mutable std::shared_ptr<const LinkIndex> other_index_;
};

}  // namespace graphkeel
