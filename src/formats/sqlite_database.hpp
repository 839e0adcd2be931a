#pragma once

#include <filesystem>
#include <memory>

#include "core/array.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {

/// An SQLite file, which is only read.
class SqliteDatabase {
 public:
  static constexpr std::string_view kMagic = {"SQLite format 3\0", 16};

  /// From the file, with what its write-ahead log adds; or from its `bytes`, if they were packed.
  explicit SqliteDatabase(const std::filesystem::path& path, Bytes bytes = {});

  /// In the order of their names, without views and SQLite's own.
  Line tables() const;
  /// A table or a view, in any case; or the only table if `wanted` is empty.
  RowSource read(const std::string& wanted) const;

 private:
  struct Connection;

  /// Visits each row of the answer, whose cells are text. `columns` receives its header.
  void query(const std::string& sql, const RowVisitor& visit, Line* columns = nullptr) const;
  std::vector<Line> lines_of(const std::string& sql) const;
  void add_declarations(const std::string& title, RowSource& table) const;

  std::string name_;
  std::shared_ptr<Connection> connection_;
};

/// Whether it is a regular file that starts as a database does.
bool is_sqlite_file(const std::filesystem::path& path);

}  // namespace graphkeel
