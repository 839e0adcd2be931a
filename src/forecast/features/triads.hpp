// The third nodes that both ends of a question had an event with, as of its time.
#pragma once

#include "forecast/features/pair_events.hpp"

namespace graphkeel {

/// For each way round that the two events can go: the number of such nodes and, if there is a
/// `value`, its means on both events and the mean of their product.
std::vector<std::string> triad_titles(const std::string& value, const std::string& events,
                                      bool symmetric);

void fill_triads(const PairEvents& events, bool symmetric, ColumnRange out, const Context& context);

}  // namespace graphkeel
