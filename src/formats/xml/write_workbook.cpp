// Excel's .xlsx, as one sheet with inline strings. Debian's libxlsxwriter would bring OpenSSL
// along, which is a quarter of the wheel.
#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "formats/file/zip_writer.hpp"
#include "formats/table/row_source.hpp"
#include "formats/writers.hpp"
#include "formats/xml/workbook_limits.hpp"

namespace graphkeel {
namespace {

/// The members in their order, with {0} for the stem of the namespaces. The last one is left open.
constexpr std::pair<const char*, const char*> kWorkbookMembers[] = {
    {"[Content_Types].xml",
     R"(<Types xmlns="{0}/package/2006/content-types">)"
     R"(<Default Extension="rels" )"
     R"(ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
     R"(<Override PartName="/xl/workbook.xml" )"
     R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/>)"
     R"(<Override PartName="/xl/worksheets/sheet1.xml" )"
     R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"/>)"
     R"(</Types>)"},
    {"_rels/.rels",
     R"(<Relationships xmlns="{0}/package/2006/relationships"><Relationship Id="rId1" )"
     R"(Type="{0}/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/>)"
     R"(</Relationships>)"},
    {"xl/workbook.xml",
     R"(<workbook xmlns="{0}/spreadsheetml/2006/main" )"
     R"(xmlns:r="{0}/officeDocument/2006/relationships"><bookViews><workbookView/></bookViews>)"
     R"(<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>)"},
    {"xl/_rels/workbook.xml.rels",
     R"(<Relationships xmlns="{0}/package/2006/relationships"><Relationship Id="rId1" )"
     R"(Type="{0}/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/>)"
     R"(</Relationships>)"},
    {"xl/worksheets/sheet1.xml",
     R"(<worksheet xmlns="{0}/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0">)"
     R"(<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>)"
     R"(</sheetView></sheetViews><sheetData>)"},
};

/// The XML of one row, cell by cell.
class SheetRow {
 public:
  /// `number` counts from 1.
  explicit SheetRow(Index number) : number_(number), xml_(fmt::format(R"(<row r="{}">)", number)) {}

  void add(const std::string& text) {
    const auto is_control = [](unsigned char byte) {
      return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
    };
    if (std::ranges::any_of(text, is_control) || letter_count(text) > kMaxCellLetters)
      fail("A cell of a workbook cannot hold {}. Write .csv instead.", excerpt(text));
    // Excel reads _x0041_ as "A", unless a run of text ends within it.
    const bool has_runs = text.find("_x") != std::string::npos;
    constexpr std::string_view kOpen = R"(<t xml:space="preserve">)";
    start_cell();
    xml_.append(R"(" t="inlineStr"><is>)").append(has_runs ? "<r>" : "").append(kOpen);
    for (const char letter : text) {
      if (letter == 'x' && xml_.back() == '_') xml_.append("</t></r><r>").append(kOpen);
      if (letter == '<' || letter == '>' || letter == '&' || letter == '\r') {
        xml_ += fmt::format("&#{};", int{letter});
      } else {
        xml_ += letter;
      }
    }
    xml_.append("</t>").append(has_runs ? "</r>" : "").append("</is></c>");
  }

  void add(std::floating_point auto number) {
    if (std::isinf(number)) return add(fmt::format("{}", number));
    start_cell();
    if (std::isnan(number)) {
      xml_ += R"("/>)";
    } else {
      fmt::format_to(std::back_inserter(xml_), FMT_COMPILE(R"("><v>{}</v></c>)"), number);
    }
  }

  /// Excel keeps 15 digits.
  void add(Index whole) {
    const auto number = static_cast<double>(whole);
    std::abs(number) < 1e15 ? add(number) : add(std::to_string(whole));
  }

  std::string finish() && { return std::move(xml_) + "</row>"; }

 private:
  /// Column 28 of row 12 is "AB12".
  void start_cell() {
    std::string letters;
    for (Index rest = ++columns_; rest > 0; rest = (rest - 1) / 26)
      letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
    fmt::format_to(std::back_inserter(xml_), FMT_COMPILE(R"(<c r="{}{})"), letters, number_);
  }

  Index number_;
  Index columns_ = 0;
  std::string xml_;
};

}  // namespace

void write_workbook(const Table& table, const std::filesystem::path& path) {
  const Line header = table_header(table);
  if (table.rows() >= kMaxSheetRows || std::ssize(header) > kMaxSheetColumns) {
    fail(
        "A sheet holds {} rows and {} columns at most, and this table has {} and {}. Write .csv "
        "or .parquet instead.",
        with_commas(kMaxSheetRows - 1), with_commas(kMaxSheetColumns), with_commas(table.rows()),
        with_commas(std::ssize(header)));
  }
  ZipWriter zip(path);
  for (const auto& [name, xml] : kWorkbookMembers) {
    zip.start_member(name, ZipWriter::Packing::deflated);
    zip.write(R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)");
    zip.write(fmt::format(fmt::runtime(xml), "http://schemas.openxmlformats.org"));
  }
  SheetRow titles(1);
  for (const std::string& name : header) titles.add(name);
  zip.write(std::move(titles).finish());
  for (Index at = 0; at < table.rows(); ++at) {
    SheetRow row(at + 2);
    const auto add_cells = [&]<class Values>(const Values& values) {
      if constexpr (std::is_same_v<Values, Vectors>) {
        for (Index k = 0; k < values.width; ++k) row.add(values.data.get()[at * values.width + k]);
      } else {
        row.add(values[at]);
      }
    };
    for (const Column& column : table.columns) std::visit(add_cells, column.values);
    zip.write(std::move(row).finish());
  }
  zip.write("</sheetData></worksheet>");
  zip.commit();
}

}  // namespace graphkeel
