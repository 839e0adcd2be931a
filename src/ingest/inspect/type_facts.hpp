// What `inspect` and the report say about the types of nodes and links.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "graph/graph_data.hpp"

namespace graphkeel {

/// {"node_types": [{name, nodes}], "relations": [{name, source, target, links, ...}]}.
nlohmann::json types_json(const GraphData& graph);

/// A line for each of the largest relations, as an arrow between its types.
std::string type_diagram(const GraphData& graph);

}  // namespace graphkeel
