#pragma once

#include <filesystem>
#include <map>

#include "formats/table/input.hpp"
#include "ingest/graph/read_context.hpp"
#include "ingest/schema/schema_file.hpp"

namespace graphkeel {

std::vector<std::string> texts_of(const std::vector<SchemaValue>& values);

/// Whether every id of a column is written as `2.0`, as pandas does where a column has gaps.
bool holds_float_keys(const RowSource& table, Index column);

/// Opens the tables of a schema, each with its own options, rows and joined columns.
class SchemaTables {
 public:
  /// A `file` of the schema is one of `given`, or else a path from `folder`.
  SchemaTables(const SchemaFile& schema, std::filesystem::path folder,
               const std::map<std::string, Source>& given, ReadContext& reader);

  /// Gives the reader the table's options. `keys` are its columns of ids, and `others` any further
  /// columns that it must have.
  RowSource open(const TableSpec& spec, Role role, const std::vector<LinkEndSpec>& keys,
                 const std::vector<SchemaValue>& others);
  /// The same, but parsed only once, until it is closed.
  RowSource open(const NodeTableSpec& spec);
  void close(const NodeTableSpec& spec) { of_nodes_.erase(&spec); }

  /// Tells the reader how the schema says that the table's other columns are read.
  void choose_columns(const TableSpec& spec, const RowSource& table);

  /// Notes how the table's times were read, which must be of one kind with all others.
  void note_times(const TableSpec& spec, const TimeFormat& format);

  /// Throws, with the schema's line, unless the table has them.
  void require_columns(const RowSource& table, const std::vector<SchemaValue>& columns) const;

  /// The options of the graph, and those that later files are read with.
  std::map<std::string, std::string> recorded;

 private:
  void set_options(const TableSpec& spec, const std::vector<SchemaValue>& columns);
  RowSource open_file(const SchemaValue& file, Role role);
  [[noreturn]] void refuse_file(const SchemaValue& file) const;
  bool has_ids_with_points(const std::string& type);

  const SchemaFile& schema_;
  std::filesystem::path folder_;
  const std::map<std::string, Source>& given_;
  ReadContext& reader_;
  bool number_labels_;
  Options shared_;  // by all tables
  std::optional<TimeFormat> times_;
  std::map<const NodeTableSpec*, std::pair<RowSource, ReadOptions>> of_nodes_;
};

}  // namespace graphkeel
