#include "formats/table/part_files.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/shared_parts.hpp"

namespace graphkeel {
namespace {

namespace fs = std::filesystem;

struct TablePart {
  RowSource rows;
  Line values;               // of the partitions
  Array<Index> places = {};  // in `rows`, of each column of the first part
  bool starts_with_header = false;
};

/// Hive writes other characters as %2F.
std::string unescaped(std::string_view text) {
  if (text == "__HIVE_DEFAULT_PARTITION__") return "";
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned code = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 &&
                         code > 0;
    plain += escaped ? static_cast<char>(code) : text[at];
    at += escaped ? 2 : 0;
  }
  return plain;
}

void list_files(const fs::path& folder, int depth, std::vector<fs::path>& files) {
  if (depth > 32) fail("{} is nested deeper than the limit of 32 folders.", folder.string());
  for (const fs::path& entry : visible_entries(folder))
    fs::is_directory(entry) ? list_files(entry, depth + 1, files) : files.push_back(entry);
}

/// False if its columns are not those of the first part.
bool match_columns(TablePart& part, const RowSource& first) {
  const RowSource& rows = part.rows;
  if (rows.width != first.width) return false;
  part.places.resize(first.width);
  std::iota(part.places.begin(), part.places.end(), 0);
  part.starts_with_header =
      rows.header.empty() && !rows.sample.empty() && rows.sample[0] == first.header;
  if (rows.header.empty() || rows.header == first.header) return true;
  if (first.header.empty()) return false;
  for (Index j = 0; j < first.width; ++j) {
    part.places[j] = std::ranges::find(rows.header, lower_case(first.header[j]), lower_case) -
                     rows.header.begin();
  }
  return std::ranges::count(part.places, first.width) == 0;
}

void scan_parts(std::span<const TablePart> parts, const RowVisitor& visit) {
  for (const TablePart& part : parts) {
    std::vector<Cell> cells(part.places.size());
    for (const std::string& value : part.values) cells.push_back({value});
    bool skips = part.starts_with_header;
    part.rows.scan([&](const Row& row) {
      if (std::exchange(skips, false)) return;
      for (std::size_t j = 0; j < part.places.size(); ++j) cells[j] = row[part.places[j]];
      visit({cells, row.line, part.rows.name});
    });
  }
}

/// `scan` is RowSource::scan_integers or scan_texts.
template <class Scan>
Scan column_scan(const std::shared_ptr<const std::vector<TablePart>>& parts,
                 Scan RowSource::*scan) {
  return [parts, scan](Index column, const auto& visit) {
    const auto can = [&](const TablePart& part) {
      return column < std::ssize(part.places) && !part.starts_with_header && part.rows.*scan &&
             (part.rows.*scan)(part.places[column], {});
    };
    if (!std::ranges::all_of(*parts, can)) return false;
    for (const TablePart& part : *parts) (part.rows.*scan)(part.places[column], visit);
    return true;
  };
}

}  // namespace

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = lower_case(entry.path().filename().string());
    const bool is_partition = name.find('=') != std::string::npos && entry.is_directory();
    const bool about_data = name.starts_with("readme") || name == "thumbs.db" ||
                            name == "desktop.ini" || name.ends_with(".crc") ||
                            name.ends_with(".toml") || name.ends_with("manifest");
    if (name[0] != '.' && (name[0] != '_' || is_partition) && !about_data)
      entries.push_back(entry.path());
  }
  if (error)
    throw FileError(fmt::format("Cannot read {}: {}.", folder.string(), error.message()), error);
  std::ranges::sort(entries);
  return entries;
}

RowSource table_of_parts(const fs::path& folder, const PartOpener& open, const Context& context) {
  std::vector<fs::path> files;
  list_files(folder, 0, files);
  std::vector<TablePart> parts;
  Line keys;
  std::vector<std::optional<RowSource>> parsed(files.size());
  for (std::size_t k = 0; k < files.size(); ++k) {
    const fs::path& file = files[k];
    std::optional<RowSource> rows =
        parsed[k] ? std::move(parsed[k]) : open(file, parts.empty() ? nullptr : &parts[0].rows);
    if (!rows) continue;
    if (parts.empty() && rows->blocks) {
      const auto later = std::span(files).subspan(k + 1);
      const auto open_later = [&](Index j) { return open(later[j], &*rows); };
      std::ranges::move(parts_of_ranks(std::ssize(later), open_later, context),
                        parsed.data() + k + 1);
    }
    TablePart& part = parts.emplace_back(TablePart{*std::move(rows)});
    Line own_keys;
    for (const std::string step : file.lexically_relative(folder).parent_path()) {
      const std::size_t mark = step.find('=');
      if (mark == std::string::npos || is_among(step.substr(0, mark), part.rows.header)) continue;
      own_keys.push_back(unescaped(step.substr(0, mark)));
      part.values.push_back(unescaped(step.substr(mark + 1)));
    }
    if (parts.size() == 1) keys = own_keys;
    if (own_keys == keys && match_columns(part, parts[0].rows)) continue;
    fail<NotOneTable>(
        "{0} and {1} have different columns, so {2} is not one table. Give a file in it, or draft "
        "a schema for all: graphkeel inspect {2} --write-schema graph.toml",
        parts[0].rows.name, part.rows.name, folder.string());
  }
  if (parts.empty()) fail("{} is a folder with no data in it.", folder.string());

  RowSource table = parts[0].rows;
  table.name = folder.string();
  table.width += std::ssize(keys);
  if (!table.header.empty()) table.header.insert(table.header.end(), keys.begin(), keys.end());
  for (const TablePart& part : std::span(parts).subspan(1)) {
    table.expected_rows += part.rows.expected_rows;
    for (const Finding& finding : part.rows.findings) {
      // The first part has settled what a header is.
      if (finding.level != Finding::Level::fact &&
          finding.text.find("header") == std::string::npos &&
          std::ranges::count(table.findings, finding.text, &Finding::text) == 0)
        table.findings.push_back({finding.level, "in " + part.rows.name + ", " + finding.text});
    }
  }
  table.remark(
      fmt::format("read {} as one table{}", counted(std::ssize(parts), "file"),
                  keys.empty() ? "" : ", with " + excerpts(keys) + " from the names of folders"));
  const auto all = std::make_shared<const std::vector<TablePart>>(std::move(parts));
  replace_scan(table, [all](const RowVisitor& visit) { scan_parts(*all, visit); });
  table.scan_integers = column_scan(all, &RowSource::scan_integers);
  table.scan_texts = column_scan(all, &RowSource::scan_texts);
  return table;
}

}  // namespace graphkeel
