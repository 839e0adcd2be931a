// From prose to the words that are worth keeping as attributes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphkeel {

/// Changes A to Z only, so that no result depends on the locale.
std::string lower_case(std::string_view text);

/// The runs of three or more letters, in lower case and in order, without English stop words.
/// Letters are A to Z and everything outside ASCII but Latin-1's and Unicode's punctuation.
std::vector<std::string> words_of(std::string_view text);

}  // namespace graphkeel
