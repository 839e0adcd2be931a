#pragma once

#include <algorithm>

#include "core/types.hpp"

namespace graphkeel {

/// How far a fit economises: 0 up to 25,000 nodes, and rising in a line to 1 at 50,000.
constexpr double largeness(Index nodes) {
  return std::clamp(static_cast<double>(nodes) / 25'000 - 1, 0.0, 1.0);
}

}  // namespace graphkeel
