#include "train/predictor.hpp"

#include <algorithm>

namespace graphkeel {

Csr chosen_labels(ConstView probabilities, std::span<const Id> nodes, bool multi) {
  Csr chosen;
  chosen.cols = probabilities.cols;
  for (Id node : nodes) {
    const float* row = probabilities.row(node);
    const Index best = std::max_element(row, row + probabilities.cols) - row;
    for (Id label = 0; label < probabilities.cols; ++label) {
      if (label == best || (multi && row[label] > 0.5F)) chosen.add(label, row[label]);
    }
    chosen.end_row();
  }
  return chosen;
}

}  // namespace graphkeel
