#include "forecast/features/late_columns.hpp"

#include <algorithm>

namespace graphkeel {
namespace {

constexpr Index kLateSample = 2000;  // rows, which are enough to tell

std::vector<Id> own_numbers(const DataTable& table, bool dates) {
  std::vector<Id> columns = all_ids(table.columns.count());
  std::erase_if(columns, [&](Id j) {
    return !table.columns.is_numeric(j) || table.own_name(j).empty() ||
           table.columns.dense.has(j) ||
           (table.dates.find(table.columns.names[j]) != kNone) != dates;
  });
  return columns;
}

std::vector<Stream> event_streams(const Database& database, const DataTable& nodes) {
  std::vector<Stream> streams = database.streams_of(nodes);
  std::erase_if(streams, [&](const Stream& stream) {
    const DataTable& table = database.table(stream.table);
    return table.kind == DataTable::Kind::labels || table.timeless;
  });
  return streams;
}

void add_late_dates(Timelines& timelines, const DataTable& table, double end, TableColumns& late) {
  constexpr double kDay = 86'400;
  const std::vector<Id> dates = own_numbers(table, true);
  if (dates.empty() || !timelines.database().has_calendar()) return;
  std::vector<double> born(table.rows, INFINITY);
  if (table.kind == DataTable::Kind::nodes) {
    for (const Stream& stream : event_streams(timelines.database(), table)) {
      const Timeline& events = timelines.of(stream);
      for (Id node = 0; node < table.rows; ++node) {
        if (!events.times(node).empty()) born[node] = std::min(born[node], events.times(node)[0]);
      }
    }
  } else if (!table.timeless && !table.times.empty()) {
    born = table.times.copy();
  }
  for (const Id j : dates) {
    Index known = 0;
    Index later = 0;
    for (Id row = 0; row < table.rows; ++row) {
      const std::optional<float> days =
          born[row] < end ? table.columns.value_of({row, j}) : std::nullopt;
      known += days ? 1 : 0;
      later += days && *days >= std::floor(born[row] / kDay) + 1 ? 1 : 0;
    }
    if (20 * later > known) late.emplace(table.name, table.columns.names[j]);
  }
}

void add_totals(Timelines& timelines, const DataTable& nodes, TableColumns& late) {
  const std::vector<Id> columns = own_numbers(nodes, false);
  if (columns.empty()) return;
  for (const Stream& stream : event_streams(timelines.database(), nodes)) {
    const DataTable& table = timelines.database().table(stream.table);
    const Timeline& events = timelines.of(stream);
    std::vector<Id> summed = own_numbers(table, false);
    summed.insert(summed.begin(), kNone);  // the count
    std::vector<Index> matches(columns.size() * summed.size());
    Index tried = 0;
    for (Id node = 0; node < nodes.rows && tried < kLateSample; ++node) {
      const std::span<const Id> rows = events.rows(node);
      if (rows.size() < 3 || std::ssize(rows) > kLateSample) continue;
      ++tried;
      for (std::size_t k = 0; k < summed.size(); ++k) {
        double total = 0;
        for (const Id row : rows)
          total += k == 0 ? 1 : table.columns.value_of({row, summed[k]}).value_or(0);
        for (std::size_t j = 0; j < columns.size(); ++j) {
          const float own = nodes.columns.value_of({node, columns[j]}).value_or(NAN);
          matches[j * summed.size() + k] += std::abs(own - total) < 0.01 * std::abs(total) ? 1 : 0;
        }
      }
    }
    for (std::size_t at = 0; at < matches.size(); ++at) {
      if (tried >= 10 && 2 * matches[at] > tried)
        late.emplace(nodes.name, nodes.columns.names[columns[at / summed.size()]]);
    }
  }
}

}  // namespace

TableColumns late_columns(Timelines& timelines, double end) {
  TableColumns late;
  for (const DataTable& table : timelines.database().tables()) {
    add_late_dates(timelines, table, end, late);
    if (table.kind == DataTable::Kind::nodes) add_totals(timelines, table, late);
  }
  return late;
}

}  // namespace graphkeel
