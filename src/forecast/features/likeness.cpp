#include "forecast/features/likeness.hpp"

#include <algorithm>
#include <map>

#include "core/tokenizer.hpp"
#include "ingest/graph/outcome_columns.hpp"

namespace graphkeel {
namespace {

/// Its column in lower case and without a type, or "" if it is another type's.
std::string bare_column(const DataTable& table, Id attribute) {
  const std::string_view own = table.own_name(attribute);
  if (own.empty()) return "";
  const std::size_t prefix = table.columns.names[attribute].size() - own.size();
  return lower_case(source_column_of(table.columns, attribute).substr(prefix));
}

Array<Index> holders_before(const DataTable& table, double end) {
  Array<Index> holders(table.columns.count());
  for (Id row = 0; row < table.rows; ++row) {
    if (table.time(row) < end) table.columns.for_entries(row, [&](Id j, float) { ++holders[j]; });
  }
  return holders;
}

/// An attribute, as both tables know it.
struct SharedTerm {
  Id term = kNone;
  Id cell = kNone;  ///< the feature that it counts for
  float weight = 0;
};

}  // namespace

std::vector<ValueSpec> shared_columns(const DataTable& first, const DataTable& second, double end,
                                      const TableColumns& late) {
  constexpr std::size_t kMost = 40;
  const Array<Index> holders = holders_before(first, end);
  std::map<std::pair<bool, std::string>, std::array<bool, 2>> found;  // by (is a number, column)
  for (Id j = 0; j < first.columns.count(); ++j) {
    for (const int side : {0, 1}) {
      const DataTable& table = side == 0 ? first : second;
      const std::string column = bare_column(table, j);
      if (!column.empty() && holders[j] > 0 && !is_late(table, j, late))
        found[{first.columns.is_numeric(j), column}][side] = true;
    }
  }
  std::vector<ValueSpec> columns;
  for (const auto& [key, sides] : found) {
    if (sides[0] && sides[1] && columns.size() < kMost)
      columns.push_back({key.second, key.first ? ValueSpec::Kind::number : ValueSpec::Kind::flag});
  }
  return columns;
}

std::vector<std::string> likeness_titles(std::span<const ValueSpec> columns) {
  std::vector<std::string> titles;
  for (const auto& [name, kind] : columns) {
    const bool is_number = kind == ValueSpec::Kind::number;
    titles.push_back((is_number ? "difference in " : "likeness of ") + name);
    titles.push_back((is_number ? "relative difference in " : "likeness of the spelling of ") +
                     name);
  }
  return titles;
}

void fill_likeness(std::span<const ValueSpec> columns, std::array<const DataTable*, 2> tables,
                   std::array<std::span<const Id>, 2> rows, double end, ColumnRange out,
                   const Context& context) {
  const Attributes& attributes = tables[0]->columns;  // which all tables of nodes share
  const Array<Index> holders = holders_before(*tables[0], end);
  const Index most = std::ranges::max(holders);
  Names terms;
  std::array<std::vector<SharedTerm>, 2> shared;
  for (const int side : {0, 1}) {
    for (Id j = 0; j < attributes.count(); ++j) {
      SharedTerm& own = shared[side].emplace_back();
      const auto column =
          std::ranges::find(columns, bare_column(*tables[side], j), &ValueSpec::name);
      if (column == columns.end() || (attributes.is_text(j) && holders[j] < 2)) continue;
      own = {terms.add(lower_case(tables[side]->own_name(j))),
             static_cast<Id>(2 * (column - columns.begin()) + (attributes.is_piece(j) ? 1 : 0)),
             std::log(1 + static_cast<float>(most) / static_cast<float>(holders[j] + 1))};
    }
  }
  const Index width = 2 * std::ssize(columns);
  context.for_chunks(std::ssize(rows[0]), 4096, [&](Index begin, Index stop) {
    Array<std::pair<Index, float>> marks(terms.size(), {kNone, 0});
    for (Index i = begin; i < stop; ++i) {
      float* cells = out.row(i);
      std::fill_n(cells, width, NAN);
      if (rows[0][i] == kNone || rows[1][i] == kNone) continue;
      Array<std::array<float, 3>> sums(width);  // of the squares of each, and of the products
      for (const int side : {0, 1}) {
        attributes.for_entries(rows[side][i], [&](Id j, float value) {
          const auto [term, cell, weight] = shared[side][j];
          if (term == kNone) return;
          const float own = attributes.is_numeric(j) ? value : weight;
          if (side == 0) marks[term] = {i, own};
          const bool is_shared = side == 1 && marks[term].first == i;
          if (!attributes.is_numeric(j)) {
            sums[cell][side] += own * own;
            sums[cell][2] += is_shared ? own * marks[term].second : 0;
          } else if (is_shared) {
            const double other = marks[term].second;
            cells[cell] = static_cast<float>(std::min(std::abs(own - other), 1e30));
            cells[cell + 1] = static_cast<float>(std::abs(own - other) /
                                                 (std::abs(own) + std::abs(other) + 1e-30));
          }
        });
      }
      for (Index k = 0; k < width; ++k) {
        if (sums[k][0] * sums[k][1] > 0) cells[k] = sums[k][2] / std::sqrt(sums[k][0] * sums[k][1]);
      }
    }
  });
}

}  // namespace graphkeel
