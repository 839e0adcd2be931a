#include "model/current_tables.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "formats/table/numbers.hpp"
#include "ingest/graph/read_context.hpp"
#include "ingest/graph/read_graph.hpp"
#include "ingest/schema/read_tables.hpp"
#include "model/answers/answers.hpp"

namespace graphkeel {
namespace {

bool was_schema(const ReadReport& reading) {
  return std::ranges::count(reading.inputs, kSchemaRole, &InputRecord::role) > 0;
}

/// As --columns takes them, so that today's rows cannot suggest others.
std::string end_columns(const LinkLayout& layout) {
  Line names;
  for (const Index column : {layout.source, layout.target}) {
    const std::string name = column < std::ssize(layout.header) ? layout.header[column] : "";
    const bool is_clear = !name.empty() && !is_digits(name) && name.find(',') == std::string::npos;
    names.push_back(is_clear ? name : std::to_string(column + 1));
  }
  return join(names, ",");
}

void require_forecast(const ModelData& model) {
  if (!model.forecast)
    fail<UsageError>(
        "--graph needs a model with dated labels, or labels on links. Give this one --new-links.");
}

const Names& ids_of(const GraphData& graph, const std::string& type) {
  const auto events = std::ranges::find(graph.events, type, &EventTable::type);
  return events == graph.events.end() ? graph.nodes : events->ids;
}

/// The old labels, of the rows that `today` still has.
DatedLabels carried_labels(const GraphData& old, const GraphData& today) {
  DatedLabels labels = *old.dated;
  const Array<Id> place = numbers_among(ids_of(old, labels.type), ids_of(today, labels.type));
  Array<Id> kept = all_ids(labels.of_links() ? 0 : std::ssize(labels.rows));
  std::erase_if(kept, [&](Id k) { return place[labels.rows[k]] == kNone; });
  labels.rows = picked(place, picked(labels.rows, kept));
  labels.times = picked(labels.times, kept);
  labels.values = picked(labels.values, kept);
  return labels;
}

Attributes carried_attributes(const GraphData& old, const GraphData& today) {
  Attributes attributes = old.attributes.flattened();
  Csr values = *attributes.values;
  values.end_row();  // for the new nodes
  Array<Id> rows = numbers_among(today.nodes, old.nodes);
  std::ranges::replace(rows, kNone, old.size());
  attributes.values = values.rows_at(rows);
  return attributes;
}

}  // namespace

Options options_for_current_tables(const ModelData& model, bool is_schema, bool has_attributes) {
  require_forecast(model);
  const ReadReport reading = reading_from_json(model.graph->reading);
  if (is_schema != was_schema(reading))
    fail<UsageError>("The model was fitted on {}, so --graph takes one too.",
                     is_schema ? "one file of links" : "a schema");
  Options options(reading.options.begin(), reading.options.end());
  if (!reading.time.date_order.empty() && !options.contains("date-order"))
    options["date-order"] = reading.time.date_order;
  // Without labels or their type, a horizon alone would be about the next links. The model's own
  // span of activity replaces this one.
  if (options.contains("horizon") && !options.contains("label-type") &&
      !model.graph->dated->of_links())
    options.try_emplace("active", options["horizon"]);
  if (is_schema) {
    for (const char* of_one_table : {"time", "lists", "name-column"}) options.erase(of_one_table);
  } else {
    options.try_emplace("columns", end_columns(reading.layout));
  }
  if (!has_attributes) options.erase("name-column");
  // The options that name columns of attributes alone need those attributes.
  for (const char* name : {"text", "categories", "lists", "numeric", "dates", "ignore"}) {
    if (has_attributes || !options.contains(name)) continue;
    Line columns = split_list(to_text(options[name]));
    std::erase_if(columns, [&](const std::string& column) {
      return !is_among(column, reading.layout.header);
    });
    options[name] = join(columns, ",");
  }
  return options;
}

ModelData with_current_tables(const ModelData& model, const GraphData& today) {
  require_forecast(model);
  const GraphData& old = *model.graph;
  const DatedLabels& fitted = *old.dated;
  if (!today.dated || today.dated->link_column != fitted.link_column)
    fail<UsageError>(
        "Today's graph must be read with the options about labels that the model had. Give its "
        "files or its tables instead.");
  ReadReport reading = reading_from_json(today.reading);
  const ReadReport earlier = reading_from_json(old.reading);
  if (reading.time.calendar != earlier.time.calendar)
    fail("The model's times are {}, and today's are not.",
         earlier.time.calendar ? "dates" : "plain numbers");
  GraphData graph = today;
  graph.links = {};
  const DatedLabels& given = *today.dated;
  const bool has_labels = fitted.rule.empty() && !given.rows.empty();
  if (has_labels && (given.type != fitted.type || given.numbers != fitted.numbers))
    fail("Today's labels are of another type or kind than the model's.");
  graph.dated = has_labels ? given : carried_labels(old, today);
  graph.dated->horizon = fitted.horizon;
  graph.dated->active = fitted.active;
  if (today.titles.empty())
    graph.titles = old.titles.rows_at(numbers_among(today.nodes, old.nodes));
  if (today.attributes.count() == 0 && !was_schema(earlier)) {
    graph.attributes = carried_attributes(old, today);
    reading.cells = earlier.cells;
  }
  // A rule may call the events as their first file was called.
  if (!was_schema(earlier)) reading.inputs.at(0).name = earlier.inputs.at(0).name;
  graph.reading = reading_to_json(reading);
  return {.graph = view_of(std::move(graph)),
          .method = model.method,
          .jobs = {Job::labels},
          .forecast = model.forecast,
          .record = model.record,
          .context = model.context};
}

Model Model::with_graph(const GraphSources& sources, const Monitor& monitor) const {
  const Options options =
      options_for_current_tables(*data_, is_schema(sources.links), sources.attributes.has_value());
  const ModelCall call(*this);
  const Context context(data_->context.threads(), monitor);
  return ModelAccess::wrap(with_current_tables(*data_, read_graph(sources, options, context)));
}

}  // namespace graphkeel
