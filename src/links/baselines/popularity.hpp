#pragma once

#include "links/baselines/untrained.hpp"

namespace graphkeel {

/// The baselines that answer about links alone: "popularity", the product of the ends' degrees, and
/// with times "recent popularity" and "seen before".
std::vector<Baseline> popularity_baselines(const GraphPtr& graph);

}  // namespace graphkeel
