#pragma once

#include "learn/nn/layers.hpp"

namespace graphkeel {

/// One of DANE's autoencoders: inputs -> hidden -> code -> hidden -> inputs, through the parameters
/// name0 to name3.
class Tower {
 public:
  Tower(Backend& backend, Parameters& parameters, const std::string& name, const Csr& inputs,
        Activation last, Index max_rows);

  static void add_blocks(std::vector<Block>& blocks, const std::string& name, Index inputs,
                         Axis axis, Index hidden, Index code);

  /// The codes of `count` nodes and then, if there are `more`, of as many again.
  View encode(const Id* nodes, Index count, const Id* more = nullptr);
  /// Adds `weight` times the squared error, and sets code_grads().
  void reconstruct(float weight, float* loss);
  View code_grads() const { return code_.grads(); }
  void backward();

  /// The gradient of the outer or the inner pair of layers alone, as a denoising autoencoder.
  /// `own`, the part of the batch that is taken, starts at a multiple of eight.
  void denoise(bool outer, const Id* batch, Index batch_size, Share own, const CounterRng& rng,
               float* loss);

 private:
  View expand(const Id* nodes, Index count, const Id* more);

  Backend& backend_;
  DeviceCsr inputs_;
  Dense hidden_;
  Dense code_;
  Dense widened_;
  Dense output_;
  DeviceMatrix rows_;
  DeviceMatrix noisy_;
  View expanded_;
};

}  // namespace graphkeel
