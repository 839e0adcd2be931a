#include "formats/table/row_source.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.hpp"
#include "formats/file/limits.hpp"

namespace graphkeel {
namespace {

using Digits = std::array<char, 20>;

void scan_table(const Table& table, Index width, Index rows, const RowVisitor& visit) {
  std::vector<Cell> cells(width);
  std::vector<Digits> digits(table.columns.size());
  for (Index row = 0; row < rows; ++row) {
    Cell* cell = cells.data();
    for (std::size_t j = 0; j < table.columns.size(); ++j) {
      const auto& values = table.columns[j].values;
      if (const auto* texts = std::get_if<std::vector<std::string>>(&values)) {
        *cell++ = {(*texts)[row], kMissing, true};
      } else if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&values)) {
        // As text, since a double cannot hold every 64-bit id.
        char* first = digits[j].data();
        *cell++ = {{first, std::to_chars(first, first + sizeof(Digits), (*integers)[row]).ptr}};
      } else if (const auto* numbers = std::get_if<std::vector<double>>(&values)) {
        *cell++ = {{}, (*numbers)[row]};
      } else {
        const auto& vectors = std::get<Vectors>(values);
        const float* first = vectors.data.get() + row * vectors.width;
        for (Index k = 0; k < vectors.width; ++k) *cell++ = {{}, first[k]};
      }
    }
    visit({cells, row + 1});
  }
}

Index rows_of(const Vectors& vectors) { return vectors.rows; }
template <class T>
Index rows_of(const std::vector<T>& values) {
  return std::ssize(values);
}

}  // namespace

std::string_view Cell::spelled(std::string& buffer) const {
  if (std::isnan(number)) return text;
  if (decimals > 0) return buffer = fmt::format("{:.{}f}", number, int{decimals});
  if (std::abs(number) >= 0x1p63 || number != std::trunc(number))
    return buffer = fmt::format("{}", number);
  const fmt::format_int digits(static_cast<std::int64_t>(number));
  return buffer.assign(digits.data(), digits.size());
}

bool is_among(std::string_view word, std::span<const std::string> list) {
  return std::ranges::find(list, word) != list.end();
}

Array<std::string_view> cells_in(std::span<const Line> lines, Index column) {
  Array<std::string_view> cells;
  for (const Line& line : lines) cells.emplace_back(line[column]);
  return cells;
}

std::string RowSource::column_name(Index column) const {
  return title(column).empty() ? std::to_string(column + 1) : excerpt(header[column]);
}

Array<Index> RowSource::filled_columns() const {
  Array<Index> filled;
  for (Index j = 0; j < width; ++j) {
    const auto has_value = [j](const Line& line) { return !line[j].empty(); };
    if (!title(j).empty() || std::ranges::any_of(sample, has_value)) filled.push_back(j);
  }
  return filled;
}

Line table_header(const Table& table) {
  Line header;
  for (const Column& column : table.columns) {
    const Index rows = std::visit([](const auto& held) { return rows_of(held); }, column.values);
    if (rows != table.rows()) {
      fail("The column {} has {}, but the table's first has {}.", excerpt(column.name),
           counted(rows, "row"), with_commas(table.rows()));
    }
    const auto* vectors = std::get_if<Vectors>(&column.values);
    if (vectors == nullptr) {
      header.push_back(column.name);
      continue;
    }
    if (vectors->width > kMaxColumns) {
      fail("The column {} is over {} values wide.", excerpt(column.name), with_commas(kMaxColumns));
    }
    for (Index k = 0; k < vectors->width; ++k) header.push_back(column.name + std::to_string(k));
  }
  return header;
}

RowSource table_rows(std::shared_ptr<const Table> table, std::string name) {
  RowSource rows{.name = std::move(name), .unit = "row", .header = table_header(*table)};
  rows.width = std::ssize(rows.header);
  rows.expected_rows = table->rows();
  std::vector<const std::vector<Index>*> integers;
  for (const Column& column : table->columns) {
    const auto* vectors = std::get_if<Vectors>(&column.values);
    const std::size_t end = integers.size() + (vectors == nullptr ? 1 : vectors->width);
    integers.resize(end, std::get_if<std::vector<Index>>(&column.values));
    const bool category = std::ranges::count(table->categorical, column.name) > 0;
    rows.declared.resize(end, category ? Declared::category : Declared::nothing);
  }
  rows.scan_integers = [table, integers](Index column, const IntegerVisitor& visit) {
    if (integers[column] != nullptr && visit) visit(*integers[column]);
    return integers[column] != nullptr;
  };
  rows.scan = [table = std::move(table), width = rows.width](const auto& visit) {
    scan_table(*table, width, table->rows(), visit);
  };
  take_sample(rows);
  return rows;
}

RowSource table_rows(Table table, std::string name) {
  return table_rows(std::make_shared<const Table>(std::move(table)), std::move(name));
}

void mark_as_key(RowSource& table, Index column) {
  table.declared.resize(table.width);
  if (column != kNone) table.declared[column] = Declared::spread;
}

void take_sample(RowSource& table) {
  struct Enough {};
  table.sample.clear();
  std::string buffer;
  try {
    table.scan([&](const Row& row) {
      Line& line = table.sample.emplace_back();
      for (const Cell& cell : row.cells) line.emplace_back(cell.spelled(buffer));
      const Index rows = std::ssize(table.sample);
      if (rows >= kSampleRows || rows * table.width > kSampleCells) throw Enough();
    });
  } catch (const Enough&) {
    return;
  }
}

void replace_scan(RowSource& table, std::function<void(const RowVisitor&)> scan) {
  table.scan = std::move(scan);
  table.scan_integers = {};
  table.scan_texts = {};
  table.blocks = {};
  take_sample(table);
}

RowSource derived_table(const RowSource& from, Line header,
                        std::function<void(const RowVisitor&)> scan) {
  const Index width = std::ssize(header);
  RowSource table{.name = from.name,
                  .unit = from.unit,
                  .header = std::move(header),
                  .width = width,
                  .separator = from.separator,
                  .findings = from.findings,
                  .scan = std::move(scan)};
  take_sample(table);
  return table;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 80);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown = "'";
  for (char byte : text.substr(0, length)) {
    const bool control = static_cast<unsigned char>(byte) < ' ';
    shown += control ? fmt::format("\\x{:02x}", static_cast<int>(byte)) : std::string(1, byte);
  }
  return shown + (length < text.size() ? "...'" : "'");
}

std::string excerpt(const Cell& cell) {
  std::string buffer;
  return excerpt(cell.spelled(buffer));
}

std::string excerpts(std::span<const std::string> texts, std::size_t most) {
  Line shown;
  for (const std::string& text : texts.first(std::min(most, texts.size()))) {
    shown.push_back(excerpt(text));
  }
  return join(shown) + (texts.size() > most ? " and more" : "");
}

}  // namespace graphkeel
