#include "formats/text/size_line.hpp"

#include <algorithm>

#include "formats/table/numbers.hpp"
#include "formats/text/records.hpp"

namespace graphkeel {

SizeLine judge_size_line(const std::string& text, const DialectSample& dialect, Index at) {
  Line first = dialect.lines[at];
  while (first.size() > 1 && first.back().empty()) first.pop_back();
  const auto is_count = [](const std::string& cell) { return is_digits(cell) && cell.size() < 12; };
  if (first.size() > 3 || dialect.width < 2 || at + 2 >= std::ssize(dialect.lines) ||
      !std::ranges::all_of(first, is_count))
    return SizeLine::no;
  const Index nodes = std::max(std::stoll(first[0]), first.size() == 3 ? std::stoll(first[1]) : 0);
  const Index links = std::stoll(first.back());

  Index rows = 0;
  double largest = 0;
  bool names_links = false;
  Records records(text, dialect.separator, "", /*marks_comment=*/true);
  try {
    while (records.next()) {
      if (records.line() <= dialect.numbers[at]) continue;
      ++rows;
      for (const Cell& end :
           std::span(records.cells()).first(std::min<std::size_t>(2, records.cells().size()))) {
        largest = std::max(largest, plain_number(end.text).value_or(0));
        names_links |= end.text == first.back();
      }
      if (largest > static_cast<double>(nodes)) return SizeLine::no;
    }
  } catch (const InputError&) {
    return SizeLine::no;  // the reader of the rows will say what is wrong
  }
  if (first.size() > 1 && rows != links && rows != 2 * links) return SizeLine::no;
  const bool is_another_shape = std::ssize(first) != dialect.width;
  return is_another_shape || !names_links ? SizeLine::yes : SizeLine::maybe;
}

}  // namespace graphkeel
