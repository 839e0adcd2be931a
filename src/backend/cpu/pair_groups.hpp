#pragma once

#include <vector>

#include "backend/kernel_arguments.hpp"
#include "core/context.hpp"

namespace graphkeel {

/// Turns weighted pairs into sparse rows, so that gradients are gathered by the row that receives
/// them: no locks, and one order of summation. It keeps its memory from step to step.
class PairGroups {
 public:
  /// Row i lists, in the order of the pairs, the other ends of those that have i at `end`.
  SparseView group(PairList pairs, End end, const float* weights, Index rows,
                   const Context& context);

 private:
  struct Entry {
    Id row;
    Id column;
    float weight;
  };
  std::vector<std::vector<Entry>> parts_;  // the entries of each thread's range of rows
  std::vector<Index> part_starts_;
  std::vector<Index> begin_;
  std::vector<Index> end_;
  std::vector<Id> columns_;
  std::vector<float> values_;
};

}  // namespace graphkeel
