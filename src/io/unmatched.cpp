#include "io/unmatched.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/numbers.hpp"
#include "io/sheet.hpp"
#include "io/words.hpp"

namespace graphkeel {
namespace {

/// Without what typing and spreadsheets change: case, spaces, leading zeros and a final ".0".
std::string folded(std::string_view id) {
  std::string text = lower_case(id);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  for (std::string_view space : {"\u00A0", "\u200B", "\u3000"}) {
    for (std::size_t at = 0; (at = text.find(space, at)) != std::string::npos;) {
      text.erase(at, space.size());
    }
  }
  std::string_view number = text;
  if (number.ends_with(".0")) number.remove_suffix(2);
  if (!is_digits(number)) return text;
  return std::string(number.substr(std::min(number.find_first_not_of('0'), number.size() - 1)));
}

/// Describes the pairs of names that fold alike and for which counts(a, b) holds.
template <class Counts>
std::string twins_among(const Names& names, const Counts& counts) {
  Names folds;  // of the names that folding changes
  std::vector<Id> first_with_fold;
  Index pairs = 0;
  Pair example;
  for (Id id = 0; id < names.size(); ++id) {
    const std::string fold = folded(names[id]);
    if (fold == names[id]) continue;
    Id twin = names.find(fold);
    if (twin == kNone) {
      const Id slot = folds.add(fold);
      if (slot == std::ssize(first_with_fold)) first_with_fold.push_back(id);
      twin = first_with_fold[slot];
    }
    if (twin != id && counts(twin, id) && pairs++ == 0) example = {twin, id};
  }
  if (pairs == 0) return "";
  const bool numbers = is_digits(folded(names[example.first]));
  return fmt::format("{} and {} differ only in {}{}, and are kept apart",
                     excerpt(names[example.first]), excerpt(names[example.second]),
                     numbers ? "zeros or spaces" : "case or spaces",
                     pairs > 1 ? fmt::format(" (one of {} such pairs)", with_commas(pairs)) : "");
}

}  // namespace

std::string near_twins(const Names& names) {
  return twins_among(names, [](Id, Id) { return true; });
}

void note_unmatched(const Names& nodes, std::span<const std::uint8_t> mentions, Reading& reading) {
  const auto any_in = [&](Mention input) {
    return std::ranges::any_of(mentions, [&](std::uint8_t bits) { return (bits & input) != 0; });
  };
  const auto warn_of = [&](std::string_view what, const auto& is_unmatched) {
    Line examples;
    Index count = 0;
    for (Id node = 0; node < nodes.size(); ++node) {
      if (is_unmatched(mentions[node]) && ++count <= 4) examples.emplace_back(nodes[node]);
    }
    if (count == 0) return;
    reading.unmatched_ids += count;
    reading.warnings.push_back(fmt::format("{} {} {}: {}.", counted(count, "node"),
                                           count == 1 ? "has" : "have", what, excerpts(examples)));
  };
  // Labels and splits often cover few nodes, so only attributes are missed where they lack.
  if (any_in(kInAttributes)) {
    warn_of("links but no row of attributes",
            [](int bits) { return (bits & (kInLinks | kInAttributes | kInNodes)) == kInLinks; });
  }
  warn_of("only attributes, and no link", [](int bits) { return bits == kInAttributes; });
  warn_of("only a label, and no link or attributes",
          [](int bits) { return (bits & ~kInSplit) == kInLabels; });
  warn_of("only a place in the split", [](int bits) { return bits == kInSplit; });

  // 007 and 7 in the same inputs are meant to be two nodes.
  const std::string twins = twins_among(nodes, [&](Id a, Id b) {
    return !is_digits(nodes[a]) || !is_digits(nodes[b]) || (mentions[a] & mentions[b]) == 0;
  });
  if (!twins.empty()) reading.warnings.push_back("The ids " + twins + ".");
}

}  // namespace graphkeel
