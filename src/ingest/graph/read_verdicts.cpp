#include "ingest/graph/read_verdicts.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "ingest/graph/named_ends.hpp"
#include "ingest/graph/open_input.hpp"
#include "ingest/graph/typed_rows.hpp"

namespace graphkeel {
namespace {

constexpr const char* kVerdictColumn = "verdict";

/// Finds the link that a row speaks of.
class LinkFinder {
 public:
  LinkFinder(const GraphData& graph, std::span<const Triple> left_out)
      : graph_(graph), left_out_(left_out), prefixed_(has_type_prefixes(graph)) {}

  bool is_node(std::string_view id) const {
    return std::ranges::any_of(all_ids(std::ssize(graph_.schema.node_types)), [&](Id type) {
      return node(id, static_cast<NodeType>(type)) != kNone;
    });
  }

  bool was_left_out(Triple link) const { return std::ranges::binary_search(left_out_, link); }

  /// An empty `relation` is any. Throws unless there is exactly one.
  Triple require(std::string_view source, std::string_view relation,
                 std::string_view target) const {
    for (const std::string_view id : {source, target}) {
      if (id.empty()) fail("the link lacks an end.");
      if (!is_node(id)) graph_.nodes.require(id, "node");
    }
    const Array<Id> relations = relation.empty() ? all_ids(std::ssize(graph_.schema.relations))
                                                 : Array{require_relation(graph_, relation)};
    const Array<Triple> found = links(source, relations, target);
    if (found.size() == 1) return found[0];
    if (found.size() > 1) {
      Line names;
      for (const Triple link : found) names.push_back(graph_.schema.relations[link.relation].name);
      fail("{} and {} are linked by {}. Write source,relation,target,verdict.", excerpt(source),
           excerpt(target), excerpts(names));
    }
    fail("there is no link{} from {} to {}{}.", relation.empty() ? "" : " " + excerpt(relation),
         excerpt(source), excerpt(target),
         links(target, relations, source).empty() ? "" : ", only one the other way");
  }

 private:
  /// An id needs no prefix, and may have the apostrophe that keeps it text in a spreadsheet.
  Id node(std::string_view id, NodeType type) const {
    Id found = graph_.nodes.find(id);
    if (found == kNone && prefixed_)
      found =
          graph_.nodes.find(fmt::format("{}{}{}", graph_.schema.node_types[type], kTypeMark, id));
    if (found == kNone && id.starts_with('\'')) found = graph_.nodes.find(id.substr(1));
    return found != kNone && graph_.type_of(found) == type ? found : kNone;
  }

  Array<Triple> links(std::string_view source, std::span<const Id> relations,
                      std::string_view target) const {
    Array<Triple> found;
    for (Id r : relations) {
      const Relation& relation = graph_.schema.relations[r];
      Triple link = {node(source, relation.source_type), r, node(target, relation.target_type)};
      // Ends of two types tell by themselves which is the source.
      if (std::min(link.source, link.target) == kNone)
        link = {node(target, relation.source_type), r, node(source, relation.target_type)};
      if (std::min(link.source, link.target) == kNone) continue;
      link = canonical(graph_, link);
      if (was_left_out(link) || !rows_of(graph_, link).empty()) found.push_back(link);
    }
    return found;
  }

  const GraphData& graph_;
  std::span<const Triple> left_out_;
  bool prefixed_;
};

struct VerdictColumns {
  Index source;
  Index target;
  std::optional<Index> relation;
  Index verdict;
};

/// Under another name, a column of yes and no could as well mark the false links.
VerdictColumns verdict_columns(RowSource& table, const GraphData& graph) {
  if (table.header.empty() && !table.sample.empty() &&
      std::ranges::count(table.sample[0], kVerdictColumn, lower_case) > 0)
    table.header = table.sample[0];
  const char* form = graph.typed() ? "source,relation,target,verdict" : "source,target,verdict";
  if (table.header.empty()) {
    if (table.width == 3) return {0, 1, {}, 2};
    if (table.width == 4 && graph.typed()) return {0, 2, 1, 3};
    fail("{} has {} and no header. Write {}.", table.name, counted(table.width, "column"), form);
  }
  const auto verdict = column_called(table, kVerdictColumn);
  if (!verdict) {
    fail("{} has no column called 'verdict', only {}. Write {}, with true or false for each link.",
         table.name, excerpts(table.header, 8), form);
  }
  Array<Index> rest = table.filled_columns();
  std::erase_if(rest, [&](Index j) { return j == *verdict || is_index_column(table, j); });
  const auto relation =
      graph.typed() ? column_meaning(table, rest, Meaning::relation) : std::nullopt;
  if (relation) std::erase(rest, *relation);
  if (const auto named = named_ends(table, graph))
    return {named->source, named->target, relation, *verdict};
  const auto source = column_meaning(table, rest, Meaning::source);
  const auto target = column_meaning(table, rest, Meaning::target);
  if (source && target) return {*source, *target, relation, *verdict};
  if (rest.size() < 2)
    fail("{} lacks a column for each end of a link. Write {}.", table.name, form);
  return {rest[0], rest[1], relation, *verdict};
}

}  // namespace

Verdicts read_verdicts(const Source& source, const GraphData& graph,
                       std::span<const Triple> left_out, const Context& context) {
  const LinkFinder finder(graph, left_out);
  RowSource table = open_input(source, Role::pairs, ReadOptions(), [&](std::string_view id) {
                      return finder.is_node(id);
                    }).table;
  if (std::holds_alternative<Table>(source)) table.name = "The verdicts table";
  const VerdictColumns columns = verdict_columns(table, graph);

  std::map<Triple, std::pair<bool, Index>> said;  // the verdict, and its line
  Index blank = 0;
  std::string buffers[4];
  table.scan([&](const Row& row) {
    const std::string_view text = row[columns.verdict].spelled(buffers[0]);
    if (lower_case(text) == kVerdictColumn) return;  // the header of a file that was appended
    if (is_missing_mark(text)) {
      ++blank;
      return;
    }
    const std::optional<bool> is_true = flag_value(text);
    if (!is_true)
      table.fail_at(row, "{} is no verdict. Write true or false, yes or no, or 1 or 0.",
                    excerpt(text));
    const std::string_view from = row[columns.source].spelled(buffers[1]);
    const std::string_view to = row[columns.target].spelled(buffers[2]);
    const std::string_view relation =
        columns.relation ? row[*columns.relation].spelled(buffers[3]) : "";
    const Triple link = table.citing(row, [&] { return finder.require(from, relation, to); });
    if (*is_true && finder.was_left_out(link))
      table.fail_at(row, "this model was fitted without the link from {} to {}, as it was false.",
                    excerpt(from), excerpt(to));
    const auto [earlier, line] = said.try_emplace(link, *is_true, row.line).first->second;
    if (earlier != *is_true)
      table.fail_at(row, "the link from {} to {} is {} here, but {} in {} {}.", excerpt(from),
                    excerpt(to), *is_true, earlier, table.unit, line);
  });

  Verdicts verdicts;
  for (const auto& [link, verdict] : said) {
    if (!finder.was_left_out(link))
      (verdict.first ? verdicts.confirmed : verdicts.rejected).push_back(link);
  }
  if (blank > 0)
    context.note(
        fmt::format("Skipped {} of {} with no verdict.", counted(blank, "row"), table.name));
  if (const Index gone = std::ssize(said) - verdicts.size(); gone > 0)
    context.note(fmt::format("The model was fitted without {}, which cannot teach it again.",
                             counted(gone, "false link")));
  return verdicts;
}

}  // namespace graphkeel
