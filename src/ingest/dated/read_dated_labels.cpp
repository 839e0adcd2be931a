#include "ingest/dated/read_dated_labels.hpp"

#include <algorithm>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "ingest/dated/time_spans.hpp"
#include "ingest/graph/attribute_columns.hpp"
#include "ingest/graph/links/time_columns.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {
namespace {

/// Reads one column as numbers or as classes.
class LabelCells {
 public:
  LabelCells(RowSource& table, Index column, const ReadOptions& options, DatedRows& rows)
      : table_(table), column_(column), numbers_(table, {column}, options.decimal), rows_(rows) {
    rows.source = table.name;
    rows.numbers = options.number_labels;
  }

  /// Adds the label of a row, unless its cell is empty. Returns whether it had one.
  bool add(const Row& row, Id owner) {
    if (is_missing_text(row[column_])) return false;
    const std::optional<double> value = rows_.numbers
                                            ? numbers_.read(row, column_)
                                            : rows_.classes.add(row[column_].spelled(buffer_));
    if (!value) {
      table_.fail_at(
          row, "{} is not a number, which --label-kind number needs. Correct it or leave it empty.",
          excerpt(row[column_]));
    }
    if (std::isnan(*value)) return false;
    rows_.rows.push_back(owner);
    rows_.values.push_back(static_cast<float>(*value));
    rows_.lines.push_back(row.line);
    return true;
  }

 private:
  RowSource& table_;
  Index column_;
  NumberReader numbers_;
  DatedRows& rows_;
  std::string buffer_;
};

struct DatedColumns {
  Index id = 0;
  std::optional<Index> time = {};
  Index label = 0;
};

DatedColumns find_dated_columns(RowSource& table, const ReadOptions& options) {
  Array<Index> rest = table.filled_columns();
  if (rest.size() > 3 && is_index_column(table, rest[0])) rest.erase(rest.begin());
  const auto take = [&](std::optional<Index> column) {
    if (column) std::erase(rest, *column);
    return column;
  };
  const auto named = [&](const std::string& name, const char* flag, Meaning meaning) {
    return name.empty() ? column_meaning(table, rest, meaning) : require_column(table, name, flag);
  };
  std::optional<Index> id = column_called(table, options.id_column);
  if (!id) id = column_called(table, options.request.type);
  id = take(id ? id : column_meaning(table, rest, Meaning::node));
  std::optional<Index> label = take(named(options.label_column, "label-column", Meaning::label));
  std::optional<Index> time =
      take(options.in_schema && !options.time.empty() ? require_column(table, options.time, "time")
                                                      : find_label_time(table, rest));
  if (!id && !rest.empty()) id = take(rest[0]);
  if (!time && rest.size() == (label ? 1 : 2) && holds_numbers(table.sample, rest[0]))
    time = take(rest[0]);
  if (!label && rest.size() == 1) label = rest[0];
  if (!id || !label) {
    fail("{} needs the columns node, time and label. It has {}. Name the last with --label-column.",
         table.name, excerpts(table.header.empty() ? table.sample[0] : table.header, 8));
  }
  table.record(fmt::format("ids in column {}, and labels in column {}", table.column_name(*id),
                           table.column_name(*label)));
  return {*id, time, *label};
}

void check_classes(const DatedRows& rows, ReadReport& reading) {
  constexpr Index kMaxClasses = 200;
  const Names& classes = rows.classes.names();
  const Line names = classes.text_of(all_ids(classes.size()));
  const bool measured = names.size() > 2 && std::ranges::all_of(names, looks_numeric);
  if (classes.size() > kMaxClasses) {
    fail(
        "{} has {} different labels, and the limit is {}. For a quantity, give --label-kind "
        "number.",
        rows.source, with_commas(classes.size()), kMaxClasses);
  }
  if (measured) {
    reading.warnings.push_back(fmt::format(
        "{}: the labels are numbers, and are read as {} classes. Give --label-kind number to "
        "predict a quantity.",
        rows.source, classes.size()));
  }
  if (const std::string twins = near_twins(classes); !twins.empty())
    reading.warnings.push_back(fmt::format("{}: the labels {}.", rows.source, twins));
}

/// The labels in the order of time and row, each once. Throws if two contradict each other.
Array<Id> distinct_in_order(const DatedRows& rows, const Names& ids, const TimeFormat& format) {
  const auto key = [&](Id k) { return std::pair(rows.times[k], rows.rows[k]); };
  Array<Id> order = all_ids(std::ssize(rows.rows));
  std::ranges::stable_sort(order, {}, key);
  const auto is_repeat = [&](Id a, Id b) {
    if (key(a) == key(b) && rows.values[a] != rows.values[b]) {
      fail("{}: rows {} and {} give {} two labels at {}. Keep one.", rows.source, rows.lines[a],
           rows.lines[b], excerpt(ids[rows.rows[a]]), time_text(format, rows.times[a]));
    }
    return key(a) == key(b);
  };
  order.erase(std::unique(order.begin(), order.end(), is_repeat), order.end());
  return order;
}

void require_existing_nodes(const DatedRows& rows, const GraphData& graph,
                            const TimeFormat& format) {
  for (std::size_t k = 0; k < rows.rows.size(); ++k) {
    const Id node = rows.rows[k];
    if (graph.type_of(node) != graph.type_of(rows.rows[0])) {
      fail("{}: {} and {} are nodes of two types. Keep the labels of one.", rows.source,
           excerpt(graph.nodes[rows.rows[0]]), excerpt(graph.nodes[node]));
    }
    if (graph.node_times.empty() || graph.node_times[node] <= rows.times[k]) continue;
    fail(
        "{}, row {}: {} has a label at {}, but exists only from {}. Correct one of the times, or "
        "remove the row.",
        rows.source, rows.lines[k], excerpt(graph.nodes[node]), time_text(format, rows.times[k]),
        time_text(format, graph.node_times[node]));
  }
}

void check_request(const LabelRequest& request, const DatedRows& rows, bool timed) {
  const bool of_links = !request.link_column.empty();
  if (!request.rule.empty() && (of_links || !rows.source.empty()))
    fail<UsageError>("Give only one of --predict, --labels and --link-label.");
  if (!timed && (!of_links || !request.horizon.empty()))
    fail<UsageError>(
        "A forecast needs events with times. Name their column with --time, or with `time` in a "
        "schema.");
  if (request.horizon.empty() && !of_links)
    fail<UsageError>("Say how far ahead to look, as in --horizon 60d.");
  if (!request.active.empty() && !rows.events.empty())
    fail<UsageError>("--active goes with labels on nodes.");
  if (!rows.source.empty() && rows.rows.empty()) fail("{} gives no label.", rows.source);
}

}  // namespace

std::optional<KnownTimes> known_times(std::span<const EventTable> tables,
                                      const TimeFormat& format) {
  KnownTimes known{format, INFINITY, -INFINITY};
  for (const EventTable& events : tables) {
    for (const double time : events.times) {
      known.first = std::min(known.first, time);
      known.last = std::max(known.last, time);
    }
  }
  return known.first <= known.last ? std::optional(known) : std::nullopt;
}

std::optional<Index> find_label_time(const RowSource& table, std::span<const Index> columns) {
  for (const TimeColumn& found : time_columns(table)) {
    if (std::ranges::count(columns, found.column) > 0) return found.column;
  }
  return {};
}

void require_undated(const RowSource& labels) {
  if (labels.filled_columns().size() != 3 || !column_called(labels, "time")) return;
  fail<UsageError>(
      "The labels of {} have times. Say how long after its time a label is known, as in --horizon "
      "60d. To fill in today's labels, remove that column.",
      labels.name);
}

DatedRows read_dated_rows(RowSource& table, std::span<const EventTable> events,
                          ReadContext& reader) {
  const ReadOptions& options = reader.options;
  if (!options.request.link_column.empty())
    fail<UsageError>("Give only one of --predict, --labels and --link-label.");
  const auto owner = std::ranges::find(events, options.request.type, &EventTable::type);
  const bool of_events = owner != events.end();
  if (of_events && owner->ids.size() == 0)
    fail("The rows of {} need an `id` to have labels. For a column of links, give --link-label.",
         excerpt(owner->type));
  const DatedColumns columns = find_dated_columns(table, options);
  if (!columns.time && !of_events)
    fail("{} has no column of times, so its labels take no --horizon. Write node,time,label.",
         table.name);
  DatedRows rows{.events = of_events ? owner->type : ""};
  LabelCells cells(table, columns.label, options, rows);
  std::optional<TimeReader> times;
  if (columns.time) {
    times.emplace(table, *columns.time, options.date_order, options.decimal,
                  known_times(events, reader.reading.time));
  }
  std::string buffer;
  const auto event_in = [&](const Row& row) {
    std::string_view id = row[columns.id].spelled(buffer);
    if (id.starts_with(owner->type + kTypeMark)) id.remove_prefix(owner->type.size() + 1);
    return table.citing(row, [&] { return owner->ids.require(id, owner->type); });
  };
  const Index count = reader.each_row(table, [&](const Row& row) {
    const Id id = of_events ? event_in(row) : reader.add_node(table, row, columns.id);
    if (cells.add(row, id) && times) times->add(row);
  });
  rows.times = times ? times->finish() : picked(owner->times, rows.rows);
  reader.close(table, "labels", count);
  return rows;
}

DatedRows read_link_labels(RowSource& table, Index column, const EventTable& links,
                           const ReadContext& reader) {
  DatedRows rows{.events = links.type};
  LabelCells cells(table, column, reader.options, rows);
  Id link = 0;
  reader.each_row(table, [&](const Row& row) { cells.add(row, link++); });
  rows.source = fmt::format("Column {} of {}", table.column_name(column), table.name);
  rows.times =
      links.times.empty() ? Array<double>(rows.rows.size()) : picked(links.times, rows.rows);
  return rows;
}

void add_dated_labels(DatedRows rows, const LabelRequest& request, std::span<const Id> place,
                      ReadReport& reading, GraphData& graph) {
  const TimeFormat& format = reading.time;
  check_request(request, rows, known_times(graph.events, format).has_value());
  DatedLabels labels{rows.events.empty() ? request.type : rows.events,
                     request.rule,
                     request.link_column,
                     parse_span(request.horizon, format.calendar, "horizon"),
                     parse_span(request.active, format.calendar, "active"),
                     rows.numbers};
  const auto owner = std::ranges::find(graph.events, rows.events, &EventTable::type);
  if (rows.events.empty()) {
    for (Id& node : rows.rows) node = place[node];
    require_existing_nodes(rows, graph, format);
    if (labels.type.empty() && !rows.rows.empty())
      labels.type = graph.schema.node_types[graph.type_of(rows.rows[0])];
  }
  if (!rows.numbers) {
    check_classes(rows, reading);
    IdPool::Sorted sorted = rows.classes.sorted();
    for (float& value : rows.values) value = static_cast<float>(sorted.place[std::lround(value)]);
    labels.classes = std::move(sorted.names);
  }
  const Array<Id> order =
      distinct_in_order(rows, rows.events.empty() ? graph.nodes : owner->ids, format);
  labels.rows = picked(rows.rows, order);
  labels.times = picked(rows.times, order);
  labels.values = picked(rows.values, order);
  graph.dated = std::move(labels);
}

}  // namespace graphkeel
