#include "graph/attributes.hpp"

#include <algorithm>

#include "graph/schema.hpp"

namespace graphkeel {

bool is_of_type(std::string_view attribute, const std::string& type) {
  const std::string owners =
      kSharedMark + std::string(attribute.substr(0, attribute.find(kColumnMark))) + kSharedMark;
  return owners.find(kSharedMark + type + kSharedMark) != std::string::npos;
}

bool DenseBlock::has(Id attribute) const {
  return std::ranges::binary_search(attributes, attribute);
}

bool Attributes::describes(Id node) const {
  return values->count(node) > 0 || std::any_of(dense.row(node), dense.row(node + 1),
                                                [](float value) { return !std::isnan(value); });
}

Index Attributes::entry_count() const {
  return values->size() +
         std::ranges::count_if(dense.values, [](float value) { return !std::isnan(value); });
}

std::optional<float> Attributes::value_of(Pair cell) const {
  std::optional<float> found;
  for_entries(cell.first, [&](Id attribute, float value) {
    if (attribute == cell.second) found = value;
  });
  return found;
}

Attributes Attributes::rows_at(std::span<const Id> nodes) const {
  Array<float> block;
  block.reserve(nodes.size() * dense.attributes.size());
  for (Id node : nodes) block.insert(block.end(), dense.row(node), dense.row(node + 1));
  return {names, kinds, values->rows_at(nodes), {dense.attributes, std::move(block)}};
}

Attributes Attributes::flattened() const {
  if (dense.width() == 0) return *this;
  Csr all{.cols = count()};
  Array<std::pair<Id, float>> row;
  for (Id node = 0; node < values->rows(); ++node) {
    row.clear();
    for_entries(node, [&](Id attribute, float value) { row.emplace_back(attribute, value); });
    std::inplace_merge(row.begin(), row.begin() + values->count(node), row.end());
    for (const auto& [attribute, value] : row) all.add(attribute, value);
    all.end_row();
  }
  return {names, kinds, std::move(all)};
}

std::string Attributes::dense_title() const {
  const auto [first, last] =
      std::minmax_element(dense.attributes.begin(), dense.attributes.end(), [&](Id a, Id b) {
        return std::pair(names[a].size(), names[a]) < std::pair(names[b].size(), names[b]);
      });
  return std::string(names[*first]) + " to " + std::string(names[*last]);
}

}  // namespace graphkeel
