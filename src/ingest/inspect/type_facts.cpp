#include "ingest/inspect/type_facts.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "graph/triples.hpp"

namespace graphkeel {

nlohmann::json types_json(const GraphData& graph) {
  const Schema& schema = graph.schema;
  const std::vector<std::vector<Id>> members = nodes_by_type(graph);
  nlohmann::json facts;
  for (std::size_t type = 0; type < members.size(); ++type)
    facts["node_types"].push_back(
        {{"name", schema.node_types[type]}, {"nodes", members[type].size()}});
  std::vector<Index> sizes(schema.relations.size());
  std::vector<bool> weighted(sizes.size());
  for (Id row : graph.link_rows()) {
    ++sizes[graph.links.relation(row)];
    if (graph.links.weight(row) != 1) weighted[graph.links.relation(row)] = true;
  }
  const std::vector<double> returned = returned_shares(graph);
  for (std::size_t r = 0; r < sizes.size(); ++r) {
    const Relation& relation = schema.relations[r];
    facts["relations"].push_back({{"name", relation.name},
                                  {"source", schema.node_types[relation.source_type]},
                                  {"target", schema.node_types[relation.target_type]},
                                  {"links", sizes[r]},
                                  {"directed", relation.oriented()},
                                  {"symmetric", returned[r] >= kSymmetricShare},
                                  {"weighted", static_cast<bool>(weighted[r])},
                                  {"timed", graph.timed() && !relation.untimed}});
  }
  return facts;
}

std::string type_diagram(const GraphData& graph) {
  constexpr std::size_t kShown = 30;
  const nlohmann::json facts = types_json(graph);
  const auto box = [&](NodeType type) {
    return fmt::format("[{} {}]", graph.schema.node_types[type],
                       with_commas(facts["node_types"][type]["nodes"]));
  };
  const auto size_of = [&](Id r) { return facts["relations"][r]["links"].get<Index>(); };
  std::vector<Id> order = all_ids(std::ssize(graph.schema.relations));
  std::ranges::stable_sort(order, std::greater(), size_of);
  order.resize(std::min(order.size(), kShown));
  std::vector<std::vector<std::string>> rows;
  for (Id r : order) {
    const Relation& relation = graph.schema.relations[r];
    const nlohmann::json& own = facts["relations"][r];
    const std::string noun =
        fmt::format("{}{}", own["weighted"] ? "weighted " : "", own["timed"] ? "event" : "link");
    rows.push_back({box(relation.source_type),
                    fmt::format("--{}--{}", relation.name, relation.oriented() ? ">" : "-"),
                    box(relation.target_type),
                    counted(size_of(r), noun) +
                        (relation.oriented() && own["symmetric"] ? ", symmetric" : "")});
  }
  const Index more = std::ssize(graph.schema.relations) - std::ssize(order);
  return aligned(rows) +
         (more > 0 ? fmt::format("and {}\n", counted(more, "smaller relation")) : "");
}

}  // namespace graphkeel
