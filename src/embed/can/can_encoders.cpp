#include "embed/can/can_encoders.hpp"

#include "device/functors/can/gaussian_items.hpp"
#include "graph/names.hpp"

namespace graphkeel {

GaussianLayer::GaussianLayer(Backend& backend, Parameters& parameters, const std::string& name,
                             Index inputs, Index rows)
    : backend_(backend),
      mean_(backend, parameters, name + "_mean", inputs, rows, Activation::identity),
      log_sigma_(backend, parameters, name + "_log_sigma", inputs, rows, Activation::identity),
      noise_(backend, rows, mean_.width()),
      sample_(backend, rows, mean_.width()) {}

SampleGaussian GaussianLayer::functor() const {
  const auto rows = static_cast<float>(sample_.rows);
  return {mean_.output(), log_sigma_.output(), noise_, 1 / (rows * rows), sample_};
}

View GaussianLayer::sample(ConstView hidden, const CounterRng& rng, float* loss) {
  mean_.forward(hidden);
  log_sigma_.forward(hidden);
  backend_.for_items(chunk_count(noise_.size(), 4), DrawNormals{rng, noise_.size(), noise_.data});
  backend_.for_cells(sample_, functor(), {loss});
  backend_.zero(grads());
  return sample_;
}

void GaussianLayer::backward(View d_hidden) {
  backend_.for_cells(sample_, SampleGaussianBackward{functor(), grads(), log_sigma_.grads()});
  mean_.backward(d_hidden);
  log_sigma_.backward(d_hidden, Write::add);
}

CanNodeEncoder::CanNodeEncoder(Backend& backend, Parameters& parameters, const Csr& inputs,
                               const Csr& propagation)
    : backend_(backend),
      inputs_(backend, inputs),
      normalised_adjacency_(backend, propagation),
      rows_(backend, all_ids(inputs.rows())),
      first_(backend, parameters, "node_hidden", inputs_, inputs.rows(), Activation::identity),
      rectified_(backend, inputs.rows(), first_.width()),
      hidden_(backend, inputs.rows(), first_.width()),
      d_hidden_(backend, inputs.rows(), first_.width()),
      gaussians_(backend, parameters, "node", first_.width(), inputs.rows()) {}

View CanNodeEncoder::hidden() {
  backend_.sparse_product(
      {normalised_adjacency_.view(), first_.forward(rows_.data(), rows_.size()), rectified_});
  activate(backend_, Activation::relu, rectified_);
  backend_.sparse_product({normalised_adjacency_.view(), rectified_, hidden_});
  return hidden_;
}

void CanNodeEncoder::backward() {
  gaussians_.backward(d_hidden_);
  const View d_rectified = hidden_;
  backend_.sparse_product({normalised_adjacency_.view(), d_hidden_, d_rectified});
  activate_backward(backend_, Activation::relu, rectified_, d_rectified);
  backend_.sparse_product({normalised_adjacency_.view(), d_rectified, first_.grads()});
  first_.backward();
}

CanAttributeEncoder::CanAttributeEncoder(Backend& backend, Parameters& parameters,
                                         const Csr& inputs)
    : holders_(backend, inputs.transposed()),
      rows_(backend, all_ids(inputs.cols)),
      first_(backend, parameters, "attribute_hidden", holders_, inputs.cols, Activation::tanh),
      gaussians_(backend, parameters, "attribute", first_.width(), inputs.cols) {}

void CanAttributeEncoder::backward() {
  gaussians_.backward(first_.grads());
  first_.backward();
}

}  // namespace graphkeel
