#include "embed/common/truths.hpp"

#include <algorithm>

namespace graphkeel {

Truth link_truth(const GraphData& graph, Csr links) {
  const Array<std::uint8_t> sides = sides_of(graph);
  return {.entries = std::move(links),
          .zero_columns = sources_then_targets(graph.size(), sides),
          .sources = std::ranges::count(sides, 0),
          .sides = sides};
}

Truth attribute_truth(const Attributes& attributes, const AttributeCoding& coding) {
  Truth truth{coding.flags_and_numbers(attributes), numeric_columns(attributes),
              all_ids(attributes.count())};
  std::erase_if(truth.zero_columns, [&](Id j) { return attributes.is_numeric(j); });
  return truth;
}

Csr first_columns(const Csr& matrix, Id count) {
  Csr kept = matrix.filtered([&](Pair cell, Index) { return cell.second < count; });
  kept.cols = count;
  return kept;
}

}  // namespace graphkeel
