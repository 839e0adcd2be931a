// From the tables that a schema names to one graph.
#pragma once

#include <filesystem>
#include <map>

#include "core/context.hpp"
#include "graph/graph_data.hpp"
#include "graphkeel/graph.hpp"
#include "ingest/schema/schema_file.hpp"

namespace graphkeel {

bool is_schema(const Source& source);

/// A `file` of the schema is one of `tables`, or else a path from `folder`. `options` are those of
/// read_options() that can hold for every table, and those about labels. They and `labels` take the
/// place of what [labels] says.
GraphData read_tables(SchemaFile schema, const std::filesystem::path& folder,
                      std::map<std::string, Source> tables, Options options, const Context& context,
                      std::optional<Source> labels = {});

/// `sources.links` is the schema's file.
GraphData read_tables(const GraphSources& sources, const Options& options, const Context& context);

}  // namespace graphkeel
