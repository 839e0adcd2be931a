#include "embed/common/probed_learner.hpp"

#include "embed/common/warm_start.hpp"

namespace graphkeel {

ProbedLearner::ProbedLearner(GraphPtr graph, const Settings& settings, const Resources& resources,
                             std::vector<Block> blocks)
    : backend_(resources.backend),
      comm_(resources.comm),
      context_(resources.context),
      settings_(settings),
      seed_(settings.integer("seed")),
      graph_(std::move(graph)),
      coding_(graph_->attributes),
      parameters_(backend_, std::move(blocks), seed_, comm_) {}

void ProbedLearner::start_from(const GraphData& old_graph, const Tensors& old_model) {
  warm_start(parameters_, old_model.under("parameters/"), match_axes(*graph_, old_graph));
}

Scores ProbedLearner::validate(const Fold& fold, bool scored) {
  if (!scored || !comm_.is_root() || fold.held.links.empty() || schedule().validate_every == 0)
    return {};
  const auto predictor = open_probed(graph_, answering_tensors(), nullptr);
  return {{"links", link_auc(*predictor, fold.held.links, context_)}};
}

Tensors ProbedLearner::answering_tensors() {
  Tensors tensors = probed_tensors(embed(), coding_);
  tensors.merge(extras());
  return tensors;
}

Tensors ProbedLearner::model() {
  if (!comm_.is_root()) return {};
  Tensors tensors = answering_tensors();
  tensors.merge(parameters_.tensors(parameters_.values()), "parameters/");
  return tensors;
}

Array<Id> ProbedLearner::shuffled(Array<Id> nodes, Index epoch) const {
  Random(seed_, "order", epoch).shuffle(nodes);
  return nodes;
}

Scores ProbedLearner::take_means(Buffer<float>& sums, const std::vector<std::string>& names,
                                 Index steps) {
  const Array<float> values = sums.download();
  backend_.zero(sums.column());
  Scores means;
  for (std::size_t k = 0; k < names.size(); ++k)
    means[names[k]] = values[k] / static_cast<double>(steps);
  return means;
}

void SteppedLearner::take_step(float rate, const std::function<void()>& add_gradient) {
  backend_.step([&] {
    add_gradient();
    parameters_.sum_gradients();
    optimiser_.step(rate);
  });
}

Index bytes_to_train(const std::vector<Block>& blocks) {
  Index floats = 0;
  for (const Block& block : blocks)
    floats += block.rows * block.cols * (block.update == Update::adam ? 5 : 4);
  return floats * Index{sizeof(float)};
}

Matrix encode_in_blocks(Backend& backend, const Array<Id>& nodes, Index max_rows, Index width,
                        const std::function<ConstView(const Id*, Index, Index)>& encode) {
  const Buffer<Id> listed(backend, nodes);
  Matrix all(listed.size(), width);
  for (Index first = 0; first < all.rows(); first += max_rows) {
    const ConstView part =
        encode(listed.data() + first, first, std::min(max_rows, all.rows() - first));
    backend.copy(all.row(first), part.data, part.size() * Index{sizeof(float)});
  }
  return all;
}

}  // namespace graphkeel
