#include "formats/table/list_cells.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

/// Items in quotes, whatever stands between them.
Line quoted_items(std::string_view list) {
  Line items;
  for (std::size_t at = 0; (at = list.find_first_of("'\"", at)) < list.size(); ++at) {
    const char quote = list[at];
    std::string item;
    for (++at; at < list.size() && list[at] != quote; ++at)
      item += list[at] == '\\' && at + 1 < list.size() ? list[++at] : list[at];
    if (!item.empty()) items.push_back(std::move(item));
  }
  return items;
}

/// Appends the numbers of a vector as Python, NumPy or JSON writes one. False if it is none.
bool append_vector_cells(std::string_view text, std::vector<Cell>& cells) {
  if (!is_bracketed(text)) return false;
  constexpr std::string_view kBetween = ", ;\t\r\n";
  text = text.substr(1, text.size() - 2);
  for (std::size_t at = 0; (at = text.find_first_not_of(kBetween, at)) < text.size();) {
    const std::size_t end = std::min(text.find_first_of(kBetween, at), text.size());
    std::string_view item = text.substr(at, end - at);
    if (item.starts_with("np.") && item.ends_with(')')) {  // np.float32(0.5)
      item.remove_suffix(1);
      item.remove_prefix(item.find('(') + 1);
    }
    const std::optional<double> number = plain_number(item);
    if (!number && !is_missing_mark(item)) return false;
    cells.push_back({{}, number.value_or(kMissing)});
    at = end;
  }
  return true;
}

struct VectorColumn {
  Index place;
  Index width = 0;      // 0 if the sample has no vectors of one length
  bool likely = false;  // a fraction, a sign or a repeat shows that they are no sets of ids
};

VectorColumn vectors_in(const RowSource& table, Index place) {
  VectorColumn column{place};
  for (const Line& line : table.sample) {
    if (is_missing_mark(line[place])) continue;
    std::vector<Cell> cells;
    if (!append_vector_cells(line[place], cells) || cells.empty() ||
        (column.width > 0 && std::ssize(cells) != column.width))
      return {place};
    column.width = std::ssize(cells);
    std::set<double> distinct;
    for (const Cell& cell : cells) distinct.insert(std::isnan(cell.number) ? -1 : cell.number);
    column.likely |=
        line[place].find_first_of(".-") != std::string::npos || distinct.size() < cells.size();
  }
  return column;
}

}  // namespace

bool is_bracketed(std::string_view cell) {
  return (cell.starts_with('[') && cell.ends_with(']')) ||
         (cell.starts_with('{') && cell.ends_with('}') && cell.find(':') == std::string_view::npos);
}

Line list_items(std::string_view cell) {
  const bool bracketed = is_bracketed(cell);
  if (bracketed) cell = cell.substr(1, cell.size() - 2);
  if (bracketed && cell.size() > 1 && (cell[0] == '\'' || cell[0] == '"') &&
      (cell.back() == '\'' || cell.back() == '"'))
    return quoted_items(cell);
  const auto has = [&](char mark) { return cell.find(mark) != std::string_view::npos; };
  const bool numpy =
      bracketed && cell.find_first_not_of("0123456789 \r\n") == std::string_view::npos;
  const char mark = has('|') ? '|' : has(';') ? ';' : numpy ? ' ' : ',';
  const std::string_view padding = bracketed ? " '\"\r\n" : " ";
  Line items;
  for (std::size_t first = 0; first < cell.size();) {
    const std::size_t end = std::min(cell.find(mark, first), cell.size());
    const std::string_view item = cell.substr(first, end - first);
    if (const std::size_t start = item.find_first_not_of(padding); start != std::string_view::npos)
      items.emplace_back(item.substr(start, item.find_last_not_of(padding) + 1 - start));
    first = end + 1;
  }
  return items;
}

std::string quoted_item(std::string_view item) {
  std::string quoted = "\"";
  for (const char letter : item) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

void spread_vectors(RowSource& table, const std::function<bool(Index, bool)>& wanted) {
  const RowSource given = {.name = table.name, .unit = table.unit, .header = table.header};
  std::vector<VectorColumn> columns;
  Index added = 0;
  for (Index place = 0; place < table.width; ++place) {
    const VectorColumn column = vectors_in(table, place);
    if (column.width == 0 || !wanted(place, column.likely)) continue;
    columns.push_back(column);
    if ((added += column.width) > kMaxColumns)
      fail("{} has vectors of over {} numbers.", table.name, with_commas(kMaxColumns));
    table.declared.resize(table.width);
    table.declared[place] = Declared::spread;
    table.record(fmt::format("column {} holds vectors of {}", table.column_name(place),
                             counted(column.width, "number")));
    for (Index k = 0; k < column.width && !given.header.empty(); ++k)
      table.header.push_back(given.header[place] + std::to_string(k));
  }
  if (columns.empty()) return;
  table.width += added;
  replace_scan(table, [scan = table.scan, columns, given](const RowVisitor& visit) {
    std::vector<Cell> cells;
    scan([&](const Row& row) {
      cells.assign(row.cells.begin(), row.cells.end());
      for (const VectorColumn& column : columns) {
        const Cell& cell = row[column.place];
        const std::size_t end = cells.size() + column.width;
        if (!(std::isnan(cell.number) && is_missing_mark(cell.text)) &&
            !(append_vector_cells(cell.text, cells) && cells.size() == end)) {
          given.fail_at(row,
                        "{} is not a vector of {}, as those above it in column {} are. Correct it, "
                        "or name the column in --lists.",
                        excerpt(cell), counted(column.width, "number"),
                        given.column_name(column.place));
        }
        cells.resize(end);
      }
      visit({cells, row.line, row.part});
    });
  });
}

}  // namespace graphkeel
