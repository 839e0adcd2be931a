#include "ingest/dated/time_spans.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

struct SpanUnit {
  const char* mark;
  const char* word;
  double seconds;
};
constexpr SpanUnit kSpanUnits[] = {{"d", "day", 86'400},
                                   {"h", "hour", 3600},
                                   {"min", "minute", 60},
                                   {"s", "second", 1},
                                   {"w", "week", 7 * 86'400}};

}  // namespace

double parse_span(const std::string& text, bool calendar, std::string_view flag) {
  if (text.empty()) return 0;
  std::string typed = lower_case(text);
  std::erase(typed, ' ');
  const std::size_t end = typed.find_last_of("0123456789") + 1;
  const double amount = plain_number(typed.substr(0, end)).value_or(0);
  const std::string name = typed.substr(end);
  if (!calendar) {
    if (amount > 0 && name.empty()) return amount;
    fail<UsageError>("The times are plain numbers, so --{} is a number above 0, and not '{}'.",
                     flag, text);
  }
  for (const auto& [mark, word, seconds] : kSpanUnits) {
    if (amount > 0 && (name == mark || name == word || name == word + std::string("s")))
      return amount * seconds;
  }
  fail<UsageError>(
      "--{} is a number above 0 with one of the units s, min, h, d and w, such as 60d. It is '{}'.",
      flag, text);
}

std::string exact_span_text(double span, bool calendar) {
  for (const auto& [mark, word, seconds] : kSpanUnits) {
    if (calendar && span < 1e15 && std::fmod(span, seconds) == 0)
      return counted(std::llround(span / seconds), word);
  }
  return fmt::format("{}{}", span, calendar ? " seconds" : "");
}

}  // namespace graphkeel
