#include "graph/triples.hpp"

#include <algorithm>
#include <numeric>

namespace graphkeel {

Step step_from(const Schema& schema, Id relation, LinkEnd end) {
  return 2 * relation + (end == LinkEnd::target && schema.relations[relation].oriented() ? 1 : 0);
}

Step step_back(const Schema& schema, Step step) {
  return step_from(schema, relation_in(step),
                   is_incoming(step) ? LinkEnd::source : LinkEnd::target);
}

NodeType type_before(const Schema& schema, Step step) {
  const Relation& relation = schema.relations[relation_in(step)];
  return is_incoming(step) ? relation.target_type : relation.source_type;
}

NodeType type_after(const Schema& schema, Step step) {
  return type_before(schema, step_back(schema, step));
}

Array<Step> steps_of(const Schema& schema) {
  Array<Step> steps = all_ids(2 * std::ssize(schema.relations));
  std::erase_if(steps, [&](Step step) {
    return is_incoming(step) && !schema.relations[relation_in(step)].oriented();
  });
  return steps;
}

Triple triple_at(const GraphData& graph, Index row) {
  const Pair ends = graph.links.ends[row];
  const bool turned = graph.type_of(ends.first) != graph.relation_of(row).source_type;
  return {turned ? ends.second : ends.first, graph.links.relation(row),
          turned ? ends.first : ends.second};
}

Array<Triple> triples_at(const GraphData& graph, std::span<const Id> rows) {
  Array<Triple> triples;
  for (Id row : rows) triples.push_back(triple_at(graph, row));
  std::ranges::sort(triples);
  triples.erase(std::unique(triples.begin(), triples.end()), triples.end());
  return triples;
}

Array<Triple> distinct_links(const GraphData& graph, Array<Triple> triples) {
  std::erase_if(triples, [&](Triple& triple) {
    const Relation& relation = graph.schema.relations[triple.relation];
    if (!relation.oriented() && triple.source > triple.target)
      std::swap(triple.source, triple.target);
    return triple.source == triple.target || graph.type_of(triple.source) != relation.source_type ||
           graph.type_of(triple.target) != relation.target_type;
  });
  std::ranges::sort(triples);
  triples.erase(std::unique(triples.begin(), triples.end()), triples.end());
  return triples;
}

Array<Id> rows_of(const GraphData& graph, Triple triple) {
  const bool oriented = graph.schema.relations[triple.relation].oriented();
  Array<Id> rows;
  for (auto [row, last] = graph.links.rows_between({triple.source, triple.target}); row < last;
       ++row) {
    const Triple found = triple_at(graph, row);
    if (graph.shows(row) && (oriented ? found == triple : found.relation == triple.relation))
      rows.push_back(row);
  }
  return rows;
}

Array<double> returned_shares(const GraphData& graph) {
  const LinkTable& links = graph.links;
  Array<double> returned(graph.schema.relations.size());
  Array<double> counts(returned.size());
  Id last = kNone;
  for (Id row : graph.link_rows()) {
    const bool alike = last != kNone && links.relation(last) == links.relation(row);
    if (!alike || links.ends[last] != links.ends[row]) ++counts[links.relation(row)];
    if (alike && links.ends[last] == reversed(links.ends[row])) returned[links.relation(row)] += 2;
    last = row;
  }
  for (std::size_t r = 0; r < returned.size(); ++r)
    returned[r] = graph.schema.relations[r].oriented() ? returned[r] / std::max(counts[r], 1.0) : 1;
  return returned;
}

AnswerLists::AnswerLists(const GraphData& graph)
    : AnswerLists(graph, [&] {
        Array<Triple> triples;
        triples.reserve(graph.links.size());
        for (Index row = 0; row < graph.links.size(); ++row) {
          if (graph.shows(row)) triples.push_back(triple_at(graph, row));
        }
        return triples;
      }()) {}

AnswerLists::AnswerLists(const GraphData& graph, std::span<const Triple> triples)
    : firsts_(graph.size() + 1) {
  // Sorted by counting the nodes that ask, and then each node's few entries on their own.
  Array<Index> next(graph.size() + 1);
  for (const Triple triple : triples) {
    ++next[triple.source + 1];
    ++next[triple.target + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  Array<Index> entries(next.back());  // the step, above the answer
  for (const auto [source, relation, target] : triples) {
    entries[next[source]++] =
        Index{step_from(graph.schema, relation, LinkEnd::source)} << 32 | target;
    entries[next[target]++] =
        Index{step_from(graph.schema, relation, LinkEnd::target)} << 32 | source;
  }
  answers_.reserve(entries.size());
  for (Id node = 0; node < graph.size(); ++node) {
    const auto first = entries.begin() + (node > 0 ? next[node - 1] : 0);
    std::sort(first, entries.begin() + next[node]);
    for (const Index entry : std::span(first, std::unique(first, entries.begin() + next[node]))) {
      const LinkQuery query = {node, static_cast<Step>(entry >> 32)};
      if (queries_.empty() || queries_.back() != query) {
        queries_.push_back(query);
        starts_.push_back(std::ssize(answers_));
      }
      answers_.push_back(static_cast<Id>(entry));
    }
    firsts_[node + 1] = size();
  }
  starts_.push_back(std::ssize(answers_));
}

Csr AnswerLists::of_step(Step step) const {
  Csr links;
  links.cols = std::ssize(firsts_) - 1;
  for (Id node = 0; node < links.cols; ++node) {
    for (Id other : answers({node, step})) links.add(other, 1);
    links.end_row();
  }
  return links;
}

GraphData relation_view(const GraphData& graph, Id relation) {
  const Relation& own = graph.schema.relations[relation];
  Array<Id> rows = graph.link_rows();
  std::erase_if(rows, [&](Id row) { return graph.links.relation(row) != relation; });
  GraphData view{
      .nodes = graph.nodes, .links = graph.links.rows_at(rows), .reading = graph.reading};
  view.links.relations = {};
  if (own.untimed) view.links.times = {};
  if (std::ranges::count(view.links.weights, 1.0F) == view.links.size()) view.links.weights = {};
  view.attributes.values = view.labels.of_node = Csr::from_cells(graph.size(), 0, {});
  if (own.source_type != own.target_type) {
    Array<NodeType> sides(graph.size());
    for (Id node = 0; node < graph.size(); ++node)
      sides[node] = graph.type_of(node) == own.target_type ? 1 : 0;
    view.node_type = std::move(sides);
    view.schema = Schema::two_sided();
  }
  view.schema.relations[0].directed = own.directed;
  return view;
}

}  // namespace graphkeel
