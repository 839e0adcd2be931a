#pragma once

#include <span>
#include <string>

#include "report/colouring.hpp"

namespace graphkeel {

/// The map as an SVG file, with a legend. The places lie in the unit square.
std::string map_figure(std::span<const Point> places, const Colouring& colouring,
                       const std::string& caption);

}  // namespace graphkeel
