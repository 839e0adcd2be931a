#include "learn/nn/sparse_pattern.hpp"

#include <numeric>

namespace graphkeel {

SparsePattern::SparsePattern(Backend& backend, Index rows, std::span<const Entry> entries)
    : backend_(backend),
      begin_(backend, rows),
      end_(backend, rows),
      kept_columns_(backend, std::ssize(entries)),
      kept_values_(backend, std::ssize(entries)) {
  Array<Index> offsets(rows + 1);
  for (const Entry& entry : entries) ++offsets[entry.cell.first + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  offsets_ = Buffer<Index>(backend, offsets);
  Array<Id> columns(entries.size());
  Array<Id> items(entries.size());
  for (const Entry& entry : entries) {
    const Index at = offsets[entry.cell.first]++;
    columns[at] = entry.cell.second;
    items[at] = entry.item;
  }
  columns_ = Buffer<Id>(backend, columns);
  items_ = Buffer<Id>(backend, items);
}

SparsePattern::SparsePattern(Backend& backend, const Csr& pattern)
    : backend_(backend),
      offsets_(backend, pattern.offsets),
      columns_(backend, pattern.columns),
      begin_(backend, pattern.rows()),
      end_(backend, pattern.rows()),
      kept_columns_(backend, pattern.size()),
      kept_values_(backend, pattern.size()) {}

SparseSlots SparsePattern::select(const float* item_values) {
  const SparseSlots out{begin_.size(), begin_.data(), end_.data(), kept_columns_.data(),
                        kept_values_.data()};
  backend_.select({offsets_.data(), columns_.data(), items_.data(), item_values, out});
  return out;
}

}  // namespace graphkeel
