// Heuristics that need no training. A model is worth only what it adds to them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "learn/training/predictor.hpp"

namespace graphkeel {

struct Baseline {
  std::string name;
  std::unique_ptr<Predictor> predictor;
};

/// "neighbours" counts: shared neighbours (Adamic-Adar) for links, the neighbours' attributes and
/// labels for those. "propagated", when there are attributes, spreads them over four hops and
/// compares them: with each other, and with each label's mean. Spread attributes that would take
/// more than `max_floats` are hashed, which weakens it a little.
std::vector<Baseline> untrained_baselines(const GraphPtr& graph, Index max_floats = 32'000'000);

}  // namespace graphkeel
