#pragma once

#include "learn/nn/layers.hpp"

namespace graphkeel {

/// A diagonal Gaussian for each row of a hidden layer, from the parameters name_mean and
/// name_log_sigma.
class GaussianLayer {
 public:
  GaussianLayer(Backend& backend, Parameters& parameters, const std::string& name, Index inputs,
                Index rows);

  View means(ConstView hidden) { return mean_.forward(hidden); }
  /// Adds the divergence from the prior, over rows^2, to `loss`, and zeroes grads().
  View sample(ConstView hidden, const CounterRng& rng, float* loss);
  /// By the sample.
  View grads() const { return mean_.grads(); }
  void backward(View d_hidden);

 private:
  struct SampleGaussian functor() const;

  Backend& backend_;
  Dense mean_;
  Dense log_sigma_;
  DeviceMatrix noise_;
  DeviceMatrix sample_;
};

/// hidden = a ReLU(a x w)
class CanNodeEncoder {
 public:
  CanNodeEncoder(Backend& backend, Parameters& parameters, const Csr& inputs,
                 const Csr& propagation);

  View hidden();
  /// From gaussians().grads(). The spreading matrix must be symmetric.
  void backward();
  GaussianLayer& gaussians() { return gaussians_; }

 private:
  Backend& backend_;
  DeviceCsr inputs_;
  DeviceCsr normalised_adjacency_;
  Buffer<Id> rows_;
  InputLayer first_;
  DeviceMatrix rectified_;
  DeviceMatrix hidden_;
  DeviceMatrix d_hidden_;
  GaussianLayer gaussians_;
};

/// hidden = tanh(transpose(x) v + b)
class CanAttributeEncoder {
 public:
  CanAttributeEncoder(Backend& backend, Parameters& parameters, const Csr& inputs);

  View hidden() { return first_.forward(rows_.data(), rows_.size()); }
  void backward();
  GaussianLayer& gaussians() { return gaussians_; }

 private:
  DeviceCsr holders_;
  Buffer<Id> rows_;
  InputLayer first_;
  GaussianLayer gaussians_;
};

}  // namespace graphkeel
