// keel: one embedding trained on masked links, attributes and labels. See docs/keel.md.
#pragma once

#include "methods/registry.hpp"

namespace graphkeel {

class PairFeatures;

Method keel_method();

std::unique_ptr<FittedPredictor> open_keel(GraphPtr graph, Tensors model);
/// The same, when the pair features of that graph and model are at hand.
std::unique_ptr<FittedPredictor> open_keel_with(GraphPtr graph, Tensors model,
                                                PairFeatures features);

}  // namespace graphkeel
