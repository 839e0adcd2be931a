// From prose to the words that are worth keeping as attributes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphkeel {

/// Changes A to Z only, so that no result depends on the locale.
std::string lower_case(std::string_view text);

/// Unicode's form for matching without case (NFKC_Casefold). Invalid UTF-8 gives `lower_case`.
std::string case_folded(std::string_view text);

/// The runs of three or more letters, case-folded and in order, without English stop words.
std::vector<std::string> words_of(std::string_view text);

}  // namespace graphkeel
