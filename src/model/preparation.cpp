// Opening a model so that its first request is as quick as any other.
#include "graph/overlay.hpp"
#include "graphkeel/error.hpp"
#include "model/added_nodes.hpp"
#include "model/answers/answers.hpp"
#include "model/answers/label_answers.hpp"
#include "model/answers/link_answers.hpp"

namespace graphkeel {
namespace {

/// A head prepares what a request needs when it is first asked, so this asks it.
void prepare_links(const ModelData& model) {
  const GraphView& graph = *model.graph;
  if (graph.links.empty()) return;
  const Query query{.top = 1,
                    .node = std::string(graph.nodes[triple_at(graph, 0).source]),
                    .explain = true,
                    .probability = model.links().has_measured_probabilities()};
  ModelData quiet = model;
  quiet.context = model.context.quiet();
  ModelAccess::wrap(std::move(quiet)).predict_links(query);
}

/// Likewise, for a new node with one link, and for one without any.
void prepare_overlays(const std::shared_ptr<const ModelData>& model) {
  const GraphView& graph = *model->graph;
  if (graph.links.empty() || !model->predictor->takes_overlays()) return;
  const auto [source, target] = graph.as_given(graph.links.ends[0]);
  Names names;
  for (const char* name : {"linked", "bare"}) names.add(name);
  Addition addition = Addition::none(graph);
  addition.add_bare(names, Array(graph.node_type.empty() ? 0 : 2, graph.type_of(source)));
  addition.links.ends = {graph.directed() ? Pair{graph.size(), target}
                                          : Pair{target, graph.size()}};
  if (graph.timed()) addition.links.times = {graph.time_range().first};
  if (!Overlay::suits(graph, addition)) return;
  best_links(for_links(with_addition(model, std::move(addition), model->context)),
             all_ids(graph.size() + 2, graph.size()), 1);
}

void prepare_heads(const std::shared_ptr<const ModelData>& model, bool with_slow_ones) {
  if (!model->predictor) return;
  if (model->jobs.contains(Job::links)) prepare_links(*model);
  if (!with_slow_ones) return;
  if (model->jobs.contains(Job::links)) prepare_overlays(model);
  if (model->jobs.contains(Job::labels) && !model->forecast &&
      (model->graph->has_quantity() || model->graph->labels.count() > 0))
    prepare_labels(*model);
}

}  // namespace

void Model::prepare() const {
  const ModelCall call(*this);
  prepare_heads(data_->laid ? data_->laid->base : data_, true);
}

void prepare_as_loaded(const Model& model) {
  constexpr Id kMostNodes = 200'000;  // beyond which the slow heads take many seconds
  const ModelCall call(model);
  const ModelPtr& data = ModelAccess::data(model);
  try {
    prepare_heads(data, data->graph->size() <= kMostNodes);
  } catch (const InputError&) {
    return;  // a damaged head must not keep the others shut, and its own request will say so
  }
}

Model load(const std::filesystem::path& path, bool prepare) {
  Model model = open_model_file(path);
  if (prepare) prepare_as_loaded(model);
  return model;
}

}  // namespace graphkeel
