#include "links/rerank/fit_link_head.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "embed/keel/keel.hpp"
#include "embed/keel/predict/keel_model.hpp"
#include "links/rerank/query_sampler.hpp"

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
        mixes_(tunings.size()),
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
    const GraphData& pairs = *plan_.pairs;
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
      heads_[h].predictor = open_keel_with(plan_.pairs, std::move(model), values_);
      std::ranges::copy(weights_[h].used(), std::back_inserter(used_));
    }
    std::ranges::sort(used_);
    used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
  }

  /// On a plain graph with one kind of node, all that a reranker reads is walks. A quick fit does
  /// without them, and so does one whose scorer had no use for any.
  bool is_worth_reranking() const {
    if (!graph_.plain()) return true;
    return effort_ != Effort::quick && (graph_.bipartite() || heads_[0].predictor->reads_paths());
  }

  /// heads x pairs.
  std::vector<std::vector<StageScores>> member_scores(std::span<const Pair> pairs) const {
    const Matrix values = values_->of(pairs, used_, context_);
    std::vector<StageScores> shared(pairs.size());
    if (reranker_) {
      const HistoryFeatures& features = *reranker_->features;
      const std::vector<float> own =
          reranker_->network.scores(features.of(pairs, context_), context_);
      for (std::size_t p = 0; p < pairs.size(); ++p)
        shared[p] = {0, own[p], is_cold(features.history(), pairs[p])};
    }
    std::vector all(count(), shared);
    for (Index h = 0; h < count(); ++h) {
      const PairMix scorer{weights_[h]};
      for (Index p = 0; p < values.rows(); ++p) all[h][p].first = scorer(values.row(p), used_);
    }
    return all;
  }

  /// For each head, the queries with the positives that may tune it.
  std::vector<std::vector<MixExample>> blend_examples(std::span<const QueryPairs> queries) const {
    std::vector<std::vector<MixExample>> examples(count());
    for_batches(queries, [&](std::span<const QueryPairs> batch, std::span<const Pair> pairs) {
      const auto scores = member_scores(pairs);
      for (Index h = 0; h < count(); ++h) {
        Index first = 0;
        for (const QueryPairs& query : batch) {
          MixExample example;
          for (Index k = 0; k < std::ssize(query.pairs); ++k) {
            if (k < query.right && !tunings_[h](query.pairs[k])) continue;
            example.right += k < query.right ? 1 : 0;
            example.scores.push_back(scores[h][first + k]);
            example.counts.push_back(query.counts[k]);
          }
          first += std::ssize(query.pairs);
          if (example.right > 0) examples[h].push_back(std::move(example));
        }
      }
    });
    return examples;
  }

  void add_rerankers() {
    const RerankerFitConfig config = RerankerFitConfig::at(effort_);
    const FittedReranker& reranker =
        reranker_.emplace(fit_reranker(plan_.fold.graph, left_out_, true, seed_, context_, config));
    const Phase phase = context_.phase("links/blend");
    const auto examples = blend_examples(
        sample_queries(*reranker.features, plan_.fold.held_links(), heads_[0].predictor.get(),
                       config.mix_queries, Random(seed_, "reranker mix"), config, context_));
    const StageMixConfig mixing{.hinged = graph_.plain() && !graph_.bipartite(),
                                .with_cold_offset = std::ranges::count(left_out_, "unlinked") == 0};
    context_.for_each(count(), 1, [&](Index h) {
      mixes_[h] = StageMix::fit(examples[h], mixing);
      const Tensors own = Reranker::tensors_of(reranker.network, mixes_[h]);
      heads_[h].tensors.merge(own, kReranker);
      heads_[h].predictor = std::make_shared<const Reranker>(plan_.fold.graph, heads_[h].predictor,
                                                             own, reranker.features);
    });
  }

  void score_held_links() {
    const Phase phase = context_.phase("links/test");
    const LabelledPairs& held = plan_.fold.held.links;
    for (const auto& [pairs, scores] : {std::pair(&held.positives, &TunedLinkHead::positives),
                                        {&held.negatives, &TunedLinkHead::negatives}}) {
      const auto members = member_scores(*pairs);
      for (Index h = 0; h < count(); ++h) {
        for (const StageScores each : members[h])
          (heads_[h].*scores).push_back(reranker_ ? mixes_[h].of(each) : each.first);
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
  std::vector<StageMix> mixes_;
  std::vector<TunedLinkHead> heads_;
};

}  // namespace

std::vector<TunedLinkHead> fit_link_heads(const LinkHeadPlan& plan,
                                          std::span<const LinkFilter> tunings,
                                          const Context& context) {
  return LinkHeadFitter(plan, tunings, context).fit();
}

Tensors untuned_reranker(const GraphPtr& graph, const Settings& settings, const Context& context) {
  const FittedReranker fitted =
      fit_reranker(graph, left_out_features(settings), false, settings.integer("seed"), context,
                   RerankerFitConfig::at(effort_of(settings)));
  return Reranker::tensors_of(fitted.network, {});
}

}  // namespace graphkeel
