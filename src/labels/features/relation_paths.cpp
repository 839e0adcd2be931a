#include "labels/features/relation_paths.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/errors.hpp"
#include "embed/features/propagated.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {
namespace {

std::string step_title(const Schema& schema, Step step) {
  const Relation& relation = schema.relations[relation_in(step)];
  return relation.name +
         (is_incoming(step) && relation.source_type == relation.target_type ? " (reversed)" : "");
}

}  // namespace

Array<Pair> common_paths(const GraphData& graph) {
  constexpr Index kNodes = 2000;
  constexpr Index kMiddles = 20;  // of each list
  constexpr Index kOfEachLength = 8;
  constexpr Index kFewest = 5;
  if (!graph.heterogeneous()) return {};
  const AnswerLists lists(graph);
  std::map<Pair, Index> takers;
  Random random(0, "common paths");
  for (Id node : sample(labelled_nodes(graph), kNodes, random)) {
    std::set<Pair> taken;
    for (auto [list, last] = lists.lists_of(node); list < last; ++list) {
      const Step first = lists.query(list).step;
      taken.insert({first, kNone});
      for (Id middle :
           lists.answers(list).first(std::min(std::ssize(lists.answers(list)), kMiddles))) {
        for (auto [next, end] = lists.lists_of(middle); next < end; ++next) {
          if (lists.answers(next).size() > 1 || lists.answers(next)[0] != node)
            taken.insert({first, lists.query(next).step});
        }
      }
    }
    for (const Pair path : taken) ++takers[path];
  }
  Array<Pair> chosen;
  for (const bool single : {true, false}) {
    Array<Pair> paths;
    for (const auto& [path, count] : takers) {
      if ((path.second == kNone) == single && count >= kFewest) paths.push_back(path);
    }
    std::ranges::stable_sort(paths, std::greater(), [&](Pair path) { return takers[path]; });
    chosen.insert(chosen.end(), paths.begin(),
                  paths.begin() + std::min(std::ssize(paths), kOfEachLength));
  }
  return chosen;
}

void check_paths(std::span<const Pair> paths, const GraphData& graph) {
  const Array<Step> steps = steps_of(graph.schema);
  for (const auto [first, second] : paths) {
    if (!std::ranges::binary_search(steps, first) ||
        (second != kNone && !std::ranges::binary_search(steps, second)))
      fail("The tensor 'paths' names a relation that is not in the graph.");
  }
}

RelationPaths::RelationPaths(const GraphData& graph, Array<Pair> paths)
    : graph_(graph), paths_(std::move(paths)) {
  if (paths_.empty()) return;
  const AnswerLists lists(graph);
  for (const Pair path : paths_) {
    for (const Step step : {path.first, path.second}) {
      if (step == kNone || links_.contains(step)) continue;
      links_[step] = lists.of_step(step);
      links_[step_back(graph.schema, step)] = lists.of_step(step_back(graph.schema, step));
    }
  }
}

std::string RelationPaths::key_of(Pair path) {
  return fmt::format("path_{}_{}", path.first, path.second);
}

std::string RelationPaths::title_of(Pair path) const {
  const Schema& schema = graph_.schema;
  return fmt::format("{}nodes via {}{}",
                     schema.node_types.size() > 1 ? schema.node_types[end_of(path)] + " " : "",
                     step_title(schema, path.first),
                     path.second == kNone ? "" : " and " + step_title(schema, path.second));
}

NodeType RelationPaths::end_of(Pair path) const {
  return type_after(graph_.schema, path.second == kNone ? path.first : path.second);
}

FeatureColumns RelationPaths::link_counts() const {
  FeatureColumns columns({}, Matrix(graph_.size(), std::ssize(links_)));
  for (const auto& [step, links] : links_) {
    for (Id node = 0; node < graph_.size(); ++node)
      columns.values(node, std::ssize(columns.features)) =
          std::log1p(static_cast<float>(links.count(node)));
    columns.features.push_back(
        {fmt::format("links_{}", step), "number of " + title_of({step, kNone})});
  }
  return columns;
}

Matrix RelationPaths::means(Pair path, ConstView rows, const Context& context) const {
  if (path.second == kNone) return neighbour_means(links_.at(path.first), rows, 0, context);
  return means({path.first, kNone}, means({path.second, kNone}, rows, context), context);
}

Matrix RelationPaths::means_back(Pair path, ConstView rows, const Context& context) const {
  const Step last = step_back(graph_.schema, path.first);
  return means(
      path.second == kNone ? Pair{last, kNone} : Pair{step_back(graph_.schema, path.second), last},
      rows, context);
}

}  // namespace graphkeel
