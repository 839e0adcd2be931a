#include "formats/file/name_tensors.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "formats/file/limits.hpp"

namespace graphkeel {

void require_sound(bool holds, std::string_view tensor) {
  if (!holds) fail("The tensor '{}' does not describe a graph.", tensor);
}

std::span<const Index> get_offsets(const Tensors& tensors, const std::string& name, Index total) {
  const auto offsets = tensors.span<Index>(name);
  require_sound(!offsets.empty() && std::ssize(offsets) <= kMaxIds + 1 && offsets.front() == 0 &&
                    offsets.back() == total && std::ranges::is_sorted(offsets),
                name);
  return offsets;
}

void put_names(Tensors& tensors, const std::string& name, const Names& names) {
  tensors.set_text(name + ".bytes", names.bytes());
  tensors.set(name + ".offsets", names.offsets());
}

Names get_names(const Tensors& tensors, const std::string& name) {
  const auto saved = tensors.span<std::uint8_t>(name + ".bytes");
  const std::string_view bytes(reinterpret_cast<const char*>(saved.data()), saved.size());
  const auto offsets = get_offsets(tensors, name + ".offsets", std::ssize(bytes));
  Names names;
  const Index count = std::ssize(offsets) - 1;
  names.reserve(count);
  constexpr Index kBatch = 64;  // whose look-ups overlap
  Array<std::string_view> batch;
  Array<Id> ids;
  for (Index first = 0; first < count; first += kBatch) {
    batch.clear();
    ids.clear();
    for (Index id = first; id < std::min(count, first + kBatch); ++id)
      batch.push_back(bytes.substr(offsets[id], offsets[id + 1] - offsets[id]));
    names.add_all(batch, ids);
  }
  require_sound(names.size() == count, name + ".bytes");
  return names;
}

}  // namespace graphkeel
