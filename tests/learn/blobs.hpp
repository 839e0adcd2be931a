#pragma once

#include "core/matrix.hpp"
#include "core/random.hpp"

namespace graphkeel {

struct Blobs {
  Matrix points;
  Array<Id> blob;
};

/// Gaussian clouds of unit spread, far apart: blob b lies 20 along axis b.
inline Blobs make_blobs(Index size, Index count, Index dim) {
  Blobs blobs = {Matrix(size, dim), {}};
  Random random(0, "blobs");
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < dim; ++j) blobs.points(i, j) = static_cast<float>(random.normal());
    blobs.points(i, i % count) += 20;
    blobs.blob.push_back(static_cast<Id>(i % count));
  }
  return blobs;
}

}  // namespace graphkeel
