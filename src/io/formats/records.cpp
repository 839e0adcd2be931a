#include "io/formats/records.hpp"

#include <csv.h>

#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "io/limits.hpp"

namespace graphkeel {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r' || c == '\0'; }
bool is_comment_mark(char c) { return c == '#' || c == '%'; }
const char* line_end(const char* at) { return at + std::strcspn(at, "\r\n"); }

/// What libcsv has delivered of one record.
struct QuotedRecord {
  std::string& bytes;
  const csv_parser& parser;
  std::vector<std::pair<std::size_t, bool>> ends;  // of each cell, and whether it had quotes
  bool complete = false;

  static void on_cell(void* text, std::size_t size, void* self) {
    auto& record = *static_cast<QuotedRecord*>(self);
    const bool quoted = record.parser.quoted != 0;
    if (size == 0 && !quoted && record.parser.delim_char == ' ') return;
    record.bytes.append(static_cast<const char*>(text), size);
    record.ends.emplace_back(record.bytes.size(), quoted);
  }
  static void on_end(int /*terminator*/, void* self) {
    static_cast<QuotedRecord*>(self)->complete = true;
  }
};

}  // namespace

Records::Records(const std::string& text, char separator, std::string name)
    : at_(text.c_str()), separator_(separator), name_(std::move(name)) {
  for (char c : {separator, '\n', '\r', '\0'}) ends_cell_[static_cast<unsigned char>(c)] = true;
  if (separator == ' ') ends_cell_['\t'] = true;
}

void Records::refuse(std::string_view problem) const {
  fail("{}, line {}: {}", name_, line_, problem);
}

const char* Records::after_line_end(const char* at) {
  ++next_line_;
  if (*at == '\0') return at;
  return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

inline void Records::add_cell(const char* begin, const char* end) {
  if (end - begin > kMaxFieldBytes) refuse("a cell is longer than the limit of 16 MiB.");
  if (std::ssize(cells_) == kMaxColumns) {
    refuse(fmt::format("there are over {} columns. Give attributes as node,attribute,value rows.",
                       with_commas(kMaxColumns)));
  }
  cells_.emplace_back().text = {begin, end};
}

/// Cuts the line in place, several times as fast as libcsv. False if a cell opens with a quote.
bool Records::split_plain() {
  const char separator = separator_;
  const auto is_blank = [=](char c) { return c == ' ' || (c == '\t' && separator != '\t'); };
  const char* at = at_;
  for (;; ++at) {
    while (is_blank(*at)) ++at;
    if (*at == '"') return false;
    const char* begin = at;
    while (!ends_cell_[static_cast<unsigned char>(*at)]) ++at;
    if (separator == ' ') {
      const bool comment = *begin == '#' && at == begin + 1;
      const bool dictionary = *begin == '{' && cells_.size() == 2;  // NetworkX's link data
      if (comment || dictionary) at = line_end(at);
      if (comment || at == begin) break;
    }
    const char* end = at;
    while (end > begin && is_blank(end[-1])) --end;
    add_cell(begin, end);
    if (ends_line(*at)) break;
  }
  at_ = after_line_end(at);
  return true;
}

void Records::split_quoted() {
  if (!parser_) {
    parser_.reset(new csv_parser(), [](csv_parser* parser) {
      csv_free(parser);
      delete parser;
    });
    csv_init(parser_.get(), CSV_STRICT);
    csv_set_delim(parser_.get(), separator_);
    csv_set_blk_size(parser_.get(), 1 << 16);
  }
  unquoted_.clear();
  QuotedRecord record{unquoted_, *parser_};
  const auto feed = [&](std::string_view part) {
    if (csv_parse(parser_.get(), part.data(), part.size(), QuotedRecord::on_cell,
                  QuotedRecord::on_end, &record) != part.size()) {
      refuse(
          "a quote is not closed, or stands inside a cell. Put the whole cell in quotes and "
          "double those inside it, as in \"5\"\" disk\".");
    }
  };
  for (const char* begin = at_; !record.complete;) {
    if (*at_ == '\0' || at_ - begin > kMaxFieldBytes) refuse("a quote is never closed.");
    const char* end = line_end(at_);
    const char* next = after_line_end(end);
    feed({at_, next});
    if (next == end) feed("\n");
    at_ = next;
  }
  cells_.clear();
  std::size_t begin = 0;
  for (const auto& [end, quoted] : record.ends) {
    add_cell(unquoted_.data() + begin, unquoted_.data() + end);
    cells_.back().quoted = quoted;
    begin = end;
  }
}

bool Records::next() {
  while (*at_ != '\0') {
    // A byte order mark, which files that were joined have on later lines too.
    if (*at_ == '\xEF' && std::strncmp(at_, "\xEF\xBB\xBF", 3) == 0) at_ += 3;
    line_ = next_line_;
    marked_ = is_comment_mark(*at_);
    if (marked_ && (at_[1] == ' ' || is_comment_mark(at_[1]) || ends_line(at_[1]))) {
      const char* end = line_end(at_);
      comment_ = {at_ + 1, end};
      at_ = after_line_end(end);
      continue;
    }
    cells_.clear();
    if (!split_plain()) split_quoted();
    for (const Cell& cell : cells_) {
      if (!cell.text.empty()) return true;
    }
  }
  return false;
}

}  // namespace graphkeel
