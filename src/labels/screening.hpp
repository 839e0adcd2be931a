// Which of very many attributes are worth giving to trees.
#pragma once

#include "graph/attributes.hpp"

namespace graphkeel {

/// For each attribute, the most squared error that a line on it removes: among all `nodes`, or in
/// a branch of one small greedy tree, as some attributes count only together with another.
/// kExcluded if it does not vary.
Array<float> screening_gains(const Attributes& attributes, std::span<const Id> nodes,
                             std::span<const float> targets);

}  // namespace graphkeel
