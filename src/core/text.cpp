#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

namespace graphkeel {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (same_letter(letter, b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> parts;
  while (!list.empty()) {
    const std::string_view part = list.substr(0, list.find(','));
    list.remove_prefix(std::min(list.size(), part.size() + 1));
    const std::size_t first = part.find_first_not_of(' ');
    if (first == std::string_view::npos) continue;
    parts.emplace_back(part.substr(first, part.find_last_not_of(' ') - first + 1));
  }
  return parts;
}

std::string with_commas(Index count) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string describe_bytes(Index bytes) {
  const double megabytes = std::ceil(static_cast<double>(bytes) / 1e6);
  return megabytes < 1000 ? fmt::format("{:.0f} MB", megabytes)
                          : fmt::format("{:.1f} GB", megabytes / 1000);
}

Index letter_count(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<Index> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t j = 0; j < row.size(); ++j)
      widths[j] = std::max(widths[j], letter_count(row[j]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      text += row[j] + std::string(widths[j] - letter_count(row[j]) + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string suggestion(std::string_view typed, std::span<const std::string_view> choices) {
  constexpr std::size_t kLongest = 200;  // the distance is quadratic in the length
  if (typed.empty() || typed.size() > kLongest) return "";
  const std::size_t allowed = std::min<std::size_t>(1 + typed.size() / 4, 3);
  std::vector<std::pair<std::size_t, std::string_view>> near;
  for (std::string_view choice : choices) {
    if (choice.size() > typed.size() &&
        std::equal(typed.begin(), typed.end(), choice.begin(), same_letter)) {
      const bool whole_word = std::isalnum(static_cast<unsigned char>(choice[typed.size()])) == 0;
      near.emplace_back(whole_word ? 0 : allowed, choice);
    } else if (choice.size() + allowed >= typed.size() && choice.size() <= typed.size() + allowed) {
      const std::size_t distance = edit_distance(typed, choice);
      if (distance <= allowed) near.emplace_back(distance, choice);
    }
  }
  if (near.empty()) return "";
  std::ranges::sort(near);
  std::vector<std::string> quoted;
  for (const auto& [distance, choice] : near) {
    if (quoted.size() < 3) quoted.push_back(fmt::format("'{}'", choice));
  }
  return fmt::format(" Did you mean {}?", join(quoted, " or "));
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-:,=+@").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace graphkeel
