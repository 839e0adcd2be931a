// The words and rare categories of a question's own row, as a few features.
#pragma once

#include "forecast/examples.hpp"
#include "forecast/features/tally.hpp"
#include "learn/statistics/ridge.hpp"

namespace graphkeel {

/// A sparse ridge regression for each of a few classes, or for a quantity.
class WordModel {
 public:
  WordModel() = default;
  explicit WordModel(const Tensors& saved);
  Tensors tensors() const;

  /// Chooses the terms, which two or more labelled rows must have. It has no features if they are
  /// so few that flags hold them.
  WordModel(const Database& database, const Examples& examples);

  /// Fits it, and writes the examples' features. None has seen its own label, or any from
  /// `trained` on.
  void fit(const Database& database, const Examples& examples, Index trained, ColumnRange out,
           const Context& context);

  Index width() const { return map_.weights.cols(); }
  std::vector<std::string> titles(const Names& classes) const;
  void fill(const Database& database, std::span<const Id> rows, ColumnRange out) const;

 private:
  /// rows x terms, each row of length 1.
  Csr inputs(const DataTable& table, std::span<const Id> rows) const;

  Names terms_;
  LinearMap map_;
};

}  // namespace graphkeel
