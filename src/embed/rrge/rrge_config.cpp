#include "embed/rrge/rrge_config.hpp"

#include <algorithm>

#include "device/functors/batch_items.hpp"

namespace graphkeel {

std::optional<float> number_unless_auto(const Settings& settings, const std::string& name,
                                        double most) {
  if (settings.text(name) == "auto") return std::nullopt;
  return std::get<double>(checked(settings.text(name), {name, 0.0, "", 0, most}));
}

RrgeConfig::RrgeConfig(const Settings& settings)
    : loss(settings.text("method") == "sips" ? PairLoss::logistic : PairLoss::count),
      linear(settings.text("encoder") == "linear"),
      scaled(settings.flag("scale-attributes")),
      dim(settings.integer("dim")),
      negatives(settings.integer("negatives")) {
  // "auto" is still there only if nothing is held back to choose by.
  if (settings.text("method") == "beta-ge")
    robustness = number_unless_auto(settings, "beta", 10).value_or(0.1F);
  if (settings.text("method") != "rrge") return;
  loss = PairLoss::ratio;
  robustness = number_unless_auto(settings, "gamma", 30).value_or(0.5F);
  permuted = settings.text("second-sum") == "permuted";
  bins = settings.integer("bins");
}

Csr pair_inputs(const GraphData& graph, const AttributeCoding& coding, bool scaled) {
  constexpr float kLength = 4;  // as the paper scales its artificial data
  if (graph.attributes.count() == 0)
    return Csr::one_hot(all_ids(graph.size()), graph.size(), kLength);
  if (!scaled) return *graph.attributes.values;
  Csr inputs = coding.inputs(graph.attributes);
  for (float& value : inputs.values) value *= kLength;
  return inputs;
}

Index pair_input_count(const GraphData& graph) {
  return graph.attributes.count() > 0 ? graph.attributes.count() : graph.size();
}

Axis pair_input_axis(const GraphData& graph) {
  return graph.attributes.count() > 0 ? Axis::attributes : Axis::nodes;
}

PairEncoder::PairEncoder(Backend& backend, Parameters& parameters, const DeviceCsr& inputs,
                         Index max_rows)
    : backend_(backend),
      first_(backend, parameters, "layer0", inputs, max_rows,
             parameters.has("layer1") ? Activation::relu : Activation::identity),
      distinct_(backend, max_rows),
      fresh_(backend, max_rows),
      ones_(backend, Array(max_rows, 1.0F)),
      repeats_(backend, max_rows) {
  const auto name = [](int layer) { return "layer" + std::to_string(layer); };
  for (int k = 1; parameters.has(name(k)); ++k) {
    later_.emplace_back(backend, parameters, name(k), width(), max_rows,
                        parameters.has(name(k + 1)) ? Activation::relu : Activation::identity);
  }
}

View PairEncoder::forward(const Id* nodes, Index count) {
  backend_.for_items(count, FindRepeats{nodes, distinct_.data(), fresh_.data(), repeats_.data()});
  View out = first_.forward(distinct_.data(), count);
  backend_.for_items(count, ScaleRows{fresh_.data(), out});
  for (Dense& layer : later_) {
    out = layer.forward(out, true);
    backend_.for_items(count, ScaleRows{fresh_.data(), out});
  }
  backend_.add_pair_rows({repeats_.data(), count}, End::first, ones_.data(), out, out);
  return out;
}

void PairEncoder::backward() {
  const View d_out = grads();
  backend_.add_pair_rows({repeats_.data(), d_out.rows}, End::second, ones_.data(), d_out, d_out);
  backend_.for_items(d_out.rows, ScaleRows{fresh_.data(), d_out});
  for (std::size_t k = later_.size(); k-- > 0;)
    later_[k].backward(k > 0 ? later_[k - 1].grads() : first_.grads());
  first_.backward();
}

Matrix encode_pair_inputs(Backend& backend, Parameters& parameters, const DeviceCsr& inputs,
                          const Array<Id>& nodes) {
  const Index block = std::min<Index>(768, std::ssize(nodes) + 1);
  PairEncoder encoder(backend, parameters, inputs, block);
  return encode_in_blocks(
      backend, nodes, block, encoder.width(),
      [&](const Id* rows, Index, Index count) { return encoder.forward(rows, count); });
}

}  // namespace graphkeel
