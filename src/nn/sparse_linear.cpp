#include "nn/sparse_linear.hpp"

namespace graphkeel {
namespace {

std::vector<SparsePattern::Entry> numbered_entries(const Csr& matrix, bool transposed) {
  std::vector<SparsePattern::Entry> entries;
  entries.reserve(matrix.size());
  for (Id i = 0; i < matrix.rows(); ++i) {
    for (Id j : matrix.row(i)) {
      entries.push_back({transposed ? Pair{j, i} : Pair{i, j}, static_cast<Id>(entries.size())});
    }
  }
  return entries;
}

}  // namespace

SparseLinear::SparseLinear(Backend& backend, const Csr& inputs)
    : backend_(backend),
      values_(backend, inputs.values),
      shown_(backend, inputs.size()),
      by_row_(backend, inputs.rows(), numbered_entries(inputs, false)),
      by_column_(backend, inputs.cols, numbered_entries(inputs, true)) {}

void SparseLinear::forward(ConstView weights, View out, Write write, const Mask& mask) {
  if (values_.size() == 0 && write == Write::add) return;
  const Dropout hide{mask.draws, mask.rate, values_.size(), values_.data(), shown_.data()};
  backend_.for_items(hide.items(), hide);
  backend_.sparse_product({by_row_.select(shown_.data()), weights, out, write});
}

void SparseLinear::backward(ConstView d_out, View d_weights) {
  backend_.sparse_product({by_column_.select(shown_.data()), d_out, d_weights, Write::add});
}

}  // namespace graphkeel
