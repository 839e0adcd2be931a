#pragma once

#include <string>
#include <string_view>

#include "graph/names.hpp"

namespace graphkeel {

/// Numbers ids as they come, and at the end in the canonical order: ids of digits only by value,
/// then the others by bytes.
class IdPool {
 public:
  IdPool() = default;
  /// These keep their numbers.
  explicit IdPool(Names fixed) : names_(std::move(fixed)), fixed_(names_.size()) {}

  void reserve(Index count) { names_.reserve(count); }
  Id add(std::string_view id);
  /// The same as adding its digits.
  Id add(Index number) {
    const Id known = number >= 0 ? cached(number) : kNone;
    return known != kNone ? known : add(std::to_string(number));
  }
  /// Replaces `added` by `add` of each. Faster for many, as their waits for memory overlap.
  void add_all(std::span<const std::string_view> ids, Array<Id>& added);

  const Names& names() const { return names_; }
  Id size() const { return names_.size(); }
  Id fixed() const { return fixed_; }

  struct Sorted {
    Names names;
    Array<Id> place;  // in `names`, of each id of the pool
  };
  Sorted sorted() const;

 private:
  Id cached(Index number) const {
    return number < std::ssize(by_number_) ? by_number_[number] : kNone;
  }
  void remember(Index number, Id id);

  Names names_;
  Id fixed_ = 0;
  // A cache: most large files number their nodes, and this spares them a hash table.
  Array<Id> by_number_;
};

}  // namespace graphkeel
