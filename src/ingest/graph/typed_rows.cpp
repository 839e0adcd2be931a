#include "ingest/graph/typed_rows.hpp"

#include <algorithm>
#include <set>

#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/table_views.hpp"
#include "ingest/graph/event_times.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/named_ends.hpp"
#include "ingest/graph/open_input.hpp"

namespace graphkeel {
namespace {

/// Finds relations by name, and spells ids as the graph does.
class TypedNames {
 public:
  explicit TypedNames(const GraphData& graph) : graph_(graph), prefixed_(has_type_prefixes(graph)) {
    for (const Relation& relation : graph.schema.relations) relations_.add(relation.name);
    for (const std::string& type : graph.schema.node_types) types_.add(type);
  }

  const Names& relations() const { return relations_; }

  /// The type that an id starts with, or that the graph knows it to have; else kNone.
  Id type_in(std::string_view id) const {
    if (const Id node = graph_.nodes.find(id); node != kNone) return graph_.type_of(node);
    const std::size_t mark = id.find(kTypeMark);
    return prefixed_ && mark != std::string_view::npos ? types_.find(id.substr(0, mark)) : kNone;
  }

  std::string spelled(std::string_view id, NodeType type) const {
    if (!prefixed_ || type_in(id) != kNone) return std::string(id);
    return fmt::format("{}{}{}", types_[type], kTypeMark, id);
  }

  bool is_node(std::string_view id) const {
    return std::ranges::any_of(all_ids(types_.size()), [&](Id type) {
      return graph_.nodes.find(spelled(id, static_cast<NodeType>(type))) != kNone;
    });
  }

  /// The one relation that could go from the one to the other. Throws if there is none, or several.
  Id relation_between(std::string_view source, std::string_view target) const {
    Array<Id> fitting = all_ids(relations_.size());
    if (fitting.size() == 1) return 0;
    std::erase_if(fitting, [&](Id r) {
      const Relation& relation = graph_.schema.relations[r];
      return (type_in(source) != kNone && type_in(source) != relation.source_type) ||
             (type_in(target) != kNone && type_in(target) != relation.target_type);
    });
    if (fitting.size() == 1) return fitting[0];
    fail("the row names no relation. Write source,relation,target, with one of {}.",
         excerpts(relations_.text_of(fitting.empty() ? all_ids(relations_.size()) : fitting), 8));
  }

  /// The column that is called so, or else the one whose cells are the names of relations.
  std::optional<Index> relation_column(const RowSource& table) const {
    if (table.width < 3) return {};
    if (const auto named = likely_relation_column(table)) return named;
    for (const Index column : {1, 2, 0}) {
      const auto names_one = [&](const Line& line) {
        return relations_.find(line[column]) != kNone;
      };
      const bool in_first_row =
          !table.header.empty() && table.sample.empty() && names_one(table.header);
      if (in_first_row ||
          2 * std::ranges::count_if(table.sample, names_one) > std::ssize(table.sample))
        return column;
    }
    return table.header.empty() && table.width == 3 && relations_.size() > 1 ? std::optional(1)
                                                                             : std::nullopt;
  }

  RowSource open(const Source& source, ReadOptions options) const {
    options.known_columns = names_of_ends(graph_);
    return open_input(source, Role::links, options,
                      [&](std::string_view id) { return is_node(id); })
        .table;
  }

 private:
  const GraphData& graph_;
  bool prefixed_;
  Names relations_;
  Names types_;
};

/// The column that is called as the graph's times were, as the option `time`; or "".
std::string usual_time_column(const RowSource& table, const GraphData& graph) {
  const std::string time = reading_from_json(graph.reading).options["time"];
  return !is_digits(time) && (column_called(table, time) || !parts_of_name(table, time).empty())
             ? time
             : "";
}

/// It has a column of times only if `options` has known times.
LinkColumns triple_columns(RowSource& table, std::optional<Index> relation, ReadOptions options) {
  if (relation) options.relation = std::to_string(*relation + 1);
  // A column of ends that are all to be found is empty.
  if (!table.header.empty() || table.width < 2 || (options.known_times && table.width > 3))
    return find_link_columns(table, options);
  Array<Index> others = {0, 1, 2};
  std::erase(others, relation.value_or(2));
  LinkColumns columns = {.source = others[0], .target = others[1], .relation = relation};
  if (options.known_times && !relation && table.width == 3) columns.time = 2;
  return columns;
}

/// A test has times and no empty end, and may name what the graph lacks.
TestTriples read_triple_rows(const Source& source, const GraphData& graph, Id usual, bool is_test,
                             UnknownIds* unknown = nullptr) {
  const TypedNames names(graph);
  RowSource table = names.open(source, ReadOptions());
  const std::optional<Index> relation_at = names.relation_column(table);
  // A first row with an empty source is taken for a header with an index.
  Line first;
  if (relation_at && !table.header.empty() &&
      names.relations().find(table.header[*relation_at]) != kNone &&
      !means(table.header[*relation_at], Meaning::relation))
    first = std::exchange(table.header, {});
  ReadOptions options;
  if (is_test && graph.timed()) {
    options.known_times = known_times(graph);
    options.known_layout = reading_from_json(graph.reading).layout;
    options.time = usual_time_column(table, graph);
  }
  if (const auto named = named_ends(table, graph)) {
    options.columns = {table.header[named->source], table.header[named->target]};
    if (usual == kNone) usual = named->relation;
  }
  const LinkColumns columns = triple_columns(table, relation_at, options);
  std::optional<TimeReader> times;
  if (columns.time)
    times.emplace(table, *columns.time, options.date_order, options.decimal, options.known_times);

  TestTriples read;
  std::string buffers[3];
  const auto triple_in = [&](const Row& row) -> std::optional<Triple> {
    const std::string_view ids[] = {row[columns.source].spelled(buffers[0]),
                                    row[columns.target].spelled(buffers[1])};
    const std::string_view name = relation_at ? row[*relation_at].spelled(buffers[2]) : "";
    if (ids[0].empty() && ids[1].empty()) fail("the row has neither a source nor a target.");
    if (is_test && (ids[0].empty() || ids[1].empty())) fail("the link lacks an end.");
    const auto number = [&](const Names& among, std::string_view text, std::string_view kind) {
      return is_test ? among.find(text) : among.require(text, kind);
    };
    const Id relation = !name.empty()    ? number(names.relations(), name, "relation")
                        : usual != kNone ? usual
                                         : names.relation_between(ids[0], ids[1]);
    const Relation& types = graph.schema.relations[std::max(relation, 0)];
    const auto node = [&](std::string_view id, NodeType type) {
      if (id.empty()) return kNone;
      const std::string spelled = names.spelled(id, type);
      if (unknown == nullptr || graph.nodes.find(spelled) != kNone)
        return number(graph.nodes, spelled, "node");
      const Id own_type = names.type_in(spelled);
      return unknown->number(graph, spelled,
                             own_type == kNone ? type : static_cast<NodeType>(own_type));
    };
    const Triple triple = {node(ids[0], types.source_type), relation,
                           node(ids[1], types.target_type)};
    if (is_test && std::min({triple.source, triple.relation, triple.target}) == kNone) return {};
    for (const auto& [end, type] :
         {std::pair(triple.source, types.source_type), {triple.target, types.target_type}}) {
      if (end == kNone || end >= graph.size() || graph.type_of(end) == type ||
          std::min(triple.source, triple.target) != kNone)
        continue;
      fail("{} goes from {} to {}, so {} cannot be at that end.", excerpt(types.name),
           graph.schema.node_types[types.source_type], graph.schema.node_types[types.target_type],
           excerpt(graph.nodes[end]));
    }
    return triple;
  };
  const auto add = [&](const Row& row) {
    const std::optional<Triple> triple = table.citing(row, [&] { return triple_in(row); });
    read.unknown += triple ? 0 : 1;
    if (triple) read.triples.push_back(*triple);
    if (triple && times && is_timed(graph, triple->relation)) times->add(row);
  };
  if (!first.empty()) {
    std::vector<Cell> cells;
    for (const std::string& text : first) cells.push_back({text});
    add({cells, 1});
  }
  table.scan(add);
  const auto is_event = [&](Triple triple) { return is_timed(graph, triple.relation); };
  if (!times || std::ranges::none_of(read.triples, is_event)) return read;
  const Array<double> of_events = times->finish();
  auto next = of_events.begin();
  for (const Triple triple : read.triples)
    read.times.push_back(is_event(triple) ? *next++ : INFINITY);
  return read;
}

}  // namespace

Id require_relation(const GraphData& graph, std::string_view name) {
  if (!graph.typed())
    fail<UsageError>(
        "The model's links have no relations. Fit it with --relation, or from a schema.");
  return TypedNames(graph).relations().require(name, "relation");
}

Array<Triple> read_triples(const Source& source, const GraphData& graph, Id usual,
                           UnknownIds* unknown) {
  return read_triple_rows(source, graph, usual, false, unknown).triples;
}

TestTriples read_test_triples(const Source& source, const GraphData& graph) {
  return read_triple_rows(source, graph, kNone, true);
}

LinkRows read_typed_links(const Source& source, const GraphData& graph, ReadContext& reader,
                          Array<NodeType>& types) {
  const TypedNames names(graph);
  // A row's relation tells the types of its ids, so those are first read as they stand.
  ReadContext raw{reader.options, reader.context, {}, {}, std::move(reader.reading)};
  raw.options.end_prefixes = {};
  RowSource table = names.open(source, raw.options);
  if (const auto column = names.relation_column(table); column && raw.options.relation.empty())
    raw.options.relation = std::to_string(*column + 1);
  if (raw.options.time.empty()) raw.options.time = usual_time_column(table, graph);
  const auto ends = raw.options.columns.empty() ? named_ends(table, graph) : std::nullopt;
  if (ends) {
    raw.options.columns = {table.header[ends->source], table.header[ends->target]};
    const auto weight = column_meaning(table, table.filled_columns(), Meaning::weight);
    if (weight) raw.options.columns.push_back(table.header[*weight]);
  }
  const Id usual = ends ? ends->relation : kNone;
  LinkRows rows = read_link_rows(table, raw);
  reader.reading = std::move(raw.reading);

  const bool named = !rows.relations.empty();
  rows.relations.resize(rows.ends.size());
  for (std::size_t i = 0; i < rows.ends.size(); ++i) {
    std::string_view ids[] = {raw.nodes.names()[rows.ends[i].first],
                              raw.nodes.names()[rows.ends[i].second]};
    try {
      rows.relations[i] =
          named ? names.relations().require(raw.relations.names()[rows.relations[i]], "relation")
          : usual != kNone ? usual
                           : names.relation_between(ids[0], ids[1]);
    } catch (const InputError& error) {
      fail("{}, at {} and {}: {}", table.name, excerpt(ids[0]), excerpt(ids[1]), error.what());
    }
    const Relation& relation = graph.schema.relations[rows.relations[i]];
    if (relation.source_type != relation.target_type &&
        (names.type_in(ids[0]) == relation.target_type ||
         names.type_in(ids[1]) == relation.source_type))
      std::swap(ids[0], ids[1]);
    const auto node = [&](std::string_view id, NodeType type) {
      const Id added = reader.nodes.add(names.spelled(id, type));
      if (added == std::ssize(types))
        types.push_back(names.type_in(id) == kNone ? type
                                                   : static_cast<NodeType>(names.type_in(id)));
      if (types[added] == type) return added;
      fail("{}: {} needs a node of the type {}, which {} is not.", table.name,
           excerpt(relation.name), excerpt(graph.schema.node_types[type]), excerpt(id));
    };
    rows.ends[i] = {node(ids[0], relation.source_type), node(ids[1], relation.target_type)};
  }
  return rows;
}

NodeType type_described(const RowSource& table, const GraphData& graph) {
  const Line& types = graph.schema.node_types;
  const TypedNames names(graph);
  std::set<Id> by_ids;
  for (const Line& line : table.sample) {
    const auto id = std::ranges::find_if(
        line, [&](const std::string& cell) { return names.type_in(cell) != kNone; });
    if (id != line.end()) by_ids.insert(names.type_in(*id));
  }
  if (by_ids.size() == 1 || types.size() == 1)
    return static_cast<NodeType>(by_ids.empty() ? 0 : *by_ids.begin());

  std::set<std::string_view> stems;
  for (Id j = 0; j < graph.attributes.count(); ++j) {
    const std::string_view name = graph.attributes.names[j];
    stems.insert(graph.attributes.is_text(j) ? text_column_of(name)
                                             : name.substr(0, name.find(kCategoryMark)));
  }
  const auto shared = reading_from_json(graph.reading).shared_texts;
  Array<Index> matches;
  for (const std::string& type : types) {
    matches.push_back(std::ranges::count_if(table.header, [&](const std::string& column) {
      return stems.contains(type + kColumnMark + column) ||
             shared.contains(type + kColumnMark + column);
    }));
  }
  const auto best = std::ranges::max_element(matches);
  if (by_ids.empty() && std::ranges::count(matches, *best) == 1)
    return static_cast<NodeType>(best - matches.begin());
  fail(
      "{} must describe nodes of one type, and does not show which. Start its ids with the type, "
      "as in '{}:17'.",
      table.name, types.back());
}

}  // namespace graphkeel
