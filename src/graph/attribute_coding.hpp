#pragma once

#include <vector>

#include "core/tensors.hpp"
#include "graph/coded_attributes.hpp"
#include "graph/graph_data.hpp"
#include "graph/robust_scale.hpp"

namespace graphkeel {

/// Turns attributes of any scale into inputs. It is fitted once, so new nodes are coded alike.
class AttributeCoding {
 public:
  explicit AttributeCoding(const Attributes& attributes);
  AttributeCoding(const Tensors& saved, Index attribute_count);
  Tensors tensors() const;

  enum class Weighting { idf, plain };

  /// The same pattern as `attributes.values`. The presence entries of a row have length 1
  /// together, and so, on average, do its standardised numeric ones. Each column of text has an
  /// equal part of that length, and the other presences one more, so that no text drowns the rest.
  Csr inputs(const Attributes& attributes, const Context& context = Context(1),
             Weighting weighting = Weighting::idf) const;

  /// Those, and the dense block, whose rows have about length 1 by themselves.
  CodedAttributes coded(const Attributes& attributes, const Context& context = Context(1),
                        Weighting weighting = Weighting::idf) const;

  /// The same pattern, with 1 for a presence and numbers standardised.
  Csr flags_and_numbers(const Attributes& attributes) const;

  /// For numeric attributes.
  float standardised(Id attribute, float value) const {
    return scales_[attribute].standardised(value);
  }
  float in_own_units(Id attribute, float standardised) const {
    return scales_[attribute].in_own_units(standardised);
  }

 private:
  /// Of the entries that are there. For a presence, the spread is its idf.
  std::vector<RobustScale> scales_;
};

/// 1 for each numeric attribute, and 0 for the others.
Array<float> numeric_columns(const Attributes& attributes);

}  // namespace graphkeel
