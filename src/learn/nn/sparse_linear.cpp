#include "learn/nn/sparse_linear.hpp"

#include "device/functors/dropout_item.hpp"

namespace graphkeel {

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
