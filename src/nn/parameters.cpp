#include "nn/parameters.hpp"

#include <algorithm>

namespace graphkeel {

Parameters::Parameters(Backend& backend, std::vector<Block> blocks, std::uint64_t seed)
    : backend_(backend), blocks_(std::move(blocks)) {
  constexpr Index kAlignment = 16;  // each block starts on a cache line
  Index size = 0;
  for (const Block& block : blocks_) {
    offsets_.push_back(size);
    size += chunk_count(block.rows * block.cols, kAlignment) * kAlignment;
  }
  values_ = Buffer<float>(backend, size);
  gradients_ = Buffer<float>(backend, size);
  for (const Block& block : blocks_) {
    Random random(seed, block.name.c_str());
    Matrix start(block.rows, block.cols);
    std::generate_n(start.row(0), start.view().size(),
                    [&] { return block.centre + block.spread * (2 * to_unit(random.word()) - 1); });
    upload(backend, start, view(values_, block.name));
  }
}

View Parameters::view(const Buffer<float>& flat, const std::string& name) const {
  const auto block = std::ranges::find(blocks_, name, &Block::name);
  return {flat.data() + offsets_.at(block - blocks_.begin()), block->rows, block->cols};
}

void Parameters::assign(const std::string& name, ConstView from, std::span<const Id> rows,
                        std::span<const Id> cols) {
  Matrix block = download(backend_, value(name));
  for (Index i = 0; i < block.rows(); ++i) {
    for (Index j = 0; j < block.cols(); ++j) {
      if (rows[i] != kNone && cols[j] != kNone) block(i, j) = from(rows[i], cols[j]);
    }
  }
  upload(backend_, block, value(name));
}

Tensors Parameters::tensors(const Buffer<float>& flat) const {
  Tensors copies;
  for (const Block& block : blocks_)
    copies.set(block.name, download(backend_, view(flat, block.name)));
  return copies;
}

}  // namespace graphkeel
