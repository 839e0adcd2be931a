// A model's vectors, and the models that are derived from it.
#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "embed/registry.hpp"
#include "ingest/graph/read_graph.hpp"
#include "links/relations/relation_head.hpp"
#include "links/rerank/reranker.hpp"
#include "model/added_nodes.hpp"
#include "model/answers/answer_cache.hpp"
#include "model/answers/answers.hpp"

namespace graphkeel {
namespace {

bool has_zero_vector(const ModelData& model, Id node) {
  if (!model.laid) {
    const ConstView vectors = model.predictor->embeddings();
    return std::all_of(vectors.row(node), vectors.row(node + 1),
                       [](float value) { return value == 0; });
  }
  const auto links = model.graph->neighbour_rows().row(node);
  return !model.graph->describes(node) && (links.empty() || links[0] >= model.first_asked);
}

void warn_about_unknown_nodes(const ModelData& model, const Context& context) {
  constexpr std::size_t kNamed = 20;
  Array<Id> unknown = all_ids(model.graph->size(), model.first_asked);
  std::erase_if(unknown, [&](Id node) { return !has_zero_vector(model, node); });
  if (unknown.empty()) return;
  const auto named = std::span(unknown).first(std::min(unknown.size(), kNamed));
  context.warn(
      fmt::format("{} got a zero vector, having no attribute that the model knows and no "
                  "link to a node that it knows: {}{}",
                  counted(std::ssize(unknown), "new node"), join(model.graph->nodes.text_of(named)),
                  unknown.size() > kNamed ? ", ..." : "."));
}

}  // namespace

Array<Id> AnswerPart::among(Index items) const {
  Array<Id> own = all_ids(items);
  std::erase_if(own, [&](Id item) { return !has(item); });
  return own;
}

void AnswerPart::require_whole() const {
  if (!is_whole())
    fail<UsageError>(
        "--distributed shares out the nodes or the pairs, so it cannot rank all answers together. "
        "Ask with --per-node, --nodes or --pairs, and without --label.");
}

const LinkHead& ModelData::links() const {
  if (relations) return *relations;
  return pairs;
}

ConstView vectors_of(const ModelData& model) {
  if (!model.predictor) require_job(model, Job::vectors);
  return model.predictor->embeddings();
}

void open_predictor(ModelData& model) {
  model.cache = std::make_shared<const AnswerCache>();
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

std::vector<std::string> Model::nodes() const {
  return data_->graph->nodes.text_of(all_ids(data_->graph->size()));
}

Vectors Model::embeddings() const {
  const std::shared_ptr<const ModelData>& model = ModelAccess::data(*this);
  const ConstView vectors = vectors_of(*model);
  return {{model, vectors.data}, vectors.rows, vectors.cols};
}

Table Model::embed() const {
  const Id first = data_->first_asked;
  const Vectors all = embeddings();
  return {{{"node", data_->graph->nodes.text_of(all_ids(all.rows, first))},
           {"e",
            Vectors{{all.data, all.data.get() + first * all.width}, all.rows - first, all.width}}}};
}

Model Model::with_new_nodes(const NewNodes& nodes, const Options& options,
                            const Monitor& monitor) const {
  if (!data_->predictor)
    fail<UsageError>(
        "This model reads whole tables, and so takes no new nodes or links. Give today's tables "
        "with --graph.");
  const ModelCall call(*this);
  const Context context(data_->context.threads(), monitor);
  const std::shared_ptr<const ModelData>& base = ModelAccess::data(*this);
  ModelData extended =
      with_addition(base, read_new_nodes(*base->graph, nodes, options, context), context);
  extended.context = data_->context;
  if (extended.first_asked > 0) warn_about_unknown_nodes(extended, context);
  return ModelAccess::wrap(std::move(extended));
}

Table Model::with_names(Table answer) const {
  const GraphData& graph = *data_->graph;
  if (graph.titles.empty())
    fail<UsageError>(
        "--names needs a model that was fitted with --name-column, or `name` in a schema.");
  Table named;
  for (Column& column : answer.columns) {
    const bool has_ids =
        column.name == "node" || column.name == "source" || column.name == "target";
    const auto* ids = has_ids ? std::get_if<std::vector<std::string>>(&column.values) : nullptr;
    std::vector<std::string> names;
    for (std::size_t row = 0; ids != nullptr && row < ids->size(); ++row) {
      const Id node = graph.nodes.find((*ids)[row]);
      names.emplace_back(node == kNone ? "" : graph.titles.of(node));
    }
    named.columns.push_back(std::move(column));
    if (ids != nullptr)
      named.columns.push_back({named.columns.back().name + "_name", std::move(names)});
  }
  return named;
}

Model Model::with_threads(int threads, const Monitor& monitor) const {
  if (threads < 0 || threads > kMaxThreads)
    fail<UsageError>("--threads must be between 0 and {}, not {}.", kMaxThreads, threads);
  const ModelCall call(*this);
  ModelData copy = *data_;
  copy.context = Context(threads, monitor);
  return ModelAccess::wrap(std::move(copy));
}

}  // namespace graphkeel
