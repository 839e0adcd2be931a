#include "ingest/schema/read_events.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/table_views.hpp"
#include "formats/table/time_reader.hpp"
#include "ingest/graph/attribute_cells.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/links/link_events.hpp"
#include "ingest/graph/links/weight_reader.hpp"
#include "ingest/graph/stored_ids.hpp"

namespace graphkeel {
namespace {

Index place_of(const RowSource& table, const SchemaValue& column) {
  return require_column(table, column.text, "columns");
}

Array<float> read_weights(const EventTableSpec& spec, RowSource& table, const ReadContext& reader) {
  Array<float> weights;
  if (spec.weight.empty()) return weights;
  WeightReader column(table, {.weight = place_of(table, spec.weight)}, reader.options);
  reader.each_row(table, [&](const Row& row) { weights.push_back(column.read(row)); });
  return weights;
}

}  // namespace

std::string reference_name(const LinkEndSpec& end) {
  const Line words = stem_words(end.column.text);
  return words.empty() || end.column.text.find(',') != std::string::npos ? end.type.text
                                                                         : join(words, "_");
}

const EventTable& EventReader::table_of(const std::string& type) const {
  return *std::ranges::find(events_, type, &EventTable::type);
}

/// A row without a time of its own needs an event that has one.
void EventReader::drop_undated_rows(const EventTableSpec& spec, RowSource& table) const {
  std::vector<std::pair<Index, Names>> parents;
  for (const LinkEndSpec& end : spec.references) {
    if (schema_.names_events(end.type.text) && end.type.text != spec.type.text)
      parents.emplace_back(place_of(table, end.column), table_of(end.type.text).ids);
  }
  const auto is_dated = [parents](const Row& row) {
    std::string buffer;
    return std::ranges::any_of(parents, [&](const auto& parent) {
      return parent.second.find(row[parent.first].spelled(buffer)) != kNone;
    });
  };
  Index undated = 0;
  std::string first;
  reader_.each_row(table, [&](const Row& row) {
    if (!is_dated(row) && undated++ == 0)
      first = fmt::format("{} in {} {}", excerpt(row[parents[0].first]), table.unit, row.line);
  });
  if (undated == 0) return;
  keep_rows_if(table, is_dated);
  if (table.sample.empty())
    fail("No row of {} names an event that is known, so none has a time. The first has {}.",
         table.name, first);
  table.warn(fmt::format("left out {} that name no known event, and so have no time, such as {}",
                         counted(undated, "row"), first));
}

Names EventReader::read_ids(const EventTableSpec& spec, const RowSource& table) const {
  Names ids;
  const Index column = place_of(table, spec.id);
  std::string buffer;
  reader_.each_row(table, [&](const Row& row) {
    const Id count = ids.size();
    if (row[column].empty())
      table.fail_at(row, "the event has no id. Fill in column {}.", table.column_name(column));
    if (ids.add(row[column].spelled(buffer)) != count)
      table.fail_at(
          row, "an earlier event has the id {} too. Keep one row, or drop `id` from the schema.",
          excerpt(row[column]));
  });
  return ids;
}

EventReference EventReader::read_reference(const LinkEndSpec& end, const EventTable& own,
                                           RowSource& table) {
  const Index column = place_of(table, end.column);
  const std::string& type = end.type.text;
  IdPool ids;
  Array<Id> targets = number_stored_ids(table, column, reader_.context, ids);
  std::string buffer;
  if (targets.empty()) {
    reader_.each_row(table, [&](const Row& row) {
      targets.push_back(reader_.options.names_no_node(row[column])
                            ? kNone
                            : ids.add(row[column].spelled(buffer)));
    });
  }
  const bool to_events = schema_.names_events(type);
  const Array<Id> found =
      to_events ? numbers_among(ids.names(), type == own.type ? own.ids : table_of(type).ids)
                : reader_.add_nodes(type + kTypeMark, ids.names());
  for (Id& target : targets) target = target == kNone ? kNone : found[target];
  table.record(fmt::format("column {} refers to {}", table.column_name(column), type));
  if (const auto unknown = std::ranges::find(found, kNone); unknown != found.end()) {
    table.warn(fmt::format("column {} has {} that no event of {} has, such as {}",
                           table.column_name(column),
                           counted(std::ranges::count(found, kNone), "id"), excerpt(type),
                           excerpt(ids.names()[static_cast<Id>(unknown - found.begin())])));
  }
  mark_as_key(table, column);
  return {end.column.text, type, to_events, std::move(targets)};
}

/// Its own, or else the latest of the events that it refers to.
Array<double> EventReader::read_times(const EventTableSpec& spec, const EventTable& events,
                                      RowSource& table) {
  if (!spec.time.empty()) {
    const Index column = place_of(table, spec.time);
    TimeReader reader(table, column, reader_.options.date_order, reader_.options.decimal, {});
    reader_.each_row(table, [&](const Row& row) { reader.add(row); });
    Array<double> times = reader.finish();
    tables_.note_times(spec, reader.format());
    mark_as_key(table, column);
    return times;
  }
  Array<double> times(events.rows, -INFINITY);
  for (const EventReference& reference : events.references) {
    if (!reference.to_events || reference.type == events.type) continue;
    const SharedArray<double>& theirs = table_of(reference.type).times;
    for (Id row = 0; row < events.rows; ++row) {
      if (reference.targets[row] != kNone)
        times[row] = std::max(times[row], theirs[reference.targets[row]]);
    }
    table.record("times from the events of " + reference.type);
  }
  return times;
}

/// In the order of the references. A node that the row names itself is not taken from another
/// event.
std::vector<EventReader::End> EventReader::ends_of(const EventTableSpec& spec,
                                                   const EventTable& events) const {
  constexpr std::size_t kMaxEnds = 32;
  std::vector<End> ends;
  for (std::size_t k = 0; k < spec.references.size(); ++k) {
    const EventReference& reference = events.references[k];
    if (!reference.to_events) ends.push_back({spec.references[k], reference.targets, true});
    if (!reference.to_events || reference.type == events.type) continue;
    for (const End& theirs : ends_.at(reference.type)) {
      const auto is_alike = [&](const LinkEndSpec& end) {
        return reference_name(end) == reference_name(theirs.names);
      };
      if (std::ranges::any_of(spec.references, is_alike) ||
          std::ranges::any_of(ends, is_alike, &End::names))
        continue;
      Array<Id> nodes;
      for (const Id row : reference.targets)
        nodes.push_back(row == kNone ? kNone : theirs.nodes[row]);
      ends.push_back({theirs.names, std::move(nodes), false});
    }
  }
  if (ends.size() > kMaxEnds)
    schema_.fail_at(spec.line, "an event may lead to {} nodes at most. Drop some references.",
                    kMaxEnds);
  return ends;
}

/// Takes the column of --link-label, if these are the links that it is about.
void EventReader::read_labels(RowSource& table, const EventTable& links) {
  const LabelRequest& request = reader_.options.request;
  const std::optional<Index> column = mark_link_label(table, reader_.options);
  if (!column || (!request.type.empty() && request.type != links.type)) return;
  if (!link_labels.source.empty())
    fail<UsageError>("Both {} and {} have a column {}. Choose one with --label-type.",
                     excerpt(link_labels.events), excerpt(links.type), table.column_name(*column));
  if (std::ranges::count(links.references, false, &EventReference::to_events) < 2)
    fail<UsageError>("--link-label needs rows that name two nodes, and those of {} do not.",
                     excerpt(links.type));
  link_labels = read_link_labels(table, *column, links, reader_);
}

std::vector<EventLinks> EventReader::read(const EventTableSpec& spec) {
  std::vector<LinkEndSpec> keys = spec.references;
  keys.insert(keys.begin(), {spec.type, spec.id});
  std::vector<SchemaValue> others = spec.outcomes;
  others.push_back(spec.weight);
  RowSource table = tables_.open(spec, Role::attributes, keys, others);
  tables_.choose_columns(spec, table);
  if (spec.time.empty()) drop_undated_rows(spec, table);

  EventTable events{spec.type.text};
  if (!spec.id.empty()) {
    events.ids = read_ids(spec, table);
    table.record("event ids: column " + table.column_name(place_of(table, spec.id)));
    mark_as_key(table, place_of(table, spec.id));
  }
  for (const LinkEndSpec& end : spec.references)
    events.references.push_back(read_reference(end, events, table));
  events.rows = static_cast<Id>(events.references[0].targets.size());
  events.times = read_times(spec, events, table);
  for (const SchemaValue& column : spec.outcomes) events.outcomes.add(column.text);
  const Array<float> weights = read_weights(spec, table, reader_);

  read_labels(table, events);
  read_event_columns(table, reader_, events);
  reader_.close(table, "events", events.rows);

  const std::vector<End>& ends = ends_[events.type] = ends_of(spec, events);
  std::vector<EventLinks> all;
  for (auto source = ends.begin(); source != ends.end(); ++source) {
    for (auto target = source + 1; target != ends.end(); ++target) {
      if (!source->is_own && !target->is_own) continue;
      LinkRows rows;
      for (Id row = 0; row < events.rows; ++row) {
        if (source->nodes[row] == kNone || target->nodes[row] == kNone) continue;
        rows.ends.push_back({source->nodes[row], target->nodes[row]});
        rows.times.push_back(events.times[row]);
        if (!weights.empty()) rows.weights.push_back(weights[row]);
      }
      std::string name = spec.relation.empty() ? events.type : spec.relation.text;
      const bool by_columns = reference_name(source->names) == reference_name(target->names);
      for (const auto end : {source, target}) {
        if (ends.size() > 2)
          name += "_" + (by_columns ? end->names.column.text : reference_name(end->names));
      }
      if (!rows.ends.empty())
        all.push_back({name, {source->names, target->names}, std::move(rows)});
    }
  }
  events_.push_back(std::move(events));
  return all;
}

void EventReader::keep_links(const LinkTableSpec& spec, const std::string& name, RowSource table,
                             const LinkRows& rows) {
  const LinkLayout& layout = reader_.reading.layout;
  tables_.choose_columns(spec, table);
  const auto is_further = [&](Index column) {
    const auto names_it = [&](const SchemaValue& each) {
      return column_called(table, each.text) == column;
    };
    return std::ranges::count(std::array{layout.source, layout.target, layout.time, layout.weight},
                              column) == 0 &&
           !names_it(spec.relation_column) && std::ranges::none_of(spec.ignore, names_it);
  };
  if (!reader_.options.request.is_dated() &&
      std::ranges::none_of(value_columns_of(table), is_further))
    return;
  EventTable events =
      link_events(name, table, rows, {spec.source.type.text, spec.target.type.text}, reader_);
  read_labels(table, events);
  if (read_link_columns(table, reader_, events)) of_links_.push_back(std::move(events));
}

void EventReader::keep_foreign_key(const std::string& name, const std::array<LinkEndSpec, 2>& ends,
                                   RowSource table, const LinkRows& rows) {
  if (!reader_.options.request.is_dated()) return;
  EventTable& key = of_links_.emplace_back(
      link_events(name, table, rows, {ends[0].type.text, ends[1].type.text}, reader_));
  key.kind = RowKind::foreign_keys;
}

std::vector<EventTable> EventReader::finish() && {
  std::ranges::move(of_links_, std::back_inserter(events_));
  return std::move(events_);
}

}  // namespace graphkeel
