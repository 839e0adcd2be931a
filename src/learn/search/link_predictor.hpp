// Scores of pairs of nodes, and the search for the best ones.
#pragma once

#include "graph/graph_view.hpp"
#include "learn/search/best_pairs.hpp"
#include "learn/search/ivf_index.hpp"

namespace graphkeel {

/// Which nodes may answer a query about an anchor.
struct Eligibility {
  bool allows(Id node) const { return allowed.empty() || allowed[node] != 0; }
  bool accepts(const GraphData& graph, Id anchor, Id other) const {
    return allows(other) && graph.may_link(anchor, other) && !known.has({anchor, other});
  }

  const Csr& known;  ///< an anchor's row lists those that may not
  const Allowed& allowed;
  LinkEnd role = LinkEnd::source;  ///< the anchor's
};

struct LinkSearchConfig {
  float popularity = 1;
  Index max_exact_pairs = kMaxExactPairs;  ///< a larger search reranks a shortlist
  Index shortlist = 50;                    ///< from each proposer, beside twice what is asked for
  Index max_hub_degree = 1000;  ///< a larger shared neighbour says almost nothing, at great cost
  IvfConfig index = {};
  bool index_alone = false;  ///< a large search returns what the index finds, as it scores it
};

/// Scores are log odds up to a calibration. It never changes, and any thread may use it.
class LinkPredictor {
 public:
  virtual ~LinkPredictor() = default;

  virtual const GraphView& graph() const = 0;

  /// `popularity` scales the part of a score that comes from how well linked each end is.
  virtual std::vector<float> link_scores(std::span<const Pair> pairs, float popularity,
                                         const Context& context) const = 0;
  /// The same scores, of each source against every node.
  virtual void link_rows(std::span<const Id> sources, float popularity, View scores,
                         const Context& context) const = 0;
  /// Those scores, nearly and up to a constant for each source, in a form that can be indexed.
  virtual FactorisedScore link_factors(float /*popularity*/, const Context&) const { return {}; }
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
};

}  // namespace graphkeel
