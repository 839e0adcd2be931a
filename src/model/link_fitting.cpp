#include "model/link_fitting.hpp"

#include "core/text.hpp"
#include "links/relations/fit_relation_stage.hpp"
#include "model/calibrating.hpp"

namespace graphkeel {
namespace {

/// On a plain graph with one kind of node, all that a reranker reads is walks. A quick fit does
/// without them, and so does a large graph whose scorer had no use for any.
bool is_worth_reranking(const GraphData& graph, const Predictor& first_stage, Effort effort) {
  if (!graph.plain()) return true;
  if (effort == Effort::quick) return false;
  return graph.bipartite() || graph.size() < kLargeGraph || first_stage.reads_paths();
}

/// Whether the link rate should move to the scores of the shipped model. It need not if it was
/// fitted last, and little was put back since. A reranker's survey is too expensive for that on a
/// larger graph.
bool needs_second_survey(const ModelData& model, const Stages& stages) {
  constexpr Index kMaxRerankedLinks = 25000;
  const Index links = stages.shipped->link_count();
  const Index held = std::ssize(stages.last.held.link_rows);
  if (model.graph->timed() || (held > 0 && 30 * held < links)) return false;
  return model.predictor->as<Reranker>() == nullptr || links <= kMaxRerankedLinks;
}

}  // namespace

FittedReranker reranker_for(const Stage& stage, const Predictor& first_stage,
                            const Settings& settings, const Context& context) {
  return fit_reranker(stage, first_stage, split_list(settings.text("without-features")),
                      settings.integer("seed"), context,
                      RerankerFitConfig::at(effort_of(settings)));
}

Tensors fit_last_parts(const Predictor& tuned, const Stage& stage, const Settings& settings,
                       bool reranks, bool record, const Context& context) {
  const Effort effort = effort_of(settings);
  if (!reranks || stage.held.links.empty() || !is_worth_reranking(*stage.graph, tuned, effort))
    return record ? calibrate(tuned, stage, effort, context) : Tensors();
  FittedReranker fitted = reranker_for(stage, tuned, settings, context);
  const Reranker reranker(stage.graph, {std::shared_ptr<void>(), &tuned}, fitted.tensors,
                          std::move(fitted.features));
  Tensors results = record ? calibrate(reranker, stage, effort, context) : Tensors();
  results.merge(fitted.tensors, kReranker);
  return results;
}

void move_link_rate(ModelData& model, const Stages& stages, Effort effort, const Context& context) {
  if (model.link_rate.empty() || !needs_second_survey(model, stages)) return;
  PairContext pairs(*model.graph, *model.predictor, context);
  model.link_rate = model.link_rate.moved_to(pairs, NegativeSampleConfig::at(effort));
}

void add_relation_stage(ModelData& model, const Settings& settings, Tensors& results,
                        const Context& context) {
  const FittedRelations fitted =
      fit_relation_stage(*model.graph, settings.integer("dim"), settings.integer("seed"), context,
                         RelationFitConfig::at(effort_of(settings)));
  model.relations = std::make_shared<const RelationStage>(model.graph, fitted.parts);
  results.set("relation_weights", model.tensors.vector<float>("relation_weights"));
  if (fitted.ranks.count < ValidationConfig().min_cases) return;
  results.set("cases/typed_links", std::vector{fitted.ranks.count});
  results.set("score/typed_links", std::vector{fitted.ranks.mrr()});
  results.set("baseline/typed_links/popularity", std::vector{fitted.baseline_ranks.mrr()});
}

}  // namespace graphkeel
