// The second stage of every answer about links. See docs/keel.md.
#pragma once

#include "core/lazy.hpp"
#include "links/rerank/link_search.hpp"
#include "links/rerank/ranking_network.hpp"
#include "links/rerank/shortlist.hpp"
#include "links/rerank/stage_mix.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kReranker = "reranker/";
/// Of HistoryFeatures::tensors(), in a model and among those.
constexpr const char* kPreparedHistory = "prepared/history/";

struct RerankConfig {
  Index max_exact_pairs = 2'000'000;  ///< a larger search scores only a shortlist
  Index shortlist = 200;              ///< or twice what is asked for
  Index large_shortlist = 100;        ///< what that falls to, by largeness()
  Index embedded = 40;  ///< what the first stage proposes, or as many as are asked for
};

/// A predictor whose link scores also read direction, weight and time. The first stage answers all
/// other questions.
class Reranker final : public FittedPredictor, public LinkAuditor, public ProbeFitter {
 public:
  /// `first_stage` has the pair_view() of `graph`. `features`, if given, are those of the graph and
  /// the network.
  Reranker(GraphPtr graph, std::shared_ptr<const Predictor> first_stage, const Tensors& saved,
           std::shared_ptr<const HistoryFeatures> features = {});

  static Tensors tensors_of(const RankingNetwork& network, const StageMix& mix);

  const Predictor& first_stage() const { return *first_; }
  const HistoryFeatures& features(const Context& context) const;

  /// For each anchor, the `count` best links that `rule` allows.
  std::vector<Ranking> search(std::span<const Id> anchors, Index count, const Eligibility& rule,
                              const LinkSearchConfig& config, const Context& context) const;

  /// For each anchor, scored candidates that stand for all that `rule` allows. `embedded` has
  /// what the first stage proposes to each.
  std::vector<std::vector<SampledCandidate>> sample_negatives(std::span<const Id> anchors,
                                                              std::span<const Ranking> embedded,
                                                              const Eligibility& rule,
                                                              const Context& context) const;

  const GraphData& graph() const override { return *graph_; }
  ConstView embeddings() const override { return first_->embeddings(); }
  std::vector<float> link_scores(std::span<const Pair> pairs, float popularity,
                                 const Context& context) const override;
  void link_rows(std::span<const Id> sources, float popularity, View scores,
                 const Context& context) const override;
  FactorisedScore link_factors(float popularity, const Context& context) const override {
    return first_->link_factors(popularity, context);
  }
  std::vector<float> attribute_scores(std::span<const Pair> cells,
                                      const Context& context) const override {
    return first_->attribute_scores(cells, context);
  }
  void attribute_rows(std::span<const Id> nodes, View scores,
                      const Context& context) const override {
    first_->as<FittedPredictor>()->attribute_rows(nodes, scores, context);
  }
  Matrix label_probabilities(const Context& context) const override {
    return first_->label_probabilities(context);
  }
  Tensors with_new_nodes(const GraphData& grown, const Context& context) const override;
  /// Each row has the values of its pair.
  LinkAudit audit(const Context& context) const override;
  Tensors probes(const Context& context) const override;

 private:
  /// Turns the first stage's scores into the final ones.
  void rescore(std::span<const Pair> pairs, float popularity, std::span<float> scores,
               const Context& context) const;

  GraphPtr graph_;
  std::shared_ptr<const Predictor> first_;
  RankingNetwork network_;
  StageMix mix_;
  Tensors prepared_;
  Lazy<std::shared_ptr<const HistoryFeatures>> features_;
};

/// Whether either end has no link.
bool is_cold(const LinkHistory& history, Pair pair);

/// For each anchor, the `count` unlinked nodes that the first stage ranks highest, roughly.
std::vector<Ranking> embedded_proposals(const Predictor& first_stage, const LinkHistory& history,
                                        std::span<const Id> anchors, Index count,
                                        const Allowed& allowed, const Context& context,
                                        LinkSearchConfig config = {});

}  // namespace graphkeel
