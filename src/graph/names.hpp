#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// Distinct strings, numbered in the order they were added: the ids of nodes, attributes or labels.
/// Copies share them until one is added to.
class Names {
 public:
  Id size() const { return store_->size() + (later_ ? later_->size() : 0); }
  std::string_view operator[](Id id) const {
    return id < store_->size() ? store_->at(id) : later_->at(id - store_->size());
  }

  /// These and then `later`, with no copy of the first. The result has only size(), operator[],
  /// find(), require(), text_of() and this.
  Names followed_by(const Names& later) const;

  /// Makes room for so many in all.
  void reserve(Index count);
  /// The number of `name`, which is added if it is new.
  Id add(std::string_view name);
  /// Appends `add` of each to `ids`. Faster for many, as their waits for memory overlap.
  void add_all(std::span<const std::string_view> names, Array<Id>& ids);
  /// Name i of the result is name `order[i]`, for an order of all.
  Names reordered(std::span<const Id> order) const;
  /// kNone if absent.
  Id find(std::string_view name) const;
  /// Writes `find` of each to `ids`. Faster for many, like add_all.
  void find_all(std::span<const std::string_view> names, Id* ids) const;
  /// Throws InputError, with near matches, if absent. `kind` is "node", "attribute" or "label".
  Id require(std::string_view name, std::string_view kind) const;

  std::vector<std::string> text_of(std::span<const Id> ids) const;

  const Bytes& bytes() const { return store_->bytes; }
  const Array<Index>& offsets() const { return store_->offsets; }
  friend bool operator==(const Names& a, const Names& b) {
    return a.bytes() == b.bytes() && a.offsets() == b.offsets();
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Id id = kNone;
  };

  struct Store {
    Id size() const { return static_cast<Id>(offsets.size() - 1); }
    std::string_view at(Id id) const {
      return std::string_view(bytes).substr(offsets[id], offsets[id + 1] - offsets[id]);
    }
    std::size_t slot_of(std::string_view name, std::uint32_t hash) const;

    Bytes bytes;
    Array<Index> offsets = {0};
    Array<Slot> slots = Array<Slot>(16);  // open addressing, at most half full
  };

  Id add(std::string_view name, std::uint32_t hash);
  /// The hash of each, with what its look-up will read on the way to the cache.
  Array<Slot> prefetched(std::span<const std::string_view> names) const;
  void rehash(std::size_t slots);

  std::shared_ptr<Store> store_ = std::make_shared<Store>();
  std::shared_ptr<const Store> later_;
};

/// For each of `names`, its number among `others`, or kNone.
Array<Id> numbers_among(const Names& names, const Names& others);

/// 0, 1, ..., count - 1, or the part of that from `first` on.
Array<Id> all_ids(Index count, Id first = 0);

}  // namespace graphkeel
