// The words and rare categories of a question's own row, as a few features.
#pragma once

#include "forecast/examples.hpp"
#include "forecast/features/late_columns.hpp"
#include "forecast/features/tally.hpp"

namespace graphkeel {

/// A sparse ridge regression for each of a few classes, or for a quantity. The rows are dealt into
/// folds, and each is scored by the regression that has seen no label of its own fold.
class WordModel {
 public:
  WordModel() = default;
  explicit WordModel(const Tensors& saved);
  Tensors tensors() const;

  /// Chooses the terms, which two or more labelled rows must have, in columns that are not `late`.
  /// It has no features if they are so few that flags hold them.
  WordModel(const Database& database, const Examples& examples, const TableColumns& late);

  /// On the first `count` examples.
  void fit(const Database& database, const Examples& examples, Index count, const Context& context);

  Index width() const;
  std::vector<std::string> titles(const Names& classes) const;
  void fill(const Database& database, std::span<const Id> rows, ColumnRange out) const;

 private:
  /// rows x terms, each row of length 1.
  Csr inputs(const DataTable& table, std::span<const Id> rows) const;

  Names terms_;
  Matrix weights_;  // terms x (folds * features)
};

}  // namespace graphkeel
