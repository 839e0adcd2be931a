#include <atomic>
#include <charconv>
#include <cmath>

#include "formats/table/numbers.hpp"
#include "formats/table/row_source.hpp"
#include "formats/text/formula_guard.hpp"
#include "formats/writers.hpp"

namespace graphkeel {
namespace {

/// The shortest form that reads back as the same value.
template <class Number>
void append_number(std::string& line, Number number) {
  char digits[32];
  line.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr - digits);
}

void append_double(std::string& line, double number) {
  if (std::isnan(number)) return;
  if (std::abs(number) < 0x1p53 && number == std::trunc(number)) {
    append_number(line, static_cast<std::int64_t>(number));
  } else if (std::abs(number) < 0x1p24 && static_cast<float>(number) == number) {
    append_number(line, static_cast<float>(number));  // it was a float: more digits are noise
  } else {
    append_number(line, number);
  }
}

void append_vector(std::string& line, const Vectors& vectors, Index row, char separator) {
  for (Index k = 0; k < vectors.width; ++k) {
    append_number(line, vectors.data.get()[row * vectors.width + k]);
    line += separator;
  }
}

struct TextWriter {
  char separator;
  Guard guard;
  std::atomic<Index>& guarded;

  void append(std::string& line, std::string_view text) const {
    if (text.empty()) return;
    if (separator == '\t' && text.find_first_of("\t\r\n") != std::string_view::npos) {
      fail("TSV cannot hold {}, which has a tab or a line break. Write .csv instead.",
           excerpt(text));
    }
    const auto starts_with_one_of = [&](std::string_view marks) {
      return marks.find(text[0]) != std::string_view::npos;
    };
    const bool formula = (guard == Guard::all && starts_with_one_of("=+-@\t\r")) ||
                         (guard != Guard::none && needs_guard(text));
    if (formula) ++guarded;
    // Quotes also keep what a reader would trim, skip as a comment or take for a missing value.
    const bool quoted = formula || text.find_first_of(",;\t\"\r\n") != std::string_view::npos ||
                        starts_with_one_of(" #%") || text.back() == ' ' || is_missing_mark(text) ||
                        text.starts_with("\xEF\xBB\xBF");
    if (!quoted) {
      line += text;
      return;
    }
    line += formula ? "\"'" : "\"";
    for (char letter : text) line.append(letter == '"' ? 2 : 1, letter);
    line += '"';
  }

  void append_row(std::string& line, const Table& table, Index row) const {
    for (const Column& column : table.columns) {
      if (const auto* vectors = std::get_if<Vectors>(&column.values)) {
        append_vector(line, *vectors, row, separator);
        continue;
      }
      if (const auto* texts = std::get_if<std::vector<std::string>>(&column.values)) {
        append(line, (*texts)[row]);
      } else if (const auto* numbers = std::get_if<std::vector<double>>(&column.values)) {
        append_double(line, (*numbers)[row]);
      } else {
        append_number(line, std::get<std::vector<std::int64_t>>(column.values)[row]);
      }
      line += separator;
    }
    line.back() = '\n';
  }
};

}  // namespace

Index write_delimited(const Table& table, bool starts, char separator, Guard guard,
                      OutputFile& file, const Context& context) {
  std::atomic<Index> guarded = 0;
  const TextWriter text{separator, guard, guarded};
  std::string line =
      guard == Guard::all ? "\xEF\xBB\xBF" : "";  // Excel needs the mark to read UTF-8
  for (const std::string& name : table_header(table)) {
    text.append(line, name);
    line += separator;
  }
  if (line.empty()) return 0;
  line.back() = '\n';
  if (starts) {
    file.write(line);
  } else {
    guarded = 0;
  }

  // Printing numbers is the cost, so pieces of the table are made side by side.
  constexpr Index kPieceCells = 1 << 15;
  const Index rows = table.rows();
  const Index grain = chunk_count(kPieceCells, std::ssize(table_header(table)));
  std::vector<std::string> pieces(Index{8} * context.threads());
  for (Index first = 0; first < rows; first += grain * std::ssize(pieces)) {
    const Index count = std::min(rows - first, grain * std::ssize(pieces));
    context.for_chunks(count, grain, [&](Index begin, Index end) {
      std::string piece = std::move(pieces[begin / grain]);  // off the cache line of the others
      piece.clear();
      for (Index row = first + begin; row < first + end; ++row) text.append_row(piece, table, row);
      pieces[begin / grain] = std::move(piece);
    });
    for (Index k = 0; k < chunk_count(count, grain); ++k) file.write(pieces[k]);
  }
  return guarded;
}

void write_word2vec(const std::vector<std::string>& ids, const Vectors& vectors, OutputFile& file) {
  file.write(fmt::format("{} {}\n", vectors.rows, vectors.width));
  std::string line;
  for (Index row = 0; row < vectors.rows; ++row) {
    if (ids[row].empty() || ids[row].find_first_of(" \t\r\n\v\f") != std::string::npos) {
      fail("word2vec text cannot hold the id {}, which has a blank. Write .csv or .npz instead.",
           excerpt(ids[row]));
    }
    line = ids[row] + ' ';
    append_vector(line, vectors, row, ' ');
    line.back() = '\n';
    file.write(line);
  }
}

}  // namespace graphkeel
