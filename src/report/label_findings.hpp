// What the page says about labels and quantities beyond each node's likeliest ones.
#pragma once

#include <string>
#include <vector>

#include "model/model_data.hpp"
#include "report/colouring.hpp"
#include "report/node_map.hpp"

namespace graphkeel {

/// The columns and features with the largest share of all credit, over some nodes of the map.
/// `answers` has their label_answers(). Empty if the model cannot explain.
std::vector<std::pair<std::string, double>> column_importance(const ModelData& model,
                                                              const NodeMap& map,
                                                              ConstView answers);

/// A quantity in five bands of about equal size: as given, or as predicted.
Colouring quantity_colouring(const GraphData& graph, const NodeMap& map, ConstView answers,
                             bool given);

}  // namespace graphkeel
