// How groups are told apart: eight colours in each of five shapes.
#pragma once

#include <array>
#include <string_view>

#include "core/types.hpp"

namespace graphkeel {

struct Mark {
  std::string_view colour;
  std::string_view shape;  // an SVG path around the origin, with the area of a unit circle
};

/// Okabe and Ito's hues, moved apart under simulated protanopia, deuteranopia and tritanopia, and
/// kept visible on both a light and a dark page.
constexpr std::array<std::string_view, 8> kMarkColours = {
    "#005dc1", "#c87b00", "#039755", "#a75fa5", "#38baff", "#b33320", "#dfc814", "#7f37f8"};

constexpr std::array<std::string_view, 5> kMarkShapes = {
    "M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0z",                         // circle
    "M0-1.35L1.3.95H-1.3z",                                       // triangle
    "M-.88-.88H.88V.88H-.88z",                                    // square
    "M-.38-1.2h.76v.82h.82v.76H.38v.82h-.76V.38h-.82v-.76h.82z",  // cross
    "M0-1.38L1.1 0 0 1.38-1.1 0z",                                // diamond
};

constexpr Index kMarkCount = kMarkColours.size() * kMarkShapes.size();

/// For nodes that are in no group, or in one too small to get a mark of its own.
constexpr Mark kUngroupedMark = {"#a3a9b3", kMarkShapes[0]};
constexpr Mark kOtherGroupsMark = {"#a3a9b3", kMarkShapes[3]};

}  // namespace graphkeel
