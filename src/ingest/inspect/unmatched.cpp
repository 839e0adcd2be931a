#include "ingest/inspect/unmatched.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {
namespace {

/// As pandas writes an integer in a column with gaps, and R and Excel a large one.
bool is_respelled_integer(std::string_view id) {
  const bool exponent =
      id.find("e+") != std::string_view::npos || id.find("E+") != std::string_view::npos;
  return (exponent || id.ends_with(".0")) && plain_number(id);
}

/// Without what typing and programs change: case, spaces, a full stop, the spelling of accents,
/// and that of a whole number, as in 007, 7.0 and 1e+05.
std::string folded(std::string_view id) {
  std::string text = case_folded(id);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  if (text.ends_with('.')) text.pop_back();
  if (is_digits(text)) return text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
  std::string buffer;
  return is_respelled_integer(text) ? std::string(Cell{{}, *plain_number(text)}.spelled(buffer))
                                    : text;
}

/// Warns of ids that a program on the way has probably mangled.
void note_odd_ids(const Names& nodes, ReadReport& reading) {
  Line respelled;
  Line others;
  Index other_count = 0;
  for (Id node = 0; node < nodes.size(); ++node) {
    const std::string_view id = nodes[node];
    if (is_digits(id.substr(id.starts_with('-') ? 1 : 0))) continue;
    Line& kind = is_respelled_integer(id) ? respelled : others;
    if (kind.size() < 4) kind.emplace_back(id);
    ++other_count;
  }
  if (!respelled.empty()) {
    reading.warnings.push_back(fmt::format(
        "Ids are text, so {} will not match whole numbers. Save the id columns as integers.",
        excerpts(respelled)));
  } else if (other_count > 0 && 8 * other_count <= nodes.size()) {
    reading.warnings.push_back(fmt::format(
        "All ids are whole numbers but {}. If a row is no data, remove it.", excerpts(others)));
  }
}

/// Describes the pairs of names that fold alike and for which counts(a, b) holds.
template <class Counts>
std::string twins_among(const Names& names, const Counts& counts) {
  Names folds;  // of the names that folding changes
  Array<Id> first_with_fold;
  Index pairs = 0;
  Pair example;
  for (Id id = 0; id < names.size(); ++id) {
    if (is_digits(names[id]) && names[id][0] != '0') continue;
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
  const auto plainly = [&](Id id) {
    std::string text = lower_case(names[id]);
    std::erase(text, ' ');
    return text;
  };
  std::string_view difference = "case or spaces";
  if (plainly(example.first) != plainly(example.second)) {
    difference = is_digits(folded(names[example.first]))
                     ? "how the number is written"
                     : "case, spaces, a full stop or how Unicode spells them";
  }
  return fmt::format("{} and {} differ only in {}{}, and are kept apart",
                     excerpt(names[example.first]), excerpt(names[example.second]), difference,
                     pairs > 1 ? fmt::format(" (one of {} such pairs)", with_commas(pairs)) : "");
}

}  // namespace

std::string near_twins(const Names& names) {
  return twins_among(names, [](Id, Id) { return true; });
}

void note_unmatched(const Names& nodes, std::span<const std::uint8_t> mentions,
                    ReadReport& reading) {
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
  note_odd_ids(nodes, reading);
}

}  // namespace graphkeel
