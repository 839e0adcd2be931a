#include "core/tensors.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/errors.hpp"

namespace graphkeel {

Index element_bytes(ElementType type) {
  if (type == ElementType::u8) return 1;
  return type == ElementType::i32 || type == ElementType::f32 ? 4 : 8;
}

Index Tensor::size() const {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

void Tensors::set(const std::string& name, Matrix matrix) {
  set(name, Tensor{ElementType::f32, {matrix.rows(), matrix.cols()}, matrix.storage()});
}

void Tensors::set_text(const std::string& name, std::string_view text) {
  set(name, Array<std::uint8_t>(text.begin(), text.end()));
}

void Tensors::merge(const Tensors& others, const std::string& prefix) {
  for (const auto& [name, tensor] : others.tensors_) tensors_[prefix + name] = tensor;
}

const Tensor& Tensors::get(const std::string& name, ElementType type,
                           const Array<Index>& shape) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) fail("The tensor '{}' is missing.", name);
  const auto fits = [](Index wanted, Index extent) { return wanted == kAny || wanted == extent; };
  if (found->second.type != type || !std::ranges::equal(shape, found->second.shape, fits)) {
    fail("The tensor '{}' has the wrong type or shape.", name);
  }
  return found->second;
}

ConstView Tensors::matrix(const std::string& name, Index rows, Index cols) const {
  const Tensor& tensor = get(name, ElementType::f32, {rows, cols});
  return {static_cast<const float*>(tensor.data.get()), tensor.shape[0], tensor.shape[1]};
}

std::string Tensors::text(const std::string& name) const {
  const auto bytes = span<std::uint8_t>(name);
  return {bytes.begin(), bytes.end()};
}

Tensors Tensors::under(const std::string& prefix) const {
  Tensors found;
  for (const auto& [name, tensor] : tensors_) {
    if (name.starts_with(prefix)) found.set(name.substr(prefix.size()), tensor);
  }
  return found;
}

void Tensors::set_pairs(const std::string& name, const SharedArray<Pair>& pairs) {
  static_assert(sizeof(Pair) == 2 * sizeof(Id));
  set(name, Tensor{ElementType::i32, {std::ssize(pairs), 2}, pairs.storage()});
}

SharedArray<Pair> Tensors::pairs(const std::string& name, Index rows, Index cols) const {
  const Tensor& tensor = get(name, ElementType::i32, {kAny, 2});
  const std::span all(static_cast<const Pair*>(tensor.data.get()), tensor.shape[0]);
  for (const auto [i, j] : all) {
    if (i < 0 || i >= rows || j < 0 || j >= cols)
      fail("The tensor '{}' is out of range, so it does not describe a graph.", name);
  }
  return {tensor.data, all};
}

}  // namespace graphkeel
