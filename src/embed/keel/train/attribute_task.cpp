#include "embed/keel/train/attribute_task.hpp"

#include <algorithm>

#include "device/functors/keel/attribute_items.hpp"

namespace graphkeel {

AttributeTask::AttributeTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
                             const Attributes& attributes, const AttributeCoding& coding)
    : backend_(backend),
      parameters_(parameters),
      samples_(std::min(config.attribute_samples * attributes.values->rows(),
                        attributes.values->size())),
      dense_samples_(
          attributes.dense.width() > 0 ? config.attribute_samples * attributes.values->rows() : 0),
      weight_(config.attribute_weight / static_cast<float>(samples_ + dense_samples_)),
      entries_(backend, attributes.values->cells()),
      dense_attributes_(backend, attributes.dense.attributes),
      cells_(backend, 2 * std::max(samples_, dense_samples_)),
      targets_(backend, cells_.size()),
      kinds_(backend, cells_.size()),
      dots_(backend, cells_.size()),
      d_scores_(backend, cells_.size()),
      rounded_head_(backend, parameters.value("attribute_head").size() / 2) {
  Array<std::uint8_t> numeric;
  Array<Id> flags;
  for (Id j = 0; j < attributes.count(); ++j) {
    numeric.push_back(attributes.is_numeric(j) ? 1 : 0);
    if (!attributes.is_numeric(j)) flags.push_back(j);
  }
  numeric_ = Buffer(backend, numeric);
  flags_ = Buffer(backend, flags);
  if (flags.size() == numeric.size()) return;
  Array<float> targets(attributes.values->size());
  std::ranges::transform(attributes.values->columns, attributes.values->values, targets.begin(),
                         [&](Id j, float value) { return coding.standardised(j, value); });
  entry_targets_ = Buffer(backend, targets);
}

void AttributeTask::add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) {
  DrawCells draw{step.rng.of("cells"), samples_,          entries_.size(), entries_.data(),
                 encoded.shown,        encoded.own_shown, numeric_.data(), entry_targets_.data(),
                 flags_.data(),        flags_.size(),     cells_.data(),   targets_.data(),
                 kinds_.data()};
  if (samples_ > 0) add_drawn(draw, encoded, step, totals);
  if (dense_samples_ == 0) return;
  draw.rng = step.rng.of("dense cells");
  draw.samples = dense_samples_;
  draw.entry_count = encoded.dense.size();
  draw.shown = encoded.dense_shown;
  draw.entry_targets = encoded.dense.data;
  draw.dense_attributes = dense_attributes_.data();
  draw.dense_width = dense_attributes_.size();
  add_drawn(draw, encoded, step, totals);
}

void AttributeTask::add_drawn(const DrawCells& draw, const Encoded& encoded, const TaskStep& step,
                              TaskTotals* totals) {
  const PairList cells{cells_.data(), 2 * draw.samples};
  const GatheredRows head =
      with_rounded_copy(backend_, parameters_.value("attribute_head"), rounded_head_.data());
  backend_.for_items(draw.samples, draw);
  backend_.pair_dots(cells, encoded.unit, head, dots_.data());
  backend_.for_row(
      cells.count,
      CellLoss{step.weight * weight_, kHeadScale, parameters_.value("attribute_bias").data,
               cells_.data(), targets_.data(), kinds_.data(), dots_.data(), d_scores_.data()},
      {&totals->loss});

  backend_.add_pair_rows(cells, End::first, dots_.data(), head, encoded.d_unit);
  backend_.add_pair_rows(cells, End::second, dots_.data(), encoded.unit,
                         parameters_.gradient("attribute_head"));
  backend_.add_pair_values(cells, nullptr, d_scores_.data(),
                           parameters_.gradient("attribute_bias"));
}

}  // namespace graphkeel
