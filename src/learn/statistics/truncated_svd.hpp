#pragma once

#include "core/context.hpp"
#include "core/csr.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

/// The leading part of X = U S V', from a few rounds of subspace iteration.
struct TruncatedSvd {
  TruncatedSvd(const Csr& x, Index rank, const Context& context);

  Matrix left;           ///< rows x rank: U S
  Matrix right;          ///< columns x rank: V
  Array<float> squares;  ///< of the singular values, largest first; a few more than `rank`
};

}  // namespace graphkeel
