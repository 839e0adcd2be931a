// A model's vectors, and the models that are derived from it.
#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "embed/registry.hpp"
#include "ingest/graph/read_graph.hpp"
#include "links/relations/relation_head.hpp"
#include "links/rerank/reranker.hpp"
#include "model/model_data.hpp"

namespace graphkeel {
namespace {

void warn_about_unknown_nodes(const ModelData& model, const Context& context) {
  constexpr std::size_t kNamed = 20;
  const ConstView vectors = model.predictor->embeddings();
  std::vector<Id> unknown = all_ids(vectors.rows, model.first_asked);
  std::erase_if(unknown, [&](Id node) {
    return std::any_of(vectors.row(node), vectors.row(node + 1),
                       [](float value) { return value != 0; });
  });
  if (unknown.empty()) return;
  const auto named = std::span(unknown).first(std::min(unknown.size(), kNamed));
  context.warn(
      fmt::format("{} got a zero vector, having no attribute that the model knows and no "
                  "link to a node that it knows: {}{}",
                  counted(std::ssize(unknown), "new node"), join(model.graph->nodes.text_of(named)),
                  unknown.size() > kNamed ? ", ..." : "."));
}

}  // namespace

const LinkHead& ModelData::links() const {
  if (relations) return *relations;
  return pairs;
}

ConstView vectors_of(const ModelData& model) {
  if (!model.predictor) require_job(model, Job::vectors);
  return model.predictor->embeddings();
}

void open_predictor(ModelData& model) {
  model.predictor = find_method(model.method).open(model.graph, model.tensors);
  model.pairs.scorer = {model.graph, model.predictor};
  model.pairs.first_new = model.tensors.span<Id>("trained_nodes", 1)[0];
  Tensors reranker = model.tensors.under(kReranker);
  if (reranker.all().empty()) return;
  if (!model.predictor->audits()) fail("{} has no reranker.", model.method);
  reranker.merge(model.tensors.under(kPreparedHistory), kPreparedHistory);
  model.pairs.scorer.reranker =
      std::make_shared<const Reranker>(model.graph, model.predictor, reranker);
}

ModelData with_more_nodes(const ModelData& model, GraphPtr grown, const Context& context) {
  ModelData extended = model;
  if (model.forecast) extended.jobs.erase(Job::labels);  // it would not see the new events
  extended.forecast.reset();
  const Id old = model.graph->size();
  extended.first_asked = grown->size() > old ? old : 0;
  const auto between_old = [&](Pair ends) { return ordered(ends).second < old; };
  extended.has_new_events =
      grown->timed() && std::ranges::count_if(grown->links.ends, between_old) +
                                std::ranges::count_if(grown->loops.ends, between_old) >
                            model.graph->links.size() + model.graph->loops.size();
  extended.graph =
      find_method(model.method).reads_dense_block ? std::move(grown) : flattened(grown);
  extended.tensors.erase_under(kPrepared);
  extended.tensors.merge(model.predictor->with_new_nodes(*extended.graph, context));
  open_predictor(extended);
  if (model.relations)
    extended.relations = model.relations->with_new_nodes(extended.graph, context);
  return extended;
}

std::vector<std::string> Model::nodes() const {
  return data_->graph->nodes.text_of(all_ids(data_->graph->size()));
}

Vectors Model::embeddings() const {
  const ConstView vectors = vectors_of(*data_);
  return {{data_, vectors.data}, vectors.rows, vectors.cols};
}

Table Model::embed() const {
  const Id first = data_->first_asked;
  const ConstView vectors = vectors_of(*data_);
  return {{{"node", data_->graph->nodes.text_of(all_ids(vectors.rows, first))},
           {"e", Vectors{{data_, vectors.row(first)}, vectors.rows - first, vectors.cols}}}};
}

Model Model::with_new_nodes(const NewNodes& nodes, const Options& options,
                            const Monitor& monitor) const {
  if (!data_->predictor)
    fail<UsageError>(
        "This model reads whole tables, and so takes no new nodes or links. Give today's tables "
        "with --graph.");
  const Context context(data_->context.threads(), monitor);
  auto grown = view_of(read_new_nodes(*data_->graph, nodes, options, context));
  find_method(data_->method).check(*grown, data_->method);
  ModelData extended = with_more_nodes(*data_, std::move(grown), context);
  if (extended.first_asked > 0) warn_about_unknown_nodes(extended, context);
  return ModelAccess::wrap(std::move(extended));
}

Model Model::with_threads(int threads, const Monitor& monitor) const {
  if (threads < 0 || threads > kMaxThreads)
    fail<UsageError>("--threads must be between 0 and {}, not {}.", kMaxThreads, threads);
  ModelData copy = *data_;
  copy.context = Context(threads, monitor);
  return ModelAccess::wrap(std::move(copy));
}

}  // namespace graphkeel
