#include "io/words.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace graphkeel {
namespace {

bool is_stop_word(const std::string& word) {
  static const std::vector<std::string> list = split_list(
      "about, above, after, again, against, all, also, among, and, another, any, are, because, "
      "been, before, being, below, between, both, but, can, could, did, does, doing, down, during, "
      "each, either, especially, etc, few, for, from, had, has, have, having, her, here, hers, "
      "him, his, how, into, its, itself, just, many, may, more, most, much, must, nor, not, off, "
      "often, once, one, only, onto, other, our, out, over, own, same, she, should, some, such, "
      "than, that, the, their, them, then, there, these, they, this, those, through, too, under, "
      "until, upon, used, usually, very, was, were, what, when, where, which, while, who, whom, "
      "whose, why, will, with, within, without, would, you, your");
  static const std::set<std::string> words(list.begin(), list.end());
  return words.contains(word);
}

/// `symbol` is one character in UTF-8.
bool is_letter(std::string_view symbol) {
  if (symbol.size() == 1) return symbol[0] >= 'a' && symbol[0] <= 'z';
  return !symbol.starts_with("\xC2") && !symbol.starts_with("\xE2\x80") &&
         !symbol.starts_with("\xE3\x80");
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string> words_of(std::string_view text) {
  const std::string lower = lower_case(text) + ' ';
  std::vector<std::string> words;
  std::string word;
  int letters = 0;
  for (std::size_t at = 0, end = 1; at < lower.size(); at = end++) {
    while ((lower[end] & 0xC0) == 0x80) ++end;
    const std::string_view symbol = std::string_view(lower).substr(at, end - at);
    if (is_letter(symbol)) {
      word += symbol;
      ++letters;
      continue;
    }
    if (letters >= 3 && !is_stop_word(word)) words.push_back(word);
    word.clear();
    letters = 0;
  }
  return words;
}

}  // namespace graphkeel
