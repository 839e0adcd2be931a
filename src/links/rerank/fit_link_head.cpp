#include "links/rerank/fit_link_head.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "embed/keel/keel.hpp"
#include "embed/keel/predict/keel_model.hpp"
#include "graph/link_lists.hpp"
#include "links/rerank/fit_reranker.hpp"
#include "links/rerank/pair_search.hpp"
#include "links/stack/query_sampler.hpp"

namespace graphkeel {

namespace {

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

  void fit_scorers() {
    const Phase phase = context_.phase("links/scorer");
    const GraphView& pairs = *plan_.pairs;
    const std::vector<Id> features = link_features_for(pairs, left_out_);
    values_ = std::make_shared<const PairFeatures>(
        KeelModel(plan_.embedding, pairs).pair_features(pairs, features, {}, context_));
    std::vector<Pair> unseen = plan_.fold.held.links.positives;  // not a reply or a repeat
    std::erase_if(unseen, [&](Pair link) { return pairs.linked(link); });
    if (!unseen.empty()) {
      const ScorerExamples examples(pairs, *values_, features, unseen, seed_, context_,
                                    LinkScorerConfig::at(effort_, pairs));
      context_.for_each(count(), 1, [&](Index h) { weights_[h] = examples.fit(tunings_[h]); });
    }

    Tensors prepared;
    if (pairs.size() >= kPreparedNodes && effort_ != Effort::quick) {
      // Once, for this fold and for the model, whose vectors hardly differ.
      prepared.set(kIndexCells, cut_into_cells(values_->factors({weights_[0]}),
                                               all_ids(pairs.size()), context_));
    }
    for (Index h = 0; h < count(); ++h) {
      heads_[h].tensors = prepared;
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

  /// On a plain graph with one kind of node, all that a reranker reads is walks. A quick fit does
  /// without them, and so does one whose scorer had no use for any.
  bool is_worth_reranking() const {
    if (!graph_.plain()) return true;
    return effort_ != Effort::quick &&
           (graph_.bipartite() || heads_[0].scorer.first_stage->reads_paths());
  }

  /// heads x pairs. `network` has the network's score of each pair, or is empty if there is none.
  std::vector<std::vector<BlendInputs>> member_scores(std::span<const Pair> pairs,
                                                      std::span<const float> network) const {
    std::vector<BlendInputs> shared(pairs.size());
    for (std::size_t p = 0; p < network.size(); ++p)
      shared[p] = {0, network[p], is_cold(reranker_.value().features->history(), pairs[p])};
    const Matrix values = values_->of(pairs, used_, context_);
    std::vector all(count(), shared);
    for (Index h = 0; h < count(); ++h) {
      const PairMix scorer{weights_[h]};
      for (Index p = 0; p < values.rows(); ++p) all[h][p].first = scorer(values.row(p), used_);
    }
    return all;
  }

  void add_rerankers() {
    const RerankerFitConfig config = RerankerFitConfig::at(effort_);
    const Split split(plan_.fold, reranker_folds(graph_, true, config), seed_);
    const FittedReranker& reranker =
        reranker_.emplace(fit_reranker(split, left_out_, true, seed_, context_, config));

    const Phase phase = context_.phase("links/blend");
    const Fold& tune = split.tune();
    std::vector<Rows> queries;
    std::vector<float> network;
    // The first stage can know a node without links, so those take part here.
    QuerySampler(tune, predictable_nodes(graph_),
                 pair_searches(*reranker.features, heads_[0].scorer.first_stage.get(), context_),
                 Random(seed_, "reranker mix"))
        .sample(tune.links, config.blend_queries, config.incoming_share,
                [&](Index, const Rows& rows, View values) {
                  queries.push_back(rows);
                  std::ranges::copy(reranker.network.scores(values, context_),
                                    std::back_inserter(network));
                });
    const auto inputs = member_scores(pairs_of(queries), network);
    const LinkBlendConfig blending{
        .hinged = graph_.plain() && !graph_.bipartite(),
        .with_cold_offset = std::ranges::count(left_out_, "unlinked") == 0};
    context_.for_each(count(), 1, [&](Index h) {
      blends_[h] = LinkBlend::fit(queries, inputs[h], tunings_[h], blending);
      const Tensors own = Reranker::tensors_of(reranker.network, blends_[h]);
      heads_[h].tensors.merge(own, kReranker);
      PairScorer& scorer = heads_[h].scorer;
      scorer.reranker = std::make_shared<const Reranker>(scorer.graph, scorer.first_stage, own,
                                                         reranker.features);
    });
  }

  void score_held_links() {
    const Phase phase = context_.phase("links/test");
    const LabelledPairs& held = plan_.fold.held.links;
    for (const auto& [pairs, scores] : {std::pair(&held.positives, &TunedLinkHead::positives),
                                        {&held.negatives, &TunedLinkHead::negatives}}) {
      std::vector<float> network;
      if (reranker_)
        network = reranker_->network.scores(reranker_->features->of(*pairs, context_), context_);
      const auto members = member_scores(*pairs, network);
      for (Index h = 0; h < count(); ++h) {
        for (const BlendInputs each : members[h])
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
  std::vector<Id> used_;  // the scorer's features that any head weighs
  std::optional<FittedReranker> reranker_;
  // A head each.
  std::vector<PairWeights> weights_;
  std::vector<LinkBlend> blends_;
  std::vector<TunedLinkHead> heads_;
};

}  // namespace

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
