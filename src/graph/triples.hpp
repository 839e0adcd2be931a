// Typed links one by one, and as lists by the node that asks.
#pragma once

#include "core/random.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

struct Triple {
  Id source = kNone;
  Id relation = 0;
  Id target = kNone;

  friend auto operator<=>(const Triple&, const Triple&) = default;
};

/// A relation as one of its ends sees it: 2 * relation, + 1 from the target. A relation that is not
/// oriented has only the first.
using Step = Id;

inline Id relation_in(Step step) { return step / 2; }
inline bool is_incoming(Step step) { return step % 2 == 1; }
inline LinkEnd end_of(Step step) { return is_incoming(step) ? LinkEnd::target : LinkEnd::source; }
Step step_from(const Schema& schema, Id relation, LinkEnd end);
Step step_back(const Schema& schema, Step step);
/// The types at its two ends.
NodeType type_before(const Schema& schema, Step step);
NodeType type_after(const Schema& schema, Step step);
/// Those that the schema has, ascending.
Array<Step> steps_of(const Schema& schema);

/// Which nodes does `node` reach by `step`?
struct LinkQuery {
  Id node = kNone;
  Step step = 0;

  Triple answered_by(Id other) const {
    return is_incoming(step) ? Triple{other, relation_in(step), node}
                             : Triple{node, relation_in(step), other};
  }
  friend auto operator<=>(const LinkQuery&, const LinkQuery&) = default;
};

/// Whether the relation's links are events.
inline bool is_timed(const GraphData& graph, Id relation) {
  return graph.timed() && !graph.schema.relations[relation].untimed;
}

/// From its source, whichever end a row without direction stores first.
Triple triple_at(const GraphData& graph, Index row);
/// The distinct triples of these rows, ascending.
Array<Triple> triples_at(const GraphData& graph, std::span<const Id> rows);
/// Those of `triples` that the graph could have, each once and ascending. One without a direction
/// has the lower number first.
Array<Triple> distinct_links(const GraphData& graph, Array<Triple> triples);
/// Its rows that are not hidden.
Array<Id> rows_of(const GraphData& graph, Triple triple);

/// Of each relation's links, the share whose reverse is one too; 1 if it has no direction.
Array<double> returned_shares(const GraphData& graph);
/// From this share on, a relation is learned as symmetric.
constexpr double kSymmetricShare = 0.8;

/// The answers of each query that has any, from both ends of each triple.
class AnswerLists {
 public:
  AnswerLists(const GraphData& graph, std::span<const Triple> triples);
  /// Of the links that are not hidden.
  explicit AnswerLists(const GraphData& graph);

  /// The lists ascend by query, and each by node.
  Id size() const { return static_cast<Id>(queries_.size()); }
  const Array<LinkQuery>& queries() const { return queries_; }
  LinkQuery query(Id list) const { return queries_[list]; }
  std::span<const Id> answers(Id list) const {
    return std::span(answers_).subspan(starts_[list], starts_[list + 1] - starts_[list]);
  }
  /// Its list, or kNone.
  Id find(LinkQuery query) const {
    auto [list, last] = lists_of(query.node);
    if (list == last) return kNone;
    for (Id count = last - list; count > 1; count -= count / 2)  // a search without branches
      list += queries_[list + count / 2].step <= query.step ? count / 2 : 0;
    return queries_[list].step == query.step ? list : kNone;
  }
  std::span<const Id> answers(LinkQuery query) const {
    const Id list = find(query);
    return list == kNone ? std::span<const Id>() : answers(list);
  }
  bool has(LinkQuery query, Id other) const {
    return std::ranges::binary_search(answers(query), other);
  }

  /// The lists [first, last) of a node.
  std::pair<Id, Id> lists_of(Id node) const { return {firsts_[node], firsts_[node + 1]}; }
  Index degree(Id node) const { return starts_[firsts_[node + 1]] - starts_[firsts_[node]]; }
  /// Those of all its lists.
  std::span<const Id> all_answers(Id node) const {
    return std::span(answers_).subspan(starts_[firsts_[node]], degree(node));
  }

  /// n x n, with a 1 for each answer.
  Csr of_step(Step step) const;

 private:
  Array<Id> firsts_;  // a node each, and one more
  Array<LinkQuery> queries_;
  Array<Index> starts_;  // a list each, and one more
  Array<Id> answers_;
};

/// One relation as a plain or bipartite graph on the same nodes, without attributes or labels.
GraphData relation_view(const GraphData& graph, Id relation);

}  // namespace graphkeel
