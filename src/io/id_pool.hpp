#pragma once

#include <string_view>
#include <vector>

#include "graph/names.hpp"

namespace graphkeel {

/// The canonical order: ids of digits only by value, then the others by bytes.
bool id_before(std::string_view a, std::string_view b);

/// Numbers ids as they come, and at the end in the canonical order.
class IdPool {
 public:
  IdPool() = default;
  /// These keep their numbers.
  explicit IdPool(Names fixed) : names_(std::move(fixed)), fixed_(names_.size()) {}

  Id add(std::string_view id) {
    const Index number = small_number(id);
    if (number < std::ssize(by_number_) && by_number_[number] != kNone) return by_number_[number];
    return add_by_name(id, number);
  }

  const Names& names() const { return names_; }
  Id size() const { return names_.size(); }
  Id fixed() const { return fixed_; }

  struct Sorted {
    Names names;
    std::vector<Id> place;  // in `names`, of each id of the pool
  };
  Sorted sorted() const;

 private:
  static constexpr Index kNotSmall = 100'000'000;

  /// The value of up to eight digits with no leading zero, else kNotSmall.
  static Index small_number(std::string_view id) {
    if (id.empty() || id.size() > 8 || (id[0] == '0' && id.size() > 1)) return kNotSmall;
    Index number = 0;
    for (char digit : id) {
      if (digit < '0' || digit > '9') return kNotSmall;
      number = 10 * number + (digit - '0');
    }
    return number;
  }
  Id add_by_name(std::string_view id, Index number);

  Names names_;
  Id fixed_ = 0;
  std::vector<Id>
      by_number_;  // a cache: most large files number their nodes, and this skips a hash
};

}  // namespace graphkeel
