#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/types.hpp"

namespace graphkeel {

/// Sums by node, in time that follows the nodes that are touched. One thread's, used again.
template <class Sum>
class SparseSums {
 public:
  void reset(Index nodes) {
    for (Id node : touched_) slots_[node] = 0;
    slots_.resize(std::max(std::ssize(slots_), nodes));
    touched_.clear();
    sums_.assign(1, Sum{});
  }

  Sum& operator[](Id node) {
    if (slots_[node] == 0) {
      slots_[node] = static_cast<Id>(sums_.size());
      touched_.push_back(node);
      sums_.push_back(Sum{});
    }
    return sums_[slots_[node]];
  }
  /// Adds `value` to the sums of `nodes`, without a branch on whether each is new.
  void add_to_all(std::span<const Id> nodes, Sum value) {
    auto count = static_cast<Id>(touched_.size());
    touched_.resize(count + nodes.size());
    sums_.resize(count + nodes.size() + 1);
    for (Id node : nodes) {
      const Id is_new = slots_[node] == 0 ? 1 : 0;
      touched_[count] = node;
      count += is_new;
      sums_[slots_[node] |= -is_new & count] += value;
    }
    touched_.resize(count);
    sums_.resize(count + 1);
  }

  bool has(Id node) const { return slots_[node] != 0; }
  /// Zero if it was not touched.
  const Sum& of(Id node) const { return sums_[slots_[node]]; }
  std::span<const Id> touched() const { return touched_; }
  /// Calls visit(node, its sum) for each of those.
  template <class Visit>
  void for_each(const Visit& visit) {
    for (std::size_t k = 0; k < touched_.size(); ++k) visit(touched_[k], sums_[k + 1]);
  }
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t k = 0; k < touched_.size(); ++k) visit(touched_[k], sums_[k + 1]);
  }

 private:
  std::vector<Id> slots_;
  std::vector<Id> touched_;
  std::vector<Sum> sums_;
};

}  // namespace graphkeel
