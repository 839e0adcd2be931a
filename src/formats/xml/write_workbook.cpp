// Excel's .xlsx, through libxlsxwriter.
#include <xlsxwriter.h>

#include <cmath>

#include "core/text.hpp"
#include "formats/table/row_source.hpp"
#include "formats/writers.hpp"

namespace graphkeel {

void write_workbook(const Table& table, const std::filesystem::path& path) {
  const Line header = table_header(table);
  if (table.rows() >= LXW_ROW_MAX || std::ssize(header) > LXW_COL_MAX) {
    fail(
        "A sheet holds {} rows and {} columns at most, and this table has {} and {}. Write .csv "
        "or .parquet instead.",
        with_commas(LXW_ROW_MAX - 1), with_commas(LXW_COL_MAX), with_commas(table.rows()),
        with_commas(std::ssize(header)));
  }
  const auto check = [&](lxw_error error) {
    if (error != LXW_NO_ERROR)
      fail<Error>("Cannot write {}: {}", path.string(), lxw_strerror(error));
  };
  OutputFile file(path);
  lxw_workbook_options options = {.constant_memory = LXW_TRUE};
  std::unique_ptr<lxw_workbook, lxw_error (*)(lxw_workbook*)> book(
      workbook_new_opt(file.working_path().c_str(), &options), workbook_close);
  lxw_worksheet* sheet = book ? workbook_add_worksheet(book.get(), nullptr) : nullptr;
  if (sheet == nullptr) check(LXW_ERROR_CREATING_TMPFILE);
  worksheet_freeze_panes(sheet, 1, 0);

  lxw_row_t row = 0;
  lxw_col_t column = 0;
  const auto put_text = [&](const std::string& text) {
    check(worksheet_write_string(sheet, row, column++, text.c_str(), nullptr));
  };
  const auto put_number = [&](double number) {
    if (std::isinf(number)) return put_text(fmt::format("{}", number));
    if (!std::isnan(number)) check(worksheet_write_number(sheet, row, column, number, nullptr));
    ++column;
  };
  for (const std::string& name : header) put_text(name);
  for (Index at = 0; at < table.rows(); ++at) {
    ++row;
    column = 0;
    for (const auto& [name, values] : table.columns) {
      if (const auto* texts = std::get_if<Line>(&values)) {
        put_text((*texts)[at]);
      } else if (const auto* numbers = std::get_if<std::vector<double>>(&values)) {
        put_number((*numbers)[at]);
      } else if (const auto* vectors = std::get_if<Vectors>(&values)) {
        for (Index k = 0; k < vectors->width; ++k)
          put_number(vectors->data.get()[at * vectors->width + k]);
      } else {
        // Excel keeps 15 digits.
        const Index whole = std::get<std::vector<Index>>(values)[at];
        const auto number = static_cast<double>(whole);
        std::abs(number) < 1e15 ? put_number(number) : put_text(std::to_string(whole));
      }
    }
  }
  check(workbook_close(book.release()));
  file.commit();
}

}  // namespace graphkeel
