// Named arrays: the form in which models and checkpoints are kept and saved.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/matrix.hpp"
#include "core/shared.hpp"
#include "core/types.hpp"

namespace graphkeel {

enum class ElementType { u8, i32, i64, f32, f64 };

template <class T>
constexpr ElementType element_type() {
  if constexpr (std::is_same_v<T, std::uint8_t>) return ElementType::u8;
  if constexpr (std::is_same_v<T, std::int32_t>) return ElementType::i32;
  if constexpr (std::is_same_v<T, std::int64_t>) return ElementType::i64;
  if constexpr (std::is_same_v<T, float>) return ElementType::f32;
  if constexpr (std::is_same_v<T, double>) return ElementType::f64;
}

Index element_bytes(ElementType type);

/// An array that never changes. Copies share the data.
struct Tensor {
  ElementType type = ElementType::f32;
  Array<Index> shape;
  std::shared_ptr<const void> data;
  bool saved_in_half = false;  ///< floats that lose nothing by that

  Index size() const;
  Index bytes() const { return size() * element_bytes(type); }
};

/// The getters throw InputError when a name is absent or its type or shape is not the one asked
/// for, since tensors come from files. kAny accepts any extent.
class Tensors {
 public:
  static constexpr Index kAny = -1;

  void set(const std::string& name, Tensor tensor) { tensors_[name] = std::move(tensor); }
  void set(const std::string& name, Matrix matrix);
  template <class T>
  void set(const std::string& name, Array<T> values) {
    const auto owner = std::make_shared<Array<T>>(std::move(values));
    set(name, Tensor{element_type<T>(), {std::ssize(*owner)}, {owner, owner->data()}});
  }
  template <class T>
  void set(const std::string& name, const SharedArray<T>& values) {
    set(name, Tensor{element_type<T>(), {std::ssize(values)}, values.storage()});
  }
  /// As an n x 2 tensor.
  void set_pairs(const std::string& name, const SharedArray<Pair>& pairs);
  void set_text(const std::string& name, std::string_view text);
  void erase(const std::string& name) { tensors_.erase(name); }
  void erase_under(const std::string& prefix) {
    std::erase_if(tensors_, [&](const auto& entry) { return entry.first.starts_with(prefix); });
  }

  /// Adds all of `others`, with `prefix` before their names.
  void merge(const Tensors& others, const std::string& prefix = "");

  bool has(const std::string& name) const { return tensors_.contains(name); }
  const Tensor& get(const std::string& name, ElementType type, const Array<Index>& shape) const;
  ConstView matrix(const std::string& name, Index rows = kAny, Index cols = kAny) const;
  template <class T>
  std::span<const T> span(const std::string& name, Index size = kAny) const {
    const Tensor& tensor = get(name, element_type<T>(), {size});
    return {static_cast<const T*>(tensor.data.get()), static_cast<std::size_t>(tensor.size())};
  }
  template <class T>
  Array<T> vector(const std::string& name, Index size = kAny) const {
    const std::span<const T> values = span<T>(name, size);
    return {values.begin(), values.end()};
  }
  template <class T>
  SharedArray<T> shared(const std::string& name, Index size = kAny) const {
    return {get(name, element_type<T>(), {size}).data, span<T>(name, size)};
  }
  /// Each must be a cell of a matrix of this shape.
  SharedArray<Pair> pairs(const std::string& name, Index rows, Index cols) const;
  std::string text(const std::string& name) const;
  /// Those whose names start with `prefix`, without it.
  Tensors under(const std::string& prefix) const;

  const std::map<std::string, Tensor>& all() const { return tensors_; }

 private:
  std::map<std::string, Tensor> tensors_;
};

}  // namespace graphkeel
