#include "formats/sqlite_database.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "core/context.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/column_block.hpp"

namespace graphkeel {
namespace {

std::string sql_quoted(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char letter : text) quoted.append(letter == quote ? 2 : 1, letter);
  return quoted + quote;
}

/// Numbers are spelled in full, and bytes in hexadecimal.
Cell sqlite_cell(sqlite3_stmt* statement, int column, std::string& buffer) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER)
    return {buffer = std::to_string(sqlite3_column_int64(statement, column))};
  if (type == SQLITE_FLOAT)
    return {Cell{{}, sqlite3_column_double(statement, column)}.spelled(buffer)};
  const auto* bytes = static_cast<const std::uint8_t*>(
      type == SQLITE_TEXT ? sqlite3_column_text(statement, column)
                          : sqlite3_column_blob(statement, column));
  const std::span all(bytes, sqlite3_column_bytes(statement, column));
  if (type == SQLITE_BLOB)
    return {buffer = fmt::format("{:02x}", fmt::join(all, "")), kMissing, true};
  return {{reinterpret_cast<const char*>(bytes), all.size()}, kMissing, true};
}

}  // namespace

bool is_sqlite_file(const std::filesystem::path& path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return false;
  std::string start(SqliteDatabase::kMagic.size(), ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == SqliteDatabase::kMagic;
}

struct SqliteDatabase::Connection {
  Bytes bytes;
  Index file_bytes = 0;
  Index steps_left = 0;  // in thousands, since a view may never end
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle{nullptr, sqlite3_close};
};

SqliteDatabase::SqliteDatabase(const std::filesystem::path& path, Bytes bytes)
    : name_(display_name(path)),
      connection_(std::make_shared<Connection>(Connection{std::move(bytes)})) {
  Bytes& held = connection_->bytes;
  sqlite3* handle = nullptr;
  // An absolute path is never taken for a URI.
  int status =
      sqlite3_open_v2(held.empty() ? std::filesystem::absolute(path).c_str() : ":memory:", &handle,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_->handle.reset(handle);
  connection_->file_bytes = std::ssize(held);
  if (held.empty()) {
    for (const char* suffix : {"", "-wal"}) {
      std::error_code absent;
      const auto size = std::filesystem::file_size(path.string() + suffix, absent);
      connection_->file_bytes += absent ? 0 : static_cast<Index>(size);
    }
  } else if (status == SQLITE_OK) {
    if (held.size() > 19) held[18] = held[19] = 1;  // there is no write-ahead log in memory
    status = sqlite3_deserialize(handle, "main", reinterpret_cast<unsigned char*>(held.data()),
                                 std::ssize(held), std::ssize(held), SQLITE_DESERIALIZE_READONLY);
  }
  if (status != SQLITE_OK) fail("SQLite cannot open {}: {}.", name_, sqlite3_errstr(status));
  sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, kMaxFieldBytes);
  sqlite3_busy_timeout(handle, 5000);
  connection_->steps_left = 100'000 + connection_->file_bytes;
  sqlite3_progress_handler(
      handle, 1000, [](void* left) { return --*static_cast<Index*>(left) < 0 ? 1 : 0; },
      &connection_->steps_left);
}

void SqliteDatabase::query(const std::string& sql, const RowVisitor& visit, Line* columns) const {
  sqlite3* handle = connection_->handle.get();
  sqlite3_stmt* statement = nullptr;
  int status = sqlite3_prepare_v2(handle, sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  const int width = sqlite3_column_count(statement);
  for (int j = 0; j < width && columns != nullptr; ++j)
    columns->emplace_back(sqlite3_column_name(statement, j));
  std::vector<Cell> cells(width);
  Line buffers(width);
  if (status == SQLITE_OK) status = sqlite3_step(statement);
  for (Index line = 1; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    for (int j = 0; j < width; ++j) cells[j] = sqlite_cell(statement, j, buffers[j]);
    visit({cells, line++});
  }
  if (status == SQLITE_INTERRUPT)
    fail(
        "{} has a view that takes over 1,000 steps a byte, which is the limit. Save it as a table.",
        name_);
  if (status == SQLITE_TOOBIG)
    fail("{} has a cell that is longer than the limit of 16 MiB.", name_);
  if (status != SQLITE_DONE) fail("SQLite cannot read {}: {}.", name_, sqlite3_errmsg(handle));
}

std::vector<Line> SqliteDatabase::lines_of(const std::string& sql) const {
  std::vector<Line> lines;
  query(sql, [&](const Row& row) {
    Line& line = lines.emplace_back();
    for (const Cell& cell : row.cells) line.emplace_back(cell.text);
  });
  return lines;
}

Line SqliteDatabase::tables() const {
  Line titles;
  for (const Line& line :
       lines_of("SELECT name FROM pragma_table_list WHERE schema = 'main' AND "
                "type = 'table' AND substr(name, 1, 7) != 'sqlite_' ORDER BY name"))
    titles.push_back(line[0]);
  return titles;
}

void SqliteDatabase::add_declarations(const std::string& title, RowSource& table) const {
  const std::string argument = sql_quoted(title, '\'');
  Line primary;
  std::map<std::string, bool> is_text;
  for (const Line& column :
       lines_of("SELECT name, type, pk FROM pragma_table_info(" + argument + ") ORDER BY pk")) {
    if (column[2] != "0") primary.push_back(column[0]);
    const std::string type = lower_case(column[1]);
    is_text[column[0]] = type.find("char") != std::string::npos || type == "text";
  }
  table.keys.primary = join(primary, ",");
  // An import of CSV declares every column to be text.
  const bool has_types = std::ranges::any_of(is_text, [](auto& column) { return !column.second; });
  for (const std::string& column : table.header)
    table.declared.push_back(has_types && is_text[column] ? Declared::text : Declared::nothing);
  for (const Line& part :
       lines_of(R"(SELECT seq, "from", "table", "to" FROM pragma_foreign_key_list()" + argument +
                ") ORDER BY id, seq")) {
    if (part[0] == "0" || table.keys.foreign.empty()) {
      table.keys.foreign.push_back({part[1], part[2], part[3]});
      continue;
    }
    table.keys.foreign.back().columns += "," + part[1];
    if (!part[3].empty()) table.keys.foreign.back().to += "," + part[3];
  }
}

RowSource SqliteDatabase::read(const std::string& wanted) const {
  const Line all = tables();
  if (all.empty()) fail("{} has no table.", name_);
  if (wanted.empty() && all.size() > 1) {
    fail(
        "{0} has the tables {1}. Name one, as in {0}/{2}, or draft a schema for all: graphkeel "
        "inspect {0} --write-schema graph.toml",
        name_, excerpts(all, 12), all[0]);
  }
  const std::string& title = wanted.empty() ? all[0] : wanted;
  if (lines_of("SELECT 1 FROM pragma_table_info(" + sql_quoted(title, '\'') + ")").empty())
    fail("{} has no table {}. It has {}.", name_, excerpt(title), excerpts(all, 12));

  RowSource table{.name = name_ + "/" + title, .unit = "row"};
  ExpansionLimit limit(table.name, connection_->file_bytes);
  std::vector<ColumnBlock> blocks;
  std::string texts;  // of the last block, since SQLite takes any bytes for text
  const auto check_texts = [&] {
    if (texts.find('\0') != std::string::npos || !convert_text(texts, "UTF-8", "UTF-8").complete)
      fail("{} holds text that is not UTF-8, or has a NUL character.", table.name);
    texts.clear();
  };
  const auto add = [&](const Row& row) {
    const Index width = std::ssize(row.cells);
    if (blocks.empty() || blocks.back().is_full()) {
      check_texts();
      blocks.emplace_back(width, chunk_count(1 << 16, width));
    }
    Index bytes = 8 * width;
    for (const Cell& cell : row.cells) {
      bytes += std::ssize(cell.text);
      if (cell.quoted) texts.append(cell.text).push_back(' ');
    }
    limit.add(bytes);
    blocks.back().add(row.cells, row.line);
  };
  query("SELECT * FROM " + sql_quoted(title, '"'), add, &table.header);
  check_texts();
  table.width = std::ssize(table.header);
  set_blocks(table, std::move(blocks));
  add_declarations(title, table);
  table.record("SQLite");
  return table;
}

}  // namespace graphkeel
