#include "ingest/graph/named_ends.hpp"

#include <set>

#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {
namespace {

using EndNames = std::array<std::string, 2>;

/// Of each relation. They are empty where the columns had none.
std::vector<EndNames> end_names(const GraphData& graph) {
  const ReadReport reading = reading_from_json(graph.reading);
  const LinkLayout& layout = reading.layout;
  const auto title = [&](Index column) {
    const bool named =
        column >= 0 && column < std::ssize(layout.header) && !is_digits(layout.header[column]);
    return named && (graph.schema.node_types.size() == 1 || graph.bipartite() ||
                     graph.schema.node_types == Schema::two_sided().node_types)
               ? layout.header[column]
               : "";
  };
  std::vector<EndNames> names;
  for (const Relation& relation : graph.schema.relations) {
    const auto own = reading.ends.find(relation.name);
    names.push_back(own != reading.ends.end()
                        ? own->second
                        : EndNames{title(layout.source), title(layout.target)});
  }
  return names;
}

/// The column of this name, or else one that is called as that or the type is, but for an "id".
std::optional<Index> column_of_end(const RowSource& table, const std::string& name,
                                   const std::string& type) {
  if (const auto column = is_digits(name) ? std::nullopt : column_called(table, name))
    return column;
  for (const Line& words : {stem_words(name), stem_words(type)}) {
    if (!words.empty() && std::ranges::count(table.header, words, stem_words) == 1)
      return std::ranges::find(table.header, words, stem_words) - table.header.begin();
  }
  return {};
}

}  // namespace

std::optional<NamedEnds> named_ends(const RowSource& table, const GraphData& graph) {
  // These two mean what they do in every answer, whatever they meant in training.
  if (column_called(table, "source") && column_called(table, "target")) return {};
  const std::vector<EndNames> names = end_names(graph);
  const Line& types = graph.schema.node_types;
  std::optional<NamedEnds> found;
  for (Id r = 0; r < std::ssize(names); ++r) {
    const Relation& relation = graph.schema.relations[r];
    const bool two_types = relation.source_type != relation.target_type;
    const auto source =
        column_of_end(table, names[r][0], two_types ? types[relation.source_type] : "");
    const auto target =
        column_of_end(table, names[r][1], two_types ? types[relation.target_type] : "");
    if (!source || !target || source == target) continue;
    if (found && (found->source != source || found->target != target)) return {};
    // Any relation may be asked about under these two names.
    const bool is_general = means(table.header[*source], Meaning::source);
    found = {*source, *target, found || is_general ? kNone : r};
  }
  return found;
}

Id type_named_by(const RowSource& table, Index column, const GraphData& graph) {
  if (means(table.title(column), Meaning::source) || means(table.title(column), Meaning::target))
    return kNone;
  const std::vector<EndNames> names = end_names(graph);
  std::set<Id> found;
  for (std::size_t r = 0; r < names.size(); ++r) {
    const Relation& relation = graph.schema.relations[r];
    for (const int side : {0, 1}) {
      const NodeType type = side == 0 ? relation.source_type : relation.target_type;
      if (column_of_end(table, names[r][side], graph.schema.node_types[type]) == column)
        found.insert(type);
    }
  }
  return found.size() == 1 ? *found.begin() : kNone;
}

Line names_of_ends(const GraphData& graph) {
  Line all;
  for (const EndNames& names : end_names(graph)) all.insert(all.end(), names.begin(), names.end());
  return all;
}

}  // namespace graphkeel
