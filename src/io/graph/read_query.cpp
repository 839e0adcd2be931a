// Files that name what a model already has: pairs to score, links to test on, and candidates.
#include "core/text.hpp"
#include "io/graph/event_times.hpp"
#include "io/graph/link_columns.hpp"
#include "io/graph/read_graph.hpp"
#include "io/graph/sides.hpp"
#include "io/table/column_names.hpp"
#include "io/table/open_input.hpp"

namespace graphkeel {
namespace {

/// Finds the nodes or attributes of a graph by the ids in cells.
class Lookup {
 public:
  Lookup(const GraphData& graph, NameKind kind)
      : names_(kind == NameKind::node ? graph.nodes : graph.attributes.names),
        kind_(kind == NameKind::node ? "node" : "attribute"),
        prefixed_(kind == NameKind::node && has_side_prefixes(graph)) {}

  /// An id without its prefix is on `side`, or on the only side that has it.
  Id find(std::string_view id, std::optional<int> side = {}) const {
    const Id found = names_.find(id);
    if (found != kNone || !prefixed_) return found;
    const auto on = [&](int which) {
      return names_.find(std::string(kSidePrefixes[which]).append(id));
    };
    if (side) return on(*side);
    return on(0) == kNone || on(1) == kNone ? std::max(on(0), on(1)) : kNone;
  }

  Id require(const RowSource& sheet, const Row& row, Index column,
             std::optional<int> side = {}) const {
    std::string buffer;
    const std::string_view id = row[column].spelled(buffer);
    if (const Id found = find(id, side); found != kNone) return found;
    try {
      return names_.require(id, kind_);
    } catch (const InputError& error) {
      sheet.fail_at(row, "{}{}", error.what(),
                    prefixed_ ? " This model's ids start with 'source:' or 'target:'." : "");
    }
  }

 private:
  const Names& names_;
  std::string_view kind_;
  bool prefixed_;
};

RowSource open_query(const Source& source, Role role, const Lookup& first,
                     const ReadOptions& options = ReadOptions()) {
  return open_input(source, role, options,
                    [&](std::string_view id) {
                      return first.find(id, 0) != kNone || first.find(id, 1) != kNone;
                    })
      .sheet;
}

}  // namespace

std::vector<Pair> read_pairs(const Source& source, const GraphData& graph, NameKind second) {
  const Lookup nodes(graph, NameKind::node);
  const Lookup others(graph, second);
  RowSource sheet = open_query(source, Role::pairs, nodes);
  const std::vector<Index> filled = sheet.filled_columns();
  const auto node = column_meaning(sheet, filled, Meaning::node);
  const auto attribute = column_meaning(sheet, filled, Meaning::attribute);
  const LinkColumns columns =
      node && attribute ? LinkColumns{*node, *attribute} : find_link_columns(sheet, ReadOptions());
  const auto first_side = second == NameKind::node ? std::optional(0) : std::nullopt;
  std::vector<Pair> pairs;
  sheet.scan([&](const Row& row) {
    const Id first = nodes.require(sheet, row, columns.source, first_side);
    pairs.push_back({first, others.require(sheet, row, columns.target, 1)});
  });
  return pairs;
}

TestLinks read_test_links(const Source& source, const GraphData& graph) {
  const Lookup nodes(graph, NameKind::node);
  ReadOptions options;
  const ReadReport reading = reading_from_json(graph.reading);
  options.known_layout = reading.layout;
  options.known_times = known_times(graph);
  if (reading.options.contains("decimal")) options.decimal = reading.options.at("decimal");
  RowSource sheet = open_query(source, Role::pairs, nodes, options);
  if (sheet.sample.empty()) fail("{} has no rows.", sheet.name);
  const LinkColumns columns = find_link_columns(sheet, options);
  std::optional<TimeReader> times;
  if (columns.time) {
    times.emplace(sheet, *columns.time, options.date_order, options.decimal, options.known_times);
  }

  std::vector<Pair> rows;
  std::string buffer;
  std::string first_unknown;
  const auto find_end = [&](const Row& row, Index column, int side) {
    const Id node = nodes.find(row[column].spelled(buffer), side);
    if (node == kNone && first_unknown.empty()) {
      first_unknown = fmt::format("{} ({} {})", excerpt(row[column]), sheet.unit, row.line);
    }
    return node;
  };
  sheet.scan([&](const Row& row) {
    rows.push_back({find_end(row, columns.source, 0), find_end(row, columns.target, 1)});
    if (times) times->add(row);
  });
  const std::vector<double> row_times = times ? times->finish() : std::vector<double>();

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
    fail("{} has no link between two nodes of the graph. There is no node {}.", sheet.name,
         first_unknown);
  }
  return links;
}

std::vector<Id> read_ids(const Source& source, const GraphData& graph, NameKind kind) {
  const Lookup names(graph, kind);
  const RowSource sheet = open_query(source, Role::ids, names);
  const std::vector<Index> filled = sheet.filled_columns();
  if (filled.empty()) fail("{} is empty.", sheet.name);
  const Index column =
      column_meaning(sheet, filled, kind == NameKind::node ? Meaning::node : Meaning::attribute)
          .value_or(filled[0]);
  std::vector<Id> ids;
  sheet.scan([&](const Row& row) { ids.push_back(names.require(sheet, row, column)); });
  return ids;
}

}  // namespace graphkeel
