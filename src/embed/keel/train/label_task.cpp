#include "embed/keel/train/label_task.hpp"

#include "device/functors/matrix_cells.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {

LabelTask::TargetBuffers::TargetBuffers(Backend& backend, const Csr& labels)
    : all(backend, labels), single(backend, labels.rows()), weights(backend, labels.rows()) {}

LabelTask::LabelTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
                     const LocalGraph& graph, const KeelInputs& inputs)
    : backend_(backend),
      parameters_(parameters),
      config_(config),
      objective_(objective_for(graph.labels)),
      labels_(graph.labels.of_node),
      labelled_(labelled_nodes(graph.labels)),
      weight_(config.label_weight / static_cast<float>(labelled_.size())),
      of_all_(backend, labels_),
      of_labelled_(backend, labels_.rows_at(labelled_)),
      own_inputs_(backend, inputs.own_head_inputs(graph.attributes.rows_at(labelled_))
                               .rows_at(all_ids(std::ssize(labelled_)))),
      logits_(backend, graph.size(), labels_.cols),
      own_logits_(backend, std::ssize(labelled_), labels_.cols) {
  set_single(of_all_, labels_, {});
  set_single(of_labelled_, labels_.rows_at(labelled_), {});
}

void LabelTask::set_single(TargetBuffers& targets, const Csr& labels,
                           std::span<const Id> pseudo_labels) const {
  const float pseudo_label_weight = config_.pseudo_label_weight / static_cast<float>(labels.rows());
  Array<Id> single(labels.rows());
  Array<float> weights(labels.rows());
  for (Index i = 0; i < labels.rows(); ++i) {
    if (labels.count(i) > 0) {
      single[i] = labels.row(i)[0];
      weights[i] = weight_;
    } else if (!pseudo_labels.empty() && pseudo_labels[i] != kNone) {
      single[i] = pseudo_labels[i];
      weights[i] = pseudo_label_weight;
    }
  }
  targets.single.upload(single);
  targets.weights.upload(weights);
}

void LabelTask::set_pseudo_labels(std::span<const Id> pseudo_labels) {
  set_single(of_all_, labels_, pseudo_labels);
}

void LabelTask::to_grads(View logits, const TargetBuffers& targets, float* loss) {
  objective_.gradient(backend_, logits,
                      {targets.all.view(), weight_, targets.single.data(), targets.weights.data()},
                      loss);
}

void LabelTask::add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) {
  const ConstView head = parameters_.value("label_head");
  backend_.gemm({encoded.unit, transpose(head), logits_, Write::replace, kHeadScale,
                 parameters_.value("label_bias").data});
  to_grads(logits_, of_all_, &totals->loss);
  if (step.weight != 1) backend_.for_cells(logits_, Axpby{0, logits_, step.weight, logits_});
  backend_.gemm({logits_, head, encoded.d_unit, Write::add, kHeadScale});
  backend_.gemm({transpose(logits_), encoded.unit, parameters_.gradient("label_head"), Write::add,
                 kHeadScale});
  backend_.add_column_sums(logits_, parameters_.gradient("label_bias").data);

  own_inputs_.forward(parameters_.value("own_label_head"), own_logits_, Write::replace,
                      {config_.own_head_mask, step.rng.of("own attributes")});
  to_grads(own_logits_, of_labelled_, &totals->loss);
  own_inputs_.backward(own_logits_, parameters_.gradient("own_label_head"));
}

}  // namespace graphkeel
