#pragma once

#include "links/baselines/untrained.hpp"

namespace graphkeel {

/// The baselines for lists of links, which answer nothing else: "popularity" if the graph has
/// sources and targets or times, and with times "recent popularity" and "seen before".
std::vector<Baseline> popularity_baselines(const GraphPtr& graph);

}  // namespace graphkeel
