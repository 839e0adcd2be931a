// Files that name what a model already has: pairs to score, and candidates.
#include "core/text.hpp"
#include "io/graph/read_graph.hpp"
#include "io/graph/read_links.hpp"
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

RowSource open_query(const Source& source, Role role, const Lookup& first) {
  return open_input(source, role, ReadOptions(),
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
      node && attribute ? LinkColumns{*node, *attribute} : find_link_columns(sheet, {});
  const auto first_side = second == NameKind::node ? std::optional(0) : std::nullopt;
  std::vector<Pair> pairs;
  sheet.scan([&](const Row& row) {
    const Id first = nodes.require(sheet, row, columns.source, first_side);
    pairs.push_back({first, others.require(sheet, row, columns.target, 1)});
  });
  return pairs;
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
