#include "embed/jame/jame_encoder.hpp"

#include "core/errors.hpp"
#include "device/functors/matrix_cells.hpp"
#include "embed/common/probed_learner.hpp"
#include "embed/common/truths.hpp"
#include "embed/features/propagated.hpp"

namespace graphkeel {

JameInputs::JameInputs(Backend& backend, const GraphData& graph, const AttributeCoding& coding,
                       Id trained, bool reads_attributes)
    : propagation(backend, normalised_adjacency(graph, {}, trained)),
      spread(trained == graph.size()
                 ? propagation
                 : DeviceCsr(backend,
                             first_columns(normalised_adjacency(graph, {}, trained), trained))),
      links(backend, first_columns(adjacency(graph), trained)) {
  if (reads_attributes) attributes.emplace(backend, coding.flags_and_numbers(graph.attributes));
}

JameEncoder::JameEncoder(Backend& backend, Parameters& parameters, const JameInputs& inputs,
                         Index hidden, Index max_rows)
    : backend_(backend),
      structure_(backend, parameters, "structure1", hidden, max_rows, Activation::sigmoid),
      sum_(backend, max_rows, structure_.width()),
      shared_(backend, parameters, "shared", sum_.cols, max_rows, Activation::sigmoid) {
  const auto add_branch = [&](const std::string& name, const DeviceCsr& rows) {
    if (!parameters.has(name + "0")) return;
    InputLayer first(backend, parameters, name + "0", rows, max_rows, Activation::relu);
    Dense second(backend, parameters, name + "1", first.width(), max_rows, Activation::sigmoid);
    if (second.width() != sum_.cols) fail("The model's parameter '{}1' has the wrong shape.", name);
    branches_.push_back({std::move(first), std::move(second)});
  };
  add_branch("attribute", inputs.attributes ? *inputs.attributes : inputs.links);
  add_branch("label", inputs.links);
}

View JameEncoder::forward(const Id* nodes, ConstView around) {
  const View sum = sum_.slice(0, around.rows);
  backend_.for_cells(sum, Axpby{1, structure_.forward(around), 0, sum});
  for (auto& [first, second] : branches_)
    backend_.for_cells(sum, Axpby{1, second.forward(first.forward(nodes, around.rows)), 1, sum});
  return shared_.forward(sum);
}

void JameEncoder::backward(View d_around) {
  const View d_sum = structure_.grads();
  shared_.backward(d_sum);
  for (auto& [first, second] : branches_) {
    backend_.for_cells(d_sum, Axpby{1, d_sum, 0, second.grads()});
    second.backward(first.grads());
    first.backward();
  }
  structure_.backward(d_around);
}

Matrix jame_embeddings(Backend& backend, Parameters& parameters, const JameInputs& inputs,
                       const Array<Id>& nodes) {
  constexpr Index kBlock = 768;
  const Buffer<Id> everyone(backend, all_ids(inputs.spread.rows()));
  InputLayer first(backend, parameters, "structure0", inputs.spread, everyone.size(),
                   Activation::relu);
  const View hidden = first.forward(everyone.data(), everyone.size());

  JameEncoder encoder(backend, parameters, inputs, hidden.cols, kBlock);
  const DeviceMatrix around(backend, kBlock, hidden.cols);
  return encode_in_blocks(
      backend, nodes, kBlock, encoder.width(), [&](const Id* rows, Index at, Index count) {
        SparseView propagation = inputs.propagation.view();  // `nodes` are consecutive
        propagation = {count, propagation.begin + nodes[at], propagation.end + nodes[at],
                       propagation.columns, propagation.values};
        backend.sparse_product({propagation, hidden, around.slice(0, count)});
        return encoder.forward(rows, around.slice(0, count));
      });
}

}  // namespace graphkeel
