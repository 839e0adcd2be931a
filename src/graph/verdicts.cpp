#include "graph/verdicts.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

std::vector<Triple> saved_triples(const Tensors& saved, const GraphData& graph) {
  std::vector<Triple> links;
  if (saved.all().empty()) return links;
  const SharedArray<Pair> ends = saved.pairs("ends", graph.size(), graph.size());
  for (Id relation : saved.span<Id>("relations", std::ssize(ends))) {
    if (relation < 0 || relation >= std::ssize(graph.schema.relations))
      fail("A verdict names a relation that is not in the graph.");
    const auto [source, target] = ends[std::ssize(links)];
    links.push_back({source, relation, target});
  }
  std::ranges::sort(links);
  return links;
}

Tensors triple_tensors(std::span<const Triple> links) {
  Tensors saved;
  if (links.empty()) return saved;
  std::vector<Pair> ends;
  std::vector<Id> relations;
  for (const auto [source, relation, target] : links) {
    ends.push_back({source, target});
    relations.push_back(relation);
  }
  saved.set_pairs("ends", std::move(ends));
  saved.set("relations", std::move(relations));
  return saved;
}

}  // namespace

Verdicts Verdicts::from(const Tensors& saved, const GraphData& graph) {
  return {saved_triples(saved.under("true/"), graph), saved_triples(saved.under("false/"), graph)};
}

Tensors Verdicts::tensors() const {
  Tensors saved;
  saved.merge(triple_tensors(confirmed), "true/");
  saved.merge(triple_tensors(rejected), "false/");
  return saved;
}

std::string Verdicts::tally() const {
  return fmt::format("{} ({} false)", counted(size(), "verdict"),
                     with_commas(std::ssize(rejected)));
}

Triple canonical(const GraphData& graph, Triple link) {
  if (link.source > link.target && !graph.schema.relations[link.relation].oriented())
    std::swap(link.source, link.target);
  return link;
}

GraphData without_links(const GraphData& graph, std::span<const Triple> ascending) {
  std::vector<Id> rows = graph.link_rows();
  std::erase_if(
      rows, [&](Id row) { return std::ranges::binary_search(ascending, triple_at(graph, row)); });
  GraphData rest = graph;
  rest.links = graph.links.rows_at(rows);
  rest.hidden.clear();
  return rest;
}

}  // namespace graphkeel
