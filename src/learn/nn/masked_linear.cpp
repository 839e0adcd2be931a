#include "learn/nn/masked_linear.hpp"

#include "device/functors/dropout_item.hpp"

namespace graphkeel {

DenseBlockLinear::DenseBlockLinear(Backend& backend, const CodedAttributes& inputs, Index columns)
    : backend_(backend),
      selection_(backend, Csr::one_hot(inputs.dense_attributes, inputs.sparse.cols)),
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

SparseLinear::SparseLinear(Backend& backend, const Csr& inputs)
    : backend_(backend),
      values_(backend, inputs.values),
      shown_(backend, inputs.size()),
      pattern_(backend, inputs) {}

void SparseLinear::forward(ConstView weights, View out, Write write, const Mask& mask) {
  if (values_.size() == 0 && write == Write::add) return;
  const Dropout hide{mask.rng, mask.rate, values_.size(), values_.data(), shown_.data()};
  backend_.for_items(hide.items(), hide);
  visible_ = pattern_.select(shown_.data());
  backend_.sparse_product({visible_, weights, out, write});
}

void SparseLinear::backward(ConstView d_out, View d_weights) {
  if (values_.size() > 0) backend_.scatter({visible_, d_out, d_weights});
}

}  // namespace graphkeel
