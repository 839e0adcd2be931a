// Excel's own limits.
#pragma once

#include "core/types.hpp"

namespace graphkeel {

constexpr Index kMaxSheetRows = 1 << 20;
constexpr Index kMaxSheetColumns = 1 << 14;
constexpr Index kMaxCellLetters = (1 << 15) - 1;

}  // namespace graphkeel
