#pragma once

#include <string>
#include <vector>

#include "report/colouring.hpp"
#include "report/details.hpp"

namespace graphkeel {

/// The report of a model. The map starts with the first of `colourings`, and shows the nodes of
/// `type`, or all.
std::string model_page(const Model& model, const NodeMap& map, const MapAnswers& answers,
                       const std::vector<Colouring>& colourings, Id type,
                       const std::string& sample_note);

}  // namespace graphkeel
