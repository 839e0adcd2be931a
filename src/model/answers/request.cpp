#include "model/answers/request.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "graph/overlay.hpp"
#include "ingest/graph/typed_rows.hpp"

namespace graphkeel {
namespace {

using Subject = Request::Subject;

/// Rows of triples may have open ends, and so take the options of a search.
void check_query(const Query& query, bool of_triples) {
  const bool open_rows = of_triples && query.pairs;
  if (query.top < 0 || query.per_node < 0)
    fail<UsageError>("--top and --per-node must be at least 1.");
  if (int{query.pairs.has_value()} + int{query.top > 0 && !open_rows} + int{query.per_node > 0} !=
      1) {
    fail<UsageError>("Ask with one of --pairs, --top and --per-node.");
  }
  if (query.pairs && (query.node || (query.candidates && !open_rows))) {
    fail<UsageError>("--pairs answers every row, so it takes neither --node nor --candidates.");
  }
  if (query.pairs && (query.nodes || (query.exclude && !open_rows))) {
    fail<UsageError>("--pairs answers every row, so it takes neither --nodes nor --exclude.");
  }
  if (query.pairs && (query.incoming || (query.include_known && !open_rows))) {
    fail<UsageError>(
        "--pairs answers every row as it stands, so it takes neither --incoming nor "
        "--include-known.");
  }
  if (!(query.missing_share > 0 && query.missing_share < 1)) {
    fail<UsageError>("--missing-share must be above 0 and below 1, not {}.", query.missing_share);
  }
  if (!(query.popularity >= 0 && query.popularity <= 10)) {
    fail<UsageError>("--popularity must be between 0 and 10, not {}.", query.popularity);
  }
}

/// The one type that all of a query's askers have, and likewise its answers; or kNone.
struct EndTypes {
  Id asker;
  Id answer;
};

/// `asker` is the type of a node that is known to ask, or kNone.
EndTypes end_types(const Query& query, const GraphData& graph, Id asker) {
  const Id relation = query.relation ? require_relation(graph, *query.relation) : kNone;
  std::set<Id> askers;
  std::set<Id> answers;
  for (Id r = 0; r < std::ssize(graph.schema.relations); ++r) {
    const Relation& each = graph.schema.relations[r];
    auto [from, to] = std::pair(each.source_type, each.target_type);
    if (asker == kNone || graph.typed() ? query.incoming : asker != from) std::swap(from, to);
    if ((relation != kNone && r != relation) || (asker != kNone && asker != from)) continue;
    askers.insert(from);
    answers.insert(to);
  }
  const auto only = [](const std::set<Id>& types) {
    return types.size() == 1 ? *types.begin() : kNone;
  };
  return {only(askers), only(answers)};
}

Array<Triple> rows_of_query(const Query& query, const GraphData& graph, Subject subject,
                            UnknownIds* unknown) {
  if (subject == Subject::links && graph.typed()) {
    return read_triples(*query.pairs, graph,
                        query.relation ? require_relation(graph, *query.relation) : kNone, unknown);
  }
  Array<Triple> rows;
  const NameKind second = subject == Subject::links ? NameKind::node : NameKind::attribute;
  for (const auto [a, b] : read_pairs(*query.pairs, graph, second, unknown))
    rows.push_back({a, 0, b});
  return rows;
}

/// Each node once, where it first stood.
void keep_distinct(Array<Id>& nodes) {
  std::unordered_set<Id> seen;
  std::erase_if(nodes, [&](Id node) { return !seen.insert(node).second; });
}

}  // namespace

void Exclusions::add(Pair link, bool oriented) {
  add_for(link.first, LinkEnd::source, link.second);
  add_for(link.second, LinkEnd::target, link.first);
  if (!oriented) add(reversed(link), true);
}

void Exclusions::add_for(Id asker, LinkEnd role, Id answer) {
  of_[static_cast<int>(role)][asker].push_back(answer);
}

Array<Id> Exclusions::of(Id asker, LinkEnd role) const {
  const auto& lists = of_[static_cast<int>(role)];
  const auto found = lists.find(asker);
  return found == lists.end() ? Array<Id>() : found->second;
}

void exclude_settled(const ModelData& model, Exclusions& excluded) {
  const GraphView& graph = *model.graph;
  for (const auto [source, relation, target] : model.verdicts.rejected)
    excluded.add({source, target}, graph.one_way());
  if (graph.overlay() == nullptr) return;
  for (const Pair link : graph.overlay()->links.ends) {
    for (const auto [asker, answer] : {link, reversed(link)}) {
      if (graph.is_guest(asker)) continue;
      for (const LinkEnd role : {LinkEnd::source, LinkEnd::target}) {
        if (!graph.one_way() || (role == LinkEnd::source) == (asker == link.first))
          excluded.add_for(asker, role, answer);
      }
    }
  }
}

Array<Id> named_nodes(const std::optional<std::string>& node, const std::optional<Source>& nodes,
                      const GraphData& graph, Id type, Unknown rule, UnknownIds& unknown) {
  if (node && nodes) fail<UsageError>("Give --node or --nodes, not both.");
  UnknownIds skipped;
  UnknownIds* others =
      rule == Unknown::error ? nullptr : (rule == Unknown::skip ? &skipped : &unknown);
  // What is skipped needs no type.
  if (rule == Unknown::skip && type == kNone) skipped.takes_any = true;
  Array<Id> ids = node ? Array{read_node(*node, graph, type, others)}
                       : read_ids(*nodes, graph, NameKind::node, type, others);
  if (rule == Unknown::skip) std::erase_if(ids, [&](Id id) { return id >= graph.size(); });
  return ids;
}

Request::Request(const Query& asked, const ModelData& model, Subject subject)
    : query(asked), part(model.part) {
  const GraphData& graph = *model.graph;
  const bool of_links = subject == Subject::links;
  check_query(query, of_links && graph.typed());
  if (query.exclude && subject == Subject::attributes)
    fail<UsageError>("--exclude is about nodes. Give the attributes to keep with --candidates.");
  names_nodes = query.node || query.nodes;
  if (query.pairs) {
    UnknownIds skipped{.takes_any = true};
    rows = rows_of_query(query, graph, subject,
                         query.unknown == Unknown::error
                             ? nullptr
                             : (query.unknown == Unknown::skip ? &skipped : &unknown));
    std::erase_if(rows, [&](Triple row) {
      return query.unknown == Unknown::skip &&
             std::max(row.source, of_links ? row.target : kNone) >= graph.size();
    });
    if (!part.is_whole()) rows = picked(rows, part.among(std::ssize(rows)));
  } else if (names_nodes) {
    nodes = named_nodes(query.node, query.nodes, graph,
                        of_links ? end_types(query, graph, kNone).asker : kNone, query.unknown,
                        unknown);
    keep_distinct(nodes);
  } else {
    nodes = all_ids(graph.size(), of_links && model.has_new_events ? 0 : model.first_asked);
  }
  if (query.top > 0 && !query.pairs && !names_nodes) part.require_whole();

  const auto type_of = [&](Id node) -> Id {
    return node < graph.size() || graph.node_type.empty() ? graph.type_of(node)
                                                          : unknown.types[node - graph.size()];
  };
  const bool is_one_type =
      names_nodes && !nodes.empty() &&
      std::ranges::all_of(nodes, [&](Id node) { return type_of(node) == type_of(nodes[0]); });
  const Id asker = is_one_type ? type_of(nodes[0]) : kNone;
  const Id answer = of_links ? end_types(query, graph, asker).answer : asker;
  if (subject == Subject::attributes) {
    if (query.candidates) allowed.resize(graph.attributes.count());
    if (query.candidates) candidates = read_ids(*query.candidates, graph, NameKind::attribute);
  } else if (query.candidates) {
    candidates = named_nodes({}, query.candidates, graph, answer, query.unknown, unknown);
    allowed.resize(graph.size() + unknown.names.size());
  } else if (unknown.names.size() > 0 && (!graph.bipartite() || !of_links) &&
             (!query.pairs || graph.typed())) {
    allowed.assign(graph.size(), 1);  // one unknown node is no answer for another
    allowed.resize(graph.size() + unknown.names.size());
  }
  for (Id id : candidates) allowed[id] = 1;
  if (!query.exclude) return;

  GraphData named{.nodes = graph.nodes.followed_by(unknown.names),
                  .schema = graph.schema,
                  .node_type = with_more_types(graph.node_type, unknown.types),
                  .reading = graph.reading};
  named.attributes.names = graph.attributes.names;
  const ExcludedRows left_out = read_excluded(*query.exclude, named, answer);
  if (left_out.unknown > 0 && left_out.nodes.empty() && left_out.pairs.empty())
    model.context.note("--exclude names no node that the model has.");
  if (!left_out.nodes.empty() && allowed.empty()) allowed.assign(named.size(), 1);
  for (Id node : left_out.nodes) allowed[node] = 0;
  for (const Pair link : left_out.pairs)
    excluded.add(link, of_links && (graph.one_way() || graph.heterogeneous()));
}

}  // namespace graphkeel
