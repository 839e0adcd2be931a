#pragma once

#include <string>

#include "graphkeel/evaluate.hpp"
#include "graphkeel/model.hpp"
#include "graphkeel/monitor.hpp"
#include "graphkeel/options.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// What the three functions of a model take. Equal options give them the same map.
const OptionSpecs& report_options();

/// One HTML page that works offline: scores, a map, and what to look at first.
std::string report_html(const Model& model, const Options& options = {},
                        const Monitor& monitor = {});

/// The map as a figure.
std::string map_svg(const Model& model, const Options& options = {}, const Monitor& monitor = {});

/// node, x, y. A large graph gives a sample of its nodes, and a note that says so.
Table map_coordinates(const Model& model, const Options& options = {}, const Monitor& monitor = {});

/// One HTML page that draws the methods against noise level and dimension.
std::string report_html(const Evaluation& evaluation);

}  // namespace graphkeel
