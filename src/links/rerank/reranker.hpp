// The second stage of keel's answers about plain links. See docs/keel.md.
#pragma once

#include "core/lazy.hpp"
#include "learn/search/candidates.hpp"
#include "learn/search/link_predictor.hpp"
#include "links/features/history_features.hpp"
#include "links/rerank/link_blend.hpp"
#include "links/rerank/pair_search.hpp"
#include "links/stack/ranking_network.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kReranker = "reranker/";
/// Of HistoryFeatures::tensors(), in a model and among those.
constexpr const char* kPreparedHistory = "prepared/history/";

struct RerankConfig {
  Index max_exact_pairs = 2'000'000;  ///< a larger graph's searches score only a shortlist
  Index shortlist = 200;              ///< or twice what is asked for
  Index large_shortlist = 100;        ///< what that falls to, by largeness()
};

/// What a reranker's members compute once for a graph.
struct PreparedMembers {
  /// The members' scores of pairs, whose features are the rows of `values`. It overwrites those.
  /// The first stage's are left at 0.
  Array<BlendInputs> scores(const RankingNetwork& network, std::span<const Pair> pairs, View values,
                            float popularity, const Context& context) const;

  std::shared_ptr<const HistoryFeatures> features;
  std::shared_ptr<const RankingMember> ranking = {};  ///< null without ranking vectors
};

/// Link scores that also read direction, weight and time: a blend of a first stage, a network and
/// perhaps ranking vectors.
class Reranker final : public LinkPredictor {
 public:
  /// `first_stage` has the pair_view() of `graph`. `members`, if given, are those of the graph and
  /// of `saved`.
  Reranker(GraphPtr graph, std::shared_ptr<const LinkPredictor> first_stage, const Tensors& saved,
           PreparedMembers members = {});
  /// Of a view that is laid_over() the graph of `base`, which must outlive it.
  Reranker(const Reranker& base, GraphPtr laid, std::shared_ptr<const LinkPredictor> first_stage,
           const Context& context);
  static Tensors tensors_of(const RankingNetwork& network, const LinkBlend& blend);

  const HistoryFeatures& features(const Context& context) const {
    return *members(context).features;
  }
  EmbeddedProposers proposers(const Context& context) const {
    return {first_.get(), members(context).ranking.get()};
  }

  /// For each anchor, a weighted sample of all that `rule` accepts, with scores. `embedded` has
  /// what the first stage proposes to each.
  std::vector<Array<SampledCandidate>> sample_negatives(std::span<const Id> anchors,
                                                        std::span<const Ranking> embedded,
                                                        const Eligibility& rule,
                                                        const Context& context) const;

  const GraphView& graph() const override { return *graph_; }
  Array<float> link_scores(std::span<const Pair> pairs, float popularity,
                           const Context& context) const override;
  void link_rows(std::span<const Id> sources, float popularity, View scores,
                 const Context& context) const override;
  std::vector<Ranking> best_links(std::span<const Id> anchors, Index count, const Eligibility& rule,
                                  const LinkSearchConfig& config,
                                  const Context& context) const override;

 private:
  const PreparedMembers& members(const Context& context) const;
  /// Whether to score all of a pool. It goes by the graph, and not by how many anchors are asked.
  bool scores_all(const LinkHistory& history, const CandidatePool& pool, Index listed,
                  Index max_pairs) const;
  /// Turns the first stage's scores into the final ones.
  void rescore(std::span<const Pair> pairs, float popularity, std::span<float> scores,
               const Context& context) const;

  GraphPtr graph_;
  std::shared_ptr<const LinkPredictor> first_;
  std::shared_ptr<const RankingNetwork> network_;
  LinkBlend blend_;
  Tensors prepared_;
  Tensors ranking_vectors_;
  Lazy<PreparedMembers> members_;
};

/// What scores the pairs of a graph: a method's predictor, below a reranker if it has one.
struct PairScorer {
  const LinkPredictor& predictor() const { return reranker ? *reranker : *first_stage; }

  GraphPtr graph;  ///< with the directions and times that the first stage's may lack
  std::shared_ptr<const LinkPredictor> first_stage;
  std::shared_ptr<const Reranker> reranker = {};
};

}  // namespace graphkeel
