#include "ingest/schema/read_tables.hpp"

#include <algorithm>
#include <set>

#include "core/permutation.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/time_reader.hpp"
#include "ingest/graph/graph_rows.hpp"
#include "ingest/graph/link_horizon.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/links/link_events.hpp"
#include "ingest/inspect/unmatched.hpp"
#include "ingest/schema/read_events.hpp"
#include "ingest/schema/schema_labels.hpp"

namespace graphkeel {
namespace {

namespace fs = std::filesystem;

/// How the readers' options name a column.
std::string option_for(const RowSource& table, Index column) {
  return column_called(table, table.title(column)) == column ? table.title(column)
                                                             : std::to_string(column + 1);
}

class TablesReader {
 public:
  TablesReader(const SchemaFile& schema, const fs::path& folder,
               const std::map<std::string, Source>& tables, const Options& options,
               const Context& context)
      : schema_(schema),
        asked_(options),
        reader_{asked_, context},
        tables_(schema, folder, tables, reader_),
        events_(schema, tables_, reader_) {
    std::set<std::string> types;
    for (const NodeTableSpec& spec : schema.nodes) {
      types.insert(spec.type.text);
      for (const LinkEndSpec& end : spec.references) types.insert(end.type.text);
    }
    for (const LinkTableSpec& spec : schema.links)
      types.insert({spec.source.type.text, spec.target.type.text});
    for (const EventTableSpec& spec : schema.events) {
      for (const LinkEndSpec& end : spec.references) types.insert(end.type.text);
    }
    std::erase_if(types, [&](const std::string& type) { return schema.names_events(type); });
    types_.assign(types.begin(), types.end());
  }

  GraphData read() {
    find_shared_texts();
    for (const LinkTableSpec& spec : schema_.links) read_links(spec);
    for (const EventTableSpec& spec : schema_.events) read_events(spec);
    for (const NodeTableSpec& spec : schema_.nodes) {
      for (const LinkEndSpec& end : spec.references) read_references(spec, end);
    }
    if (relations_.empty() && !asked_.request.is_dated())
      fail(
          "No row of the tables of {} leads to two nodes, so they make no graph. To forecast from "
          "them, give --horizon with --predict or --labels. Otherwise make one table of events "
          "[[nodes]].",
          schema_.name);
    rows_.linked = reader_.nodes.size();
    for (const NodeTableSpec& spec : schema_.nodes) {
      if (!spec.file.empty()) read_nodes(spec);
    }
    if (!reader_.shared_texts.empty()) {
      reader_.options.vocabulary = shared_vocabulary_;
      add_attribute_rows(rows_.attributes, shared_text_rows(reader_));
    }
    GraphData graph;
    DatedRows dated = std::move(events_.link_labels);
    graph.events = std::move(events_).finish();
    read_schema_labels({schema_, types_, asked_}, graph.events, tables_, reader_, rows_.labels,
                       dated);
    const Array<Id> place = number_by_type(types_, rows_, reader_, graph);
    add_node_data(rows_, place, reader_, graph);
    if (!relations_.empty()) add_links(place, graph);
    renumber_nodes(graph.events, place);
    if (!node_times_.empty()) {
      node_times_.resize(place.size(), -INFINITY);
      graph.node_times = picked(node_times_, inverse_of(place));
    }
    if (asked_.request.is_dated())
      add_dated_labels(std::move(dated), asked_.request, place, reader_.reading, graph);
    reader_.options.changed = tables_.recorded;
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

  NodeType number_of(const SchemaValue& type) const {
    return static_cast<NodeType>(std::ranges::find(types_, type.text) - types_.begin());
  }

  /// Columns of text of one name, in any case, share one vocabulary.
  void find_shared_texts() {
    std::map<std::string, std::vector<std::pair<std::string, std::string>>> owners;  // (type, name)
    for (const NodeTableSpec& spec : schema_.nodes) {
      for (const SchemaValue& column : spec.text) {
        if (!is_digits(column.text))
          owners[lower_case(column.text)].emplace_back(spec.type.text, column.text);
      }
    }
    for (auto& [name, all] : owners) {
      if (all.size() < 2) continue;
      std::ranges::sort(all);
      Line types;
      for (const auto& [type, column] : all) types.push_back(type);
      types.erase(std::unique(types.begin(), types.end()), types.end());
      const auto stem = [](const std::string& type, const std::string& column) {
        return type.empty() ? column : type + kColumnMark + column;
      };
      const std::string shared = stem(join(types, {&kSharedMark, 1}), all[0].second);
      for (const auto& [type, column] : all)
        reader_.reading.shared_texts[stem(type, column)] = shared;
      reader_.shared_texts.try_emplace(shared, shared);
    }
  }

  /// Whether it is a foreign key: links that are read from a table of nodes.
  bool is_in(const LinkTableSpec& links, const NodeTableSpec& nodes) const {
    return fs::path(links.file.text).lexically_normal() ==
           fs::path(nodes.file.text).lexically_normal();
  }

  /// Whether its table describes its sources.
  bool is_key_of_source(const LinkTableSpec& links) const {
    return std::ranges::any_of(schema_.nodes, [&](const NodeTableSpec& nodes) {
      return is_in(links, nodes) && nodes.type.text == links.source.type.text;
    });
  }

  void read_links(const LinkTableSpec& spec) {
    RowSource table = tables_.open(spec, Role::links, {spec.source, spec.target},
                                   {spec.weight, spec.relation_column});
    ReadOptions& options = reader_.options;
    options.relation = spec.relation_column.text;
    if (!spec.options.contains("directed")) options.directed = !options.relation.empty();
    if (!spec.source.type.empty())
      options.end_prefixes = {spec.source.type.text + kTypeMark, spec.target.type.text + kTypeMark};
    options.ends_may_lack = std::ranges::any_of(
        schema_.nodes, [&](const NodeTableSpec& nodes) { return is_in(spec, nodes); });
    if (!spec.source.column.empty())
      options.columns = {spec.source.column.text, spec.target.column.text};
    if (!spec.weight.empty()) {
      RowSource unnoted = table;
      const LinkColumns ends = find_link_columns(unnoted, options);
      options.columns = {option_for(table, ends.source), option_for(table, ends.target),
                         spec.weight.text};
    }
    reader_.relations = {};
    LinkRows rows = read_link_rows(table, reader_);
    if (!spec.time.empty()) tables_.note_times(spec, reader_.reading.time);
    const LinkLayout& layout = reader_.reading.layout;
    const std::array ends = {LinkEndSpec{spec.source.type, {table.title(layout.source)}},
                             LinkEndSpec{spec.target.type, {table.title(layout.target)}}};
    if (spec.relation_column.empty() && is_key_of_source(spec)) {
      events_.keep_foreign_key(relation_name(spec), ends, table, rows);
    } else if (!options.ends_may_lack) {
      events_.keep_links(spec, relation_name(spec), table, rows);
    } else if (asked_.request.is_dated()) {
      reader_.reading.remarks.push_back(
          fmt::format("The links of {} are in a table of nodes, and are no foreign key of their "
                      "sources. So the labels' model does not read them.",
                      excerpt(relation_name(spec))));
    }
    if (spec.relation_column.empty())
      return add_relation(relation_name(spec), spec, ends, std::move(rows));
    std::vector<LinkRows> parts = rows_by_relation(rows, reader_.relations.size());
    for (Id r = 0; r < std::ssize(parts); ++r)
      add_relation(std::string(reader_.relations.names()[r]), spec, ends, std::move(parts[r]));
  }

  /// Between two nodes of one type, they have a direction unless the schema says otherwise.
  void read_events(const EventTableSpec& spec) {
    std::vector<EventLinks> relations = events_.read(spec);
    const bool directed = reader_.options.directed || !spec.options.contains("directed");
    for (EventLinks& links : relations) {
      reader_.options.directed = directed && links.ends[0].type.text == links.ends[1].type.text;
      add_relation(links.relation, spec, links.ends, std::move(links.rows));
    }
  }

  /// Each row links its node to the one that it names, at its time if it has one.
  void read_references(const NodeTableSpec& spec, const LinkEndSpec& end) {
    RowSource table = tables_.open(spec);
    ReadOptions& options = reader_.options;
    options.columns = {spec.id.text, end.column.text};
    options.end_prefixes = {spec.type.text + kTypeMark, end.type.text + kTypeMark};
    options.ends_may_lack = true;
    options.directed = spec.type.text == end.type.text;
    LinkRows rows = read_link_rows(table, reader_);
    if (!spec.time.empty() && !rows.ends.empty()) tables_.note_times(spec, reader_.reading.time);
    const auto is_alike = [&](const LinkEndSpec& other) {
      return reference_name(other) == reference_name(end);
    };
    const std::string name = std::ranges::count_if(spec.references, is_alike) > 1
                                 ? end.column.text
                                 : reference_name(end);
    const std::array ends = {LinkEndSpec{spec.type, spec.id}, end};
    events_.keep_foreign_key(spec.type.text + "_" + name, ends, table, rows);
    if (!rows.ends.empty()) add_relation(spec.type.text + "_" + name, spec, ends, std::move(rows));
  }

  std::string relation_name(const LinkTableSpec& spec) const {
    if (!spec.relation.empty()) return spec.relation.text;
    if (schema_.links.size() == 1 && types_.size() == 1) return Schema().relations[0].name;
    const std::string file = fs::path(spec.file.text).filename();
    return file.substr(0, file.find('.', 1));
  }

  /// Several tables may hold the rows of one relation.
  void add_relation(const std::string& name, const TableSpec& spec,
                    const std::array<LinkEndSpec, 2>& ends, LinkRows rows) {
    const Relation relation = {name, number_of(ends[0].type), number_of(ends[1].type),
                               reader_.options.directed, spec.time.empty() && rows.times.empty()};
    reader_.reading.ends.try_emplace(name, std::array{ends[0].column.text, ends[1].column.text});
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
    columns.push_back(spec.time.text);
    for (const LinkEndSpec& end : spec.references) columns.push_back(end.column.text);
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

  void read_node_times(const NodeTableSpec& spec, RowSource& table) {
    const Index ids = require_column(table, spec.id.text, "id-column");
    TimeReader times(table, require_column(table, spec.time.text, "time"),
                     reader_.options.date_order, reader_.options.decimal, {});
    Array<Id> nodes;
    reader_.each_row(table, [&](const Row& row) {
      nodes.push_back(reader_.add_node(table, row, ids));
      times.add(row);
    });
    const Array<double> of_rows = times.finish();
    tables_.note_times(spec, times.format());
    node_times_.resize(reader_.nodes.size(), -INFINITY);
    for (std::size_t row = 0; row < nodes.size(); ++row) node_times_[nodes[row]] = of_rows[row];
  }

  void read_nodes(const NodeTableSpec& spec) {
    RowSource table = tables_.open(spec);
    tables_.close(spec);
    tables_.choose_columns(spec, table);
    ReadOptions& options = reader_.options;
    options.id_column = spec.id.text;
    options.label_column = spec.label.text;
    options.split_column = spec.split.text;
    for (const SchemaValue& column : spec.text) {
      // The header may spell it in another case.
      const auto shared = options.shared_texts.find(options.column_prefix() + column.text);
      if (shared == options.shared_texts.end()) continue;
      const std::string own =
          options.column_prefix() + table.title(column_called(table, column.text).value_or(0));
      reader_.reading.shared_texts[own] = options.shared_texts[own] = shared->second;
      shared_vocabulary_ = options.vocabulary;
    }
    if (!spec.time.empty()) read_node_times(spec, table);
    options.ignore = other_uses(spec, table);
    options.name_column = spec.name.text;
    for (const std::string& column : options.lists)
      tables_.recorded["lists"] += options.column_prefix() + column + ",";

    // Each reader notes its findings in its own copy.
    if (asked_.request.is_dated() || !schema_.labels.file.empty()) {
      if (!spec.label.empty())
        table.remark(fmt::format("column {} is not read, since other labels are asked for",
                                 excerpt(spec.label.text)));
    } else if (RowSource copy = table; !spec.label.empty()) {
      rows_.labels = read_label_rows(copy, reader_);
    }
    if (RowSource copy = table; !spec.split.empty() && !asked_.request.is_dated())
      rows_.split = read_split_rows(copy, reader_);
    if (!spec.name.empty()) {
      tables_.require_columns(table, {spec.name});
      rows_.titles.read(table, spec.name.text, reader_);
      tables_.recorded["name-column"] += spec.name.text + ",";
    }
    RowSource unnoted = table;
    Array<Index> others;
    reader_.find_node_column(unnoted, others);
    for (const std::string& column : options.ignore)
      std::erase(others, column_called(table, column).value_or(kNone));
    if (!others.empty() || (spec.label.empty() && spec.split.empty()))
      add_attribute_rows(rows_.attributes, read_attribute_rows(table, reader_, ""));
  }

  void add_links(std::span<const Id> place, GraphData& graph) {
    std::vector<RelationRows> rows;
    graph.schema.relations.clear();
    const bool timed =
        std::ranges::any_of(relations_, [](auto& each) { return !each.second.relation.untimed; });
    for (auto& [name, each] : relations_) {
      if (each.rows.rows.ends.empty())
        schema_.fail_at(each.line, "no row gives the relation {} a link.", excerpt(name));
      each.relation.untimed &= timed;
      each.relation.directed |=
          each.relation.oriented() && (relations_.size() > 1 || types_.size() > 2);
      graph.schema.relations.push_back(each.relation);
      rows.push_back(std::move(each.rows));
    }
    merge_relations(std::move(rows), place, {}, reader_, graph);
  }

  const SchemaFile& schema_;
  const ReadOptions asked_;  // the reader's change with each table
  ReadContext reader_;
  SchemaTables tables_;
  EventReader events_;
  Line types_;  // of nodes, ascending; one empty name if there are none
  GraphRows rows_;
  std::map<std::string, NamedRelation> relations_;
  Array<double> node_times_;  // may end before the last node
  VocabularyConfig shared_vocabulary_;
};

}  // namespace

bool is_schema(const Source& source) {
  const auto* path = std::get_if<fs::path>(&source);
  return path != nullptr && format_extension(*path) == ".toml";
}

GraphData read_tables(SchemaFile schema, const fs::path& folder,
                      std::map<std::string, Source> tables, Options options, const Context& context,
                      std::optional<Source> labels) {
  options = settle_labels(schema.labels, tables, options, std::move(labels));
  const std::string horizon = take_link_horizon(options, !schema.labels.file.empty());
  GraphData graph = TablesReader(schema, folder, tables, options, context).read();
  set_link_horizon(horizon, graph);
  return graph;
}

GraphData read_tables(const GraphSources& sources, const Options& options, const Context& context) {
  const auto& path = std::get<fs::path>(sources.links);
  const std::string name = display_name(path);
  if (sources.attributes || sources.split || sources.nodes) {
    fail<UsageError>(
        "A schema names all its inputs, so --attributes, --split and --nodes do not go with it. "
        "Add [[nodes]] to {}.",
        name);
  }
  return read_tables(parse_schema(read_bytes(path), name), path.parent_path(), {}, options, context,
                     sources.labels);
}

}  // namespace graphkeel
