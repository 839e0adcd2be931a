// The labels of a schema: those that its [labels] names, or that flags give in their place.
#pragma once

#include "ingest/graph/graph_rows.hpp"
#include "ingest/schema/schema_tables.hpp"

namespace graphkeel {

/// Returns `options`, filled in from `spec` where they are silent. Any `labels` become the file of
/// `spec`, and one of `tables`.
Options settle_labels(LabelTableSpec& spec, std::map<std::string, Source>& tables,
                      const Options& options, std::optional<Source> labels);

struct AskedLabels {
  const SchemaFile& schema;
  const Line& node_types;
  const ReadOptions& options;  ///< from settle_labels(), and not those of any one table
};

/// Reads the file of [labels], if there is one, into `dated` or else `undated`. `dated` comes with
/// the labels of --link-label, if a table had them.
void read_schema_labels(const AskedLabels& asked, std::span<const EventTable> events,
                        SchemaTables& tables, ReadContext& reader, LabelRows& undated,
                        DatedRows& dated);

}  // namespace graphkeel
