#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "core/csr.hpp"
#include "graph/attributes.hpp"
#include "graph/dated_labels.hpp"
#include "graph/event_table.hpp"
#include "graph/link_table.hpp"
#include "graph/names.hpp"
#include "graph/node_titles.hpp"
#include "graph/schema.hpp"

namespace graphkeel {

struct Labels {
  Names names;
  Csr of_node;  // n x c; an empty row is an unlabelled node
  bool multi = false;

  Id count() const { return names.size(); }
};

/// Saved in model files: never renumber.
enum class SplitPart : std::uint8_t { none = 0, train = 1, val = 2, test = 3 };

enum class LinkEnd : std::uint8_t { source, target };

/// Nodes, attributes and labels are numbered in the sorted order of their ids, so nothing depends
/// on the order of the input. Nodes added to a fitted model come after the old ones.
///
/// Copies share the ids, the links and the attributes. So a fold of a fit, or the training part
/// of an evaluation, is the same graph under a mask, and a row of `links` means the same in all.
struct GraphData {
  Names nodes;
  LinkTable links;
  Array<bool> hidden;     // a row of `links` each; empty when none is hidden
  Attributes attributes;  // n rows even when there are none
  Labels labels;          // likewise
  /// Labels that are numbers, in place of those: a node each, and NaN where it is unknown. No
  /// method trains on them.
  Array<float> quantity;
  Array<SplitPart> split;  // a node each; empty without a split file
  Schema schema;
  SharedArray<NodeType> node_type;  // a node each; empty when there is one type
  /// From when each node exists, or -infinity. Empty unless a table of nodes has times.
  SharedArray<double> node_times = {};
  std::vector<EventTable> events = {};  ///< each after those that it refers to
  /// The links from a node to itself, where they have a time or a direction. They stand apart from
  /// `links`, since no walk, vector or fold has a use for them.
  LinkTable loops = {};
  double horizon = 0;  ///< the span of time that answers about the next links are for; 0 if unsaid
  /// With these, `events` has every table of links and every foreign key too, and the nodes have no
  /// other labels.
  std::optional<DatedLabels> dated = {};
  NodeTitles titles = {};

  /// JSON, owned by ingest/: what was decided about the inputs, for `inspect` and for new nodes.
  std::string reading = "{}";
  /// JSON, owned by the Python package: what it must know to give ids back in their types.
  SharedArray<std::uint8_t> id_types = {};
  std::vector<std::vector<std::string>> first_rows;  ///< of each input, for `inspect`; never saved
  double read_seconds = 0;                           ///< never saved

  Id size() const { return nodes.size(); }
  /// Its name, or else its id.
  std::string_view title(Id node) const {
    return titles.of(node).empty() ? nodes[node] : titles.of(node);
  }

  bool has_quantity() const { return !quantity.empty(); }
  /// Of either kind.
  bool has_label(Id node) const {
    return has_quantity() ? !std::isnan(quantity[node]) : labels.of_node.count(node) > 0;
  }

  bool shows(Index row) const { return hidden.empty() || !hidden[row]; }
  /// The rows that are not hidden, and their number.
  Array<Id> link_rows() const;
  Index link_count() const;
  /// Whether one of them joins the two nodes, in either direction.
  bool linked(Pair nodes) const;
  /// Likewise, but from the first to the second if the graph is one_way().
  bool has_link(Pair link) const;

  NodeType type_of(Id node) const { return node_type.empty() ? 0 : node_type[node]; }
  bool bipartite() const { return schema.bipartite(); }
  bool typed() const { return schema.typed(); }
  bool heterogeneous() const { return schema.heterogeneous(); }
  bool directed() const { return schema.relations[0].directed && !heterogeneous(); }
  /// Whether a link's two ends play different parts.
  bool oriented() const { return directed() || bipartite(); }
  /// Whether a link from a to b and one from b to a are two links.
  bool one_way() const { return directed() && !bipartite(); }
  bool timed() const { return !links.times.empty(); }
  bool plain() const { return !directed() && !timed() && !heterogeneous(); }
  const Relation& relation_of(Index row) const { return schema.relations[links.relation(row)]; }
  bool is_event(Index row) const { return timed() && !relation_of(row).untimed; }
  /// In a bipartite graph, 0 for a source and 1 for a target. Otherwise 0.
  int side_of(Id node) const {
    return bipartite() && type_of(node) != schema.relations[0].source_type ? 1 : 0;
  }

  /// Whether a link of this relation could go from a to b.
  bool may_link(Id a, Id b, Id relation) const {
    return a != b && schema.relations[relation].joins(type_of(a), type_of(b));
  }
  /// Whether any could exist between them.
  bool may_link(Id a, Id b) const {
    return a != b && (node_type.empty() || schema.joins(node_type[a], node_type[b]));
  }

  /// A link as it is shown: the source first if it has one, else the lower number.
  Pair as_given(Pair link) const {
    if (!bipartite()) return directed() ? link : ordered(link);
    return side_of(link.first) == 0 ? link : reversed(link);
  }
};

/// The merged, undirected view: n x n and symmetric, without the hidden rows. Both cells of a
/// linked pair hold the sum of its rows' values, or 1 if `row_values` is empty.
Csr adjacency(const GraphData& graph, std::span<const float> row_values = {},
              const Context& context = Context(1));

/// One undirected row for each linked pair, with the sum of its rows' weights.
LinkTable merged_links(const GraphData& graph);
/// The entries in each row of adjacency() that are not 0.
Array<Id> degrees_of(const GraphData& graph, std::span<const float> row_values = {});

/// The nodes of each type, ascending.
std::vector<Array<Id>> nodes_by_type(const GraphData& graph);

/// For each type, whether labels are asked of it: of a typed graph, only where some are known.
Array<bool> labelled_types(const GraphData& graph);

/// Whether every id starts with its type, as in `user:17`.
bool has_type_prefixes(const GraphData& graph);

/// side_of() each node; empty unless the graph is bipartite.
Array<std::uint8_t> sides_of(const GraphData& graph);

/// All of `count` nodes with these sides, the sources first.
Array<Id> sources_then_targets(Id count, std::span<const std::uint8_t> sides);

/// Whether the relation's links are records of what happened, such as purchases, and not claims
/// that may be false. Those are events, and the one relation of a graph with two sides.
inline bool is_record(const GraphData& graph, Id relation) {
  return graph.bipartite() || (graph.timed() && !graph.schema.relations[relation].untimed);
}
bool has_only_records(const GraphData& graph);

/// The pairs that could be linked.
double possible_pairs(const GraphData& graph);

}  // namespace graphkeel
