#include "embed/keel/train/cut_task.hpp"

#include <numeric>

#include "device/functors/keel/ranking_items.hpp"

namespace graphkeel {

CutTask::CutTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
                 const LocalGraph& graph)
    : backend_(backend),
      parameters_(parameters),
      config_(config),
      count_(std::ssize(graph.cut.strengths)),
      // A link counts as much as one within the batch does at each of its ends.
      weight_(graph.cut.weight /
              std::accumulate(graph.strengths.begin(), graph.strengths.end(), 0.0F)),
      outside_(backend, std::ssize(graph.cut.outside), config.dim),
      pairs_(backend, graph.cut.pairs),
      strengths_(backend, graph.cut.strengths),
      cosines_(backend, pairs_.size()) {}

void CutTask::add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) {
  const PairList pairs{pairs_.data(), pairs_.size()};
  backend_.pair_dots(pairs, encoded.unit, outside_, cosines_.data());
  backend_.for_row(count_,
                   CutLoss{{config_.gamma},
                           step.weight * weight_,
                           parameters_.value("link_scale").data,
                           strengths_.data(),
                           cosines_.data(),
                           cosines_.data() + count_},
                   {&totals->loss, parameters_.gradient("link_scale").data});
  backend_.add_pair_rows(pairs, End::first, cosines_.data(), outside_, encoded.d_unit);
}

}  // namespace graphkeel
