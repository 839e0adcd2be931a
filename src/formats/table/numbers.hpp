// Numbers as people write them: 1.5, 1,5, 1,234.5, 1 234,5, TRUE.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/table/row_source.hpp"

namespace graphkeel {

bool is_digits(std::string_view text);

/// A number as C writes it, and nothing else; `nan` and `inf` are none.
std::optional<double> plain_number(std::string_view text);

/// The value of these bits in IEEE half precision.
double half_value(std::uint16_t bits);

/// Whether it is a number with either decimal mark.
bool looks_numeric(std::string_view text);

/// What R, pandas, SQL and spreadsheets write for "no value".
bool is_missing_mark(std::string_view text);

/// Empty, or such a mark without quotes: a category or label may be called "NA".
bool is_missing_text(const Cell& cell);

/// What stands in place of a link's end where there is none.
constexpr std::string_view kNoNodeMarks[] = {"NA",   "N/A",  "n/a", "NaN",  "nan", "NULL", "null",
                                             "#N/A", "<NA>", "\\N", "None", "-",   "?"};

/// 1 and 0, true and false, or yes and no, in any case.
std::optional<bool> flag_value(std::string_view text);

/// Reads the value columns of one table, which settle among them what 1,234 and 1.234 mean.
class NumberReader {
 public:
  /// `decimal` is "auto", "point" or "comma".
  NumberReader(RowSource& table, Array<Index> columns, const std::string& decimal);

  /// NaN for a missing value, and nothing for other text. Throws if a float cannot hold it.
  std::optional<double> read(const Row& row, Index column) {
    return is_plain(row[column]) ? row[column].number : convert(row, column, /*may_guess=*/false);
  }
  /// The same, but it guesses where `read` would throw: the column may yet turn out to be text.
  std::optional<double> peek(const Row& row, Index column) {
    return is_plain(row[column]) ? row[column].number : convert(row, column, /*may_guess=*/true);
  }

 private:
  static constexpr double kMost = std::numeric_limits<float>::max();

  std::optional<double> from_text(const Row& row, std::string_view text, bool may_guess);
  bool is_plain(const Cell& cell) const {
    return cell.text.empty() && !(std::abs(cell.number) > kMost) &&
           (cell.decimals != 3 || points_are_decimal());
  }
  std::optional<double> convert(const Row& row, Index column, bool may_guess);
  bool points_are_decimal() const { return mark_ ? *mark_ == '.' : table_.separator == ','; }
  char find_decimal_mark() const;

  RowSource& table_;
  Array<Index> columns_;
  std::optional<char> mark_;  // 0 if the table was searched and does not tell
  bool saw_decimal_comma_ = false;
};

}  // namespace graphkeel
