#pragma once

#include <span>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

class Context;

/// Compressed sparse rows on the host. Columns ascend within a row.
struct Csr {
  Index cols = 0;
  Array<Index> offsets = {0};
  Array<Id> columns;
  Array<float> values;

  /// From distinct cells in any order. Without `values`, each is 1.
  static Csr from_cells(Index rows, Index cols, std::span<const Pair> cells,
                        std::span<const float> values = {});

  /// Row i has one entry, in column `columns[i]`.
  static Csr one_hot(std::span<const Id> columns, Index cols, float value = 1);

  Index rows() const { return std::ssize(offsets) - 1; }
  Index size() const { return std::ssize(columns); }
  Index count(Index row) const { return offsets[row + 1] - offsets[row]; }
  std::span<const Id> row(Index i) const {
    return std::span(columns).subspan(offsets[i], count(i));
  }
  std::span<const float> row_values(Index i) const {
    return std::span(values).subspan(offsets[i], count(i));
  }
  bool has(Pair cell) const;
  /// The inner product of two rows.
  float dot(Index a, Index b) const { return dot(a, *this, b); }
  float dot(Index a, const Csr& other, Index b) const;
  Array<Pair> cells() const;
  Array<Id> filled_rows() const;
  Csr transposed() const;
  Csr rows_at(std::span<const Id> chosen) const;
  SparseView view() const {
    return {rows(), offsets.data(), offsets.data() + 1, columns.data(), values.data()};
  }

  /// Sizes the entries to `offsets`, each with the value 1.
  void make_room(const Context& context);

  // To build row by row: add each entry, then end the row.
  void add(Id column, float value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { offsets.push_back(size()); }

  /// The entries for which keep(cell, position) holds.
  template <class Keep>
  Csr filtered(const Keep& keep) const {
    Csr kept;
    kept.cols = cols;
    for (Id i = 0; i < rows(); ++i) {
      for (Index at = offsets[i]; at < offsets[i + 1]; ++at) {
        if (keep(Pair{i, columns[at]}, at)) kept.add(columns[at], values[at]);
      }
      kept.end_row();
    }
    return kept;
  }

  friend bool operator==(const Csr&, const Csr&) = default;
};

/// Calls visit(column, position in a, position in b) for each column that both lists hold.
template <class Visit>
void for_shared(std::span<const Id> a, std::span<const Id> b, const Visit& visit) {
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const Id left = a[i];
    const Id right = b[j];
    if (left == right) visit(left, i, j);
    i += left <= right ? 1 : 0;
    j += right <= left ? 1 : 0;
  }
}

}  // namespace graphkeel
