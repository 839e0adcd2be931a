// The heads of a fit, in the order of its stages.
#pragma once

#include "model/vector_fitting.hpp"

namespace graphkeel {

/// Fits those that the progress lacks. Ranks that can stay in step share their work, and otherwise
/// only the root rank's result has any.
ModelData fit_heads(const FitSetup& fit, FittedVectors trained, const Context& context);

}  // namespace graphkeel
