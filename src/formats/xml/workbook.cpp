#include <algorithm>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/file/limits.hpp"
#include "formats/readers.hpp"
#include "formats/table/dates.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/delimited.hpp"
#include "formats/xml/workbook_limits.hpp"
#include "formats/xml/xml.hpp"

namespace graphkeel {
namespace {

constexpr const char* kWorkbookPart = "xl/workbook.xml";

/// Excel spells a carriage return _x000D_, and an underscore that looks like the start of such a
/// code _x005F_. Other codes stay, since openpyxl writes an id such as tile_x0012_y0034 as it is.
std::string text_in(pugi::xml_node run) {
  std::string text = child_element(run, "t").text().get();
  for (auto at = text.find("_x00"); at != std::string::npos; at = text.find("_x00", at + 1)) {
    const std::string code = text.substr(at, 7);
    if (code == "_x000D_" || code == "_x005F_")
      text.replace(at, code.size(), code == "_x000D_" ? "\r" : "_");
  }
  return text;
}

/// Of a shared or inline string, which may be in runs of several fonts.
std::string string_in(pugi::xml_node item) {
  std::string text = text_in(item);
  for (const pugi::xml_node run : item.children()) {
    if (is_element(run, "r")) text += text_in(run);
  }
  return text;
}

/// Whether a number format has a year or a day outside its quotes and brackets.
bool shows_a_date(std::string_view code) {
  char closer = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char letter = code[at];
    if (closer != 0) {
      if (letter == closer) closer = 0;
    } else if (letter == '"' || letter == '[') {
      closer = letter == '[' ? ']' : '"';
    } else if (letter == '\\' || letter == '_' || letter == '*') {
      ++at;
    } else if (std::string_view("ydYD").find(letter) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

void append_csv_cell(std::string& csv, std::string_view text) {
  if (is_missing_mark(text) || (text.find_first_of(",\"\r\n") == std::string_view::npos &&
                                text[0] != '#' && text[0] != '%')) {
    csv += text;
    return;
  }
  csv += '"';
  for (const char letter : text) csv.append(letter == '"' ? 2 : 1, letter);
  csv += '"';
}

class Workbook {
 public:
  explicit Workbook(ZipArchive& zip) : zip_(zip) {
    std::map<std::string, std::string> targets;
    const pugi::xml_document relations = part("xl/_rels/workbook.xml.rels");
    for (const pugi::xml_node relation : relations.document_element().children()) {
      const std::string target = relation.attribute("Target").value();
      const std::string path = target.starts_with('/') ? target.substr(1) : "xl/" + target;
      const std::string_view type = relation.attribute("Type").value();
      if (type.ends_with("/worksheet")) targets[relation.attribute("Id").value()] = path;
      if (type.ends_with("/sharedStrings") && strings_.empty()) read_strings(part(path));
      if (type.ends_with("/styles") && is_date_.empty()) read_styles(part(path));
    }
    const pugi::xml_document book = part(kWorkbookPart);
    const pugi::xml_node root = book.document_element();
    // Days count from 30 December 1899, or on old Macs from 1904.
    day_of_1970_ =
        child_element(root, "workbookPr").attribute("date1904").as_bool() ? 24107 : 25569;
    never_calculated_ = child_element(root, "calcPr").attribute("fullCalcOnLoad").as_bool();
    for (const pugi::xml_node sheet : child_element(root, "sheets").children()) {
      const auto id = sheet.find_attribute(
          [](pugi::xml_attribute each) { return std::string_view(each.name()).ends_with(":id"); });
      if (!targets.contains(id.value())) continue;
      hidden.push_back(std::string_view(sheet.attribute("state").as_string("visible")) !=
                       "visible");
      titles.emplace_back(sheet.attribute("name").value());
      paths_.push_back(targets[id.value()]);
    }
  }

  /// A line for each row, so that messages give Excel's row numbers.
  std::string csv_of(std::size_t sheet) {
    const pugi::xml_document document = part(paths_[sheet]);
    std::map<Index, std::vector<std::pair<Index, std::string>>> rows;
    Index number = 0;
    Index width = 0;
    Index entries = 0;
    ExpansionLimit limit(zip_.name(), zip_.size());
    for (const pugi::xml_node row :
         child_element(document.document_element(), "sheetData").children()) {
      number = std::clamp<Index>(row.attribute("r").as_llong(number + 1), 1, kMaxSheetRows);
      Index column = 0;
      for (const pugi::xml_node cell : row.children()) {
        column = std::max(column + 1, column_in(cell.attribute("r").value()));
        std::string text = text_of(cell);
        if (text.empty()) continue;
        limit.add(std::ssize(text));
        rows[number].emplace_back(column, std::move(text));
        width = std::max(width, column);
        ++entries;
      }
    }
    if (width > kMaxSheetColumns || width * std::ssize(rows) > max_cells(entries))
      fail("{} has cells far to the right of its table. Remove them.", zip_.name());
    std::string csv;
    Index line = 1;
    for (const auto& [at, cells] : rows) {
      csv.append(at - std::exchange(line, at), '\n');
      Index column = 1;
      for (const auto& [place, text] : cells) {
        csv.append(std::max<Index>(0, place - std::exchange(column, place)), ',');
        append_csv_cell(csv, text);
      }
      csv.append(width - column, ',');
    }
    return csv;
  }

  Line titles;
  Array<bool> hidden;  // a title each

 private:
  pugi::xml_document part(const std::string& path) {
    const std::string name = zip_.name() + "/" + path;
    return parse_xml(decode_text(zip_.read(path), "UTF-8", name), name, /*trim=*/false);
  }

  void read_strings(const pugi::xml_document& document) {
    for (const pugi::xml_node item : document.document_element().children()) {
      if (is_element(item, "si")) strings_.push_back(string_in(item));
    }
  }

  void read_styles(const pugi::xml_document& document) {
    std::map<int, bool> own;
    for (const pugi::xml_node format :
         child_element(document.document_element(), "numFmts").children())
      own[format.attribute("numFmtId").as_int()] =
          shows_a_date(format.attribute("formatCode").value());
    for (const pugi::xml_node style :
         child_element(document.document_element(), "cellXfs").children()) {
      const int id = style.attribute("numFmtId").as_int();
      const bool built_in = (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31);
      is_date_.push_back(own.contains(id) ? own[id] : built_in);
    }
  }

  /// "AB12" is in column 28.
  static Index column_in(std::string_view reference) {
    Index column = 0;
    for (const char letter : reference.substr(0, 4)) {
      if (letter >= 'A' && letter <= 'Z') column = 26 * column + letter - 'A' + 1;
    }
    return column;
  }

  std::string text_of(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const pugi::xml_text value = child_element(cell, "v").text();
    if (type == "inlineStr") return string_in(child_element(cell, "is"));
    const std::string_view saved = value.get();
    if (type == "n" && (saved.empty() || (never_calculated_ && saved == "0")) &&
        child_element(cell, "f")) {
      fail("{}: the formula in {} has no saved value. Open the workbook and save it again.",
           zip_.name(), excerpt(cell.attribute("r").value()));
    }
    if (saved.empty()) return "";
    if (type == "e") return "#N/A";  // as for #REF! and #DIV/0!, there is no value
    if (type == "b") return value.as_bool() ? "True" : "False";
    if (type == "s") {
      if (value.as_ullong() >= strings_.size()) fail("{} is a damaged workbook.", zip_.name());
      return strings_[value.as_ullong()];
    }
    const std::optional<double> number = type == "n" ? plain_number(value.get()) : std::nullopt;
    if (!number) return value.get();
    const std::size_t style = cell.attribute("s").as_uint();
    if (style < is_date_.size() && is_date_[style]) {
      // A double holds a day's fraction to about a microsecond, and Excel shows milliseconds.
      const double seconds = std::round((*number - day_of_1970_) * 86400e3) / 1e3;
      if (const auto date = exact_date_text(seconds)) return *date;
    }
    std::string buffer;
    return is_digits(value.get()) ? value.get() : std::string(Cell{{}, *number}.spelled(buffer));
  }

  ZipArchive& zip_;
  Line paths_;  // a title each
  Line strings_;
  Array<bool> is_date_;  // a style each
  double day_of_1970_ = 0;
  bool never_calculated_ = false;  // then a program has saved 0 for every formula
};

bool titled_for(const std::string& title, Role role) {
  static const std::map<Role, Line> kWords = {
      {Role::links, split_list("link, edge, edgelist")},
      {Role::attributes, split_list("node, attribute, feature, vertex, vertice")},
      {Role::labels, split_list("label")},
      {Role::split, split_list("split")},
      {Role::nodes, split_list("node")}};
  const Line words = words_of_name(title);
  return kWords.contains(role) && !words.empty() && is_among(words.back(), kWords.at(role));
}

}  // namespace

bool is_workbook(const ZipArchive& zip) { return zip.has(kWorkbookPart); }

Input workbook_input(ZipArchive& zip, const std::string& wanted, const Expected& expected) {
  Workbook book(zip);
  const Line& titles = book.titles;
  const auto is_wanted = [&](const std::string& title) {
    return wanted.empty() ? titled_for(title, expected.role)
                          : lower_case(title) == lower_case(wanted);
  };
  const bool by_title = std::ranges::count_if(titles, is_wanted) == 1;
  if (!by_title && !wanted.empty())
    fail("{} has no sheet {}. It has {}.", zip.name(), excerpt(wanted), excerpts(titles, 12));

  Line filled;
  std::string csv;
  for (std::size_t k = 0; k < titles.size(); ++k) {
    if (by_title ? !is_wanted(titles[k]) : book.hidden[k]) continue;
    std::string own = book.csv_of(k);
    if (own.empty()) continue;
    filled.push_back(titles[k]);
    csv = std::move(own);
  }
  if (filled.empty()) fail("{} is empty.", zip.name());
  if (filled.size() > 1) {
    fail("{0} has the sheets {1}. Name one, as in {0}/{2}.", zip.name(), excerpts(filled, 12),
         filled[0]);
  }
  Input input =
      delimited_input(std::make_shared<const Bytes>(csv),
                      titles.size() > 1 ? zip.name() + "/" + filled[0] : zip.name(), expected, ',');
  input.table.unit = "row";
  std::erase_if(input.table.findings,
                [](const Finding& finding) { return finding.text.starts_with("separated by"); });
  input.table.record("Excel, sheet " + excerpt(filled[0]));
  return input;
}

}  // namespace graphkeel
