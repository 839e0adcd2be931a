// What `inspect` says about the direction and the times of links.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "graph/graph_data.hpp"

namespace graphkeel {

/// The rows with different ends: events between them count once, and each direction counts.
Index distinct_pairs(const LinkTable& links);

/// Rows of a title and a text. None for a graph with neither direction nor times.
std::vector<std::vector<std::string>> describe_direction_and_times(const GraphData& graph);

/// The same facts as an object.
nlohmann::json direction_and_times_json(const GraphData& graph);

}  // namespace graphkeel
