#include "forecast/features/late_columns.hpp"

#include <algorithm>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "forecast/features/row_values.hpp"
#include "ingest/graph/outcome_columns.hpp"

namespace graphkeel {
namespace {

constexpr Index kLateSample = 2000;  // rows, which are enough to tell

Array<Id> own_numbers(const DataTable& table, bool dates) {
  Array<Id> columns = all_ids(table.columns.count());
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
  const Array<Id> dates = own_numbers(table, true);
  if (dates.empty() || !timelines.database().has_calendar()) return;
  Array<double> born(table.rows, INFINITY);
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
  const Array<Id> columns = own_numbers(nodes, false);
  if (columns.empty()) return;
  for (const Stream& stream : event_streams(timelines.database(), nodes)) {
    const DataTable& table = timelines.database().table(stream.table);
    const Timeline& events = timelines.of(stream);
    Array<Id> summed = own_numbers(table, false);
    summed.insert(summed.begin(), kNone);  // the count
    Array<Index> matches(columns.size() * summed.size());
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

/// Somers' D: of the pairs of rows that differ in a column, the share whose times are in the same
/// order, less the share in the other order. It is 0 if few differ. An unknown value is the least.
double concordance(ConstView values, Index column, std::span<const double> times) {
  constexpr Index kNextRows = 8;  // that each row is paired with
  constexpr Index kFewPairs = 200;
  const auto order = [](double a, double b) { return (a > b ? 1 : 0) - (a < b ? 1 : 0); };
  const auto value = [&](Index row) { return std::fmax(values(row, column), -INFINITY); };
  Index pairs = 0;
  Index sum = 0;
  for (Index a = 0; a < values.rows; ++a) {
    for (Index b = a + 1; b <= std::min(a + kNextRows, values.rows - 1); ++b) {
      const Index of_values = order(value(a), value(b));
      pairs += std::abs(of_values);
      sum += of_values * order(times[a], times[b]);
    }
  }
  return pairs < kFewPairs ? 0 : static_cast<double>(sum) / static_cast<double>(pairs);
}

// A cohort, such as a year of birth, tells both when a node's events began and when they ended.
void add_final_states(Timelines& timelines, const DataTable& nodes, TableColumns& late) {
  constexpr double kTelling = 0.8;  // an AUC of 0.9
  constexpr double kLead = 0.2;     // over that with the first events
  std::vector<ValueSpec> specs = choose_values(nodes, INFINITY, kOwnValueLimits);
  const auto attribute = [&](const ValueSpec& spec) { return nodes.columns.names.find(spec.name); };
  std::erase_if(specs, [&](const auto& spec) { return nodes.columns.is_text(attribute(spec)); });
  if (specs.empty()) return;
  const RowValues reader(nodes, specs);
  for (const Stream& stream : event_streams(timelines.database(), nodes)) {
    const Timeline& events = timelines.of(stream);
    Array<Id> sample = all_ids(nodes.rows);
    std::erase_if(sample, [&](Id node) {
      return events.times(node).empty() || events.times(node).front() == events.times(node).back();
    });
    Random(0, "final states").shuffle(sample);
    Matrix values(std::min(std::ssize(sample), kLateSample), reader.width());
    Array<double> firsts;
    Array<double> lasts;
    for (Index i = 0; i < values.rows(); ++i) {
      reader.write(sample[i], 0, values.row(i));
      firsts.push_back(events.times(sample[i]).front());
      lasts.push_back(events.times(sample[i]).back());
    }
    for (Index j = 0; j < values.cols(); ++j) {
      const double with_last = std::abs(concordance(values, j, lasts));
      if (with_last > kTelling && with_last > std::abs(concordance(values, j, firsts)) + kLead)
        late.emplace(nodes.name, source_column_of(nodes.columns, attribute(specs[j])));
    }
  }
}

}  // namespace

bool is_late(const DataTable& table, Id attribute, const TableColumns& columns) {
  return columns.contains({table.name, std::string(source_column_of(table.columns, attribute))});
}

TableColumns late_columns(Timelines& timelines, double end) {
  TableColumns late;
  for (const DataTable& table : timelines.database().tables()) {
    add_late_dates(timelines, table, end, late);
    if (table.kind != DataTable::Kind::nodes) continue;
    add_totals(timelines, table, late);
    add_final_states(timelines, table, late);
  }
  return late;
}

}  // namespace graphkeel
