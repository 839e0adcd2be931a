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
/// read_options() that can hold for every table.
GraphData read_tables(const SchemaFile& schema, const std::filesystem::path& folder,
                      const std::map<std::string, Source>& tables, const Options& options,
                      const Context& context);

/// `sources.links` is the schema's file.
GraphData read_tables(const GraphSources& sources, const Options& options, const Context& context);

}  // namespace graphkeel
