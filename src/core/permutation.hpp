#pragma once

#include <span>
#include <vector>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// values[positions[0]], values[positions[1]], ...
template <class Values>
auto picked(const Values& values, std::span<const Id> positions) {
  ArrayOrVector<typename Values::value_type> chosen;
  chosen.reserve(positions.size());
  for (Id position : positions) chosen.push_back(values[position]);
  return chosen;
}

inline Array<Id> inverse_of(std::span<const Id> order) {
  Array<Id> inverse(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) inverse[order[i]] = static_cast<Id>(i);
  return inverse;
}

}  // namespace graphkeel
