// A node's own attributes as a few dense columns.
#pragma once

#include <algorithm>

#include "core/context.hpp"
#include "graph/attribute_coding.hpp"
#include "labels/features/feature_columns.hpp"

namespace graphkeel {

struct OwnColumnConfig {
  Index max_table = 100;  ///< fewer on a graph whose table would pass `max_cells`
  Index min_table = 32;
  Index max_cells = 32'000'000;
  double common_share = 0.1;  ///< of the nodes, for one of too many flags to be in the table
  Index components = 32;

  Index table_limit(Index nodes) const {
    return std::clamp(max_cells / nodes, min_table, max_table);
  }
};

/// Attributes are of two kinds here. The few that make a table each get a column. The wide rest,
/// such as words and the dense block, share the leading components of their tf-idf. It is fitted
/// once, so new nodes are coded alike.
class OwnColumns {
 public:
  OwnColumns(const Attributes& attributes, const Context& context,
             const OwnColumnConfig& config = {});
  OwnColumns(const Tensors& saved, Index attribute_count);
  Tensors tensors() const;

  /// Ascending.
  const Array<Id>& table() const { return table_; }
  bool has_wide() const { return components_.cols() > 0; }

  /// n x attributes, coded, without the table's.
  CodedAttributes wide_inputs(const Attributes& attributes) const;
  FeatureColumns table_columns(const Attributes& attributes) const;
  FeatureColumns component_columns(const CodedAttributes& wide_inputs,
                                   const Context& context) const;

 private:
  AttributeCoding coding_;
  Array<Id> table_;
  Matrix components_;  // attributes x components
};

/// The title of what all wide attributes say together.
constexpr const char* kWideTitle = "attribute profile";

}  // namespace graphkeel
