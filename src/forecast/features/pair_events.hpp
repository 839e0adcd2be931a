#pragma once

#include "forecast/features/feature_plan.hpp"

namespace graphkeel {

/// What a block about two rows reads.
struct PairEvents {
  std::span<const Id> firsts, seconds;  ///< the two rows of each question, or kNone
  std::span<const double> times;
  SharedArray<Id> sources, targets;  ///< the two rows of each event
  const Timeline& by_source;
  const Timeline& by_target;
  std::span<const Id> order;  ///< of the events, in time
  const DataTable& table;
  Array<float> values;  ///< of each event; empty if the block has none
};

}  // namespace graphkeel
