#include "ingest/schema/read_tables.hpp"

#include <algorithm>
#include <set>

#include "core/permutation.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "ingest/graph/graph_rows.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/open_input.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {
namespace {

namespace fs = std::filesystem;

/// How the readers' options name a column.
std::string option_for(const RowSource& table, Index column) {
  return column_called(table, table.title(column)) == column ? table.title(column)
                                                             : std::to_string(column + 1);
}

Line texts_of(const std::vector<SchemaValue>& values) {
  Line texts;
  for (const SchemaValue& value : values) texts.push_back(value.text);
  return texts;
}

class TablesReader {
 public:
  TablesReader(const SchemaFile& schema, const fs::path& folder,
               const std::map<std::string, Source>& tables, const Options& options,
               const Context& context)
      : schema_(schema), folder_(folder), tables_(tables), reader_{ReadOptions(options), context} {
    for (const auto& [name, value] : reader_.options.changed) shared_[name] = value;
    refuse_options_of_one_table();
    std::set<std::string> types;
    for (const NodeTableSpec& spec : schema.nodes) types.insert(spec.type.text);
    for (const LinkTableSpec& spec : schema.links)
      types.insert({spec.source.type.text, spec.target.type.text});
    types_.assign(types.begin(), types.end());
  }

  GraphData read() {
    for (const LinkTableSpec& spec : schema_.links) read_links(spec);
    rows_.linked = reader_.nodes.size();
    for (const NodeTableSpec& spec : schema_.nodes) {
      if (!spec.file.empty()) read_nodes(spec);
    }
    GraphData graph;
    const std::vector<Id> place = number_nodes(graph);
    reader_.options.number_labels = !rows_.labels.quantity.empty();
    add_node_data(rows_, place, reader_, graph);
    add_links(place, graph);
    reader_.options.changed = recorded_;
    for (const auto& [name, value] : shared_) reader_.options.changed[name] = to_text(value);
    reader_.reading.inputs.push_back({kSchemaRole, schema_.name});
    finish_reading(reader_, graph);
    return graph;
  }

 private:
  struct NamedRelation {
    Relation relation;
    RelationRows rows;
    Index line;
  };

  void refuse_options_of_one_table() const {
    static const Line kShared = split_list(
        "header, no-header, date-order, min-frequency, max-terms, repeats, drop-negative, "
        "drop-missing-ends, encoding, decimal, strict");
    for (const auto& [name, value] : shared_) {
      if (!is_among(name, kShared))
        fail<UsageError>("--{} does not go with a schema. Say it in {}, for its table.", name,
                         schema_.name);
    }
  }

  NodeType number_of(const SchemaValue& type) const {
    return static_cast<NodeType>(std::ranges::find(types_, type.text) - types_.begin());
  }

  /// A table whose columns are given by name has a header.
  void set_options(const Options& own, const std::vector<SchemaValue>& columns) {
    Options all = shared_;
    const auto is_name = [](const SchemaValue& column) {
      return !column.empty() && !is_digits(column.text);
    };
    if (own.contains("header") || std::ranges::any_of(columns, is_name)) {
      all.erase("no-header");
      all["header"] = true;
    }
    for (const auto& [name, value] : own) all[name] = value;
    reader_.options = ReadOptions(all);
    reader_.options.in_schema = true;
    reader_.options.known_columns = texts_of(columns);
  }

  RowSource open(const SchemaValue& file, Role role) {
    const auto given = tables_.find(file.text);
    const fs::path path = folder_ / file.text;
    if (given == tables_.end() && !file_exists(file_and_part(path).file)) refuse_file(file);
    const Source on_disk = path;  // named, so that a given table is borrowed and not copied
    RowSource table =
        open_input(reader_, given == tables_.end() ? on_disk : given->second, role).table;
    if (given != tables_.end() && std::holds_alternative<Table>(given->second))
      table.name = file.text;
    if (table.sample.empty()) schema_.fail_at(file.line, "{} has no rows.", table.name);
    return table;
  }

  [[noreturn]] void refuse_file(const SchemaValue& file) const {
    Line names;
    for (const auto& [name, table] : tables_) names.push_back(name);
    const fs::path path = folder_ / file.text;
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), unreadable))
      names.push_back(fs::path(file.text).replace_filename(entry.path().filename()));
    schema_.fail_at(
        file.line, "there is no file {}.{} Paths start from the schema's folder.",
        excerpt(path.string()),
        suggestion(file.text, std::vector<std::string_view>(names.begin(), names.end())));
  }

  void require_columns(const RowSource& table, const std::vector<SchemaValue>& columns) const {
    for (const SchemaValue& column : columns) {
      if (column.empty() || column_called(table, column.text)) continue;
      const std::vector<std::string_view> names(table.header.begin(), table.header.end());
      schema_.fail_at(
          column.line, "{} has no column {}.{} Its columns are {}.", table.name,
          excerpt(column.text), suggestion(column.text, names),
          names.empty() ? fmt::format("1 to {}", table.width) : excerpts(table.header, 12));
    }
  }

  /// Whether it is a foreign key: links that are read from a table of nodes.
  bool is_in(const LinkTableSpec& links, const NodeTableSpec& nodes) const {
    return fs::path(links.file.text).lexically_normal() ==
           fs::path(nodes.file.text).lexically_normal();
  }

  void read_links(const LinkTableSpec& spec) {
    const std::vector<SchemaValue> named = {spec.source.column, spec.target.column, spec.weight,
                                            spec.time, spec.relation_column};
    set_options(spec.options, named);
    ReadOptions& options = reader_.options;
    options.time = spec.time.text;
    options.relation = spec.relation_column.text;
    if (!spec.options.contains("directed")) options.directed = !options.relation.empty();
    if (!spec.source.type.empty())
      options.end_prefixes = {spec.source.type.text + kTypeMark, spec.target.type.text + kTypeMark};
    options.ends_may_lack = std::ranges::any_of(
        schema_.nodes, [&](const NodeTableSpec& nodes) { return is_in(spec, nodes); });
    RowSource table = open(spec.file, Role::links);
    require_columns(table, named);
    if (!spec.source.column.empty())
      options.columns = {spec.source.column.text, spec.target.column.text};
    if (!spec.weight.empty()) {
      RowSource unnoted = table;
      const LinkColumns ends = find_link_columns(unnoted, options);
      options.columns = {option_for(table, ends.source), option_for(table, ends.target),
                         spec.weight.text};
    }
    reader_.relations = {};
    const TimeFormat earlier = reader_.reading.time;
    LinkRows rows = read_link_rows(table, reader_);
    if (!spec.time.empty()) {
      if (recorded_.contains("time") && earlier.calendar != reader_.reading.time.calendar)
        schema_.fail_at(spec.time.line,
                        "one table's times are dates and another's plain numbers, so they cannot "
                        "be put in order.");
      recorded_["time"] = spec.time.text;
    }
    if (spec.relation_column.empty())
      return add_relation(relation_name(spec), spec, std::move(rows));
    std::vector<LinkRows> parts = rows_by_relation(rows, reader_.relations.size());
    for (Id r = 0; r < std::ssize(parts); ++r)
      add_relation(std::string(reader_.relations.names()[r]), spec, std::move(parts[r]));
  }

  std::string relation_name(const LinkTableSpec& spec) const {
    if (!spec.relation.empty()) return spec.relation.text;
    if (schema_.links.size() == 1 && types_.size() == 1) return Schema().relations[0].name;
    const std::string file = fs::path(spec.file.text).filename();
    return file.substr(0, file.find('.', 1));
  }

  /// Several tables may hold the rows of one relation.
  void add_relation(const std::string& name, const LinkTableSpec& spec, LinkRows rows) {
    const Relation relation = {name, number_of(spec.source.type), number_of(spec.target.type),
                               reader_.options.directed, spec.time.empty()};
    const auto [found, is_new] =
        relations_.try_emplace(name, NamedRelation{relation, {{}, reader_.options}, spec.line});
    if (found->second.relation != relation) {
      schema_.fail_at(spec.line,
                      "the relation {} has other types, direction or times at line {}. Make them "
                      "agree, or rename one.",
                      excerpt(name), found->second.line);
    }
    if (std::ssize(relations_) > kMaxRelations)
      schema_.fail_at(spec.line, "the limit is {} relations.", with_commas(kMaxRelations));
    LinkRows& all = found->second.rows.rows;
    if (is_new) {
      all = std::move(rows);
      return;
    }
    if (!rows.weights.empty()) all.weights.resize(all.ends.size(), 1);
    all.ends.insert(all.ends.end(), rows.ends.begin(), rows.ends.end());
    all.weights.insert(all.weights.end(), rows.weights.begin(), rows.weights.end());
    if (!all.weights.empty()) all.weights.resize(all.ends.size(), 1);
    all.times.insert(all.times.end(), rows.times.begin(), rows.times.end());
  }

  /// Its columns that are no attributes. A copy of the labels in another table would give them
  /// away.
  Line other_uses(const NodeTableSpec& spec, const RowSource& table) const {
    Line columns = texts_of(spec.ignore);
    for (const NodeTableSpec& other : schema_.nodes) {
      for (const SchemaValue& column : {other.label, other.split}) {
        if (&other == &spec || (other.type.text == spec.type.text && !is_digits(column.text)))
          columns.push_back(column.text);
      }
    }
    for (const LinkTableSpec& links : schema_.links) {
      if (!is_in(links, spec)) continue;
      columns.insert(columns.end(), {links.source.column.text, links.target.column.text,
                                     links.time.text, links.relation_column.text});
    }
    std::erase_if(columns, [&](const std::string& column) {
      return !column_called(table, column) &&
             std::ranges::count(spec.ignore, column, &SchemaValue::text) == 0;
    });
    return columns;
  }

  void read_nodes(const NodeTableSpec& spec) {
    const std::vector<SchemaValue> keys = {spec.id, spec.label, spec.split};
    set_options(spec.options, keys);
    ReadOptions& options = reader_.options;
    options.node_type = spec.type.text;
    options.id_column = spec.id.text;
    options.label_column = spec.label.text;
    options.split_column = spec.split.text;
    options.text = texts_of(spec.text);
    options.categories = texts_of(spec.categories);
    options.lists = texts_of(spec.lists);
    options.numeric = texts_of(spec.numeric);
    options.dates = texts_of(spec.dates);
    RowSource table = open(spec.file, Role::attributes);
    require_columns(table, keys);
    if (!column_meaning(table, table.filled_columns(), Meaning::attribute)) {
      for (const auto* columns :
           {&spec.text, &spec.categories, &spec.lists, &spec.dates, &spec.ignore})
        require_columns(table, *columns);
    }
    options.ignore = other_uses(spec, table);
    for (const std::string& column : options.lists)
      recorded_["lists"] += options.column_prefix() + column + ",";

    // Each reader notes its findings in its own copy.
    if (RowSource copy = table; !spec.label.empty()) rows_.labels = read_label_rows(copy, reader_);
    if (RowSource copy = table; !spec.split.empty()) rows_.split = read_split_rows(copy, reader_);
    RowSource unnoted = table;
    std::vector<Index> others;
    reader_.find_node_column(unnoted, others);
    for (const std::string& column : options.ignore)
      std::erase(others, column_called(table, column).value_or(kNone));
    if (!others.empty() || (spec.label.empty() && spec.split.empty()))
      add_attribute_rows(rows_.attributes, read_attribute_rows(table, reader_, ""));
  }

  /// By type, and within it as a plain graph's are. Returns the place of each node of the rows.
  std::vector<Id> number_nodes(GraphData& graph) {
    const Names& met = reader_.nodes.names();
    const bool typed = !types_[0].empty();
    std::vector<IdPool> own_ids(types_.size());
    std::vector<std::vector<Id>> members(types_.size());
    for (Id node = 0; node < met.size(); ++node) {
      const std::string_view id = met[node];
      const std::size_t mark = typed ? id.find(kTypeMark) : 0;
      const auto type = std::ranges::lower_bound(types_, id.substr(0, mark)) - types_.begin();
      own_ids[type].add(id.substr(typed ? mark + 1 : 0));
      members[type].push_back(node);
    }
    const std::vector<std::uint8_t> mentions = mentions_of(rows_, all_ids(met.size()));
    std::vector<Id> place(met.size());
    std::vector<NodeType> node_type;
    for (std::size_t type = 0; type < types_.size(); ++type) {
      const IdPool::Sorted sorted = own_ids[type].sorted();
      const std::vector<Id> in_order = picked(members[type], inverse_of(sorted.place));
      for (Id node : in_order) place[node] = graph.nodes.add(met[node]);
      node_type.resize(graph.size(), static_cast<NodeType>(type));
      Line& warnings = reader_.reading.warnings;
      const std::size_t first = warnings.size();
      note_unmatched(sorted.names, picked(mentions, in_order), reader_.reading);
      for (std::size_t k = first; typed && k < warnings.size(); ++k)
        warnings[k] = fmt::format("Type {}: {}", excerpt(types_[type]), warnings[k]);
    }
    if (typed) graph.schema.node_types = types_;
    if (types_.size() > 1) graph.node_type = std::move(node_type);
    reader_.nodes = {};
    return place;
  }

  void add_links(std::span<const Id> place, GraphData& graph) {
    std::vector<RelationRows> rows;
    graph.schema.relations.clear();
    for (auto& [name, each] : relations_) {
      if (each.rows.rows.ends.empty())
        schema_.fail_at(each.line, "no row gives the relation {} a link.", excerpt(name));
      each.relation.untimed &= recorded_.contains("time");
      each.relation.directed |=
          each.relation.oriented() && (relations_.size() > 1 || types_.size() > 2);
      graph.schema.relations.push_back(each.relation);
      rows.push_back(std::move(each.rows));
    }
    merge_relations(std::move(rows), place, {}, reader_, graph);
  }

  const SchemaFile& schema_;
  const fs::path& folder_;
  const std::map<std::string, Source>& tables_;
  ReadContext reader_;
  Options shared_;  // by all tables
  Line types_;      // ascending; one empty name if there are none
  GraphRows rows_;
  std::map<std::string, NamedRelation> relations_;
  std::map<std::string, std::string> recorded_;  // options that later files are read with
};

}  // namespace

bool is_schema(const Source& source) {
  const auto* path = std::get_if<fs::path>(&source);
  return path != nullptr && format_extension(*path) == ".toml";
}

GraphData read_tables(const SchemaFile& schema, const fs::path& folder,
                      const std::map<std::string, Source>& tables, const Options& options,
                      const Context& context) {
  return TablesReader(schema, folder, tables, options, context).read();
}

GraphData read_tables(const GraphSources& sources, const Options& options, const Context& context) {
  const auto& path = std::get<fs::path>(sources.links);
  const std::string name = display_name(path);
  if (sources.attributes || sources.labels || sources.split || sources.nodes) {
    fail<UsageError>(
        "A schema names all its inputs, so --attributes, --labels, --split and --nodes do not go "
        "with it. Add [[nodes]] to {}.",
        name);
  }
  return read_tables(parse_schema(read_bytes(path), name), path.parent_path(), {}, options,
                     context);
}

}  // namespace graphkeel
