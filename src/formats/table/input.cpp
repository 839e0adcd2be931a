#include "formats/table/input.hpp"

namespace graphkeel {

Input part_for(Input graph, Role role) {
  if (role == Role::links || role == Role::pairs) return graph;
  if ((role == Role::nodes || role == Role::ids) && graph.nodes) return {*graph.nodes};
  if (role == Role::labels && graph.labels) return {*graph.labels};
  if (!graph.attributes) fail("{} holds links, and no data on the nodes.", graph.table.name);
  return {.table = *graph.attributes, .labels = graph.labels};
}

}  // namespace graphkeel
