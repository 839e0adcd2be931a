#pragma once

#include "core/context.hpp"
#include "core/csr.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

/// The n x f matrix of inputs that an AttributeCoding gives, in the two parts that attributes have.
struct CodedAttributes {
  /// out = this matrix times `weights`, which has a row for each attribute.
  void multiply(ConstView weights, View out, const Context& context) const;
  float dot(Id a, Id b) const;
  /// Both parts of some rows, as one.
  Csr rows_at(std::span<const Id> nodes) const;

  Csr sparse;
  Matrix dense = {};  ///< n x the block's attributes, with 0 for unknown; or empty
  Array<Id> dense_attributes = {};
};

}  // namespace graphkeel
