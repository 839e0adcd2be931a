#include "learn/nn/task_weights.hpp"

#include <algorithm>

namespace graphkeel {
namespace {

const std::vector<std::string>& rule_names() {  // in the order of WeightRule
  static const std::vector<std::string> names = {"fixed", "jame", "uncertainty", "gradnorm"};
  return names;
}

}  // namespace

OptionSpecs task_weight_options(const std::string& default_rule) {
  return {{.name = "weighting",
           .fallback = default_rule,
           .help = "How the weights of the links, attributes and labels adapt",
           .choices = rule_names()},
          {"weight-rate", 0.0, "The learning rate of those weights; 0 scales it to the run", 0, 1}};
}

TaskWeights::TaskWeights(Backend& backend, std::vector<std::string> tasks, const Settings& settings,
                         Index steps)
    : backend_(backend),
      tasks_(std::move(tasks)),
      rule_(static_cast<WeightRule>(std::ranges::find(rule_names(), settings.text("weighting")) -
                                    rule_names().begin())),
      rate_(settings.real("weight-rate")),
      table_(backend, kTaskRowCount, std::ssize(tasks_)) {
  // How far a weight can travel. Under the paper's rule it only ever falls, by 0.001 in each of
  // the 680 steps on Cora; the other rules settle, so they are given room to.
  const float reach = rule_ == WeightRule::jame ? 0.68F : 3;
  if (rate_ == 0) rate_ = std::min(0.1F, reach / static_cast<float>(steps));
  const Array<float> ones(tasks_.size(), 1);
  upload(backend, {ones.data(), 1, table_.cols}, table_.slice(kTaskWeight, 1));
}

void TaskWeights::update() { backend_.for_items(1, UpdateTaskWeights{rule_, rate_, table_}); }

TaskWeights::ByTask TaskWeights::take_losses() {
  const Matrix table = download(backend_, table_);
  ByTask losses;
  for (Index k = 0; k < table.cols(); ++k) {
    if (table(kTaskTurns, k) > 0) losses[tasks_[k]] = table(kTaskLossSum, k) / table(kTaskTurns, k);
  }
  backend_.zero(table_.slice(kTaskLossSum, 2));
  return losses;
}

TaskWeights::ByTask TaskWeights::weights() const {
  const Matrix table = download(backend_, table_);
  ByTask weights;
  for (Index k = 0; k < table.cols(); ++k) {
    if (table(kTaskFirstLoss, k) != 0) weights[tasks_[k]] = table(kTaskWeight, k);
  }
  return weights;
}

Tensors TaskWeights::state() const {
  Tensors state;
  state.set("table", download(backend_, table_));
  return state;
}

void TaskWeights::restore(const Tensors& state) {
  upload(backend_, state.matrix("table", table_.rows, table_.cols), table_);
}

}  // namespace graphkeel
