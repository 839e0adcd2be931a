#pragma once

#include "core/context.hpp"
#include "formats/table/row_source.hpp"
#include "graphkeel/options.hpp"

namespace graphkeel {

struct DraftTable {
  std::string file;  ///< as the schema is to call it
  Source source;  ///< an SQLite file or a folder of different tables stands for all that it holds
  DeclaredKeys keys = {};
};

/// The TOML of a schema for these tables, with a comment at each doubt. `options` are
/// read_options(); `label-column` and `label-kind` go into the draft, and are taken out.
std::string draft_schema(const std::vector<DraftTable>& tables, Options& options,
                         const Context& context);

}  // namespace graphkeel
