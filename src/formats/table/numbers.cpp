#include "formats/table/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/tokenizer.hpp"

namespace graphkeel {
namespace {

/// The length of the thousands separator at the start of `text`, or 0.
std::size_t group_separator(std::string_view text, char decimal_mark) {
  for (std::string_view separator :
       {decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"}) {
    if (text.starts_with(separator)) return separator.size();
  }
  return 0;
}

/// The number that `text` is where `mark` is the decimal mark.
std::optional<double> number_with_mark(std::string_view text, char mark) {
  std::string plain;
  for (std::string_view sign : {"-", "\u2212"}) {
    if (plain.empty() && text.starts_with(sign)) {
      plain += '-';
      text.remove_prefix(sign.size());
    }
  }
  const std::size_t lead = std::min(text.find_first_not_of("0123456789"), text.size());
  const bool may_group = lead >= 1 && lead <= 3 && text[0] != '0';
  plain += text.substr(0, lead);
  text.remove_prefix(lead);
  while (const std::size_t length = group_separator(text, mark)) {
    const std::string_view group = text.substr(length, 3);
    if (!may_group || group.size() < 3 || !is_digits(group)) return {};
    plain += group;
    text.remove_prefix(length + 3);
    if (is_digits(text.substr(0, 1))) return {};
  }
  if (mark == ',' && text.find('.') != std::string_view::npos) return {};
  plain += text;
  if (mark == ',') std::ranges::replace(plain, ',', '.');
  return plain_number(plain);
}

/// '.' or ',' if only that decimal mark makes `text` a number, else 0.
char mark_shown_by(std::string_view text) {
  const bool point = number_with_mark(text, '.').has_value();
  const bool comma = number_with_mark(text, ',').has_value();
  if (point == comma) return 0;
  return point ? '.' : ',';
}

}  // namespace

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::optional<double> plain_number(std::string_view text) {
  if (text.size() == 1 && is_digits(text)) return text[0] - '0';
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, problem] = std::from_chars(text.data(), end, number);
  if (problem != std::errc() || stop != end || !std::isfinite(number)) return {};
  return number;
}

double half_value(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size =
      exponent == 31 ? (fraction == 0 ? INFINITY : kMissing)
                     : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

bool looks_numeric(std::string_view text) {
  return plain_number(text) || number_with_mark(text, '.') || number_with_mark(text, ',');
}

bool is_missing_mark(std::string_view text) {
  constexpr std::array<std::string_view, 11> kMarks = {"",     "NA",   "N/A",  "n/a",  "NaN", "nan",
                                                       "NULL", "null", "#N/A", "<NA>", "\\N"};
  return std::ranges::find(kMarks, text) != kMarks.end();
}

bool is_missing_text(const Cell& cell) {
  return cell.empty() || (!cell.quoted && !cell.text.empty() && is_missing_mark(cell.text));
}

std::optional<bool> flag_value(std::string_view text) {
  if (const auto number = plain_number(text); number == 0 || number == 1) return number == 1;
  const std::string word = lower_case(text.substr(0, 6));
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  return {};
}

NumberReader::NumberReader(RowSource& table, Array<Index> columns, const std::string& decimal)
    : table_(table), columns_(std::move(columns)) {
  if (decimal != "auto") mark_ = decimal == "comma" ? ',' : '.';
}

char NumberReader::find_decimal_mark() const {
  char mark = 0;
  const auto look_at = [&](const auto& text_in) {
    for (std::size_t j = 0; j < columns_.size() && mark == 0; ++j) {
      mark = mark_shown_by(text_in(columns_[j]));
    }
  };
  for (const Line& line : table_.sample) look_at([&](Index column) { return line[column]; });
  if (mark != 0) return mark;
  std::string buffer;
  table_.scan([&](const Row& row) {
    look_at([&](Index column) {
      return row[column].decimals > 0 ? row[column].spelled(buffer) : row[column].text;
    });
  });
  return mark;
}

std::optional<double> NumberReader::from_text(const Row& row, std::string_view text,
                                              bool may_guess) {
  // Only 1.234 could be another number than C takes it for, and only where commas are decimal.
  const bool like_thousands = text.size() > 4 && text.size() < 9 && text[text.size() - 4] == '.';
  if (!like_thousands || points_are_decimal()) {
    if (const auto number = plain_number(text)) return number;
  }
  if (is_missing_mark(text)) return kMissing;
  if (text.size() <= 5) {
    const std::string word = lower_case(text);
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  }
  const auto with_point = number_with_mark(text, '.');
  const auto with_comma = number_with_mark(text, ',');
  if (!with_comma || with_point == with_comma) return with_point;
  if (with_point) {
    if (!mark_) mark_ = find_decimal_mark();
    if (*mark_ == '.') return with_point;
    if (*mark_ == 0) {
      if (may_guess || (like_thousands && table_.separator != ';')) return with_point;
      table_.fail_at(row, "{} is {} with --decimal point and {} with --decimal comma. Give one.",
                     excerpt(text), *with_point, *with_comma);
    }
  }
  if (!saw_decimal_comma_) table_.record("decimal commas");
  saw_decimal_comma_ = true;
  return with_comma;
}

std::optional<double> NumberReader::convert(const Row& row, Index column, bool may_guess) {
  const Cell& cell = row[column];
  std::string buffer;
  const std::optional<double> number = cell.text.empty() && cell.decimals == 0
                                           ? cell.number
                                           : from_text(row, cell.spelled(buffer), may_guess);
  if (!number || !(std::abs(*number) > kMost)) return number;
  if (may_guess) return std::clamp(*number, -kMost, kMost);
  table_.fail_at(row, "{} in column {} is beyond the range of a 32-bit float. Rescale the column.",
                 excerpt(cell), table_.column_name(column));
}

}  // namespace graphkeel
