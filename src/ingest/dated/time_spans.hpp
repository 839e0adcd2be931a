#pragma once

#include <string>
#include <string_view>

namespace graphkeel {

/// The seconds of "60d" or "2 hours" or, unless times are a `calendar`'s, the plain number. Empty
/// text is 0. Throws UsageError, naming `flag`, for anything else.
double parse_span(const std::string& text, bool calendar, std::string_view flag);

/// "60 days" or "135 minutes", in the largest unit that loses nothing; or the plain number.
std::string exact_span_text(double span, bool calendar);

}  // namespace graphkeel
