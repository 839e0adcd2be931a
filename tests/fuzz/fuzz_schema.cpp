// Schemas and their draft. The input is @@SCHEMA@@TABLE@@TABLE..., whose tables get the names
// below. The schema is read, and so is a draft for the tables, which must be a valid schema.
#include "harness.hpp"
#include "ingest/draft/draft_schema.hpp"
#include "ingest/schema/read_tables.hpp"

namespace graphkeel {
namespace {

constexpr const char* kTables[] = {"users.csv", "orders.csv", "lines.csv", "user_tag.csv"};

void read_schema(const SchemaFile& schema, const std::map<std::string, Source>& tables) {
  static const Context context(1);
  // Any other name would be a path on this machine.
  const auto is_given = [&](const TableSpec& spec) {
    return spec.file.empty() || tables.contains(spec.file.text);
  };
  if (!std::ranges::all_of(schema.nodes, is_given) ||
      !std::ranges::all_of(schema.links, is_given) ||
      !std::ranges::all_of(schema.events, is_given) || !is_given(schema.labels))
    return;
  GraphData graph;
  attempt([&] { graph = read_tables(schema, {}, tables, {}, context.quiet()); });
  if (graph.size() > 0) require_sound_graph(std::move(graph));
}

void read_schemas(std::string_view input) {
  const std::string_view written = take_part(input);
  std::map<std::string, Source> tables;
  std::vector<DraftTable> to_draft;
  for (const char* name : kTables) {
    if (input.empty()) break;
    to_draft.push_back({name, tables[name] = scratch_file(name, take_part(input))});
  }
  std::optional<SchemaFile> schema;
  attempt([&] { schema = parse_schema(written, "graph.toml"); });
  if (schema) read_schema(*schema, tables);

  std::string draft;
  Options options;
  attempt([&] { draft = draft_schema(to_draft, options, Context(1)); });
  if (!draft.empty()) read_schema(parse_schema(draft, "draft.toml"), tables);
}

}  // namespace
}  // namespace graphkeel

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  graphkeel::read_schemas({reinterpret_cast<const char*>(data), size});
  return 0;
}
