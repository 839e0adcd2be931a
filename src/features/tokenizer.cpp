#include "features/tokenizer.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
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

const utf8proc_uint8_t* as_utf8(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Marks count, since many scripts write vowels with them.
bool is_letter(utf8proc_int32_t symbol) {
  const utf8proc_category_t category = utf8proc_category(symbol);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string case_folded(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return lower_case(text);
  constexpr auto kForm = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(as_utf8(text), std::ssize(text), &folded, kForm);
  const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
  return size < 0 ? lower_case(text) : std::string(folded, folded + size);
}

std::vector<std::string> words_of(std::string_view text) {
  const std::string folded = case_folded(text) + ' ';
  std::vector<std::string> words;
  std::string word;
  int letters = 0;
  for (std::string_view rest = folded; !rest.empty();) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(as_utf8(rest), std::ssize(rest), &code);
    const std::string_view symbol = rest.substr(0, std::max<utf8proc_ssize_t>(size, 1));
    rest.remove_prefix(symbol.size());
    if (size > 0 && is_letter(code)) {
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
