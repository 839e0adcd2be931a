#pragma once

#include <optional>

#include "core/csr.hpp"
#include "core/matrix.hpp"
#include "device/backend.hpp"

namespace graphkeel {

/// LANE's N(M) = D^-1/2 S D^-1/2, where S holds the cosines of M's rows and D its row sums. It is
/// applied through M, and never formed. An empty row of M is left out: as a node similar only to
/// itself, it would take an eigenvector.
class Similarity {
 public:
  /// M = rows, whose values must not be negative.
  static Similarity of_rows(Csr rows, Backend& backend) {
    return {std::move(rows), std::nullopt, backend};
  }
  /// M = rows transpose(rows).
  static Similarity of_overlaps(const Csr& rows, Backend& backend);

  Matrix times(ConstView vectors, Backend& backend) const;

 private:
  /// S is left middle transpose(left), once the rows of `left` are scaled to give it a unit
  /// diagonal.
  Similarity(Csr left, std::optional<Matrix> middle, Backend& backend);

  Csr left_;
  Csr right_;
  std::optional<Matrix> middle_;
};

}  // namespace graphkeel
