#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"

namespace graphkeel {

/// Distinct strings, numbered in the order they were added: the ids of nodes, attributes or labels.
class Names {
 public:
  Id size() const { return static_cast<Id>(offsets_.size() - 1); }
  std::string_view operator[](Id id) const {
    return std::string_view(bytes_).substr(offsets_[id], offsets_[id + 1] - offsets_[id]);
  }

  /// The number of `name`, which is added if it is new.
  Id add(std::string_view name);
  /// Appends `add` of each to `ids`. Faster for many, as their waits for memory overlap.
  void add_all(std::span<const std::string_view> names, std::vector<Id>& ids);
  /// Name i of the result is name `order[i]`, for an order of all.
  Names reordered(std::span<const Id> order) const;
  /// kNone if absent.
  Id find(std::string_view name) const;
  /// Throws InputError, with near matches, if absent. `kind` is "node", "attribute" or "label".
  Id require(std::string_view name, std::string_view kind) const;

  std::vector<std::string> text_of(std::span<const Id> ids) const;

  const std::string& bytes() const { return bytes_; }
  const std::vector<Index>& offsets() const { return offsets_; }
  friend bool operator==(const Names& a, const Names& b) {
    return a.bytes_ == b.bytes_ && a.offsets_ == b.offsets_;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Id id = kNone;
  };

  std::size_t slot_of(std::string_view name, std::uint32_t hash) const;
  Id add(std::string_view name, std::uint32_t hash);
  void grow();

  std::string bytes_;
  std::vector<Index> offsets_ = {0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);  // open addressing, at most half full
};

/// For each of `names`, its number among `others`, or kNone.
std::vector<Id> numbers_among(const Names& names, const Names& others);

/// 0, 1, ..., count - 1, or the part of that from `first` on.
std::vector<Id> all_ids(Index count, Id first = 0);

}  // namespace graphkeel
