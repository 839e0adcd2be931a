#include "forecast/features/database.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "formats/table/time_reader.hpp"
#include "ingest/dated/read_dated_labels.hpp"
#include "ingest/dated/time_spans.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {
namespace {

constexpr std::size_t kMaxHops = 3;

template <class T>
Array<T> concatenated(const SharedArray<T>& first, const SharedArray<T>& second) {
  Array<T> both = first.copy();
  both.insert(both.end(), second.begin(), second.end());
  return both;
}

/// A day or a second, if all times are whole ones. For plain numbers, 1 or else 0.
double tick_of(std::span<const EventTable> tables, bool calendar) {
  double tick = calendar ? 86'400 : 1;
  for (const EventTable& events : tables) {
    for (const double time : events.times) {
      if (std::floor(time / tick) * tick != time) return calendar ? 1 : 0;
    }
  }
  return tick;
}

std::string noun_of(const EventTable& events, const DatedLabels& labels) {
  if (events.kind == RowKind::events) return events.type;
  if (events.type != Schema().relations[0].name) return events.type + " link";
  return labels.of_links() ? "link" : "event";
}

}  // namespace

std::string_view DataTable::own_name(Id attribute) const {
  const std::string_view name = columns.names[attribute];
  if (!has_prefixes) return name;
  return is_of_type(name, type) ? name.substr(name.find(kColumnMark) + 1) : "";
}

Questions Questions::at(std::span<const Id> places) const {
  return {rows.empty() ? rows : picked(rows, places), picked(times, places),
          ends.empty() ? ends : picked(ends, places)};
}

Database::Database(const GraphData& graph)
    : graph_(&graph),
      labels_(graph.dated.value()),
      calendar_(reading_from_json(graph.reading).time.calendar),
      tick_(tick_of(graph.events, calendar_)) {
  if (const auto times = known_times(graph.events, {})) now_ = time_after(times->last);
  add_nodes();
  for (const EventTable& events : graph.events) add_rows(events);
  find_subject();
  if (labels_.of_links() && subject().times.empty()) {
    for (DataTable& table : tables_) {
      if (!table.times.empty()) continue;
      table.timeless = true;
      table.times = Array(table.rows, std::nextafter(now_, -INFINITY));
    }
  }
  if (is_symmetric()) add_reverse_links();
  if (labels_.rule.empty()) add_labels();
}

double Database::time_after(double time) const {
  return tick_ > 0 ? std::floor(time) + tick_ : std::nextafter(time, INFINITY);
}

Id Database::number_of(const std::string& type, bool of_events) const {
  const auto found = std::ranges::find_if(tables_, [&](const DataTable& table) {
    return table.type == type && (table.kind != DataTable::Kind::nodes) == of_events;
  });
  return found == tables_.end() ? kNone : static_cast<Id>(found - tables_.begin());
}

void Database::add_nodes() {
  const GraphData& graph = *graph_;
  const ReadReport reading = reading_from_json(graph.reading);
  const bool has_prefixes =
      std::ranges::count(reading.inputs, kSchemaRole, &InputRecord::role) > 0 &&
      has_type_prefixes(graph);
  Names dates;
  for (const auto& [column, form] : reading.cells) {
    if (form != "list") dates.add(column);
  }
  for (const std::string& type : graph.schema.node_types) {
    tables_.push_back({type,
                       type,
                       type,
                       DataTable::Kind::nodes,
                       graph.size(),
                       graph.node_times,
                       graph.nodes,
                       {},
                       graph.attributes,
                       dates,
                       {},
                       has_prefixes});
  }
}

void Database::add_rows(const EventTable& events) {
  // A graph with one type may not name it.
  const auto table_of = [&](const EventReference& reference) {
    const Id found = number_of(reference.type, reference.to_events);
    return found != kNone ? found : reference.to_events ? static_cast<Id>(tables_.size()) : 0;
  };
  if (events.kind == RowKind::foreign_keys) {
    const EventReference& owners = events.references[0];
    const EventReference& named = events.references[1];
    Array<Id> rows(graph_->size(), kNone);
    for (Id row = 0; row < events.rows; ++row) {
      if (owners.targets[row] != kNone) rows[owners.targets[row]] = named.targets[row];
    }
    tables_[table_of(owners)].keys.push_back({named.column, table_of(named), std::move(rows)});
    return;
  }
  const auto earlier = std::ranges::count(tables_, events.type, &DataTable::type);
  DataTable table{
      .name = events.type + (earlier > 0 ? fmt::format(" {}", earlier + 1) : ""),
      .type = events.type,
      .noun = noun_of(events, labels_),
      .kind = events.kind == RowKind::events ? DataTable::Kind::events : DataTable::Kind::links,
      .rows = events.rows,
      .times = events.times,
      .ids = events.ids,
      .columns = events.columns,
      .dates = events.dates,
      .outcomes = events.outcomes,
      .undirected = events.kind == RowKind::undirected_links};
  Array<double> delayed;
  for (const EventReference& reference : events.references) {
    const ForeignKey& key = table.keys.emplace_back(
        ForeignKey{reference.column, table_of(reference), reference.targets});
    const SharedArray<double>& theirs =
        key.table < std::ssize(tables_) ? tables_[key.table].times : events.times;
    for (Id row = 0; row < events.rows && !theirs.empty() && !events.times.empty(); ++row) {
      if (key.rows[row] == kNone || theirs[key.rows[row]] <= events.times[row]) continue;
      if (delayed.empty()) delayed = events.times.copy();
      delayed[row] = std::max(delayed[row], theirs[key.rows[row]]);
    }
  }
  if (!delayed.empty()) table.times = std::move(delayed);
  tables_.push_back(std::move(table));
}

void Database::find_subject() {
  const std::string& type = labels_.type;
  const std::vector<std::string>& types = graph_->schema.node_types;
  if (labels_.rule.empty()) subject_ = number_of(type, true);
  if (subject_ == kNone) subject_ = number_of(type, false);
  if (type.empty() && (types.size() == 1 || types == Schema::two_sided().node_types)) subject_ = 0;
  if (subject_ == kNone && !labels_.rule.empty() && number_of(type, true) != kNone)
    fail<UsageError>("--predict makes labels for nodes, and {} is a type of events.",
                     excerpt(type));
  Line choices = types;
  for (const DataTable& table : tables_) {
    for (const ForeignKey& key : table.keys) {
      if (subject_ != kNone || tables_[key.table].kind != DataTable::Kind::nodes) continue;
      if (key.column == type) std::tie(subject_, role_) = std::pair(key.table, type);
      if (!tables_[key.table].has_prefixes && !is_among(key.column, choices))
        choices.push_back(key.column);
    }
  }
  if (subject_ == kNone && type.empty())
    fail<UsageError>("Say which nodes to forecast for, with --label-type: {}.", join(choices));
  if (subject_ == kNone) {
    fail<UsageError>("There is no type {}.{} Choose from: {}.", excerpt(type),
                     suggestion(type, Array<std::string_view>(choices.begin(), choices.end())),
                     join(choices));
  }
  if (labels_.of_links()) link_ends();
  // The nodes of one file are called as their column is, if each type has one.
  const bool has_own_names = subject().has_prefixes && types != Schema::two_sided().node_types;
  if (!has_own_names && subject().kind == DataTable::Kind::nodes &&
      tables_.size() == types.size() + 1 && tables_.back().keys.size() == types.size())
    role_ = tables_.back().keys[subject_].column;
  if (subject().kind == DataTable::Kind::nodes && !labels_.rows.empty() &&
      graph_->type_of(labels_.rows[0]) != subject_)
    fail("{} has a label, but is no {}.", excerpt(graph_->nodes[labels_.rows[0]]), excerpt(type));
}

void Database::add_reverse_links() {
  DataTable& links = tables_[subject_];
  const Id count = links.rows;
  const SharedArray<Id> sources = links.keys[0].rows;
  links.keys[0].rows = concatenated(sources, links.keys[1].rows);
  links.keys[1].rows = concatenated(links.keys[1].rows, sources);
  links.times = concatenated(links.times, links.times);
  links.columns = links.columns.rows_at(concatenated<Id>(all_ids(count), all_ids(count)));
  links.rows *= 2;
  Array<Id> twice;
  Array<Id> rows;
  for (Id k = 0; k < std::ssize(labels_.rows); ++k) {
    twice.insert(twice.end(), {k, k});
    rows.insert(rows.end(), {labels_.rows[k], labels_.rows[k] + count});
  }
  labels_.rows = std::move(rows);
  labels_.times = picked(labels_.times, twice);
  labels_.values = picked(labels_.values, twice);
}

void Database::add_labels() {
  const DataTable& owner = subject();
  const std::span<const Id> rows(labels_.rows.begin(), labels_.rows.end());
  DataTable table{.name = "known labels",
                  .noun = labels_.of_links() ? owner.noun : "known label",
                  .kind = DataTable::Kind::labels,
                  .rows = static_cast<Id>(rows.size()),
                  .undirected = is_symmetric(),
                  .timeless = owner.timeless};
  // A label may be read from the end of its horizon on, but never at its own time.
  Array<double> known;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const double end = std::nextafter(labels_.times[k] + labels_.horizon, -INFINITY);
    known.push_back(owner.timeless ? owner.time(rows[k])
                                   : std::max({end, labels_.times[k], owner.time(rows[k])}));
  }
  table.times = std::move(known);
  if (owner.kind == DataTable::Kind::nodes) {
    table.keys = {{owner.type, subject_, labels_.rows}};
  } else {
    for (const ForeignKey& key : owner.keys)
      table.keys.push_back({key.column, key.table, picked(key.rows, rows)});
  }
  const std::string name = labels_.of_links() ? labels_.link_column : "label";
  Csr values;
  if (labels_.numbers) {
    table.columns.names.add(name);
    for (const float value : labels_.values) {
      values.add(0, value);
      values.end_row();
    }
  } else {
    for (Id k = 0; k < labels_.classes.size(); ++k)
      table.columns.names.add(name + kCategoryMark + std::string(labels_.classes[k]));
    values = Csr::one_hot(Array<Id>(labels_.values.begin(), labels_.values.end()), 0);
  }
  values.cols = table.columns.count();
  table.columns.values = std::move(values);
  table.columns.kinds.assign(table.columns.count(),
                             labels_.numbers ? AttributeKind::numeric : AttributeKind::presence);
  tables_.push_back(std::move(table));
}

const DataTable& Database::table(const std::string& name) const {
  const auto found = std::ranges::find(tables_, name, &DataTable::name);
  if (found == tables_.end())
    fail("The model reads the table {}, which is missing.", excerpt(name));
  return *found;
}

const DataTable* Database::label_table() const {
  return tables_.back().kind == DataTable::Kind::labels ? &tables_.back() : nullptr;
}

std::array<const ForeignKey*, 2> Database::link_ends() const {
  std::vector<const ForeignKey*> ends;
  for (const ForeignKey& key : subject().keys) {
    if (tables_[key.table].kind == DataTable::Kind::nodes) ends.push_back(&key);
  }
  if (ends.size() < 2) fail("The rows of {} do not name two nodes.", excerpt(subject().type));
  return {ends[0], ends[1]};
}

bool Database::asks_after_events() const {
  if (subject().kind == DataTable::Kind::nodes) return false;
  return std::ranges::any_of(all_ids(std::ssize(labels_.rows)), [&](Id k) {
    return labels_.times[k] > subject().time(labels_.rows[k]) && !subject().timeless;
  });
}

std::string Database::time_text(double time) const {
  return (calendar_ ? exact_date_text(time) : std::nullopt).value_or(fmt::format("{}", time));
}

std::string Database::span_text(double span) const { return exact_span_text(span, calendar_); }

// A table that a shorter path reaches is not reached again, nor is the one that they start from.
std::vector<std::pair<KeyPath, const DataTable*>> Database::paths_from(
    const DataTable& table) const {
  std::vector<std::pair<KeyPath, const DataTable*>> paths = {{{}, &table}};
  for (std::size_t at = 0; at < paths.size() && paths[at].first.size() < kMaxHops; ++at) {
    const auto [path, from] = paths[at];
    for (const ForeignKey& key : from->keys) {
      const auto is_shorter = [&, hops = path.size()](const auto& other) {
        return other.second == &tables_[key.table] && other.first.size() <= hops;
      };
      if (!path.empty() && std::ranges::any_of(paths, is_shorter)) continue;
      paths.emplace_back(path, &tables_[key.table]).first.push_back(key.column);
    }
  }
  paths.erase(paths.begin());
  return paths;
}

std::vector<Stream> Database::streams_of(const DataTable& target) const {
  std::vector<Stream> streams;
  for (const DataTable& table : tables_) {
    if (table.times.empty()) continue;
    const bool is_doubled =
        table.undirected && is_symmetric() && (&table == &subject() || &table == label_table());
    for (const auto& [path, reached] : paths_from(table)) {
      if (reached == &target && !(is_doubled && path[0] == table.keys[1].column))
        streams.push_back({table.name, path});
    }
  }
  return streams;
}

const ForeignKey& Database::key_called(const DataTable& table, const std::string& column) const {
  const auto found = std::ranges::find(table.keys, column, &ForeignKey::column);
  if (found == table.keys.end())
    fail("The model reads the reference {} of {}, which is missing.", excerpt(column),
         excerpt(table.name));
  return *found;
}

const DataTable& Database::target_of(const DataTable& from, const KeyPath& path) const {
  const DataTable* at = &from;
  for (const std::string& column : path) at = &tables_[key_called(*at, column).table];
  return *at;
}

SharedArray<Id> Database::keys_of(const Stream& stream) const {
  const DataTable* at = &table(stream.table);
  if (stream.path.empty() || at->times.empty())
    fail("The model reads the times of {}, which are missing.", excerpt(stream.table));
  SharedArray<Id> keys;
  for (const std::string& column : stream.path) {
    const ForeignKey& key = key_called(*at, column);
    Array<Id> next = keys.copy();
    for (Id& row : next) row = row == kNone ? kNone : key.rows[row];
    keys = &column == stream.path.data() ? key.rows : std::move(next);
    at = &tables_[key.table];
  }
  return keys;
}

// A line has the time of its invoice, and still leads through it to the customer.
Array<Id> Database::follow(const Questions& questions, const KeyPath& path) const {
  Array<Id> rows = questions.rows;
  rows.resize(questions.size(), kNone);
  const DataTable* at = &subject();
  for (const std::string& column : path) {
    const ForeignKey& key = key_called(*at, column);
    const bool is_end = &column == path.data() && labels_.of_links();
    const auto end = is_end && &key == link_ends()[0] ? &Pair::first : &Pair::second;
    const DataTable& next = tables_[key.table];
    for (Index i = 0; i < questions.size(); ++i) {
      const Id row = is_end ? questions.ends[i].*end : rows[i] == kNone ? kNone : key.rows[rows[i]];
      const bool is_known =
          row != kNone &&
          (next.time(row) < questions.times[i] ||
           (&column != &path.back() && !is_end && next.time(row) == at->time(rows[i])));
      rows[i] = is_known ? row : kNone;
    }
    at = &next;
  }
  return rows;
}

Questions Database::labelled() const {
  Questions questions{labels_.rows.copy(), labels_.times.copy()};
  if (subject().timeless) std::ranges::fill(questions.times, now_);
  if (!labels_.of_links()) return questions;
  const auto [sources, targets] = link_ends();
  for (const Id row : questions.rows)
    questions.ends.push_back({sources->rows[row], targets->rows[row]});
  return questions;
}

Database Database::without(std::span<const Id> labels) const {
  Database rest = *this;
  Array<double> of_links = subject().times.copy();
  Array<double> of_labels = tables_.back().times.copy();
  for (const Id label : labels) of_labels[label] = of_links[labels_.rows[label]] = INFINITY;
  rest.tables_[subject_].times = std::move(of_links);
  rest.tables_.back().times = std::move(of_labels);
  return rest;
}

}  // namespace graphkeel
