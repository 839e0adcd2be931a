#include "formats/table/table_views.hpp"

#include <set>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

void join_key(const Row& row, std::span<const Index> parts, std::string& joined) {
  std::string buffer;
  for (const Index part : parts) {
    if (!joined.empty()) joined += '|';
    for (const char letter : row[part].spelled(buffer)) {
      if (letter == '|' || letter == '\\') joined += '\\';
      joined += letter;
    }
  }
}

/// A day is one cell, or three if the first is a short number. Whole numbers after it are the hour,
/// the minute and the second, but 815 is 8:15.
void join_time(const Row& row, std::span<const Index> parts, std::string& joined) {
  std::string buffer;
  std::size_t of_day = 1;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const std::string_view text = row[parts[k]].spelled(buffer);
    if (k == 0 && text.size() <= 4) of_day = 3;
    if (k > 0) joined += k > of_day && is_digits(text) ? ':' : ' ';
    if (k < of_day || !is_digits(text)) {
      joined += text;
    } else if (k == of_day && text.size() > 2) {
      joined += fmt::format("{}:{}", text.substr(0, text.size() - 2), text.substr(text.size() - 2));
    } else {
      joined += fmt::format("{:0>2}{}", text, k == of_day && k + 1 == parts.size() ? ":00" : "");
    }
  }
}

}  // namespace

Array<Index> parts_of_name(const RowSource& table, const std::string& name) {
  if (name.find(',') == std::string::npos || column_called(table, name)) return {};
  Array<Index> parts;
  for (const std::string& part : split_list(name)) {
    const std::optional<Index> column = column_called(table, part);
    if (!column) return {};
    parts.push_back(*column);
  }
  return parts;
}

void add_joined_column(RowSource& table, const std::string& name, Joining joining) {
  const Array<Index> parts = parts_of_name(table, name);
  if (parts.empty()) return;
  table.joined.emplace_back(name, table.width);
  if (!table.header.empty()) table.header.push_back(name);
  table.declared.resize(table.width++);
  for (const Index part : parts) table.declared[part] = Declared::spread;
  const auto join_cells = joining == Joining::key ? join_key : join_time;
  replace_scan(table, [scan = table.scan, parts, join_cells](const RowVisitor& visit) {
    std::vector<Cell> cells;
    std::string joined;
    scan([&](const Row& row) {
      joined.clear();
      if (std::ranges::none_of(parts, [&](Index part) { return is_missing_text(row[part]); }))
        join_cells(row, parts, joined);
      cells.assign(row.cells.begin(), row.cells.end());
      cells.push_back({joined, kMissing, true});
      visit({cells, row.line, row.part});
    });
  });
}

void keep_rows_if(RowSource& table, std::function<bool(const Row&)> keeps) {
  replace_scan(table, [scan = table.scan, keeps = std::move(keeps)](const RowVisitor& visit) {
    scan([&](const Row& row) {
      if (keeps(row)) visit(row);
    });
  });
}

void keep_rows_with(RowSource& table, Index column, const Line& values) {
  // Files spell true and false in any case, and SQLite as 1 and 0.
  std::set<std::string, std::less<>> kept(values.begin(), values.end());
  if (kept.contains("true")) kept.insert({"True", "TRUE", "1"});
  if (kept.contains("false")) kept.insert({"False", "FALSE", "0"});
  keep_rows_if(table, [column, kept](const Row& row) {
    std::string buffer;
    return kept.contains(row[column].spelled(buffer)) ||
           (row[column].decimals > 0 &&
            kept.contains(Cell{{}, row[column].number}.spelled(buffer)));
  });
}

void change_cells(RowSource& table, Index column,
                  std::function<Cell(const Cell&, std::string&)> change) {
  replace_scan(table,
               [scan = table.scan, column, change = std::move(change)](const RowVisitor& visit) {
                 std::vector<Cell> cells;
                 std::string buffer;
                 scan([&](const Row& row) {
                   cells.assign(row.cells.begin(), row.cells.end());
                   cells[column] = change(row[column], buffer);
                   visit({cells, row.line, row.part});
                 });
               });
}

}  // namespace graphkeel
