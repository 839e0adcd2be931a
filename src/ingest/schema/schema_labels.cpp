#include "ingest/schema/schema_labels.hpp"

#include "core/errors.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

/// The type that the labels belong to, which may be left out where there is only one.
SchemaValue label_type(const AskedLabels& asked) {
  const std::string& type = asked.options.request.type;
  Line all = asked.node_types;
  for (const EventTableSpec& spec : asked.schema.events) all.push_back(spec.type.text);
  if (type.empty() && asked.node_types.size() == 1) return {asked.node_types[0]};
  if (type.empty())
    fail<UsageError>("Say which type the labels belong to, with --label-type: {}.", join(all));
  if (is_among(type, all)) return {type};
  fail<UsageError>("There is no type {}.{} The types are {}.", excerpt(type),
                   suggestion(type, Array<std::string_view>(all.begin(), all.end())), join(all));
}

}  // namespace

Options settle_labels(LabelTableSpec& spec, std::map<std::string, Source>& tables,
                      const Options& options, std::optional<Source> labels) {
  const ReadOptions flags(options);
  if (labels || !flags.request.rule.empty() || !flags.request.link_column.empty()) {
    spec.options.erase("predict");
    spec.options.erase("link-label");
    static_cast<TableSpec&>(spec) = {.options = spec.options};
    spec.id = spec.label = {};
  }
  if (labels) {
    const auto* path = std::get_if<std::filesystem::path>(&*labels);
    spec.file.text = path != nullptr ? path->string() : "The labels table";
    tables.emplace(spec.file.text, *std::move(labels));
  }
  if (!spec.type.empty()) spec.options["label-type"] = spec.type.text;
  Options settled = Settings(options, read_options()).values();
  for (const auto& [name, value] : take_options(spec.options, label_options())) {
    if (!flags.changed.contains(name)) settled[name] = value;
  }
  return settled;
}

void read_schema_labels(const AskedLabels& asked, std::span<const EventTable> events,
                        SchemaTables& tables, ReadContext& reader, LabelRows& undated,
                        DatedRows& dated) {
  const LabelTableSpec& spec = asked.schema.labels;
  const LabelRequest& request = asked.options.request;
  if (!request.link_column.empty() && dated.source.empty()) {
    fail<UsageError>("No table of links{} has the column {}, which --link-label names.",
                     request.type.empty() ? "" : " called " + excerpt(request.type),
                     excerpt(request.link_column));
  }
  if (spec.file.empty()) {
    for (const char* name : {"label-type", "label-kind", "label-column"}) {
      if (asked.options.changed.contains(name) && !request.is_dated())
        fail<UsageError>(
            "--{} needs --labels or --predict. For a column of a table of nodes, give `label` "
            "in {}.",
            name, asked.schema.name);
    }
    return;
  }
  if (spec.line == 0) reader.reading.labels_flag = spec.file.text;
  const SchemaValue type = label_type(asked);
  RowSource table = tables.open(spec, Role::labels, {{type, spec.id}}, {spec.label});
  ReadOptions& options = reader.options;
  options.id_column = spec.id.text;
  options.label_column =
      asked.options.label_column.empty() ? spec.label.text : asked.options.label_column;
  options.number_labels = asked.options.number_labels;
  if (request.is_dated() || asked.schema.names_events(type.text)) {
    if (request.horizon.empty())
      fail<UsageError>("Say how far ahead to look, as in --horizon 60d.");
    dated = read_dated_rows(table, events, reader);
    if (dated.events.empty()) undated.nodes = dated.rows;
  } else {
    require_undated(table);
    undated = read_label_rows(table, reader);
  }
}

}  // namespace graphkeel
