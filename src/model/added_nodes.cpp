#include "model/added_nodes.hpp"

#include <algorithm>

#include "embed/registry.hpp"
#include "graph/overlay.hpp"
#include "links/relations/relation_head.hpp"

namespace graphkeel {
namespace {

/// With what an addition changes beside the graph.
ModelData asked_about(ModelData model, const Addition& addition) {
  const Id old = model.graph->size();
  const auto between_old = [&](Pair ends) { return ordered(ends).second < old; };
  if (model.forecast) model.jobs.erase(Job::labels);  // it would not see the new events
  model.forecast.reset();
  model.first_asked = addition.nodes.size() > 0 ? old : 0;
  model.has_new_events = std::ranges::any_of(addition.links.ends, between_old) ||
                         std::ranges::any_of(addition.loops.ends, between_old);
  return model;
}

ModelData grown_by(const ModelData& model, const Addition& addition, const Context& context) {
  const GraphPtr whole = view_of(grown(*model.graph, addition));
  find_method(model.method).check(*whole, model.method);
  return with_more_nodes(asked_about(model, addition), whole, context);
}

const std::shared_ptr<const ModelData>& grown_model(const ModelData& model) {
  const LaidAddition& laid = *model.laid;
  return laid.grown.get([&] {
    ModelData whole = grown_by(*laid.base, laid.addition, model.context);
    whole.context = whole.context.silent();
    return std::make_shared<const ModelData>(std::move(whole));
  });
}

}  // namespace

ModelData with_more_nodes(ModelData model, const GraphPtr& grown, const Context& context) {
  model.graph = find_method(model.method).reads_dense_block ? grown : flattened(grown);
  model.tensors.erase_under(kPrepared);
  model.tensors.merge(model.predictor->with_new_nodes(*model.graph, context));
  open_predictor(model);
  if (model.relations) model.relations = model.relations->with_new_nodes(model.graph, context);
  return model;
}

ModelData with_addition(const std::shared_ptr<const ModelData>& model, Addition addition,
                        const Context& context) {
  if (!model->predictor->takes_overlays() || !model->jobs.contains(Job::links) ||
      !Overlay::suits(*model->graph, addition))
    return grown_by(*model, addition, context);
  ModelData extended = asked_about(*model, addition);
  extended.graph = laid_over(model->graph, addition);
  const auto laid = std::make_shared<LaidAddition>();
  laid->base = model;
  laid->addition = std::move(addition);
  extended.laid = laid;
  return extended;
}

ModelData with_unknown(const std::shared_ptr<const ModelData>& model, const UnknownIds& unknown) {
  if (unknown.names.size() == 0) return *model;
  Addition addition = model->laid ? model->laid->addition : Addition::none(*model->graph);
  addition.add_bare(unknown.names, unknown.types);
  ModelData extended =
      with_addition(model->laid ? model->laid->base : model, std::move(addition), model->context);
  extended.context = model->context;
  return extended;
}

ModelData for_links(ModelData model) {
  if (!model.laid) return model;
  const ModelData& base = *model.laid->base;
  model.pairs.scorer = model.laid->scorer.get([&] {
    PairScorer scorer{model.graph, base.predictor->over(model.graph, model.context)};
    if (const auto& reranker = base.pairs.scorer.reranker) {
      scorer.reranker = std::make_shared<const Reranker>(*reranker, model.graph, scorer.first_stage,
                                                         model.context);
    }
    return scorer;
  });
  return model;
}

ModelData with_grown_graph(const ModelData& model) {
  if (!model.laid) return model;
  ModelData whole = *grown_model(model);
  whole.context = model.context;
  return whole;
}

const std::shared_ptr<const ModelData>& ModelAccess::data(const Model& model) {
  return model.data_->laid ? grown_model(*model.data_) : model.data_;
}

}  // namespace graphkeel
