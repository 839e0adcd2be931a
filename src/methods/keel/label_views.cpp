#include "methods/keel/label_views.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/choice_model.hpp"
#include "analysis/metrics.hpp"
#include "backend/backend.hpp"

#include "methods/probed/probes.hpp"
#include "methods/spreading.hpp"

namespace graphkeel {

std::vector<float> usual_label_mix() { return {0.5F, 0.25F, 0.25F, 0}; }

LabelViews::LabelViews(const GraphData& graph, const KeelModel& model, const Context& context)
    : graph_(graph),
      embedding_(graph.size(), graph.labels.count()),
      own_(graph.size(), graph.labels.count()) {
  const auto backend = make_cpu_backend(context);
  backend->gemm({model.embedded.unit, transpose(model.label_head), embedding_, Write::replace,
                 kHeadScale, model.label_bias.data});
  backend->sparse_product(
      {model.inputs.own_head_inputs(graph.attributes).view(), model.own_label_head, own_});

  Matrix belief(embedding_.view());
  to_label_probabilities(belief, graph.labels.multi, context);
  const Csr links = adjacency(graph, model.link_weights(graph));
  const auto set_known = [&](Matrix& rows) {
    for (Id i = 0; i < graph.size(); ++i) {
      if (graph.labels.of_node.count(i) > 0) std::fill_n(rows.row(i), rows.cols(), 0.0F);
      for (Id label : graph.labels.of_node.row(i)) rows(i, label) = 1;
    }
  };
  set_known(belief);
  constexpr float kDoubt = 0.2F;        // a link that says nothing, beside the real ones
  constexpr float kSmallShare = 0.05F;  // below it, the logarithm flattens out
  neighbours_ = neighbour_means(links, belief, kDoubt, context);
  context.for_each(graph.size(), 256, [&](Index i) {
    for (float& share : std::span(neighbours_.row(i), neighbours_.cols()))
      share = std::log(1 + share / kSmallShare);
  });
}

std::array<float, LabelViews::kMixSize> LabelViews::opinions(Index node, Index label) const {
  return {embedding_(node, label), own_(node, label), neighbours_(node, label), 1};
}

std::vector<float> LabelViews::fit_mix(const HeldLabels& held) const {
  ChoiceModel choices(kMixSize);
  for (Id k = 0; k < std::ssize(held.nodes); ++k) {
    const Id node = held.nodes[k];
    if (!graph_.labels.multi) choices.add_chosen(opinions(node, held.truth.row(k)[0]));
    for (Id label = 0; label < graph_.labels.count(); ++label) {
      const bool right = held.truth.has({k, label});
      if (graph_.labels.multi) {
        choices.add_binary(opinions(node, label), right);
      } else if (!right) {
        choices.add_other(opinions(node, label));
      }
    }
  }
  return choices.fit(usual_label_mix(), /*stiffness=*/1);
}

float LabelViews::confidence(std::span<const float> mix) const {
  constexpr Index kFewestNodes = 100;
  constexpr Index kMostNodes = 2000;
  std::vector<Id> nodes = all_ids(graph_.size());
  std::erase_if(nodes, [&](Id node) { return graph_.labels.of_node.count(node) > 0; });
  if (graph_.labels.multi || std::ssize(nodes) < kFewestNodes) return 0;
  std::vector<double> best;
  std::vector<float> logits(graph_.labels.count());
  for (Index k = 0; k < std::ssize(nodes); k += chunk_count(std::ssize(nodes), kMostNodes)) {
    for (Id label = 0; label < graph_.labels.count(); ++label)
      logits[label] = logit(nodes[k], label, mix);
    const float top = std::ranges::max(logits);
    float total = 0;
    for (float each : logits) total += std::exp(each - top);
    best.push_back(1 / total);
  }
  return static_cast<float>(mean_and_error(best).mean);
}

std::vector<float> LabelViews::tempered(std::span<const float> mix, float most) const {
  std::vector<float> scaled(mix.begin(), mix.end());
  for (int step = 0; step < 20 && confidence(scaled) > most; ++step) {
    for (float& weight : scaled) weight *= 0.95F;
  }
  return scaled;
}

float LabelViews::logit(Index node, Index label, std::span<const float> mix) const {
  const auto each = opinions(node, label);
  return std::inner_product(each.begin(), each.end(), mix.begin(), 0.0F);
}

Matrix LabelViews::probabilities(std::span<const float> mix, const Context& context) const {
  Matrix mixed(embedding_.rows(), embedding_.cols());
  context.for_each(mixed.rows(), 256, [&](Index i) {
    for (Index label = 0; label < mixed.cols(); ++label) {
      mixed(i, label) = logit(i, label, mix);
    }
  });
  to_label_probabilities(mixed, graph_.labels.multi, context);
  return mixed;
}

}  // namespace graphkeel
