#include "formats/table/table_views.hpp"

#include <set>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {

std::vector<Index> parts_of_name(const RowSource& table, const std::string& name) {
  if (name.find(',') == std::string::npos || column_called(table, name)) return {};
  std::vector<Index> parts;
  for (const std::string& part : split_list(name)) {
    const std::optional<Index> column = column_called(table, part);
    if (!column) return {};
    parts.push_back(*column);
  }
  return parts;
}

void add_joined_column(RowSource& table, const std::string& name, char between) {
  const std::vector<Index> parts = parts_of_name(table, name);
  if (parts.empty()) return;
  table.joined.emplace_back(name, table.width);
  if (!table.header.empty()) table.header.push_back(name);
  table.declared.resize(table.width++);
  for (const Index part : parts) table.declared[part] = Declared::spread;
  replace_scan(table, [scan = table.scan, parts, between](const RowVisitor& visit) {
    std::vector<Cell> cells;
    std::string joined;
    std::string buffer;
    scan([&](const Row& row) {
      joined.clear();
      for (const Index part : parts) {
        if (is_missing_text(row[part])) {
          joined.clear();
          break;
        }
        if (!joined.empty()) joined += between;
        for (const char letter : row[part].spelled(buffer)) {
          if (between != ' ' && (letter == between || letter == '\\')) joined += '\\';
          joined += letter;
        }
      }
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
