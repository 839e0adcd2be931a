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

/// A model saves the version that read its text, and reads new nodes with it. So never change what
/// a version gives: add another.
constexpr int kTokenizerVersion = 2;

/// Version 1: the runs of three or more letters, case-folded and in order, without stop words.
std::vector<std::string> words_of(std::string_view text);

/// Version 2: the runs of letters and digits, likewise, but all of them. A script that is written
/// without spaces, such as Chinese, gives each character and each pair of adjacent ones.
std::vector<std::string> tokens_of(std::string_view text);

/// The runs of three characters in `<token>`; none if the token is of such a script.
std::vector<std::string> pieces_of(std::string_view token);

bool is_stop_word(const std::string& word);
/// One of a to z, as "it's" leaves.
inline bool is_lone_letter(std::string_view word) {
  return word.size() == 1 && word[0] >= 'a' && word[0] <= 'z';
}

}  // namespace graphkeel
