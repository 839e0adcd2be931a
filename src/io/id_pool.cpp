#include "io/id_pool.hpp"

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/numbers.hpp"

namespace graphkeel {
namespace {

/// Orders as id_before does wherever two keys differ, without a visit to the text.
std::uint64_t sort_key(std::string_view id) {
  constexpr std::uint64_t kText = std::uint64_t{1} << 63;
  std::uint64_t key = 0;
  if (is_digits(id)) {
    for (char digit : id) {
      if (key >= kText / 100) return kText - 1;
      key = 10 * key + (digit - '0');
    }
    return key;
  }
  for (std::size_t i = 0; i < 8; ++i) {
    key = key << 8 | (i < id.size() ? static_cast<unsigned char>(id[i]) : 0);
  }
  return kText | key >> 1;
}

}  // namespace

bool id_before(std::string_view a, std::string_view b) {
  if (is_digits(a) != is_digits(b)) return is_digits(a);
  if (!is_digits(a)) return a < b;
  const auto rank = [](std::string_view id) {
    const std::string_view value = id.substr(std::min(id.find_first_not_of('0'), id.size()));
    return std::tuple(value.size(), value, id.size());
  };
  return rank(a) < rank(b);
}

Id IdPool::add_by_name(std::string_view id, Index number) {
  const Id added = names_.add(id);
  if (added >= kMaxIds) fail("There are more ids than the limit of {}.", with_commas(kMaxIds));
  // The cache stays in proportion to the ids, however large their numbers are.
  if (number < std::min(kNotSmall, 1024 + 64 * Index{size()})) {
    if (number >= std::ssize(by_number_)) by_number_.resize(number + 1, kNone);
    by_number_[number] = added;
  }
  return added;
}

IdPool::Sorted IdPool::sorted() const {
  std::vector<std::pair<std::uint64_t, Id>> order(size());
  for (Id id = 0; id < size(); ++id) order[id] = {sort_key(names_[id]), id};
  std::sort(order.begin() + fixed_, order.end(), [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : id_before(names_[a.second], names_[b.second]);
  });
  Sorted result{{}, std::vector<Id>(size())};
  for (const auto& [key, id] : order) result.place[id] = result.names.add(names_[id]);
  return result;
}

}  // namespace graphkeel
