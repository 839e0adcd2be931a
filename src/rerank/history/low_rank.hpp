#pragma once

#include "core/context.hpp"
#include "core/csr.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

/// Each row of X projected on the leading right singular vectors of Y = R^-0.5 X C^-0.4, where R
/// and C are the row and column sums. The vectors come from a few rounds of subspace iteration.
class LowRank {
 public:
  struct Values {
    float rank_8 = 0;
    float rank_32 = 0;
    float rank_128 = 0;
    /// EASE within these vectors: a ridge shrinks each by s^2 / (s^2 + the median s^2).
    float shrunk = 0;
  };

  /// `rank` is a multiple of 8.
  LowRank(const Csr& links, Index rank, const Context& context);

  Values of(Pair pair) const;

 private:
  Matrix left_;   // n x rank: X V / C^0.4
  Matrix right_;  // n x rank: V C^0.4
  std::vector<float> shrinkage_;
};

}  // namespace graphkeel
