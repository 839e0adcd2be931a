#include "ingest/draft/draft_schema.hpp"

#include <algorithm>
#include <set>

#include "core/settings.hpp"
#include "formats/sqlite_database.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/part_files.hpp"
#include "ingest/draft/schema_writer.hpp"
#include "ingest/graph/open_input.hpp"

namespace graphkeel {
namespace {

namespace fs = std::filesystem;

struct OpenedTable {
  std::string file;
  std::string table;  // within a database
  RowSource rows;
  std::function<RowSource()> with_header = {};  // opens it again
};

class DraftOpener {
 public:
  DraftOpener(const ReadOptions& options, const Context& context)
      : options_(options), context_(context) {}

  /// `source` outlives the opener.
  void add(const std::string& file, const Source& source, const DeclaredKeys& keys = {}) {
    const auto* path = std::get_if<fs::path>(&source);
    if (path != nullptr && is_sqlite_file(*path)) {
      const SqliteDatabase database(*path);
      for (const std::string& table : database.tables()) keep({file, table, database.read(table)});
      return;
    }
    try {
      RowSource rows = open(source, options_.header);
      if (!keys.primary.empty() || !keys.foreign.empty()) rows.keys = keys;
      rows.name = file;
      keep({file, "", std::move(rows), [this, &source] { return open(source, true); }});
    } catch (const NotOneTable&) {
      if (path == nullptr || !fs::is_directory(*path)) throw;
      for (const fs::path& entry : visible_entries(*path))
        add((file / entry.filename()).lexically_normal(), entries_.emplace_back(entry));
    }
  }

  std::vector<TableProfile> profiles() {
    std::vector<TableProfile> all;
    for (OpenedTable& table : tables_) {
      const bool missed = !options_.header && table.rows.header.empty() && has_shared_name(table);
      all.emplace_back(missed ? table.with_header() : table.rows, table.file, table.table);
      if (all.back().rows == 0 || all.back().columns.empty())
        fail("{} has no rows.", table.rows.name);
    }
    return all;
  }

  Line remarks;

 private:
  RowSource open(const Source& source, std::optional<bool> header) const {
    context_.stop_if_cancelled();
    ReadOptions own = options_;
    own.header = header;
    return open_input(
               source, Role::attributes, own, [](std::string_view) { return false; }, context_)
        .table;
  }

  void keep(OpenedTable table) {
    if (table.rows.sample.empty()) {
      remarks.push_back(table.rows.name + " is left out. It has no rows.");
      return;
    }
    for (const std::string& cell :
         table.rows.header.empty() ? table.rows.sample[0] : table.rows.header)
      names_.insert(words_of_name(cell));
    for (const std::string& word : words_of_name(fs::path(table.file).stem().string()))
      names_.insert({word});
    tables_.push_back(std::move(table));
  }

  /// Among text, a header shows only by sharing a name with a file or another header. A header has
  /// no missing value and no number, and its names are not values below it.
  bool has_shared_name(const OpenedTable& table) const {
    const std::vector<Line>& sample = table.rows.sample;
    bool shared = false;
    for (Index j = 0; j < table.rows.width; ++j) {
      const std::string& cell = sample[0][j];
      if (cell.empty()) continue;
      if (is_missing_mark(cell) || looks_numeric(cell) ||
          std::ranges::count(cells_in(sample, j), cell) > 1)
        return false;
      const Line words = words_of_name(cell);
      shared |= !words.empty() && cell.find_first_of("0123456789") == std::string::npos &&
                (names_.count(words) > 1 || words.back() == "id");
    }
    return shared;
  }

  const ReadOptions& options_;
  const Context& context_;
  std::vector<OpenedTable> tables_;
  std::deque<Source> entries_;  // of folders
  std::multiset<Line> names_;   // of the files and of their first cells
};

}  // namespace

std::string draft_schema(const std::vector<DraftTable>& tables, Options& options,
                         const Context& context) {
  const ReadOptions reading(options);
  if (!reading.request.is_dated())
    take_options(options, {{"label-column", ""}, {"label-kind", ""}});
  DraftOpener opener(reading, context);
  for (const DraftTable& table : tables) opener.add(table.file, table.source, table.keys);
  std::vector<TableProfile> profiles = opener.profiles();
  return schema_text(table_roles(profiles, reading.request.is_dated() ? "" : reading.label_column),
                     reading, opener.remarks);
}

}  // namespace graphkeel
