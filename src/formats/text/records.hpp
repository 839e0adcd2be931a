// Delimited text, cut into records and cells.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/row_source.hpp"

namespace graphkeel {

/// Whether it starts with # or %, as both comments and hashtags do.
inline bool starts_with_mark(std::string_view text) {
  return text.starts_with('#') || text.starts_with('%');
}

/// A cursor that skips empty rows and comments that start with "# " or "% ". Cells without quotes
/// lose the blanks around them. The separator ' ' stands for any run of spaces and tabs, and ':'
/// for "::".
class Records {
 public:
  /// `text` holds no NUL and outlives the cursor. `name` is for errors.
  /// With `marks_comment`, every line that starts with # or % is a comment.
  Records(const Bytes& text, char separator, std::string name, bool marks_comment = false);

  /// Goes on from the start of a line, with this number, and ends with the last record that starts
  /// before `end`. Comments of `width` cells are records too, which are commented().
  void seek(const char* begin, const char* end, Index line, Index width);
  /// Where the next line starts, and its number.
  std::pair<const char*, Index> next_line() const { return {at_, next_line_}; }

  /// Moves to the next record; false at the end.
  bool next();

  std::vector<Cell>& cells() { return cells_; }
  Index line() const { return line_; }
  /// Whether the record starts_with_mark().
  bool marked() const { return marked_; }
  bool commented() const { return commented_; }
  /// The last comment that was skipped, without its mark.
  std::string_view comment() const { return comment_; }
  /// Throws InputError with the file's name and the line.
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  void split_line();
  bool split_comment();
  const char* cell_end(const char* at) const;
  const char* add_quoted_cell(const char* begin);
  void add_cell(std::string_view text);
  const char* after_line_end(const char* at);

  const char* at_;
  const char* end_;
  char separator_;
  std::string name_;
  bool marks_comment_;
  std::array<bool, 256> ends_cell_ = {};
  Index line_ = 0;
  Index next_line_ = 1;
  Index width_ = 0;
  bool marked_ = false;
  bool commented_ = false;
  std::string_view comment_;
  std::vector<Cell> cells_;
  std::deque<std::string> unquoted_;  // the text of the cells that had quotes within
};

}  // namespace graphkeel
