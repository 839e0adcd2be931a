#include "ingest/graph/read_query.hpp"

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "ingest/graph/event_times.hpp"
#include "ingest/graph/graph_rows.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/named_ends.hpp"
#include "ingest/graph/open_input.hpp"

namespace graphkeel {
namespace {

/// What the ids of each type start with, those of sources first; none if they have no prefix.
Line prefixes_of(const GraphData& graph) {
  Line prefixes;
  if (!has_side_prefixes(graph) && !(graph.typed() && has_type_prefixes(graph))) return prefixes;
  for (const std::string& type : graph.schema.node_types) prefixes.push_back(type + kTypeMark);
  if (graph.bipartite() && graph.schema.relations[0].source_type == 1)
    std::swap(prefixes[0], prefixes[1]);
  return prefixes;
}

/// Finds the nodes or attributes of a graph by the ids in cells.
class Lookup {
 public:
  Lookup(const GraphData& graph, NameKind kind, UnknownIds* unknown = nullptr)
      : graph_(graph),
        unknown_(kind == NameKind::node ? unknown : nullptr),
        names_(kind == NameKind::node ? graph.nodes : graph.attributes.names),
        kind_(kind == NameKind::node ? "node" : "attribute"),
        prefixes_(kind == NameKind::node ? prefixes_of(graph) : Line()),
        sided_(graph.bipartite()) {}

  /// Looks for an id without its prefix among this type first. An unknown one is of that type.
  void prefer(Id type) {
    usual_type_ = type;
    if (type != kNone) usual_ = graph_.schema.node_types[type] + kTypeMark;
  }

  /// An id without its prefix is on `side`, or of the only type that has it.
  Id find(std::string_view id, std::optional<int> side = {}) const {
    Id found = names_.find(id);
    if (found != kNone || prefixes_.empty()) return found;
    if (!usual_.empty() && (found = names_.find(usual_ + std::string(id))) != kNone) return found;
    if (side && sided_) return names_.find(prefixes_[*side] + std::string(id));
    for (const std::string& prefix : prefixes_) {
      const Id node = names_.find(prefix + std::string(id));
      if (node != kNone && found != kNone) return kNone;
      found = std::max(found, node);
    }
    return found;
  }

  Id require(std::string_view id, std::optional<int> side = {}) const {
    if (const Id found = find(id, side); found != kNone) return found;
    if (unknown_ != nullptr && !id.empty()) return number_unknown(id, side);
    try {
      return names_.require(id, kind_);
    } catch (const InputError& error) {
      fail("{}{}", error.what(),
           prefixes_.empty() ? ""
                             : " This model's ids start with '" + join(prefixes_, "' or '") + "'.");
    }
  }

  Id require(const RowSource& table, const Row& row, Index column,
             std::optional<int> side = {}) const {
    std::string buffer;
    return table.citing(row, [&] { return require(row[column].spelled(buffer), side); });
  }

 private:
  Id number_unknown(std::string_view id, std::optional<int> side) const {
    const Line& types = graph_.schema.node_types;
    for (std::size_t type = 0; type < types.size() && !prefixes_.empty(); ++type) {
      if (id.starts_with(types[type] + kTypeMark))
        return unknown_->number(graph_, id, static_cast<NodeType>(type));
    }
    const Relation& relation = graph_.schema.relations[0];
    Id type =
        side && sided_ ? (*side == 0 ? relation.source_type : relation.target_type) : usual_type_;
    if (type == kNone && (types.size() == 1 || sided_ || unknown_->takes_any))
      type = relation.source_type;
    if (type == kNone)
      fail("There is no node {}, and nothing shows its type. Write it as '{}{}{}'.", excerpt(id),
           types[0], kTypeMark, id);
    const std::string prefix = prefixes_.empty() ? "" : types[type] + kTypeMark;
    return unknown_->number(graph_, prefix + std::string(id), static_cast<NodeType>(type));
  }

  const GraphData& graph_;
  UnknownIds* unknown_;
  const Names& names_;
  std::string_view kind_;
  Line prefixes_;
  bool sided_;
  Id usual_type_ = kNone;
  std::string usual_;
};

RowSource open_query(const Source& source, Role role, const Lookup& first, const GraphData& graph,
                     ReadOptions options = ReadOptions()) {
  options.known_columns = names_of_ends(graph);
  return open_input(source, role, options,
                    [&](std::string_view id) {
                      return first.find(id, 0) != kNone || first.find(id, 1) != kNone;
                    })
      .table;
}

/// The column of a list of ids, which has some. It settles the type that `names` prefers.
Index id_column(const RowSource& table, const GraphData& graph, NameKind kind, Id type,
                Lookup& names) {
  const Array<Index> filled = table.filled_columns();
  const auto of_type = std::ranges::find_if(filled, [&](Index each) {
    return type != kNone && type_named_by(table, each, graph) == type;
  });
  const Index column =
      column_meaning(table, filled, kind == NameKind::node ? Meaning::node : Meaning::attribute)
          .value_or(of_type == filled.end() ? filled[0] : *of_type);
  const Id named = type_named_by(table, column, graph);
  names.prefer(named != kNone ? named : type);
  return column;
}

/// The two columns of a table that are ends of links, by their names or else by their ids.
std::optional<LinkColumns> pair_columns(const RowSource& table, const GraphData& graph,
                                        const Lookup& nodes) {
  const Array<Index> filled = table.filled_columns();
  if (const auto named = named_ends(table, graph)) return LinkColumns{named->source, named->target};
  const auto source = column_meaning(table, filled, Meaning::source);
  const auto target = column_meaning(table, filled, Meaning::target);
  if (source && target) return LinkColumns{*source, *target};
  const auto has_nodes = [&](int side) {
    return 2 * std::ranges::count_if(table.sample,
                                     [&](const Line& line) {
                                       return nodes.find(line[filled[side]], side) != kNone;
                                     }) >
           std::ssize(table.sample);
  };
  if (filled.size() < 2 || !(table.header.empty() ? filled.size() == 2 : has_nodes(0)) ||
      !has_nodes(1))
    return {};
  return LinkColumns{filled[0], filled[1]};
}

bool is_empty_table(const Source& source) {
  const auto* table = std::get_if<Table>(&source);
  return table != nullptr && table->rows() == 0;
}

}  // namespace

Array<Pair> read_pairs(const Source& source, const GraphData& graph, NameKind second,
                       UnknownIds* unknown) {
  const Lookup nodes(graph, NameKind::node, unknown);
  const Lookup others(graph, second, unknown);
  RowSource table = open_query(source, Role::pairs, nodes, graph);
  const Array<Index> filled = table.filled_columns();
  const auto node = column_meaning(table, filled, Meaning::node);
  const auto attribute = column_meaning(table, filled, Meaning::attribute);
  const auto named = second == NameKind::node ? named_ends(table, graph) : std::nullopt;
  const LinkColumns columns = named               ? LinkColumns{named->source, named->target}
                              : node && attribute ? LinkColumns{*node, *attribute}
                                                  : find_link_columns(table, ReadOptions());
  const auto first_side = second == NameKind::node ? std::optional(0) : std::nullopt;
  Array<Pair> pairs;
  table.scan([&](const Row& row) {
    const Id first = nodes.require(table, row, columns.source, first_side);
    pairs.push_back({first, others.require(table, row, columns.target, 1)});
  });
  return pairs;
}

TestLinks read_test_links(const Source& source, const GraphData& graph) {
  const Lookup nodes(graph, NameKind::node);
  ReadOptions options;
  const ReadReport reading = reading_from_json(graph.reading);
  options.known_layout = reading.layout;
  options.known_times = known_times(graph);
  if (reading.options.contains("relation")) options.relation = reading.options.at("relation");
  if (reading.options.contains("decimal")) options.decimal = reading.options.at("decimal");
  RowSource table = open_query(source, Role::pairs, nodes, graph, options);
  if (table.sample.empty()) fail("{} has no rows.", table.name);
  const LinkColumns columns = find_link_columns(table, options);
  std::optional<TimeReader> times;
  if (columns.time) {
    times.emplace(table, *columns.time, options.date_order, options.decimal, options.known_times);
  }

  Array<Pair> rows;
  std::string buffer;
  std::string first_unknown;
  const auto find_end = [&](const Row& row, Index column, int side) {
    const Id node = nodes.find(row[column].spelled(buffer), side);
    if (node == kNone && first_unknown.empty()) {
      first_unknown = fmt::format("{} ({} {})", excerpt(row[column]), table.unit, row.line);
    }
    return node;
  };
  table.scan([&](const Row& row) {
    rows.push_back({find_end(row, columns.source, 0), find_end(row, columns.target, 1)});
    if (times) times->add(row);
  });
  const Array<double> row_times = times ? times->finish() : Array<double>();

  TestLinks links;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].first == kNone || rows[i].second == kNone) {
      ++links.unknown;
      continue;
    }
    links.pairs.push_back(graph.bipartite() ? graph.as_given(rows[i]) : rows[i]);
    if (times) links.times.push_back(row_times[i]);
  }
  if (links.pairs.empty()) {
    fail("{} has no link between two nodes of the graph. There is no node {}.", table.name,
         first_unknown);
  }
  return links;
}

Array<Id> read_ids(const Source& source, const GraphData& graph, NameKind kind, Id type,
                   UnknownIds* unknown) {
  if (is_empty_table(source)) return {};
  Lookup names(graph, kind, unknown);
  const RowSource table = open_query(source, Role::ids, names, graph);
  if (table.filled_columns().empty()) fail("{} is empty.", table.name);
  const Index column = id_column(table, graph, kind, type, names);
  Array<Id> ids;
  table.scan([&](const Row& row) { ids.push_back(names.require(table, row, column)); });
  return ids;
}

Id read_node(std::string_view id, const GraphData& graph, Id type, UnknownIds* unknown) {
  if (const Id found = graph.nodes.find(id); found != kNone) return found;
  Lookup names(graph, NameKind::node, unknown);
  names.prefer(type);
  return names.require(id);
}

ExcludedRows read_excluded(const Source& source, const GraphData& graph, Id type) {
  if (is_empty_table(source)) return {};
  Lookup nodes(graph, NameKind::node);
  const RowSource table = open_query(source, Role::ids, nodes, graph);
  ExcludedRows rows;
  if (table.filled_columns().empty()) return rows;
  const std::optional<LinkColumns> ends = pair_columns(table, graph, nodes);
  const Index column = ends ? ends->target : id_column(table, graph, NameKind::node, type, nodes);
  std::string buffer;
  table.scan([&](const Row& row) {
    const Id asker = ends ? nodes.find(row[ends->source].spelled(buffer), 0) : 0;
    const Id answer =
        nodes.find(row[column].spelled(buffer), ends ? std::optional(1) : std::nullopt);
    if (asker == kNone || answer == kNone) {
      ++rows.unknown;
    } else if (ends) {
      rows.pairs.push_back({asker, answer});
    } else {
      rows.nodes.push_back(answer);
    }
  });
  return rows;
}

}  // namespace graphkeel
