#pragma once

#include "formats/table/numbers.hpp"
#include "ingest/graph/links/link_columns.hpp"

namespace graphkeel {

/// Reads the column of weights: numbers, true and false, or NetworkX's dictionaries.
class WeightReader {
 public:
  WeightReader(RowSource& table, const LinkColumns& columns, const ReadOptions& options);

  float read(const Row& row);
  /// False if it has read only dictionaries without one.
  bool has_weights() const { return weighted_; }

 private:
  RowSource& table_;
  LinkColumns columns_;
  Index column_;
  bool in_schema_;
  NumberReader numbers_;
  bool dictionaries_;
  bool weighted_;
};

}  // namespace graphkeel
