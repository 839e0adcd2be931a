#include "ingest/graph/stored_ids.hpp"

#include <algorithm>

#include "formats/file/limits.hpp"

namespace graphkeel {
namespace {

Id& end_of(Pair& ends, Index side) { return side == 0 ? ends.first : ends.second; }

/// Where their range is not much wider than their count, each id is spelled once.
bool number_integer_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                         Array<Pair>& ends) {
  const auto holds_integers = [&](Index column) { return table.scan_integers(column, {}); };
  if (!table.scan_integers || !std::ranges::all_of(columns, holds_integers)) return false;
  std::array<Index, 2> least = {INT64_MAX, INT64_MAX};
  std::array<Index, 2> most = {INT64_MIN, INT64_MIN};
  reader.context.for_each(2, 1, [&](Index side) {
    table.scan_integers(columns[side], [&](std::span<const Index> ids) {
      Index low = least[side];
      Index high = most[side];
      for (const Index id : ids) {
        low = std::min(low, id);
        high = std::max(high, id);
      }
      least[side] = low;
      most[side] = high;
    });
  });
  if (least[0] > most[0] || least[1] > most[1]) return false;
  const Index first = std::ranges::min(least);
  const double range = static_cast<double>(std::ranges::max(most)) - static_cast<double>(first);
  if (range > 4.0 * static_cast<double>(table.expected_rows) + 1e5) return false;

  const Index size = std::ranges::max(most) - first + 1;
  std::array<Array<std::uint8_t>, 2> present;
  reader.context.for_each(2, 1, [&](Index side) {
    present[side].resize(size);
    table.scan_integers(columns[side],
                        [own = present[side].data(), first](std::span<const Index> ids) {
                          for (const Index id : ids) own[id - first] = 1;
                        });
  });
  const std::array<std::string, 2>& prefixes = reader.options.end_prefixes;
  const int spaces = prefixes[0] == prefixes[1] ? 1 : 2;
  if (spaces == 1)
    std::ranges::transform(present[0], present[1], present[0].begin(), std::bit_or());
  // The ids are counted off first, so that spelling them and numbering the ends can run together.
  std::vector<Array<Id>> ranks(spaces, Array<Id>(size));
  Id count = 0;
  for (int space = 0; space < spaces; ++space) {
    for (Index k = 0; k < size; ++k)
      ranks[space][k] = std::exchange(count, count + present[space][k]);
  }
  Array<Id> of_rank;
  const auto add_nodes = [&] {
    constexpr Index kBlock = 256;
    reader.nodes.reserve(reader.nodes.size() + Index{count});
    Array<Id> added;
    Line ids;
    for (int space = 0; space < spaces; ++space) {
      for (Index block = 0; block < size; block += kBlock, ids.clear()) {
        for (Index k = block; k < std::min(size, block + kBlock); ++k) {
          if (present[space][k] != 0) ids.push_back(prefixes[space] + std::to_string(first + k));
        }
        reader.nodes.add_all(Array<std::string_view>(ids.begin(), ids.end()), added);
        of_rank.insert(of_rank.end(), added.begin(), added.end());
      }
    }
  };
  const auto rank_ends = [&] {
    ends.resize(table.expected_rows);
    reader.context.for_each(2, 1, [&](Index side) {
      Pair* row = ends.data();
      table.scan_integers(columns[side],
                          [&, rank = ranks[side % spaces].data()](std::span<const Index> ids) {
                            for (const Index id : ids) end_of(*row++, side) = rank[id - first];
                          });
    });
  };
  reader.context.beside(add_nodes, rank_ends);
  if (of_rank != all_ids(count)) {
    reader.context.for_each(std::ssize(ends), 1 << 16, [&](Index row) {
      ends[row] = {of_rank[ends[row].first], of_rank[ends[row].second]};
    });
  }
  return true;
}

/// Most ids of a block are known from earlier ones, and those are looked up in parallel.
void number_texts(std::span<const std::string_view> ids, const Context& context, IdPool& pool,
                  Id* found) {
  constexpr Index kBlock = 256;
  context.stop_if_cancelled();
  context.for_chunks(std::ssize(ids), kBlock, [&](Index begin, Index end) {
    pool.names().find_all(ids.subspan(begin, end - begin), found + begin);
  });
  Array<Id> added;
  Array<std::string_view> missed;
  for (Index begin = 0; begin < std::ssize(ids); begin += kBlock, missed.clear()) {
    const Index end = std::min(begin + kBlock, std::ssize(ids));
    for (Index k = begin; k < end; ++k) {
      if (found[k] == kNone) missed.push_back(ids[k]);
    }
    if (missed.empty()) continue;
    pool.add_all(missed, added);
    for (Index k = begin, next = 0; k < end; ++k)
      found[k] = found[k] == kNone ? added[next++] : found[k];
  }
}

bool stores_ids(const RowSource& table, Index column) {
  return table.expected_rows <= kMaxRows &&
         ((table.scan_integers && table.scan_integers(column, {})) ||
          (table.scan_texts && table.scan_texts(column, {})));
}

}  // namespace

Array<Id> number_stored_ids(const RowSource& table, Index column, const Context& context,
                            IdPool& pool) {
  Array<Id> numbers;
  if (!stores_ids(table, column)) return numbers;
  numbers.resize(table.expected_rows);
  Id* next = numbers.data();
  const auto add_integers = [&](std::span<const Index> ids) {
    for (const Index id : ids) *next++ = pool.add(id);
  };
  if (table.scan_integers && table.scan_integers(column, add_integers)) return numbers;
  table.scan_texts(column, [&](std::span<const std::string_view> ids) {
    number_texts(ids, context, pool, std::exchange(next, next + ids.size()));
  });
  return numbers;
}

Array<Id> number_stored_nodes(const RowSource& table, Index column, const std::string& prefix,
                              ReadContext& reader) {
  if (prefix.empty()) return number_stored_ids(table, column, reader.context, reader.nodes);
  IdPool bare;
  Array<Id> nodes = number_stored_ids(table, column, reader.context, bare);
  const Array<Id> prefixed = reader.add_nodes(prefix, bare.names());
  for (Id& node : nodes) node = prefixed[node];
  return nodes;
}

bool number_stored_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                        Array<Pair>& ends) {
  if (!stores_ids(table, columns[0]) || !stores_ids(table, columns[1])) return false;
  if (number_integer_ends(table, columns, reader, ends)) return true;
  ends.resize(table.expected_rows);
  for (const int side : {0, 1}) {
    const Array<Id> nodes =
        number_stored_nodes(table, columns[side], reader.options.end_prefixes[side], reader);
    for (std::size_t row = 0; row < nodes.size(); ++row) end_of(ends[row], side) = nodes[row];
  }
  return true;
}

}  // namespace graphkeel
