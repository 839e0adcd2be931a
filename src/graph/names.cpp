#include "graph/names.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

std::uint32_t hash_of(std::string_view name) {
  return static_cast<std::uint32_t>(XXH3_64bits(name.data(), name.size()));
}

}  // namespace

std::size_t Names::Store::slot_of(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots.size() - 1;
  std::size_t place = hash & mask;
  while (slots[place].id != kNone && (slots[place].hash != hash || at(slots[place].id) != name))
    place = (place + 1) & mask;
  return place;
}

Names Names::followed_by(const Names& later) const {
  Names both = *this;
  if (!later_) {
    both.later_ = later.store_;
    return both;
  }
  Names joined;
  for (Id id = store_->size(); id < size(); ++id) joined.add((*this)[id]);
  for (Id id = 0; id < later.size(); ++id) joined.add(later[id]);
  both.later_ = joined.store_;
  return both;
}

void Names::rehash(std::size_t slots) {
  Array<Slot> larger(slots);
  const std::size_t mask = larger.size() - 1;
  for (const Slot slot : store_->slots) {
    if (slot.id == kNone) continue;
    std::size_t at = slot.hash & mask;
    while (larger[at].id != kNone) at = (at + 1) & mask;
    larger[at] = slot;
  }
  store_->slots = std::move(larger);
}

void Names::reserve(Index count) {
  const std::size_t slots = std::bit_ceil(2 * static_cast<std::size_t>(count + 1));
  if (slots <= store_->slots.size()) return;
  if (store_.use_count() > 1) store_ = std::make_shared<Store>(*store_);
  store_->offsets.reserve(count + 1);
  rehash(slots);
}

Id Names::add(std::string_view name, std::uint32_t hash) {
  const std::size_t at = store_->slot_of(name, hash);
  if (store_->slots[at].id != kNone) return store_->slots[at].id;
  if (store_.use_count() > 1) store_ = std::make_shared<Store>(*store_);
  store_->slots[at] = {hash, size()};
  store_->bytes += name;
  store_->offsets.push_back(std::ssize(store_->bytes));
  if (2 * store_->offsets.size() > store_->slots.size()) rehash(2 * store_->slots.size());
  return size() - 1;
}

Id Names::add(std::string_view name) { return add(name, hash_of(name)); }

Array<Names::Slot> Names::prefetched(std::span<const std::string_view> names) const {
  // A look-up reads a slot, then an offset, then bytes. Each pass fetches one of these for all.
  const std::size_t mask = store_->slots.size() - 1;
  Array<Slot> likely(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    likely[i].hash = hash_of(names[i]);
    __builtin_prefetch(&store_->slots[likely[i].hash & mask]);
  }
  for (Slot& slot : likely) {
    std::size_t at = slot.hash & mask;
    while (store_->slots[at].id != kNone && store_->slots[at].hash != slot.hash)
      at = (at + 1) & mask;
    slot.id = std::max(0, store_->slots[at].id);
    __builtin_prefetch(&store_->offsets[slot.id]);
  }
  for (const Slot slot : likely) {
    // A vectorised comparison reads 32 bytes, which may end in the next line.
    const char* bytes = store_->bytes.data() + store_->offsets[slot.id];
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes +
                       std::min<Index>(31, store_->offsets.back() - store_->offsets[slot.id]));
  }
  return likely;
}

void Names::find_all(std::span<const std::string_view> names, Id* ids) const {
  const Array<Slot> likely = prefetched(names);
  for (std::size_t i = 0; i < names.size(); ++i)
    ids[i] = store_->slots[store_->slot_of(names[i], likely[i].hash)].id;
}

void Names::add_all(std::span<const std::string_view> names, Array<Id>& ids) {
  const Array<Slot> likely = prefetched(names);
  for (std::size_t i = 0; i < names.size(); ++i) ids.push_back(add(names[i], likely[i].hash));
}

Names Names::reordered(std::span<const Id> order) const {
  Names result;
  result.store_->bytes.reserve(store_->bytes.size());
  result.store_->offsets.reserve(store_->offsets.size());
  Array<Id> place(size());
  for (Id id : order) {
    place[id] = result.size();
    result.store_->bytes += (*this)[id];
    result.store_->offsets.push_back(std::ssize(result.store_->bytes));
  }
  result.store_->slots = store_->slots;
  for (Slot& slot : result.store_->slots) {
    if (slot.id != kNone) slot.id = place[slot.id];
  }
  return result;
}

Id Names::find(std::string_view name) const {
  const std::uint32_t hash = hash_of(name);
  const Id found = store_->slots[store_->slot_of(name, hash)].id;
  if (found != kNone || !later_) return found;
  const Id later = later_->slots[later_->slot_of(name, hash)].id;
  return later == kNone ? kNone : store_->size() + later;
}

Id Names::require(std::string_view name, std::string_view kind) const {
  const Id found = find(name);
  if (found != kNone) return found;
  Array<std::string_view> choices(size());
  for (Id id = 0; id < size(); ++id) choices[id] = (*this)[id];
  fail("There is no {} '{}'.{}", kind, name, suggestion(name, choices));
}

std::vector<std::string> Names::text_of(std::span<const Id> ids) const {
  std::vector<std::string> text;
  text.reserve(ids.size());
  for (Id id : ids) text.emplace_back((*this)[id]);
  return text;
}

Array<Id> numbers_among(const Names& names, const Names& others) {
  Array<Id> found(names.size());
  for (Id id = 0; id < names.size(); ++id) found[id] = others.find(names[id]);
  return found;
}

Array<Id> all_ids(Index count, Id first) {
  Array<Id> ids(count - first);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

}  // namespace graphkeel
