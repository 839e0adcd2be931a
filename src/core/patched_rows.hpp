// A sparse matrix with a few rows replaced, and no copy of the others.
#pragma once

#include <algorithm>

#include "core/csr.hpp"

namespace graphkeel {

/// Rows that stand in place of some of a matrix's, or follow its last.
struct RowPatch {
  /// The place of a row among `rows`, or kNone.
  Id find(Id number) const {
    const auto found = std::ranges::lower_bound(numbers, number);
    return found != numbers.end() && *found == number ? static_cast<Id>(found - numbers.begin())
                                                      : kNone;
  }

  Array<Id> numbers;  ///< ascending
  Csr rows;           ///< one for each
};

/// The matrix and the patch must outlive it.
class PatchedRows {
 public:
  PatchedRows(const Csr& base, const RowPatch* patch = nullptr) : base_(&base), patch_(patch) {}

  /// It is empty past the last row.
  std::span<const Id> row(Id i) const {
    if (const Id place = patch_ == nullptr ? kNone : patch_->find(i); place != kNone)
      return patch_->rows.row(place);
    return i < base_->rows() ? base_->row(i) : std::span<const Id>();
  }
  Index count(Id i) const { return std::ssize(row(i)); }
  bool has(Pair cell) const { return std::ranges::binary_search(row(cell.first), cell.second); }

  /// Without the patch.
  const Csr& base() const { return *base_; }

 private:
  const Csr* base_;
  const RowPatch* patch_;
};

}  // namespace graphkeel
