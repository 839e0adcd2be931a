#pragma once

#include <span>

#include "core/array.hpp"

namespace graphkeel {

/// Smooth rates that never rise, such that counts[k] is Poisson about rate[k] * exposures[k]. The
/// log rates minimise the Poisson loss plus smoothness / 2 times their squared second differences
/// (Whittaker's smoother); then any that rise are pooled. Exposures are positive, as is some count.
Array<double> falling_rates(std::span<const double> counts, std::span<const double> exposures,
                            double smoothness);

}  // namespace graphkeel
