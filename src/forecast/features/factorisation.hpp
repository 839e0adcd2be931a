// A value of links as mean + bias + bias + <vector, vector>, by alternating least squares.
#pragma once

#include "forecast/features/pair_events.hpp"

namespace graphkeel {

std::vector<std::string> factor_titles(const std::string& value, const std::string& first,
                                       const std::string& second);

/// A question gets a factorisation of at least the first two thirds of the events before its time.
/// Without times, it gets that of all.
void fill_factors(const PairEvents& events, ColumnRange out, const Context& context);

}  // namespace graphkeel
