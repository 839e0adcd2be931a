#include "formats/text/records.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <tuple>

#include "formats/file/limits.hpp"
#include "formats/text/formula_guard.hpp"

namespace graphkeel {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r' || c == '\0'; }
const char* line_end(const char* at) { return at + std::strcspn(at, "\r\n"); }

/// "# note", "## note" and "##-----" are comments. "#tag" and the word piece "##ing" may be ids.
bool is_surely_comment(const char* line) {
  const char* rest = line + std::strspn(line, "#%");
  if (*rest == ' ' || ends_line(*rest)) return true;
  const auto in_word = [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0; };
  return rest - line > 2 ||
         (rest - line == 2 && (*rest == '\t' || std::none_of(rest, line_end(rest), in_word)));
}

}  // namespace

Records::Records(const Bytes& text, char separator, std::string name, bool marks_comment)
    : at_(text.c_str()),
      end_(at_ + text.size()),
      separator_(separator),
      name_(std::move(name)),
      marks_comment_(marks_comment) {
  for (char c : {separator, '\n', '\r', '\0'}) ends_cell_[static_cast<unsigned char>(c)] = true;
  if (separator == ' ') ends_cell_['\t'] = true;
}

void Records::seek(const char* begin, const char* end, Index line, Index width) {
  std::tie(at_, end_, next_line_, width_) = std::tie(begin, end, line, width);
}

void Records::refuse(std::string_view problem) const {
  fail("{}, line {}: {}.", name_, line_, problem);
}

const char* Records::after_line_end(const char* at) {
  ++next_line_;
  if (*at == '\0') return at;
  return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

inline const char* Records::cell_end(const char* at) const {
  for (;; ++at) {
    while (!ends_cell_[static_cast<unsigned char>(*at)]) ++at;
    if (*at != ':' || at[1] == ':') return at;
  }
}

inline void Records::add_cell(std::string_view text) {
  static_assert(kMaxFieldBytes == 16 << 20 && kMaxColumns == 1'000'000);
  if (std::ssize(text) > kMaxFieldBytes) refuse("a cell is longer than the limit of 16 MiB");
  if (std::ssize(cells_) == kMaxColumns) {
    refuse("there are over 1,000,000 columns. Give attributes as node,attribute,value rows");
  }
  if (text.starts_with('\'') && needs_guard(text)) text.remove_prefix(1);
  cells_.emplace_back().text = text;
}

/// Reads the cell whose opening quote is at `begin`, and returns where it ends.
const char* Records::add_quoted_cell(const char* begin) {
  const char* at = begin + 1;
  bool has_quotes = false;
  for (; at[0] != '"' || at[1] == '"'; ++at) {
    if (*at == '\0' || at - begin > 2 * kMaxFieldBytes) refuse("a quote is never closed");
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) ++next_line_;
    has_quotes |= *at == '"';
    if (*at == '"') ++at;
  }
  std::string_view text(begin + 1, at);
  if (has_quotes) {
    std::string& plain = unquoted_.emplace_back();
    // A doubled quote stands for one.
    for (std::size_t k = 0; k < text.size(); k += text[k] == '"' ? 2 : 1) plain += text[k];
    text = plain;
  }
  const char* end = cell_end(++at);
  if (std::any_of(at, end, [](char c) { return c != ' ' && c != '\t'; })) {
    refuse(
        "a quote is not closed, or stands inside a cell. Put the whole cell in quotes and "
        "double those inside it, as in \"5\"\" disk\"");
  }
  add_cell(text);
  cells_.back().quoted = true;
  return end;
}

/// Cells without quotes are cut in place.
void Records::split_line() {
  const char separator = separator_;
  const auto is_blank = [=](char c) { return c == ' ' || (c == '\t' && separator != '\t'); };
  cells_.clear();
  if (!unquoted_.empty()) unquoted_.clear();
  const char* at = at_;
  for (;; ++at) {
    while (is_blank(*at)) ++at;
    const char* begin = at;
    if (*begin == '"') {
      at = add_quoted_cell(begin);
    } else {
      at = cell_end(begin);
      if (separator == ' ') {
        const bool comment = *begin == '#' && at == begin + 1 && !commented_;
        const bool dictionary = *begin == '{' && cells_.size() == 2;  // NetworkX's link data
        if (comment || dictionary) at = line_end(at);
        if (comment || at == begin) break;
      }
      const char* end = at;
      while (end > begin && is_blank(end[-1])) --end;
      add_cell({begin, end});
    }
    if (ends_line(*at)) break;
    if (*at == ':') ++at;
  }
  at_ = after_line_end(at);
}

/// Whether the line has `width_` cells. If not, the cursor stays.
bool Records::split_comment() {
  const auto start = next_line();
  try {
    split_line();
    if (std::ssize(cells_) == width_) return true;
  } catch (const InputError&) {
    cells_.clear();  // prose need not close its quotes
  }
  std::tie(at_, next_line_) = start;
  return false;
}

bool Records::next() {
  while (at_ < end_) {
    // A byte order mark, which files that were joined have on later lines too.
    if (*at_ == '\xEF' && std::strncmp(at_, "\xEF\xBB\xBF", 3) == 0) at_ += 3;
    line_ = next_line_;
    marked_ = starts_with_mark({at_, 1});
    commented_ = marked_ && (marks_comment_ || is_surely_comment(at_));
    if (commented_) {
      if (width_ > 0 && split_comment()) return true;
      const char* end = line_end(at_);
      comment_ = {at_ + 1, end};
      at_ = after_line_end(end);
      continue;
    }
    split_line();
    for (const Cell& cell : cells_) {
      if (!cell.text.empty()) return true;
    }
  }
  return false;
}

}  // namespace graphkeel
