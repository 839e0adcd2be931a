// Lists of links often start with a line `NODES LINKS`, which looks like one more link.
#pragma once

#include "formats/text/dialect.hpp"

namespace graphkeel {

enum class SizeLine { no, maybe, yes };

/// Checks line `at` of the sample against the rest of the text. It may also be `NODES`, or
/// `ROWS COLUMNS LINKS`.
SizeLine judge_size_line(const std::string& text, const DialectSample& dialect, Index at);

}  // namespace graphkeel
