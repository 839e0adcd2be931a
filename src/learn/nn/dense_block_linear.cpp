#include "learn/nn/dense_block_linear.hpp"

#include "device/functors/dropout_item.hpp"

namespace graphkeel {
namespace {

Csr selection_of(const CodedAttributes& inputs) {
  Csr selection{.cols = inputs.sparse.cols};
  for (Id attribute : inputs.dense_attributes) {
    selection.add(attribute, 1);
    selection.end_row();
  }
  return selection;
}

}  // namespace

DenseBlockLinear::DenseBlockLinear(Backend& backend, const CodedAttributes& inputs, Index columns)
    : backend_(backend),
      selection_(backend, selection_of(inputs)),
      inputs_(backend, inputs.dense.rows(), inputs.dense.cols()),
      shown_(backend, inputs_.rows, inputs_.cols),
      own_rows_(backend, inputs_.cols, columns) {
  if (inputs_.size() > 0) upload(backend, inputs.dense, inputs_);
}

void DenseBlockLinear::add_forward(ConstView weights, View out, const Mask& mask) {
  if (inputs_.size() == 0) return;
  const Dropout hide{mask.rng, mask.rate, inputs_.size(), inputs_.data, shown_.data};
  backend_.for_items(hide.items(), hide);
  backend_.sparse_product({selection_.view(), weights, own_rows_});
  backend_.gemm({shown_, own_rows_, out, Write::add});
}

void DenseBlockLinear::backward(ConstView d_out, View d_weights) {
  if (inputs_.size() == 0) return;
  backend_.gemm({transpose(shown_), d_out, own_rows_});
  backend_.scatter({selection_.view(), own_rows_, d_weights});
}

}  // namespace graphkeel
