// The user's own validation links, which tune a fit in place of a random share.
#pragma once

#include "graph/hold_out.hpp"
#include "graphkeel/options.hpp"

namespace graphkeel {

/// What `fit`, `fit_into` and `evaluate` take beside their other options.
const OptionSpecs& val_link_options();

/// Moves those out of `options`, and gives the file that they name, or an empty path.
std::filesystem::path take_val_links(Options& options);

/// The distinct links of the file that `graph` could have; none if the path is empty. Throws
/// InputError if they are too few, or are events that do not follow the graph's.
GivenLinks read_val_links(const std::filesystem::path& file, const GraphData& graph,
                          const Context& context);

/// Without those of the given links that it has, unless they are events, which may repeat.
GraphPtr without_val_links(const GraphPtr& graph, const GivenLinks& given, const Context& context);

}  // namespace graphkeel
