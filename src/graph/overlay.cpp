#include "graph/overlay.hpp"

#include <algorithm>
#include <map>

#include "core/permutation.hpp"
#include "graph/pair_view.hpp"

namespace graphkeel {
namespace {

/// The new nodes, and the source of each event between old ones.
Array<Id> guests_of(const GraphData& graph, const Addition& addition) {
  Array<Id> guests = all_ids(graph.size() + addition.nodes.size(), graph.size());
  for (const Pair ends : addition.links.ends) {
    if (ordered(ends).second < graph.size()) guests.push_back(graph.as_given(ends).first);
  }
  std::ranges::sort(guests);
  guests.erase(std::unique(guests.begin(), guests.end()), guests.end());
  return guests;
}

LinkTable old_links_of(const GraphView& graph, std::span<const Id> guests) {
  Array<Id> rows;
  for (Id guest : guests) {
    if (guest >= graph.size()) break;
    for (Id other : graph.neighbours().row(guest)) {
      for (auto [row, last] = graph.links.rows_between({guest, other}); row < last; ++row)
        rows.push_back(row);
    }
  }
  std::ranges::sort(rows);
  return graph.links.rows_at(rows);
}

/// The cells whose first is a guest. The values of equal ones add up.
RowPatch patch_of(const Array<Id>& guests, const std::map<Pair, float>& cells, Id columns) {
  RowPatch patch{guests, {.cols = columns}};
  for (Id guest : guests) {
    for (auto cell = cells.lower_bound({guest, 0});
         cell != cells.end() && cell->first.first == guest; ++cell)
      patch.rows.add(cell->first.second, cell->second);
    patch.rows.end_row();
  }
  return patch;
}

}  // namespace

bool Overlay::suits(const GraphView& graph, const Addition& addition) {
  constexpr Index kMostAnswers = 256;    // guests that each list must score
  constexpr Index kLinksForEach = 1000;  // of the events between old nodes
  if (graph.heterogeneous() || !graph.hidden.empty() || !graph.loops.empty() ||
      !addition.loops.empty() || addition.has_guessed_sides ||
      std::ranges::any_of(addition.links.weights, [](float weight) { return weight < 0; }))
    return false;
  const Id old = graph.size();
  const Index between_old = std::ranges::count_if(
      addition.links.ends, [&](Pair ends) { return ordered(ends).second < old; });
  if (between_old > (graph.bipartite() ? graph.links.size() / kLinksForEach : 0)) return false;

  // A link between two new nodes says something only if one of them can pass something on.
  const bool has_attributes = addition.attributes.entry_count() > 0;
  Array<std::uint8_t> is_known(addition.nodes.size());
  for (const Pair ends : addition.links.ends) {
    const auto [low, high] = ordered(ends);
    if (low >= old && (has_attributes || !graph.bipartite())) return false;
    if (high >= old) is_known[high - old] = 1;
  }
  Index known[] = {0, 0};  // by type
  for (Id k = 0; k < addition.nodes.size(); ++k) {
    if (is_known[k] != 0 || addition.attributes.describes(k))
      ++known[addition.types.empty() ? 0 : addition.types[k]];
  }
  return (graph.bipartite() ? std::min(known[0], known[1]) : known[0]) <= kMostAnswers;
}

GraphPtr laid_over(const GraphPtr& base, const Addition& addition) {
  GraphData graph{.nodes = base->nodes.followed_by(addition.nodes),
                  .links = base->links,
                  .attributes = base->attributes,
                  .schema = base->schema,
                  .node_type = with_more_types(base->node_type, addition.types),
                  .horizon = base->horizon,
                  .titles = base->titles.followed_by(base->size(), addition.titles, false),
                  .reading = base->reading,
                  .id_types = base->id_types};
  const Array<Id> guests = guests_of(*base, addition);
  auto overlay = std::make_shared<Overlay>(
      Overlay{.base = base, .links = joined(old_links_of(*base, guests), addition.links)});
  overlay->attributes = addition.attributes;
  const LinkTable& links = overlay->links;
  std::map<Pair, float> both;
  std::map<Pair, float> one_way[2];
  for (Index row = 0; row < links.size(); ++row) {
    if (base->timed()) overlay->ages.push_back(base->age_at(links.time(row)));
    const float weight = (base->timed() ? event_decay(overlay->ages.back()) : 1) *
                         (base->has_negative_weights() ? 1 : links.weight(row));
    const Pair ends = links.ends[row];
    both[ends] += weight;
    both[reversed(ends)] += weight;
    if (graph.one_way()) one_way[0][ends] = one_way[1][reversed(ends)] = 1;
  }
  overlay->neighbours = patch_of(guests, both, graph.size());
  for (const int end : {0, 1}) overlay->known[end] = patch_of(guests, one_way[end], graph.size());
  return std::make_shared<const GraphView>(std::move(graph), std::move(overlay));
}

}  // namespace graphkeel
