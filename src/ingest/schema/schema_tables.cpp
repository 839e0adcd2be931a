#include "ingest/schema/schema_tables.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/table_views.hpp"
#include "ingest/graph/open_input.hpp"

namespace graphkeel {

namespace fs = std::filesystem;

Line texts_of(const std::vector<SchemaValue>& values) {
  Line texts;
  for (const SchemaValue& value : values) texts.push_back(value.text);
  return texts;
}

bool holds_float_keys(const RowSource& table, Index column) {
  const auto is_float_key = [](std::string_view id) {
    return id.ends_with(".0") && is_digits(id.substr(0, id.size() - 2));
  };
  const auto may_be = [&](const Line& line) {
    return is_missing_mark(line[column]) || is_float_key(line[column]);
  };
  if (!std::ranges::all_of(table.sample, may_be)) return false;
  bool all = true;
  std::string buffer;
  table.scan([&](const Row& row) {
    all = all && (is_missing_text(row[column]) || is_float_key(row[column].spelled(buffer)));
  });
  return all;
}

SchemaTables::SchemaTables(const SchemaFile& schema, fs::path folder,
                           const std::map<std::string, Source>& given, ReadContext& reader)
    : recorded(reader.options.changed),
      schema_(schema),
      folder_(std::move(folder)),
      given_(given),
      reader_(reader),
      number_labels_(reader.options.number_labels) {
  static const Line kShared = split_list(
      "header, no-header, date-order, min-frequency, max-terms, repeats, drop-negative, "
      "drop-missing-ends, encoding, decimal, strict");
  for (const auto& [name, value] : recorded) {
    if (std::ranges::count(label_options(), name, &OptionSpec::name) > 0) continue;
    if (!is_among(name, kShared))
      fail<UsageError>("--{} does not go with a schema. Say it in {}, for its table.", name,
                       schema_.name);
    shared_[name] = value;
  }
  shared_["multi-label"] = reader.options.multi_label;
}

/// A table whose columns are given by name has a header.
void SchemaTables::set_options(const TableSpec& spec, const std::vector<SchemaValue>& columns) {
  Options all = shared_;
  const auto is_name = [](const SchemaValue& column) {
    return column.text.find_first_not_of("0123456789,") != std::string::npos;
  };
  if (spec.options.contains("header") || std::ranges::any_of(columns, is_name)) {
    all.erase("no-header");
    all["header"] = true;
  }
  for (const auto& [name, value] : spec.options) all[name] = value;
  const LabelRequest request = reader_.options.request;
  reader_.options = ReadOptions(all);
  reader_.options.request = request;
  if (!request.link_column.empty()) reader_.options.number_labels = number_labels_;
  reader_.options.in_schema = true;
  reader_.options.known_columns = texts_of(columns);
  reader_.options.shared_texts = reader_.reading.shared_texts;
  reader_.options.time = spec.time.text;
}

RowSource SchemaTables::open_file(const SchemaValue& file, Role role) {
  const auto given = given_.find(file.text);
  const fs::path path = folder_ / file.text;
  if (given == given_.end() && !file_exists(file_and_part(path).file)) refuse_file(file);
  const Source on_disk = path;  // named, so that a given table is borrowed and not copied
  RowSource table =
      open_input(reader_, given == given_.end() ? on_disk : given->second, role).table;
  if (given != given_.end()) table.name = file.text;
  if (table.sample.empty()) schema_.fail_at(file.line, "{} has no rows.", table.name);
  return table;
}

void SchemaTables::refuse_file(const SchemaValue& file) const {
  Line names;
  for (const auto& [name, table] : given_) names.push_back(name);
  const fs::path path = folder_ / file.text;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), unreadable))
    names.push_back(fs::path(file.text).replace_filename(entry.path().filename()));
  schema_.fail_at(file.line, "there is no file {}.{} Paths start from the schema's folder.",
                  excerpt(path.string()),
                  suggestion(file.text, Array<std::string_view>(names.begin(), names.end())));
}

void SchemaTables::require_columns(const RowSource& table,
                                   const std::vector<SchemaValue>& columns) const {
  for (const SchemaValue& column : columns) {
    if (column.empty() || column_called(table, column.text)) continue;
    const Array<std::string_view> names(table.header.begin(), table.header.end());
    schema_.fail_at(
        column.line, "{} has no column {}.{} Its columns are {}.", table.name, excerpt(column.text),
        suggestion(column.text, names),
        names.empty() ? fmt::format("1 to {}", table.width) : excerpts(table.header, 12));
  }
}

/// As version numbers have. Then `2.0` is an id like `2.5`.
bool SchemaTables::has_ids_with_points(const std::string& type) {
  const ReadOptions options = reader_.options;
  const bool found = std::ranges::any_of(schema_.nodes, [&](const NodeTableSpec& spec) {
    if (spec.type.text != type || spec.file.empty()) return false;
    set_options(spec, {spec.id});
    const RowSource table = open_file(spec.file, Role::attributes);
    const Index column = column_called(table, spec.id.text).value_or(0);
    const auto has_point = [&](const Line& line) {
      return line[column].find('.') != std::string::npos;
    };
    return std::ranges::any_of(table.sample, has_point) && !holds_float_keys(table, column);
  });
  reader_.options = options;
  return found;
}

RowSource SchemaTables::open(const TableSpec& spec, Role role, const std::vector<LinkEndSpec>& keys,
                             const std::vector<SchemaValue>& others) {
  std::vector<SchemaValue> columns = others;
  columns.push_back(spec.time);
  for (const LinkEndSpec& key : keys) columns.push_back(key.column);
  for (const auto& [column, values] : spec.where) columns.push_back(column);
  set_options(spec, columns);
  if (role != Role::links)
    reader_.options.node_type = schema_.names_events(keys[0].type.text) ? "" : keys[0].type.text;
  RowSource table = open_file(spec.file, role);
  for (const LinkEndSpec& key : keys) {
    Array<Index> parts = parts_of_name(table, key.column.text);
    if (const auto whole = column_called(table, key.column.text)) parts = {*whole};
    for (const Index part : parts) {
      if (key.type.empty() || !holds_float_keys(table, part) || has_ids_with_points(key.type.text))
        continue;
      change_cells(table, part, [](const Cell& cell, std::string& buffer) {
        const std::string_view id = cell.spelled(buffer);
        return is_missing_text(cell) ? cell : Cell{id.substr(0, id.size() - 2)};
      });
    }
    add_joined_column(table, key.column.text, Joining::key);
  }
  add_joined_column(table, spec.time.text, Joining::time);
  require_columns(table, columns);
  for (const auto& [column, values] : spec.where) {
    const Index place = require_column(table, column.text, "where");
    const std::string example = excerpt(table.sample[0][place]);
    keep_rows_with(table, place, texts_of(values));
    if (table.sample.empty()) {
      schema_.fail_at(column.line, "`where` keeps no row of {}. Column {} has values such as {}.",
                      table.name, excerpt(column.text), example);
    }
    table.record(fmt::format("only the rows where {} is {}", excerpt(column.text),
                             excerpts(texts_of(values), 6)));
  }
  return table;
}

RowSource SchemaTables::open(const NodeTableSpec& spec) {
  if (!of_nodes_.contains(&spec)) {
    std::vector<LinkEndSpec> keys = spec.references;
    keys.insert(keys.begin(), {spec.type, spec.id});
    RowSource table = open(spec, Role::attributes, keys, {spec.label, spec.split});
    of_nodes_.try_emplace(&spec, std::move(table), reader_.options);
  }
  reader_.options = of_nodes_.at(&spec).second;
  return of_nodes_.at(&spec).first;
}

void SchemaTables::choose_columns(const TableSpec& spec, const RowSource& table) {
  ReadOptions& options = reader_.options;
  options.text = texts_of(spec.text);
  options.categories = texts_of(spec.categories);
  options.lists = texts_of(spec.lists);
  options.numeric = texts_of(spec.numeric);
  options.dates = texts_of(spec.dates);
  options.ignore = texts_of(spec.ignore);
  if (column_meaning(table, table.filled_columns(), Meaning::attribute)) return;  // a long table
  for (const auto* columns : {&spec.text, &spec.categories, &spec.lists, &spec.dates, &spec.ignore})
    require_columns(table, *columns);
}

void SchemaTables::note_times(const TableSpec& spec, const TimeFormat& format) {
  if (times_ && times_->calendar != format.calendar) {
    schema_.fail_at(
        spec.time.line,
        "one table's times are dates and another's plain numbers, so they cannot be put in order.");
  }
  reader_.reading.time = *(times_ = format);
  recorded["time"] = spec.time.text;
}

}  // namespace graphkeel
