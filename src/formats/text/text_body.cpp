#include "formats/text/text_body.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/column_block.hpp"
#include "formats/table/column_names.hpp"
#include "formats/text/dialect.hpp"
#include "formats/text/records.hpp"

namespace graphkeel {
namespace {

/// Rows of some kind, for a note.
struct RowCount {
  void add(Index rows, Index line) {
    if (count == 0) first_line = line;
    count += rows;
  }

  Index count = 0;
  Index first_line = 0;
};

/// What the lines that start from `begin` to `end` hold.
struct TextPiece {
  const char* begin;
  const char* end;
  Index most_rows = 0;
  const char* stop = nullptr;  // of the last record, which may run on in quotes
  Index lines = 0;
  std::optional<ColumnBlock> block = {};
  std::exception_ptr error = {};
  RowCount kept_comments = {}, skipped_comments = {};  // those with every column
};

class PieceParser {
 public:
  PieceParser(const TextBody& body, const RowSource& table)
      : body_(body),
        table_(table),
        // Prose has as many words as a row has cells, and `# 7` is no id among numbers.
        comments_are_rows_(table.width > 1 && table.separator != ' ' &&
                           !holds_numbers(table.sample, 0)) {}

  /// The piece's lines count from `lines_before` + 1 in an error, and else from 1.
  TextPiece parse(TextPiece piece, Index lines_before) const {
    Records records(*body_.text, table_.separator, table_.name);
    records.seek(piece.begin, piece.end, lines_before + 1, table_.width);
    const std::string_view rest(piece.begin, body_.text->data() + body_.text->size());
    piece.block.emplace(table_.width, piece.most_rows, body_.text, rest);
    try {
      while (records.next()) {
        const Index line = records.line() - lines_before;
        if (is_row(records, piece, line)) piece.block->add(records.cells(), line);
      }
    } catch (const InputError&) {
      piece.error = std::current_exception();
    }
    piece.stop = records.next_line().first;
    piece.lines = records.next_line().second - 1 - lines_before;
    return piece;
  }

  Index most_rows(const char* begin, const char* end) const {
    const auto ends_line = [](const char* at) {
      return static_cast<int>(at[0] == '\n') |
             (static_cast<int>(at[0] == '\r') & static_cast<int>(at[1] != '\n'));
    };
    // A run of a fixed length, counted in a byte, is vectorised.
    constexpr Index kRun = 128;
    Index lines = 0;
    const char* at = begin;
    for (; end - at >= kRun; at += kRun) {
      std::uint8_t some = 0;
      for (Index k = 0; k < kRun; ++k) some += ends_line(at + k);
      lines += some;
    }
    for (; at < end; ++at) lines += ends_line(at);
    return 1 +
           std::min(lines, std::max<Index>(end - begin, 0) / std::max<Index>(1, table_.width - 1));
  }

 private:
  bool repeats_header(std::span<const Cell> cells, bool commented) const {
    const Line& header = table_.header;
    if (header.empty() || cells.size() != header.size()) return false;
    if (!cells[0].empty() && !header[0].ends_with(cells[0].text.back())) return false;
    return (commented ? cells[0].text.ends_with(header[0]) : cells[0].text == header[0]) &&
           std::ranges::equal(cells.subspan(1), std::span(header).subspan(1), {}, &Cell::text);
  }

  /// Gives the record the table's width, unless it is to be skipped.
  bool is_row(Records& records, TextPiece& piece, Index line) const {
    std::vector<Cell>& cells = records.cells();
    const Index width = table_.width;
    if (repeats_header(cells, records.commented())) return false;
    if (records.commented()) {
      const auto is_filled = [](const Cell& cell) { return !cell.empty(); };
      // A spreadsheet pads a comment with empty cells.
      if (width > 1 && std::none_of(cells.begin() + 1, cells.end(), is_filled)) return false;
      (comments_are_rows_ ? piece.kept_comments : piece.skipped_comments).add(1, line);
      if (!comments_are_rows_) return false;
    }
    if (std::ssize(cells) != width) {
      if (records.marked()) return false;
      while (std::ssize(cells) > width && cells.back().empty()) cells.pop_back();
      // With two columns, a cell that is left out cannot have shifted another.
      if (std::ssize(cells) > width || (std::ssize(cells) < width && width > 2)) refuse(records);
      cells.resize(width);
    }
    if (body_.all_quoted) {
      for (Cell& cell : cells) cell.quoted = false;
    }
    return true;
  }

  [[noreturn]] void refuse(Records& records) const {
    const Index count = std::ssize(records.cells());
    table_.fail_at({{}, records.line()}, "the row that starts with {} has {}, but {} {}. {}{}",
                   excerpt(records.cells()[0]), counted(count, "cell"),
                   table_.header.empty() ? "most rows have" : "the header has", table_.width,
                   count > table_.width ? fmt::format("Put quotes around cells that hold {}.",
                                                      separator_name(table_.separator))
                                        : "Complete the row, or make it a comment with '# '.",
                   body_.of_links && table_.header.empty()
                       ? " If each row lists a node's neighbours, add --link-format adjacency-list."
                       : "");
  }

  const TextBody& body_;
  const RowSource& table_;
  bool comments_are_rows_;
};

const char* after_line(const char* at) {
  at += std::strcspn(at, "\r\n");
  return at + (at[0] == '\0' ? 0 : at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

}  // namespace

void parse_rows(const TextBody& body, const Context& context, RowSource& table) {
  constexpr Index kPieceBytes = 4 << 20;
  const char* start = body.text->data();
  const char* end = start + body.text->size();
  for (Index line = 1; line < body.first_line; ++line) start = after_line(start);
  std::vector<TextPiece> pieces;
  for (const char* at = start; at < end; at = pieces.back().end)
    pieces.push_back({at, after_line(at + std::min(kPieceBytes, end - at))});

  const PieceParser parser(body, table);
  std::atomic<Index> rows = 0;
  context.for_each(std::ssize(pieces), 1, [&](Index k) {
    rows += pieces[k].most_rows = parser.most_rows(pieces[k].begin, pieces[k].end);
  });
  require_room(static_cast<double>(body.text->size()) +
                   8.0 * static_cast<double>(rows) * static_cast<double>(table.width),
               table.name);
  context.for_each(std::ssize(pieces), 1, [&](Index k) { pieces[k] = parser.parse(pieces[k], 0); });
  std::vector<ColumnBlock> blocks;
  std::exception_ptr error;
  RowCount kept;
  RowCount skipped;
  Index lines = body.first_line - 1;
  for (TextPiece& piece : pieces) {
    // A piece that began within quotes is parsed again, and so is one whose error needs its line.
    if (piece.begin != start || piece.error)
      piece = parser.parse({start, piece.end, parser.most_rows(start, piece.end)}, lines);
    piece.block->finish(lines);
    blocks.push_back(*std::move(piece.block));
    kept.add(piece.kept_comments.count, lines + piece.kept_comments.first_line);
    skipped.add(piece.skipped_comments.count, lines + piece.skipped_comments.first_line);
    start = piece.stop;
    lines += piece.lines;
    if ((error = piece.error)) break;
  }
  set_blocks(table, std::move(blocks), error);
  if (kept.count > 0) {
    table.remark(fmt::format("took {} like line {} for data, since they have every column",
                             counted(kept.count, "marked row"), kept.first_line));
  }
  if (skipped.count > 0) {
    table.remark(
        fmt::format("skipped {} like line {}. If one is a row, put its first cell in quotes",
                    counted(skipped.count, "comment"), skipped.first_line));
  }
}

}  // namespace graphkeel
