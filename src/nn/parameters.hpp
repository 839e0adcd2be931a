#pragma once

#include <string>
#include <vector>

#include "backend/buffer.hpp"
#include "core/random.hpp"
#include "core/tensors.hpp"

namespace graphkeel {

/// A named matrix among a model's parameters.
struct Block {
  std::string name;
  Index rows = 0;
  Index cols = 0;
  float centre = 0;  // it starts uniform in centre +- spread
  float spread = 0;
  float decay = 0;        // decoupled weight decay
  float epsilon = 1e-8F;  // Adam's: gradients below it move the block in proportion to their size
};

/// A model's parameters in one flat buffer, and their gradients in another, so that optimisers,
/// checkpoints and sums across machines all see one form.
class Parameters {
 public:
  Parameters(Backend& backend, std::vector<Block> blocks, std::uint64_t seed);

  const std::vector<Block>& blocks() const { return blocks_; }
  Buffer<float>& values() { return values_; }
  Buffer<float>& gradients() { return gradients_; }
  const Buffer<float>& values() const { return values_; }

  /// A block within any buffer that is laid out like values().
  View view(const Buffer<float>& flat, const std::string& name) const;
  View value(const std::string& name) const { return view(values_, name); }
  View gradient(const std::string& name) const { return view(gradients_, name); }
  /// Sets value (i, j) of a block to from(rows[i], cols[j]), unless either is kNone.
  void assign(const std::string& name, ConstView from, std::span<const Id> rows,
              std::span<const Id> cols);
  /// A host copy of each block of such a buffer.
  Tensors tensors(const Buffer<float>& flat) const;

 private:
  Backend& backend_;
  std::vector<Block> blocks_;
  std::vector<Index> offsets_;
  Buffer<float> values_;
  Buffer<float> gradients_;
};

}  // namespace graphkeel
