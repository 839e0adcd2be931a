#include "core/tokenizer.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <utility>

#include "core/text.hpp"

namespace graphkeel {
namespace {

const utf8proc_uint8_t* as_utf8(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Marks count, since many scripts write vowels with them.
bool is_letter(utf8proc_int32_t symbol) {
  const utf8proc_category_t category = utf8proc_category(symbol);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
}

bool is_numeral(utf8proc_int32_t symbol) {
  return utf8proc_category(symbol) == UTF8PROC_CATEGORY_ND;
}

/// Thai, Lao, Burmese, Khmer, kana and Han.
bool is_unspaced(utf8proc_int32_t symbol) {
  constexpr std::pair<int, int> kBlocks[] = {{0x0E00, 0x0EFF},  {0x1000, 0x109F}, {0x1780, 0x17FF},
                                             {0x3005, 0x30FF},  {0x3400, 0x9FFF}, {0xF900, 0xFAFF},
                                             {0x20000, 0x3FFFF}};
  return std::ranges::any_of(
      kBlocks, [&](auto block) { return block.first <= symbol && symbol <= block.second; });
}

struct Symbol {
  std::string_view bytes;
  utf8proc_int32_t code;  // a space for a byte that is not UTF-8
};

Array<Symbol> symbols_of(std::string_view text) {
  Array<Symbol> symbols;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(as_utf8(text), std::ssize(text), &code);
    symbols.push_back({text.substr(0, std::max<utf8proc_ssize_t>(size, 1)), size > 0 ? code : ' '});
    text.remove_prefix(symbols.back().bytes.size());
  }
  return symbols;
}

}  // namespace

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
  for (const auto [bytes, code] : symbols_of(folded)) {
    if (is_letter(code)) {
      word += bytes;
      ++letters;
      continue;
    }
    if (letters >= 3 && !is_stop_word(word)) words.push_back(word);
    word.clear();
    letters = 0;
  }
  return words;
}

std::vector<std::string> tokens_of(std::string_view text) {
  const std::string folded = case_folded(text) + ' ';
  std::vector<std::string> tokens;
  std::string word;
  std::string_view previous;  // of an unspaced script
  for (const auto [bytes, code] : symbols_of(folded)) {
    const bool alone = is_letter(code) && is_unspaced(code);
    if (!alone && (is_letter(code) || is_numeral(code))) {
      word += bytes;
    } else if (!word.empty()) {
      tokens.push_back(std::exchange(word, {}));
    }
    if (alone && !previous.empty()) tokens.push_back(std::string(previous).append(bytes));
    if (alone) tokens.emplace_back(bytes);
    previous = alone ? bytes : "";
  }
  return tokens;
}

std::vector<std::string> pieces_of(std::string_view token) {
  const std::string marked = '<' + std::string(token) + '>';
  const Array<Symbol> symbols = symbols_of(marked);
  std::vector<std::string> pieces;
  for (std::size_t k = 0; k + 2 < symbols.size() && !is_unspaced(symbols[1].code); ++k)
    pieces.emplace_back(symbols[k].bytes.begin(), symbols[k + 2].bytes.end());
  return pieces;
}

}  // namespace graphkeel
