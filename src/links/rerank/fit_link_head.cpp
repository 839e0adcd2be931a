#include "links/rerank/fit_link_head.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "core/journal.hpp"
#include "core/largeness.hpp"
#include "core/text.hpp"
#include "embed/keel/keel.hpp"
#include "embed/keel/predict/keel_model.hpp"
#include "graph/link_lists.hpp"
#include "graph/windows.hpp"
#include "links/rerank/fit_reranker.hpp"
#include "links/rerank/newcomers.hpp"
#include "links/rerank/pair_search.hpp"
#include "links/stack/query_sampler.hpp"

namespace graphkeel {

namespace {

/// Among a reranker's tensors, KeptNetwork::time.
constexpr const char* kNetworkTime = "network_time";

std::vector<std::string> left_out_features(const Settings& settings) {
  return split_list(settings.text("without-features"));
}

class LinkHeadFitter {
 public:
  LinkHeadFitter(const LinkHeadPlan& plan, std::span<const LinkFilter> tunings,
                 const Context& context)
      : plan_(plan),
        graph_(*plan.fold.graph),
        tunings_(tunings),
        context_(context),
        effort_(effort_of(plan.settings)),
        seed_(plan.settings.integer("seed")),
        left_out_(left_out_features(plan.settings)),
        weights_(tunings.size(), PairWeights(plan.embedding.under(kLinkScorer))),
        blends_(tunings.size()),
        heads_(tunings.size()) {}

  std::vector<TunedLinkHead> fit() && {
    fit_scorers();
    if (plan_.reranks && is_worth_reranking()) add_rerankers();
    if (plan_.scores) score_held_links();
    return std::move(heads_);
  }

 private:
  Index count() const { return std::ssize(tunings_); }

  /// Whether an earlier blend shows that the scorer hardly counts, so that little is left to tune.
  bool is_rough() const { return plan_.kept != nullptr && !plan_.kept->leans_on_first_stage; }

  /// Each head's `weights/H/`, and the tensors that are `shared/` by all.
  Tensors tune_scorers(const Array<Id>& features) {
    const GraphView& pairs = *plan_.pairs;
    Array<Pair> unseen = plan_.fold.held.links.positives;  // not a reply or a repeat
    std::erase_if(unseen, [&](Pair link) { return pairs.linked(link); });
    if (!unseen.empty()) {
      const ScorerExamples examples(
          pairs, *values_, features, unseen, seed_, context_,
          LinkScorerConfig::at(is_rough() ? Effort::quick : effort_, pairs));
      context_.for_each(count(), 1, [&](Index h) { weights_[h] = examples.fit(tunings_[h]); });
    }

    Tensors tuned;
    for (Index h = 0; h < count(); ++h)
      tuned.merge(weights_[h].tensors(), fmt::format("weights/{}/", h));
    if (pairs.size() >= kPreparedNodes && effort_ != Effort::quick) {
      // Once, for this fold and for the model, whose vectors hardly differ.
      tuned.set(std::string("shared/") + kIndexCells,
                cut_into_cells(values_->factors({weights_[0]}, context_), all_ids(pairs.size()),
                               context_));
    }
    return tuned;
  }

  void fit_scorers() {
    const Phase phase = context_.phase("links/scorer");
    const GraphView& pairs = *plan_.pairs;
    const Array<Id> features = link_features_for(pairs, left_out_);
    values_ = std::make_shared<const PairFeatures>(
        KeelModel(plan_.embedding, pairs).pair_features(pairs, features, {}, context_));
    const Tensors tuned =
        resumable(context_, "links/scorer", [&] { return tune_scorers(features); });
    for (Index h = 0; h < count(); ++h) {
      weights_[h] = PairWeights(tuned.under(fmt::format("weights/{}/", h)));
      heads_[h].tensors = tuned.under("shared/");
      heads_[h].tensors.merge(weights_[h].tensors(), kLinkScorer);
      Tensors model = plan_.embedding;
      model.erase_under(kLinkScorer);
      model.merge(heads_[h].tensors);
      heads_[h].scorer = {plan_.fold.graph, open_keel_with(plan_.pairs, std::move(model), values_)};
      std::ranges::copy(weights_[h].used(), std::back_inserter(used_));
    }
    std::ranges::sort(used_);
    used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
  }

  /// On a plain graph with one kind of node, all that a reranker reads is walks. A fit does without
  /// them if its scorer had no use for any. A quick one reranks a plain graph only for the sake of
  /// ranking vectors.
  bool is_worth_reranking() const {
    if (!graph_.plain()) return true;
    if (effort_ == Effort::quick) return RankingMember::suits(graph_, plan_.settings);
    return graph_.bipartite() || heads_[0].scorer.first_stage->reads_paths();
  }

  /// heads x pairs: the `shared` scores of the reranker's members, with each head's first stage.
  std::vector<Array<BlendInputs>> member_scores(std::span<const Pair> pairs,
                                                const Array<BlendInputs>& shared) const {
    const Matrix values = values_->of(pairs, used_, context_);
    std::vector all(count(), shared);
    for (Index h = 0; h < count(); ++h) {
      const PairMix scorer{weights_[h]};
      for (Index p = 0; p < values.rows(); ++p) all[h][p].first = scorer(values.row(p), used_);
    }
    return all;
  }

  FittedReranker reranker_with(const Tensors& network, const GraphPtr& graph) const {
    const Phase phase = context_.phase("links/features");
    FittedReranker kept{RankingNetwork(network)};
    kept.features = std::make_shared<const HistoryFeatures>(graph, kept.network.features, context_);
    return kept;
  }

  void add_rerankers() {
    const RerankerFitConfig config = RerankerFitConfig::at(effort_);
    const bool ranks = RankingMember::suits(graph_, plan_.settings);
    // The vectors and one walk are nearly all that a quick network would learn of two sides.
    const bool walk_alone =
        effort_ == Effort::quick && ranks && graph_.bipartite() && !graph_.timed();
    const Split split(plan_.fold, walk_alone ? 0 : reranker_folds(graph_, true, config), seed_);
    const Fold& tune = split.tune();
    resumable(
        context_, "links/network",
        [&] {
          reranker_ = plan_.kept != nullptr ? reranker_with(plan_.kept->network, tune.graph)
                      : walk_alone          ? walk_reranker(tune.graph, context_)
                                   : fit_reranker(split, left_out_, true, seed_, context_, config);
        },
        [&] { return reranker_->network.tensors(); },
        [&](const Tensors& saved) { reranker_ = reranker_with(saved, tune.graph); });
    const FittedReranker& reranker = reranker_.value();
    members_ = {reranker.features};
    Tensors vectors;
    if (ranks) {
      vectors = resumable(context_, "links/vectors", [&] {
        return RankingMember::train(*tune.graph, plan_.settings, context_);
      });
      members_.ranking = std::make_shared<const RankingMember>(tune.graph, vectors, context_);
    }

    const Phase phase = context_.phase("links/blend");
    std::vector<Rows> queries;
    Array<BlendInputs> shared;
    // The first stage can know a node without links, so those take part here.
    QuerySampler(
        tune, predictable_nodes(graph_),
        pair_searches(*reranker.features,
                      {heads_[0].scorer.first_stage.get(), members_.ranking.get()}, context_),
        Random(seed_, "reranker mix"), context_)
        .sample(tune.links,
                ranks ? config.ranked_blend_queries : config.blend_queries / (is_rough() ? 3 : 1),
                config.incoming_share, [&](Index, const Rows& rows, View values) {
                  queries.push_back(rows);
                  std::ranges::copy(
                      members_.scores(reranker.network, pairs_of({&rows, 1}), values, 1, context_),
                      std::back_inserter(shared));
                });
    const auto inputs = member_scores(pairs_of(queries), shared);
    const LinkBlendConfig blending{
        .may_hinge = graph_.plain() && !graph_.bipartite(),
        .on_shortlists = ranks,
        .with_network = !walk_alone,
        .simpler_cost = graph_.timed() || !tune.taught.links.empty()
                            ? 0
                            : config.simpler_cost * largeness(graph_.link_count() / 8),
        .simple_has_first = !ranks || graph_.attributes.count() > 0,
        .with_cold_offset = std::ranges::count(left_out_, "unlinked") == 0,
        .knows_newcomers = hides_links_of_newcomers(plan_.fold)};
    const RankingNetwork alone = reranker.network.best_feature_alone();
    context_.for_each(count(), 1, [&](Index h) {
      blends_[h] = LinkBlend::fit(queries, inputs[h], tunings_[h], blending);
      if (graph_.timed()) {
        blends_[h].set_newcomer_offsets({0, 0});
        blends_[h].set_newcomer_offsets(newcomer_offsets(tune, *reranker_of(h, vectors), context_));
      }
      heads_[h].scorer.reranker = reranker_of(h, vectors);
      // Without the network, the model computes no other feature than the best.
      const RankingNetwork& network = blends_[h].uses_network() ? reranker.network : alone;
      heads_[h].tensors.merge(tensors_of(network, h, vectors), kReranker);
    });
  }

  Tensors tensors_of(const RankingNetwork& network, Index head, const Tensors& vectors) const {
    Tensors own = Reranker::tensors_of(network, blends_[head]);
    if (blends_[head].uses_ranking_vectors()) own.merge(vectors, kRankingVectors);
    if (graph_.timed()) {
      own.set(kNetworkTime,
              Array{plan_.kept != nullptr ? plan_.kept->time
                                          : last_shown_time(graph_) + plan_.fold.taught.span});
    }
    return own;
  }

  /// On the fold's graph.
  std::shared_ptr<const Reranker> reranker_of(Index head, const Tensors& vectors) const {
    PreparedMembers members = members_;
    if (!blends_[head].uses_ranking_vectors()) members.ranking.reset();
    const PairScorer& scorer = heads_[head].scorer;
    return std::make_shared<const Reranker>(scorer.graph, scorer.first_stage,
                                            tensors_of(reranker_.value().network, head, vectors),
                                            std::move(members));
  }

  void score_held_links() {
    const Phase phase = context_.phase("links/test");
    const LabelledPairs& held = plan_.fold.held.links;
    for (const auto& [pairs, scores] : {std::pair(&held.positives, &TunedLinkHead::positives),
                                        {&held.negatives, &TunedLinkHead::negatives}}) {
      const auto members = member_scores(
          *pairs, reranker_ ? members_.scores(reranker_->network, *pairs,
                                              members_.features->of(*pairs, context_), 1, context_)
                            : Array<BlendInputs>(pairs->size()));
      for (Index h = 0; h < count(); ++h) {
        for (const BlendInputs& each : members[h])
          (heads_[h].*scores).push_back(reranker_ ? blends_[h].of(each) : each.first);
      }
    }
  }

  const LinkHeadPlan& plan_;
  const GraphData& graph_;
  std::span<const LinkFilter> tunings_;
  const Context& context_;
  Effort effort_;
  std::uint64_t seed_;
  std::vector<std::string> left_out_;
  std::shared_ptr<const PairFeatures> values_;
  Array<Id> used_;  // the scorer's features that any head weighs
  std::optional<FittedReranker> reranker_;
  PreparedMembers members_;  // on the fold's graph
  // A head each.
  std::vector<PairWeights> weights_;
  std::vector<LinkBlend> blends_;
  std::vector<TunedLinkHead> heads_;
};

}  // namespace

std::optional<KeptNetwork> KeptNetwork::of(const Tensors& reranker, const Fold& fold,
                                           const Settings& settings) {
  constexpr double kMostUnseen = 0.5;  // of the events
  if (!reranker.has(kNetworkTime)) return {};
  const LinkBlend blend(reranker);
  KeptNetwork kept{reranker, reranker.span<double>(kNetworkTime, 1)[0],
                   blend.leans_on_first_stage()};
  const GraphData& graph = *fold.graph;
  const auto was_seen = [&](Id row) { return graph.links.time(row) <= kept.time; };
  const auto is_left_out = [left_out = left_out_features(settings)](Id feature) {
    return std::ranges::count(left_out, history_feature_table()[feature].name) > 0;
  };
  if (!blend.uses_network() || std::ranges::any_of(fold.held.link_rows, was_seen) ||
      std::ranges::any_of(RankingNetwork(reranker).features, is_left_out) ||
      share_of_events_after(graph, kept.time) > kMostUnseen)
    return {};
  return kept;
}

std::vector<TunedLinkHead> fit_link_heads(const LinkHeadPlan& plan,
                                          std::span<const LinkFilter> tunings,
                                          const Context& context) {
  return LinkHeadFitter(plan, tunings, context).fit();
}

Tensors untuned_reranker(const GraphPtr& graph, const Settings& settings, const Context& context) {
  const RerankerFitConfig config = RerankerFitConfig::at(effort_of(settings));
  const std::uint64_t seed = settings.integer("seed");
  const Split split(Fold{graph}, reranker_folds(*graph, false, config), seed);
  const FittedReranker fitted =
      fit_reranker(split, left_out_features(settings), false, seed, context, config);
  return Reranker::tensors_of(fitted.network, {});
}

}  // namespace graphkeel
