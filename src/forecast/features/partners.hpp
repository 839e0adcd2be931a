// The distinct rows that a row has had events with, as of a time.
#pragma once

#include "forecast/features/pair_events.hpp"

namespace graphkeel {

/// Their number, and the events for each. With `both_ways`, also the share of them that have had an
/// event in the other direction, and the number that have not.
std::vector<std::string> partner_titles(const std::string& partners, const std::string& events,
                                        bool both_ways);

/// The rows that are asked about are the `firsts`.
void fill_partners(const PairEvents& events, bool both_ways, ColumnRange out,
                   const Context& context);

}  // namespace graphkeel
