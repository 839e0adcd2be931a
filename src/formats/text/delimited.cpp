#include "formats/text/delimited.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/records.hpp"
#include "formats/text/text_body.hpp"

namespace graphkeel {
namespace {

/// Lists of links often start with a line `NODES LINKS`, which looks like one more link.
enum class SizeLine { no, maybe, yes };

/// Checks line `at` of the sample against the rest of the text. It may also be `NODES`, or
/// `ROWS COLUMNS LINKS`.
SizeLine judge_size_line(const Bytes& text, const DialectSample& dialect, Index at) {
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

bool starts_marked(const Line& line) { return starts_with_mark(line[0]); }

Index filled_cells(const Line& line) { return std::ssize(line) - std::ranges::count(line, ""); }

std::vector<Line> padded(std::span<const Line> lines, Index width) {
  std::vector<Line> result;
  for (const Line& line : lines) {
    if (starts_marked(line) && std::ssize(line) != width) continue;
    result.push_back(line);
    result.back().resize(width);
  }
  return result;
}

/// The number of lines above the table: titles, and comments with no blank after their mark.
Index count_titles(const DialectSample& dialect, const Expected& expected) {
  const std::span<const Line> lines = dialect.lines;
  Index titles = 0;
  while (titles + 1 < std::ssize(lines) && starts_marked(lines[titles]) &&
         std::ssize(lines[titles]) != dialect.width) {
    ++titles;
  }
  if (expected.header == false || dialect.width == 1) return titles;
  const Index last = std::min(std::ssize(lines), titles + kMaxTitleRows);
  for (Index at = titles; at < last; ++at) {
    if (std::ssize(lines[at]) > 1 && std::ssize(lines[at]) + 1 >= dialect.width &&
        has_usual_names(lines[at], expected.role) && !expected.is_id(lines[at][0])) {
      // A file that starts with an unusual header may hold such words in its data.
      if (at == titles || filled_cells(lines[titles]) <= std::max<Index>(2, dialect.width - 2) ||
          std::ssize(lines[titles]) != dialect.width) {
        return at;
      }
    }
  }
  Index at = titles;
  while (at + 1 < last && filled_cells(lines[at]) == 1 && !lines[at][0].empty() &&
         !expected.is_id(lines[at][0])) {
    ++at;
  }
  if (at == titles) return titles;
  const auto below = padded(lines.subspan(at + 1), std::ssize(lines[at]));
  return judge_header(lines[at], below, expected).is_header ? at : titles;
}

/// Links need no header to show where they start. A title above them is a cell by itself, that is
/// nowhere else, and that an empty row follows or, unlike any id, holds a blank.
Index count_lone_titles(const DialectSample& dialect) {
  const std::span<const Line> lines = dialect.lines;
  Index titles = 0;
  for (Index at = 0; at + 1 < std::min(std::ssize(lines), kMaxTitleRows); ++at) {
    const std::string& text = lines[at][0];
    const auto below = lines.subspan(at + 1);
    const auto any_below = [&](const auto& test) {
      return std::ranges::any_of(below,
                                 [&](const Line& line) { return std::ranges::any_of(line, test); });
    };
    if (filled_cells(lines[at]) != 1 || text.empty() || looks_numeric(text) ||
        any_below([&](const std::string& cell) { return cell == text; }))
      break;
    const auto has_blank = [](const std::string& cell) {
      return cell.find(' ') != std::string::npos;
    };
    if (dialect.numbers[at + 1] > dialect.numbers[at] + 1 ||
        (has_blank(text) && !any_below(has_blank)))
      titles = at + 1;
  }
  return titles;
}

/// NumPy and SNAP put the header in the last comment.
Line header_in_comment(const DialectSample& dialect, Role role) {
  DialectSample comment = sample_dialect(dialect.comment, dialect.separator, "");
  const bool fits = comment.lines.size() == 1 && comment.width == dialect.width &&
                    has_usual_names(comment.lines[0], role);
  return fits ? comment.lines[0] : Line();
}

/// R's write.table gives its row names no cell in the header.
bool lacks_index_name(const Line& header, std::span<const Line> below, char separator, Role role) {
  const auto is_longer = [&](const Line& line) {
    return line.size() == header.size() + 1 && !line.back().empty();
  };
  return (separator == ' ' || separator == '\t') && !below.empty() &&
         std::ranges::all_of(below, is_longer) &&
         (counts_rows(below, 0) || (role != Role::links && !means(header[0], Meaning::node)));
}

/// The same of a matrix, whose rows have the names of its columns.
bool lacks_corner(const Line& header, std::span<const Line> below) {
  const auto named_by = [&](const Line& line, const std::string& name) {
    return line.size() == header.size() + 1 && line[0] == name;
  };
  return below.size() > 1 && below.size() <= header.size() &&
         std::ranges::equal(below, std::span(header).first(below.size()), named_by);
}

/// As in JODIE's files, whose last name stands for all further columns.
bool lacks_last_names(const Line& header, std::span<const Line> below) {
  const auto runs_on = [&](const Line& line) {
    const auto rest = std::span(line).subspan(std::min(line.size(), header.size() - 1));
    const auto has_point = [](const std::string& cell) {
      return cell.find('.') != std::string::npos;
    };
    // Else they may be the parts of a number with commas.
    return line.size() == below[0].size() && rest.size() > 1 &&
           std::ranges::all_of(rest, looks_numeric) &&
           (rest.size() > 4 || std::ranges::count_if(rest, has_point) > 1);
  };
  return header.size() > 2 && !below.empty() && std::ranges::all_of(below, runs_on);
}

/// Whether the comment above a table without a header is its first row, by naming what others do.
bool comment_is_row(const DialectSample& dialect) {
  const DialectSample comment = sample_dialect(dialect.comment, dialect.separator, "");
  const auto has_its_cell = [&](const Line& line) { return is_among(comment.lines[0][1], line); };
  return comment.lines.size() == 1 && comment.width == dialect.width && dialect.width > 1 &&
         std::ranges::any_of(dialect.lines, has_its_cell);
}

void note_titles(RowSource& table, std::span<const Line> titles) {
  if (std::ranges::all_of(titles, starts_marked)) return;
  const std::string skipped =
      fmt::format("skipped {} above the table, from {} on", counted(std::ssize(titles), "row"),
                  excerpt(titles[0][0]));
  const bool like_data = std::ranges::any_of(titles, [&](const Line& line) {
    return filled_cells(line) == table.width && table.width > 1;
  });
  if (like_data) {
    table.warn(skipped + ". If they are data, move the header to the top");
  } else {
    table.remark(skipped);
  }
}

RowSource table_in(const SharedText& text, const std::string& name, const DialectSample& dialect,
                   const Expected& expected) {
  if (dialect.error) std::rethrow_exception(dialect.error);
  if (dialect.lines.empty()) fail("{} is empty.", name);
  const Index titles = count_titles(dialect, expected);
  const SizeLine size_line = expected.role == Role::links && !expected.header
                                 ? judge_size_line(*text, dialect, titles)
                                 : SizeLine::no;
  const Index top = titles + (size_line == SizeLine::yes ? 1 : 0);
  const auto lines = std::span(dialect.lines).subspan(top);

  Line first = lines[0];
  const bool index_unnamed =
      lacks_corner(first, lines.subspan(1)) ||
      (lacks_index_name(first, lines.subspan(1), dialect.separator, expected.role) &&
       std::ranges::none_of(first, looks_numeric) && !expected.is_id(first[0]));
  if (index_unnamed) first.insert(first.begin(), "");
  const HeaderVerdict verdict =
      judge_header(first, padded(lines.subspan(1), std::ssize(first)), expected);

  RowSource table{.name = name, .width = dialect.width, .separator = dialect.separator};
  if (verdict.is_header) {
    // Only the header may end in a separator.
    while (std::ssize(first) > dialect.width && first.back().empty()) first.pop_back();
    if (lacks_last_names(first, lines.subspan(1))) {
      const std::string last = first.back();
      first.pop_back();
      for (Index k = 0; first.size() < lines[1].size(); ++k)
        first.push_back(last + std::to_string(k));
      table.remark(fmt::format("took {} for the name of all the last columns", excerpt(last)));
    }
    table.header = first;
    table.width = std::ssize(first);
  } else if (expected.header != false) {
    table.header = header_in_comment(dialect, expected.role);
  }
  table.sample = padded(lines.subspan(verdict.is_header ? 1 : 0), table.width);
  std::erase(table.sample, table.header);
  table.header_in_doubt = !verdict.certain && table.header.empty();
  Index first_line = dialect.numbers[top];
  if (verdict.is_header) {
    first_line = dialect.next_numbers[top];
  } else if (top == 0 && table.header.empty() && comment_is_row(dialect)) {
    first_line = dialect.top_line;
  }
  parse_rows({text, first_line, expected.role == Role::links, dialect.all_quoted}, expected.context,
             table);
  for (const std::string& title : table.header)
    table.declared.push_back(title.ends_with(":token_seq") ? Declared::tokens : Declared::nothing);
  if (table.width > 1)
    table.record(fmt::format("separated by {}", separator_name(table.separator)));
  note_titles(table, std::span(dialect.lines).first(titles));
  const std::string counts = excerpt(join(dialect.lines[titles], " "));
  if (size_line == SizeLine::yes)
    table.remark(fmt::format(
        "skipped {}, the numbers of nodes and links. --no-header reads it as a link", counts));
  if (size_line == SizeLine::maybe)
    table.warn(
        fmt::format("took {} for a link, though it may count the nodes and links. Settle it with "
                    "--header or --no-header",
                    counts));
  if (table.header.empty()) {
    table.remark("no header: the first row is data");
  } else if (verdict.certain || !verdict.is_header) {
    table.record("header: " + excerpts(table.header, 6));
  } else {
    table.warn(fmt::format("took {} for a header. Settle it with --header or --no-header",
                           excerpts(table.header)));
  }
  return table;
}

}  // namespace

RowSource delimited_table(const SharedText& text, const std::string& name,
                          const Expected& expected) {
  return table_in(text, name, choose_separator(*text, name, expected.role), expected);
}

Input delimited_input(const SharedText& text, const std::string& name, const Expected& expected,
                      char separator) {
  DialectSample dialect = separator != 0 ? sample_dialect(*text, separator, name)
                                         : choose_separator(*text, name, expected.role);
  if (expected.role != Role::links) return {table_in(text, name, dialect, expected)};
  const Index count = expected.header == false ? 0 : count_lone_titles(dialect);
  const std::vector<Line> titles(dialect.lines.begin(), dialect.lines.begin() + count);
  dialect.drop_first(count);
  std::optional<Input> input = neighbour_lists(text, name, dialect, expected);
  if (!input) input = {table_in(text, name, dialect, expected)};
  note_titles(input->table, titles);
  return *std::move(input);
}

}  // namespace graphkeel
