// Which separator a text has.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "formats/table/input.hpp"

namespace graphkeel {

constexpr Index kMaxTitleRows = 20;

/// The first records of a text, as one separator cuts them.
struct DialectSample {
  void drop_first(Index count);

  char separator;
  std::vector<Line> lines = {};
  Array<Index> numbers = {};       // of those lines in the file
  Array<Index> next_numbers = {};  // of the lines after them
  Index top_line = 1;              // the first that was not dropped
  Bytes comment = {};              // the last one above them
  std::exception_ptr error = {};   // what ended them early
  Index width = 0;                 // the most common
  double split_share = 0;          // of lines with several cells
  double even_share = 0;           // of lines with `width` cells
  bool all_quoted = false;         // even the numbers are
};

/// `name` is for errors.
DialectSample sample_dialect(const Bytes& text, char separator, const std::string& name);

DialectSample choose_separator(const Bytes& text, const std::string& name, Role role);

/// "commas" and the like.
std::string_view separator_name(char separator);

}  // namespace graphkeel
