#include "report/node_map.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "core/text.hpp"
#include "graph/names.hpp"
#include "report/map/tsne.hpp"

namespace graphkeel {

Array<Point> NodeMap::places_in_square(float side) const {
  const auto [left, right] = std::ranges::minmax(places, {}, &Point::x);
  const auto [bottom, top] = std::ranges::minmax(places, {}, &Point::y);
  const float scale = side / std::max({right.x - left.x, top.y - bottom.y, 1e-12F});
  Array<Point> fitted = places;
  for (Point& place : fitted) {
    place = {side / 2 + scale * (place.x - (left.x + right.x) / 2),
             side / 2 + scale * (place.y - (bottom.y + top.y) / 2)};
  }
  return fitted;
}

Array<Id> NodeMap::places_of_type(const GraphData& graph, Id type) const {
  Array<Id> own = all_ids(size());
  std::erase_if(own, [&](Id i) { return type != kNone && graph.type_of(nodes[i]) != type; });
  return own;
}

void keep_nearest_by_type(NodeMap& map, const GraphData& graph, Index count,
                          const Context& context) {
  for (Id type = 0; type < std::ssize(graph.schema.node_types); ++type) {
    const Array<Id> own = map.places_of_type(graph, type);
    if (own.empty()) continue;
    auto place = own.begin();
    for (Ranking& near :
         nearest_rows(gather_rows(map.directions, own), all_ids(std::ssize(own)), count, context)) {
      for (Scored& each : near) each.id = own[each.id];
      map.nearest[*place++] = std::move(near);
    }
  }
}

NodeMap map_nodes(ConstView embeddings, Index max_nodes, std::uint64_t seed,
                  const Context& context) {
  NodeMap map = {all_ids(embeddings.rows)};
  if (embeddings.rows > max_nodes) {
    Random(seed, "map sample").shuffle(map.nodes);
    map.nodes.resize(max_nodes);
    std::ranges::sort(map.nodes);
    context.note("The map holds a random sample: " + with_commas(max_nodes) + " of " +
                 counted(embeddings.rows, "node") + ". --sample sets its size.");
  }
  map.directions = unit_length_rows(gather_rows(embeddings, map.nodes), context);
  map.nearest =
      nearest_rows(map.directions, all_ids(map.size()), tsne_neighbour_count(map.size()), context);
  map.places = tsne(map.directions, map.nearest, seed, context);
  return map;
}

}  // namespace graphkeel
