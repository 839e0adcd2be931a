#pragma once

#include <string_view>

namespace graphkeel {

/// Whether CSV and TSV get an apostrophe before this text, which the readers take off again. A
/// spreadsheet would run `=A1` and `-cmd|x`, but not `@name` or `+4420`. Text that is such a
/// formula after its own apostrophes gets one too, so that it comes back as it was.
constexpr bool needs_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  if (first == std::string_view::npos) return false;
  const bool is_signed = text[first] == '+' || text[first] == '-' || text[first] == '@';
  return text[first] == '=' || (is_signed && text.find_first_of("(|!") != std::string_view::npos);
}

}  // namespace graphkeel
