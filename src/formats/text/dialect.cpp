#include "formats/text/dialect.hpp"

#include <algorithm>
#include <map>

#include "formats/table/numbers.hpp"
#include "formats/text/header.hpp"
#include "formats/text/records.hpp"

namespace graphkeel {
namespace {

/// Ids such as `Gene::17` hold "::" too. So where another separator cuts the lines evenly, it
/// counts only if it follows a number.
std::optional<DialectSample> double_colons(const Bytes& text, const std::string& name,
                                           bool another_is_even) {
  if (std::string_view(text).substr(0, 1 << 16).find("::") == std::string_view::npos) return {};
  DialectSample dialect = sample_dialect(text, ':', name);
  if (dialect.width < 2 || dialect.even_share < 0.6) return {};
  const Line& last = dialect.lines.back();
  if (another_is_even && !(is_digits(last[0]) && last.size() > 2)) return {};
  return dialect;
}

}  // namespace

void DialectSample::drop_first(Index count) {
  if (count == 0) return;
  top_line = next_numbers[count - 1];
  lines.erase(lines.begin(), lines.begin() + count);
  for (Array<Index>* each : {&numbers, &next_numbers})
    each->erase(each->begin(), each->begin() + count);
}

DialectSample sample_dialect(const Bytes& text, char separator, const std::string& name) {
  DialectSample dialect{separator};
  std::map<Index, Index> widths;
  Records records(text, separator, name);
  Index quoted_lines = 0;
  try {
    for (Index cells = 0; std::ssize(dialect.lines) < kSampleRows && records.next();) {
      if (dialect.lines.empty()) dialect.comment = records.comment();
      Line& line = dialect.lines.emplace_back();
      for (const Cell& cell : records.cells()) line.emplace_back(cell.text);
      dialect.numbers.push_back(records.line());
      dialect.next_numbers.push_back(records.next_line().second);
      const auto is_quoted = [](const Cell& cell) { return cell.quoted || cell.empty(); };
      if (std::ranges::all_of(records.cells(), is_quoted)) {
        ++quoted_lines;
        dialect.all_quoted |= std::ranges::any_of(line, looks_numeric);
      }
      // A marked line may be a comment, so it only breaks ties.
      widths[std::ssize(line)] += records.marked() ? 1 : kSampleRows;
      cells += std::ssize(line) + std::ssize(line[0]) / 100;
      if (cells > kSampleCells && dialect.lines.size() > 2) break;
    }
  } catch (const InputError&) {
    dialect.error = std::current_exception();
  }
  dialect.all_quoted &= quoted_lines > 1 && 5 * quoted_lines >= 4 * std::ssize(dialect.lines);
  double total = dialect.error ? kSampleRows / 2 : 0;
  for (const auto& [width, votes] : widths) total += static_cast<double>(votes);
  for (const auto& [width, votes] : widths) {
    const double share = static_cast<double>(votes) / total;
    if (width > 1) dialect.split_share += share;
    if (dialect.width <= 1 || share > dialect.even_share) {
      dialect.width = width;
      dialect.even_share = share;
    }
  }
  return dialect;
}

/// Blanks come last, since ids hold them far more often than they hold the other separators.
DialectSample choose_separator(const Bytes& text, const std::string& name, Role role) {
  const std::size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  if (text.compare(start, 4, "sep=") == 0 && text.find_first_of(",;\t|") == start + 4) {
    DialectSample dialect = sample_dialect(text, text[start + 4], name);  // Excel's hint
    dialect.drop_first(dialect.lines.empty() ? 0 : 1);
    return dialect;
  }
  std::optional<DialectSample> best;
  for (char separator : {'\t', ';', ',', '|'}) {
    DialectSample dialect = sample_dialect(text, separator, name);
    const auto is_header = [&](const Line& line) {
      return line.size() > 1 && has_usual_names(line, role);
    };
    const auto top =
        std::span(dialect.lines).first(std::min<Index>(std::ssize(dialect.lines), kMaxTitleRows));
    if (std::ranges::any_of(top, is_header)) return dialect;
    if (dialect.split_share >= 0.5 && (!best || dialect.even_share > best->even_share)) {
      best = std::move(dialect);
    }
  }
  if (role != Role::nodes && role != Role::ids) {
    DialectSample blanks = sample_dialect(text, ' ', name);
    const bool even =
        (best && best->even_share == 1) || (blanks.width > 1 && blanks.even_share == 1);
    if (auto colons = double_colons(text, name, even)) return *colons;
    if (!best) return blanks.split_share > 0 ? blanks : sample_dialect(text, ',', name);
    const bool dictionaries = blanks.width == 3 && blanks.lines.back().back().starts_with('{') &&
                              blanks.lines.back().back().ends_with('}') &&
                              !(best->width == 3 && best->lines.back().back().starts_with('{'));
    const bool mixed_blanks =
        best->separator == '\t' && best->even_share < 1 && blanks.even_share == 1;
    // In `1 2 0,5` the comma is decimal.
    const bool all_numbers = blanks.width > 2 && best->width == 2 && blanks.even_share == 1 &&
                             std::ranges::all_of(blanks.lines.back(), looks_numeric);
    if (dictionaries || mixed_blanks || all_numbers) return blanks;
  }
  return best ? *best : sample_dialect(text, ',', name);
}

std::string_view separator_name(char separator) {
  static const std::map<char, std::string_view> names = {{',', "commas"}, {';', "semicolons"},
                                                         {'\t', "tabs"},  {'|', "bars"},
                                                         {' ', "blanks"}, {':', "double colons"}};
  return names.at(separator);
}

}  // namespace graphkeel
