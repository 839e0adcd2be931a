#include "learn/trees/forest.hpp"

#include <algorithm>
#include <array>

#include "core/errors.hpp"

namespace graphkeel {
namespace {

template <class Saved, class Field>
Array<Saved> field_of(const std::vector<Forest::Node>& nodes, Field Forest::Node::*field) {
  Array<Saved> values(nodes.size());
  std::ranges::transform(nodes, values.begin(), field);
  return values;
}

}  // namespace

Forest::Forest(const Tensors& saved, Index features)
    : base_(saved.span<float>("base", 1)[0]), roots_(saved.vector<Id>("roots")) {
  const auto feature = saved.span<Id>("feature");
  const Index count = std::ssize(feature);
  const auto left = saved.span<Id>("left", count);
  const auto threshold = saved.span<float>("threshold", count);
  const auto value = saved.span<float>("value", count);
  const auto missing_left = saved.span<std::uint8_t>("missing_left", count);
  bool sound = std::ranges::all_of(roots_, [&](Id root) { return root >= 0 && root < count; });
  for (Index at = 0; at < count; ++at) {
    nodes_.push_back({feature[at], left[at], threshold[at], value[at], missing_left[at] != 0});
    if (feature[at] == kNone) continue;
    sound = sound && feature[at] >= 0 && feature[at] < features && left[at] > at &&
            left[at] < count - 1;
  }
  if (!sound) fail("The tensors 'roots', 'feature' and 'left' do not describe trees.");
}

Tensors Forest::tensors() const {
  Tensors saved;
  saved.set("base", Array{base_});
  saved.set("roots", roots_);
  saved.set("feature", field_of<Id>(nodes_, &Node::feature));
  saved.set("left", field_of<Id>(nodes_, &Node::left));
  saved.set("threshold", field_of<float>(nodes_, &Node::threshold));
  saved.set("value", field_of<float>(nodes_, &Node::value));
  saved.set("missing_left", field_of<std::uint8_t>(nodes_, &Node::missing_left));
  return saved;
}

void Forest::add_tree(std::span<const Node> tree) {
  const Id first = roots_.emplace_back(static_cast<Id>(nodes_.size()));
  for (Node node : tree) {
    if (node.feature != kNone) node.left += first;
    nodes_.push_back(node);
  }
}

void Forest::add(const Forest& other, float weight) {
  const auto first = static_cast<Id>(nodes_.size());
  base_ += weight * other.base_;
  for (Id root : other.roots_) roots_.push_back(first + root);
  for (Node node : other.nodes_) {
    if (node.feature != kNone) node.left += first;
    node.value *= weight;
    nodes_.push_back(node);
  }
}

float Forest::predict(const float* row) const {
  // Several trees are walked in step and without branches, so that their loads overlap.
  constexpr std::size_t kAtOnce = 8;
  float sum = base_;
  for (std::size_t first = 0; first < roots_.size(); first += kAtOnce) {
    std::array<Id, kAtOnce> at;
    for (std::size_t k = 0; k < kAtOnce; ++k)
      at[k] = roots_[std::min(first + k, roots_.size() - 1)];
    for (Id leaves = 0; leaves == 0;) {
      leaves = -1;
#pragma GCC unroll 8
      for (Id& own : at) {
        const Node& node = nodes_[own];
        const Id is_leaf = node.feature >> 31;  // all bits
        own += ~is_leaf & static_cast<Id>(child(node, row[node.feature - is_leaf]) - own);
        leaves &= is_leaf;
      }
    }
    for (std::size_t k = 0; k < std::min(kAtOnce, roots_.size() - first); ++k)
      sum += nodes_[at[k]].value;
  }
  return sum;
}

}  // namespace graphkeel
