#include "graph/verdicts.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

Array<Triple> saved_triples(const Tensors& saved, const GraphData& graph) {
  Array<Triple> links;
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
  Array<Pair> ends;
  Array<Id> relations;
  for (const auto [source, relation, target] : links) {
    ends.push_back({source, target});
    relations.push_back(relation);
  }
  saved.set_pairs("ends", std::move(ends));
  saved.set("relations", std::move(relations));
  return saved;
}

Verdicts::ById saved_by_id(const Tensors& saved) {
  Verdicts::ById verdicts;
  if (saved.all().empty()) return verdicts;
  const std::string text = saved.text("bytes");
  const auto is_true = saved.span<std::uint8_t>("is_true");
  auto length = saved.span<Index>("lengths", 3 * std::ssize(is_true)).begin();
  std::string_view rest = text;
  for (const std::uint8_t verdict : is_true) {
    Verdicts::ById::key_type ids;
    for (std::string& id : ids) {
      if (*length < 0 || *length > std::ssize(rest)) fail("A verdict's ids are out of range.");
      id = rest.substr(0, *length++);
      rest.remove_prefix(id.size());
    }
    verdicts[ids] = verdict != 0;
  }
  return verdicts;
}

Tensors by_id_tensors(const Verdicts::ById& verdicts) {
  Tensors saved;
  if (verdicts.empty()) return saved;
  std::string text;
  Array<Index> lengths;
  Array<std::uint8_t> is_true;
  for (const auto& [ids, verdict] : verdicts) {
    for (const std::string& id : ids) {
      text += id;
      lengths.push_back(std::ssize(id));
    }
    is_true.push_back(verdict ? 1 : 0);
  }
  saved.set_text("bytes", text);
  saved.set("lengths", std::move(lengths));
  saved.set("is_true", std::move(is_true));
  return saved;
}

/// A link without a direction is listed both ways, since a later graph may give it one.
Verdicts::ById by_id(const Verdicts& verdicts, const GraphData& graph) {
  Verdicts::ById all = verdicts.unmatched;
  for (const bool is_true : {false, true}) {
    for (const Triple link : is_true ? verdicts.confirmed : verdicts.rejected) {
      const Relation& relation = graph.schema.relations[link.relation];
      const std::string source(graph.nodes[link.source]);
      const std::string target(graph.nodes[link.target]);
      all[{source, relation.name, target}] = is_true;
      if (!relation.oriented()) all[{target, relation.name, source}] = is_true;
    }
  }
  return all;
}

Verdicts listed(const std::map<Triple, bool>& is_true, Verdicts::ById unmatched) {
  Verdicts verdicts{{}, {}, std::move(unmatched)};
  for (const auto& [link, verdict] : is_true)
    (verdict ? verdicts.confirmed : verdicts.rejected).push_back(link);
  return verdicts;
}

}  // namespace

Verdicts Verdicts::from(const Tensors& saved, const GraphData& graph) {
  return {saved_triples(saved.under("true/"), graph), saved_triples(saved.under("false/"), graph),
          saved_by_id(saved.under("unmatched/"))};
}

Tensors Verdicts::tensors() const {
  Tensors saved;
  saved.merge(triple_tensors(confirmed), "true/");
  saved.merge(triple_tensors(rejected), "false/");
  saved.merge(by_id_tensors(unmatched), "unmatched/");
  return saved;
}

Verdicts Verdicts::carried_to(const GraphData& graph, const GraphData& old) const {
  const std::vector<Relation>& relations = graph.schema.relations;
  std::map<Triple, bool> is_true;
  ById left;
  for (const auto& [ids, verdict] : by_id(*this, old)) {
    const auto relation = std::ranges::find(relations, ids[1], &Relation::name);
    const Triple link = {graph.nodes.find(ids[0]), static_cast<Id>(relation - relations.begin()),
                         graph.nodes.find(ids[2])};
    if (relation == relations.end() || link.source == kNone || link.target == kNone) {
      left[ids] = verdict;
    } else {
      is_true[canonical(graph, link)] |= verdict;  // two directions may have become one link
    }
  }
  return listed(is_true, std::move(left));
}

Verdicts Verdicts::updated_by(const Verdicts& newer) const {
  std::map<Triple, bool> is_true;
  for (const Verdicts* each : {this, &newer}) {
    for (const Triple link : each->confirmed) is_true[link] = true;
    for (const Triple link : each->rejected) is_true[link] = false;
  }
  return listed(is_true, unmatched);
}

Verdicts Verdicts::within(const GraphData& graph) const {
  Verdicts present{confirmed, rejected};
  for (Array<Triple>* links : {&present.confirmed, &present.rejected})
    std::erase_if(*links, [&](Triple link) { return rows_of(graph, link).empty(); });
  return present;
}

std::string Verdicts::tally() const {
  return fmt::format("{} ({} false)", counted(size(), "verdict"),
                     with_commas(std::ssize(rejected)));
}

Triple canonical(const GraphData& graph, Triple link) {
  const Relation& relation = graph.schema.relations[link.relation];
  if (relation.oriented() ? graph.type_of(link.source) != relation.source_type
                          : link.source > link.target)
    std::swap(link.source, link.target);
  return link;
}

GraphData without_links(const GraphData& graph, std::span<const Triple> ascending) {
  Array<Id> rows = graph.link_rows();
  std::erase_if(
      rows, [&](Id row) { return std::ranges::binary_search(ascending, triple_at(graph, row)); });
  GraphData rest = graph;
  rest.links = graph.links.rows_at(rows);
  rest.hidden.clear();
  return rest;
}

}  // namespace graphkeel
