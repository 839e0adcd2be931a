#include "graph/names.hpp"

#include <numeric>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace graphkeel {

std::size_t Names::slot_of(std::string_view name) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(name) & mask;
  while (slots_[slot] != kNone && (*this)[slots_[slot]] != name) slot = (slot + 1) & mask;
  return slot;
}

Id Names::add(std::string_view name) {
  const std::size_t slot = slot_of(name);
  if (slots_[slot] != kNone) return slots_[slot];
  slots_[slot] = size();
  bytes_ += name;
  offsets_.push_back(std::ssize(bytes_));
  if (2 * offsets_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), kNone);
    for (Id id = 0; id < size(); ++id) slots_[slot_of((*this)[id])] = id;
  }
  return size() - 1;
}

Id Names::find(std::string_view name) const { return slots_[slot_of(name)]; }

Id Names::require(std::string_view name, std::string_view kind) const {
  const Id found = find(name);
  if (found != kNone) return found;
  std::vector<std::string_view> choices(size());
  for (Id id = 0; id < size(); ++id) choices[id] = (*this)[id];
  fail("There is no {} '{}'.{}", kind, name, suggestion(name, choices));
}

std::vector<std::string> Names::text_of(std::span<const Id> ids) const {
  std::vector<std::string> text;
  text.reserve(ids.size());
  for (Id id : ids) text.emplace_back((*this)[id]);
  return text;
}

std::vector<Id> all_ids(Index count, Id first) {
  std::vector<Id> ids(count - first);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

}  // namespace graphkeel
