#include "model/answers/query_sides.hpp"

#include <algorithm>

#include "core/permutation.hpp"
#include "model/added_nodes.hpp"

namespace graphkeel {
namespace {

/// The side of each node, 0 or 1, as far as links, prefixes and the query have settled it.
class SettledSides {
 public:
  explicit SettledSides(const GraphView& graph) : graph_(graph), links_(graph.neighbour_rows()) {}

  static bool may_be_guessed(const GraphData& graph) {
    return graph.bipartite() && !has_type_prefixes(graph);
  }

  bool is_open(Id node) const { return links_.count(node) == 0 && !settled_.contains(node); }
  bool is_on(Id node, int side) const {
    return !is_open(node) &&
           (links_.count(node) > 0 ? graph_.side_of(node) : settled_.at(node)) == side;
  }
  /// A side that is settled stays.
  void settle(Id node, int side) {
    if (is_open(node)) settled_[node] = side;
  }

  /// Puts the open ends of a pair opposite each other, unless one is settled on the wrong side.
  /// `by_links` is this before any query.
  bool settle(Pair pair, const SettledSides& by_links) {
    const auto [first, second] = pair;
    if (first == second || (!by_links.is_open(first) && !by_links.is_open(second))) return true;
    const int side = by_links.is_on(first, 1) || by_links.is_on(second, 0) ? 1 : 0;
    if (is_on(first, 1 - side) || is_on(second, side)) return false;
    settle(first, side);
    settle(second, 1 - side);
    return true;
  }

  /// Nodes that are still open keep their guess.
  GraphData applied_to(GraphData graph) const {
    Array<NodeType> types = graph.node_type.copy();
    for (const auto& [node, side] : settled_) {
      if (side != graph.side_of(node)) types[node] = 1 - types[node];
    }
    graph.node_type = std::move(types);
    return graph;
  }

  ModelData applied_to(ModelData model) const {
    const auto agrees = [&](auto each) { return graph_.side_of(each.first) == each.second; };
    if (std::ranges::all_of(settled_, agrees)) return model;
    model = with_grown_graph(model);
    model.graph = view_of(applied_to(GraphData(*model.graph)));
    open_predictor(model);
    return model;
  }

 private:
  const GraphView& graph_;
  PatchedRows links_;
  std::map<Id, int> settled_;  // of the nodes without links
};

}  // namespace

ModelData with_sides_of(const Request& request, ModelData model) {
  const GraphPtr graph = model.graph;
  if (!SettledSides::may_be_guessed(*graph)) return model;
  SettledSides sides(*graph);
  const auto has_answer_on = [&](int side) {
    return std::ranges::any_of(request.candidates,
                               [&](Id node) { return sides.is_on(node, side); });
  };
  // Without a direction, a target may ask for sources too, which linked candidates then show.
  const bool incoming = request.query.incoming;
  const bool directed = incoming || graph->directed();
  int asking = incoming || (!directed && has_answer_on(0) && !has_answer_on(1)) ? 1 : 0;
  const Array<Id>& asked = request.nodes;
  if (request.names_nodes) {
    for (Id node : asked) sides.settle(node, asking);
    if (!asked.empty()) asking = sides.is_on(asked[0], 0) ? 0 : 1;
  } else if (directed &&
             std::ranges::none_of(asked, [&](Id node) { return graph->side_of(node) == asking; })) {
    for (Id node : asked) sides.settle(node, asking);  // new nodes, all guessed wrongly
  }
  for (Id node : request.candidates) sides.settle(node, 1 - asking);
  return sides.applied_to(std::move(model));
}

GraphData with_sides_of(std::span<const Pair> pairs, GraphData graph) {
  if (!SettledSides::may_be_guessed(graph)) return graph;
  const GraphView view(graph);
  const SettledSides by_links(view);
  SettledSides sides = by_links;
  for (const Pair pair : pairs) sides.settle(pair, by_links);
  return sides.applied_to(std::move(graph));
}

AnswerTable answer_with_sides(std::span<const Pair> pairs, const ModelData& model,
                              const PairAnswerer& answer) {
  const GraphView& graph = *model.graph;
  const auto agrees = [&](Pair pair) {
    return graph.side_of(pair.first) < graph.side_of(pair.second);
  };
  if (std::ranges::all_of(pairs, agrees) || !SettledSides::may_be_guessed(graph))
    return answer(model, pairs);
  const SettledSides by_links(graph);
  // A round settles each node once. Pairs that need it on its other side wait for the next.
  const auto answer_round = [&](ModelData asked, std::span<const Pair> part, Array<Id>& rows) {
    SettledSides sides = by_links;
    std::erase_if(rows, [&](Id row) { return sides.settle(pairs[row], by_links); });
    return answer(sides.applied_to(std::move(asked)), part);
  };
  Array<Id> waiting = all_ids(std::ssize(pairs));
  AnswerTable table = answer_round(model, pairs, waiting);
  ModelData quiet = model;  // its notes are given once
  quiet.context = model.context.quiet();
  while (!waiting.empty()) {
    const Array<Id> rows = waiting;
    table.scatter(answer_round(quiet, picked(pairs, rows), waiting), rows);
  }
  return table;
}

}  // namespace graphkeel
