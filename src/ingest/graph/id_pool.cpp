#include "ingest/graph/id_pool.hpp"

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

constexpr Index kNotSmall = 100'000'000;

/// The value of up to eight digits with no leading zero, else kNotSmall.
Index small_number(std::string_view id) {
  if (id.empty() || id.size() > 8 || (id[0] == '0' && id.size() > 1)) return kNotSmall;
  Index number = 0;
  for (char digit : id) {
    if (digit < '0' || digit > '9') return kNotSmall;
    number = 10 * number + (digit - '0');
  }
  return number;
}

/// The canonical order.
bool id_before(std::string_view a, std::string_view b) {
  if (is_digits(a) != is_digits(b)) return is_digits(a);
  if (!is_digits(a)) return a < b;
  const auto rank = [](std::string_view id) {
    const std::string_view value = id.substr(std::min(id.find_first_not_of('0'), id.size()));
    return std::tuple(value.size(), value, id.size());
  };
  return rank(a) < rank(b);
}

/// Orders as id_before does wherever two keys differ, without a visit to the text.
std::uint64_t sort_key(std::string_view id, std::size_t skipped) {
  constexpr std::uint64_t kText = std::uint64_t{1} << 63;
  std::uint64_t key = 0;
  if (is_digits(id)) {
    for (char digit : id) {
      if (key >= kText / 100) return kText - 1;
      key = 10 * key + (digit - '0');
    }
    return key;
  }
  for (std::size_t i = skipped; i < skipped + 8; ++i) {
    key = key << 8 | (i < id.size() ? static_cast<unsigned char>(id[i]) : 0);
  }
  return kText | key >> 1;
}

}  // namespace

void IdPool::remember(Index number, Id id) {
  if (id >= kMaxIds) fail("There are more ids than the limit of {}.", with_commas(kMaxIds));
  // The cache stays in proportion to the ids, however large their numbers are.
  if (number >= std::min(kNotSmall, 1024 + 64 * Index{size()})) return;
  if (number >= std::ssize(by_number_)) by_number_.resize(number + 1, kNone);
  by_number_[number] = id;
}

Id IdPool::add(std::string_view id) {
  const Index number = small_number(id);
  Id added = cached(number);
  if (added == kNone) {
    added = names_.add(id);
    remember(number, added);
  }
  return added;
}

void IdPool::add_all(std::span<const std::string_view> ids, Array<Id>& added) {
  Array<Index> numbers(ids.size());
  std::ranges::transform(ids, numbers.begin(), small_number);
  added.resize(ids.size());
  std::ranges::transform(numbers, added.begin(), [&](Index number) { return cached(number); });
  Array<std::string_view> missed;
  missed.reserve(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (added[i] == kNone) missed.push_back(ids[i]);
  }
  Array<Id> found;
  found.reserve(missed.size());
  names_.add_all(missed, found);
  for (std::size_t i = 0, next = 0; next < found.size(); ++i) {
    if (added[i] != kNone) continue;
    added[i] = found[next++];
    remember(numbers[i], added[i]);
  }
}

IdPool::Sorted IdPool::sorted() const {
  // Ids often start alike, as URLs do, and keys should come from where they differ.
  std::string_view shared = size() > fixed_ ? names_[fixed_] : "";
  for (Id id = fixed_; id < size(); ++id) {
    shared = {shared.begin(), std::ranges::mismatch(shared, names_[id]).in1};
  }
  const std::size_t skipped = is_digits(shared) ? 0 : shared.size();
  Array<std::pair<std::uint64_t, Id>> keyed;
  keyed.reserve(size() - fixed_);
  for (Id id = fixed_; id < size(); ++id) keyed.emplace_back(sort_key(names_[id], skipped), id);
  const auto before = [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : id_before(names_[a.second], names_[b.second]);
  };
  if (std::ranges::is_sorted(keyed, before)) return {names_, all_ids(size())};
  std::ranges::sort(keyed, before);
  Array<Id> order = all_ids(fixed_);
  for (const auto& [key, id] : keyed) order.push_back(id);
  Sorted result{names_.reordered(order), Array<Id>(size())};
  for (Id at = 0; at < size(); ++at) result.place[order[at]] = at;
  return result;
}

}  // namespace graphkeel
