#include "ingest/graph/links/stored_ends.hpp"

#include <algorithm>

#include "core/huge_pages.hpp"
#include "formats/file/limits.hpp"

namespace graphkeel {
namespace {

Id& end_of(Pair& ends, Index side) { return side == 0 ? ends.first : ends.second; }

/// Where their range is not much wider than their count, each id is spelled once.
bool number_integer_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                         std::vector<Pair>& ends) {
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
  std::array<std::vector<std::uint8_t>, 2> present;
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
  std::vector<std::vector<Id>> ranks(spaces, std::vector<Id>(size));
  Id count = 0;
  for (int space = 0; space < spaces; ++space) {
    for (Index k = 0; k < size; ++k)
      ranks[space][k] = std::exchange(count, count + present[space][k]);
  }
  std::vector<Id> of_rank;
  const auto add_nodes = [&] {
    constexpr Index kBlock = 256;
    reader.nodes.reserve(reader.nodes.size() + Index{count});
    std::vector<Id> added;
    Line ids;
    for (int space = 0; space < spaces; ++space) {
      for (Index block = 0; block < size; block += kBlock, ids.clear()) {
        for (Index k = block; k < std::min(size, block + kBlock); ++k) {
          if (present[space][k] != 0) ids.push_back(prefixes[space] + std::to_string(first + k));
        }
        reader.nodes.add_all(std::vector<std::string_view>(ids.begin(), ids.end()), added);
        of_rank.insert(of_rank.end(), added.begin(), added.end());
      }
    }
  };
  const auto rank_ends = [&] {
    resize_huge(ends, table.expected_rows);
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
bool number_text_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                      std::vector<Pair>& ends) {
  const auto holds_texts = [&](Index column) { return table.scan_texts(column, {}); };
  if (!table.scan_texts || !std::ranges::all_of(columns, holds_texts)) return false;
  resize_huge(ends, table.expected_rows);
  for (const int side : {0, 1}) {
    const std::string& prefix = reader.options.end_prefixes[side];
    IdPool bare;  // the ids before they get their prefix
    IdPool& pool = prefix.empty() ? reader.nodes : bare;
    Pair* row = ends.data();
    std::vector<Id> found;
    std::vector<Id> added;
    std::vector<std::string_view> missed;
    table.scan_texts(columns[side], [&](std::span<const std::string_view> ids) {
      constexpr Index kBlock = 256;
      found.resize(ids.size());
      reader.context.stop_if_cancelled();
      reader.context.for_chunks(std::ssize(ids), kBlock, [&](Index begin, Index end) {
        pool.names().find_all(ids.subspan(begin, end - begin), &found[begin]);
      });
      for (Index begin = 0; begin < std::ssize(ids); begin += kBlock, missed.clear()) {
        const Index end = std::min(begin + kBlock, std::ssize(ids));
        for (Index k = begin; k < end; ++k) {
          if (found[k] == kNone) missed.push_back(ids[k]);
        }
        if (!missed.empty()) pool.add_all(missed, added);
        for (Index k = begin, next = 0; k < end; ++k)
          end_of(*row++, side) = found[k] == kNone ? added[next++] : found[k];
      }
    });
    if (prefix.empty()) continue;
    const std::vector<Id> nodes = reader.add_nodes(prefix, bare.names());
    for (Pair& link : ends) end_of(link, side) = nodes[end_of(link, side)];
  }
  return true;
}

}  // namespace

bool number_stored_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                        std::vector<Pair>& ends) {
  return table.expected_rows <= kMaxRows && (number_integer_ends(table, columns, reader, ends) ||
                                             number_text_ends(table, columns, reader, ends));
}

}  // namespace graphkeel
