#include "methods/keel/train/attribute_task.hpp"

#include <algorithm>

#include "methods/keel/train/attribute_items.hpp"

namespace graphkeel {

AttributeTask::AttributeTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
                             const Attributes& attributes, const AttributeCoding& coding)
    : backend_(backend),
      parameters_(parameters),
      comm_(*config.comm),
      samples_(std::min(config.attribute_samples * attributes.values->rows(),
                        attributes.values->size())),
      weight_(config.attribute_weight / static_cast<float>(samples_)),
      entries_(backend, attributes.values->cells()),
      cells_(backend, 2 * samples_),
      targets_(backend, samples_),
      dots_(backend, 2 * samples_),
      d_scores_(backend, 2 * samples_) {
  std::vector<std::uint8_t> numeric;
  std::vector<Id> flags;
  for (Id j = 0; j < attributes.count(); ++j) {
    numeric.push_back(attributes.is_numeric(j) ? 1 : 0);
    if (!attributes.is_numeric(j)) flags.push_back(j);
  }
  numeric_ = Buffer(backend, numeric);
  flags_ = Buffer(backend, flags);
  if (flags.size() == numeric.size()) return;
  std::vector<float> targets(attributes.values->size());
  std::ranges::transform(attributes.values->columns, attributes.values->values, targets.begin(),
                         [&](Id j, float value) { return coding.standardised(j, value); });
  entry_targets_ = Buffer(backend, targets);
}

void AttributeTask::add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) {
  const PairList cells{cells_.data(), cells_.size()};
  const ConstView head = parameters_.value("attribute_head");
  backend_.for_items(
      samples_, DrawCells{step.rng.of("cells"), samples_, entries_.size(), entries_.data(),
                          encoded.shown, encoded.own_shown, numeric_.data(), entry_targets_.data(),
                          flags_.data(), flags_.size(), cells_.data(), targets_.data()});
  backend_.pair_dots(cells, encoded.unit, head, dots_.data());
  comm_.sum(dots_.column());
  backend_.for_items(
      cells.count,
      CellLoss{step.weight * weight_, kHeadScale, parameters_.value("attribute_bias").data,
               numeric_.data(), cells_.data(), targets_.data(), dots_.data(), d_scores_.data()},
      {&totals->loss});

  backend_.add_pair_rows(cells, End::first, dots_.data(), head, encoded.d_unit);
  backend_.add_pair_rows(cells, End::second, dots_.data(), encoded.unit,
                         parameters_.gradient("attribute_head"));
  backend_.add_pair_values(cells, nullptr, d_scores_.data(),
                           parameters_.gradient("attribute_bias").data);
}

}  // namespace graphkeel
