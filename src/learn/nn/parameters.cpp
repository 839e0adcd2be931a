#include "learn/nn/parameters.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace graphkeel {

Parameters::Parameters(Backend& backend, std::vector<Block> blocks, std::uint64_t seed,
                       Communicator& comm)
    : backend_(backend), comm_(comm), blocks_(std::move(blocks)) {
  lay_out();
  for (const Block& block : blocks_) {
    if (block.visiting || (block.centre == 0 && block.spread == 0)) continue;
    Random random(seed, block.name.c_str());
    Matrix start(block.rows, block.cols);
    std::generate_n(start.row(0), block.rows * block.cols,
                    [&] { return block.centre + block.spread * (2 * to_unit(random.word()) - 1); });
    upload(backend, start, value(block.name));
  }
}

Parameters::Parameters(Backend& backend, const Tensors& saved)
    : backend_(backend), comm_(single_process()) {
  for (const auto& [name, tensor] : saved.all())
    blocks_.push_back({name, saved.matrix(name).rows, saved.matrix(name).cols});
  lay_out();
  for (const Block& block : blocks_) write(values_, block.name, saved);
}

void Parameters::lay_out() {
  constexpr Index kAlignment = 16;  // each block starts on a cache line
  Index size = 0;
  for (const Block& block : blocks_) {
    Place place{size};
    if (block.update != Update::adam) place.used = {backend_, 2 * block.rows + 2};
    size += chunk_count(block.rows * block.cols, kAlignment) * kAlignment;
    places_.push_back(std::move(place));
  }
  values_ = Buffer<float>(backend_, size);
  gradients_ = Buffer<float>(backend_, size);
}

bool Parameters::has(const std::string& name) const {
  return std::ranges::count(blocks_, name, &Block::name) > 0;
}

Index Parameters::number_of(const std::string& name) const {
  const auto block = std::ranges::find(blocks_, name, &Block::name);
  if (block == blocks_.end()) fail("The model has no parameter '{}'.", name);
  return block - blocks_.begin();
}

View Parameters::view(const Buffer<float>& flat, const std::string& name) const {
  const Index k = number_of(name);
  return {flat.data() + places_[k].offset, blocks_[k].rows, blocks_[k].cols};
}

UsedRows Parameters::used(const std::string& name) const {
  const Index k = number_of(name);
  std::int32_t* flags = places_[k].used.data();
  if (flags == nullptr) return {};
  return {flags, flags + blocks_[k].rows, flags + 2 * blocks_[k].rows + 1};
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

Matrix Parameters::read(const Buffer<float>& flat, const std::string& name) const {
  return download(backend_, view(flat, name));
}

Tensors Parameters::tensors(const Buffer<float>& flat) const {
  Tensors copies;
  for (const Block& block : blocks_) {
    if (!block.visiting) copies.set(block.name, read(flat, block.name));
  }
  return copies;
}

void Parameters::write(Buffer<float>& flat, const std::string& name, const Tensors& from) {
  const View block = view(flat, name);
  upload(backend_, from.matrix(name, block.rows, block.cols), block);
}

void Parameters::sum_gradients() {
  if (comm_.size() == 1) return;
  for (const Block& block : blocks_) {
    if (block.visiting) continue;
    if (block.update == Update::adam) {
      comm_.sum(gradient(block.name));
    } else {
      sum_used_rows(block.name);
    }
  }
}

void Parameters::sum_used_rows(const std::string& name) {
  const UsedRows rows = used(name);
  const Array<Id> own(rows.list, rows.list + *rows.count);
  for (int from = 0; from < comm_.size(); ++from) {
    Array<Id> theirs = own;
    comm_.broadcast_values(theirs, from);
    for (Id row : theirs) {
      if (std::exchange(rows.flags[row], 1) == 0) rows.list[(*rows.count)++] = row;
    }
  }
  std::sort(rows.list, rows.list + *rows.count);
  const View whole = gradient(name);
  Matrix packed(*rows.count, whole.cols);
  for (Index k = 0; k < packed.rows(); ++k)
    std::copy_n(whole.row(rows.list[k]), whole.cols, packed.row(k));
  comm_.sum(packed);
  for (Index k = 0; k < packed.rows(); ++k)
    std::copy_n(packed.row(k), whole.cols, whole.row(rows.list[k]));
}

}  // namespace graphkeel
