#include "model/link_fitting.hpp"

#include <algorithm>

#include "embed/keel/keel.hpp"

namespace graphkeel {
namespace {

/// Whether the link rate should move to the scores of the shipped model. It need not if it was
/// fitted last, and little was put back since. A reranker's negative sample is too expensive for
/// that on a larger graph.
bool needs_second_sample(const ModelData& model, const HoldOut& folds) {
  constexpr Index kMaxRerankedLinks = 25000;
  if (model.graph->timed()) return false;
  const Index links = std::llround(model.graph->hubs().of_links(*model.graph));
  const Index held = std::ssize(folds.last.held.link_rows);
  if (held > 0 && 30 * held < links) return false;
  return !model.pairs.scorer.reranker || links <= kMaxRerankedLinks;
}

/// The head to keep, and then one for each half, which was not tuned on it.
std::vector<TunedLinkHead> tuned_heads(const LinkFitPlan& plan, std::span<const TestHalf> halves,
                                       const Context& context) {
  if (!plan.has_head) {
    TunedLinkHead own{
        .scorer = {plan.fold.graph,
                   find_method(plan.settings.text("method")).open(plan.seen, plan.snapshot)}};
    own.positives = own.scorer.predictor().link_scores(plan.fold.held.links.positives, 1, context);
    own.negatives = own.scorer.predictor().link_scores(plan.fold.held.links.negatives, 1, context);
    return {own, own};
  }
  std::vector<LinkFilter> tunings = {[](Pair) { return true; }};
  for (const TestHalf& half : halves)
    tunings.emplace_back([&](Pair link) { return half.tunes(link); });
  return fit_link_heads(
      {plan.fold, plan.seen, plan.snapshot, plan.settings, plan.reranks, plan.record, plan.kept},
      tunings, context);
}

}  // namespace

void fit_links(const LinkFitPlan& plan, ModelData& model, FitScores& scores,
               const Context& context) {
  const Fold& fold = plan.fold;
  const auto halves = plan.record ? TestHalf::of(fold, plan.has_head) : std::vector<TestHalf>();
  const std::vector<TunedLinkHead> heads = tuned_heads(plan, halves, context);
  const TunedLinkHead& kept = heads[0];
  model.tensors.erase_under(kLinkScorer);
  model.tensors.merge(kept.tensors);
  if (!plan.record) return;
  {
    const Phase phase = context.phase("links/test");
    std::vector<LinkTest::Entrant> entrants;
    for (const TunedLinkHead& head : std::span(heads).subspan(1))
      entrants.push_back({&head.scorer.predictor(), head.positives, head.negatives});
    for (const auto& [task, score] : LinkTest(fold, halves).scores(entrants, context))
      scores.tasks[task] = score;
  }
  const Phase phase = context.phase("links/calibration");
  model.pairs.platt = Calibration::fit(kept.positives, kept.negatives);
  PairContext pairs(kept.scorer, context);
  LinkRateConfig config = LinkRateConfig::at(effort_of(plan.settings));
  if (plan.kept != nullptr) config = config.for_warm_start();
  model.pairs.rate = LinkRate::fit(pairs, fold, kept.positives, config);
}

void move_link_rate(ModelData& model, const HoldOut& folds, Effort effort, const Context& context) {
  if (model.pairs.rate.empty() || !needs_second_sample(model, folds)) return;
  const Phase phase = context.phase("links/calibration");
  PairContext pairs(model.pairs.scorer, context);
  model.pairs.rate = model.pairs.rate.moved_to(pairs, NegativeSampleConfig::at(effort));
}

void add_relation_head(const FittedRelations& fitted, ModelData& model, FitScores& scores) {
  model.relations = std::make_shared<const RelationHead>(model.graph, fitted.parts);
  scores.relation_weights = model.tensors.vector<float>("relation_weights");
  const RankTally ranks = total_of(fitted.ranks);
  if (ranks.count < ValidationConfig().min_cases) return;
  scores.tasks[ScoredTask::typed_links] = {ranks.count, ranks.mrr()};
  scores.baselines[ScoredTask::typed_links]["popularity"] = total_of(fitted.baseline_ranks).mrr();
  for (const auto& [relation, own] : fitted.ranks) {
    scores.relations.push_back({model.graph->schema.relations[relation].name, own.count, own.mrr(),
                                fitted.baseline_ranks.at(relation).mrr()});
  }
  std::ranges::stable_sort(scores.relations, std::greater(), &RelationScore::cases);
}

}  // namespace graphkeel
