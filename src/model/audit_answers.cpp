// The links, nodes and labels that deserve a second look, most suspect first.
#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "graph/link_lists.hpp"
#include "graph/pair_view.hpp"
#include "model/evidence.hpp"
#include "model/label_answers.hpp"
#include "model/triple_answers.hpp"

namespace graphkeel {
namespace {

/// The positions of the `top` lowest values (0 for all), lowest first.
std::vector<Id> lowest_first(std::span<const float> trust, Index top) {
  std::vector<Id> order = all_ids(std::ssize(trust));
  std::ranges::stable_sort(order, {}, [&](Id i) { return trust[i]; });
  if (top > 0 && top < std::ssize(order)) order.resize(top);
  return order;
}

Column picked_numbers(std::string name, const std::vector<float>& values,
                      std::span<const Id> order) {
  std::vector<double> chosen;
  for (Id i : order) chosen.push_back(as_printed(values[i]));
  return {std::move(name), std::move(chosen)};
}

/// With an entry for each of `rows`.
LinkAudit audit_of(const ModelData& model, std::span<const Id> rows) {
  const auto* auditor = model.predictor->as<LinkAuditor>();
  if (auditor == nullptr) {
    fail<UsageError>(
        "This method learns no trust in its links, so it cannot audit them. Fit with --method "
        "keel.");
  }
  const LinkAudit audit = auditor->audit(model.context);
  if (!model.graph->heterogeneous()) return audit.at(rows);
  return audit.at(picked(pair_places(*model.graph), rows));
}

Table suspect_links(const ModelData& model, const AuditQuery& query) {
  const GraphData& graph = *model.graph;
  const std::vector<Id> rows = distinct_rows(graph);
  const LinkAudit audit = audit_of(model, rows);
  const std::vector<Id> order = lowest_first(audit.trust, query.top);
  std::vector<ScoredPair> links;
  std::vector<Id> relations;
  for (Id link : order) {
    const auto [source, relation, target] = triple_at(graph, rows[link]);
    links.push_back({{source, target}, audit.trust[link]});
    relations.push_back(relation);
  }
  Table table{{id_column("source", graph.nodes, links, &Pair::first),
               id_column("target", graph.nodes, links, &Pair::second), score_column("trust", links),
               picked_numbers("affinity", audit.affinity, order),
               picked_numbers("popularity", audit.popularity, order)}};
  if (graph.typed())
    table.columns.insert(table.columns.begin() + 1, relation_column(graph, relations));
  if (query.explain) add_evidence(table, graph, pairs_of(links));
  return table;
}

/// A node's trust is the mean affinity of its links, since a spammer's popularity is its own doing.
Table suspect_nodes(const ModelData& model, const AuditQuery& query) {
  constexpr float kPriorLinks = 5;  // mixed in, so that one odd link does not outrank a hundred
  const GraphData& graph = *model.graph;
  const std::vector<Id> rows = distinct_rows(graph);
  const LinkAudit audit = audit_of(model, rows);
  const auto usual =
      static_cast<float>(std::accumulate(audit.affinity.begin(), audit.affinity.end(), 0.0) /
                         static_cast<double>(rows.size()));
  std::vector<float> trust(graph.size(), kPriorLinks * usual);
  std::vector<Index> links(graph.size());
  std::vector<Index> suspect(graph.size());
  for (Index link = 0; link < std::ssize(rows); ++link) {
    const auto [a, b] = graph.links.ends[rows[link]];
    for (Id end : {a, b}) {
      trust[end] += audit.affinity[link];
      ++links[end];
      suspect[end] += audit.trust[link] < 0.5F ? 1 : 0;
    }
  }
  for (Id node = 0; node < graph.size(); ++node)
    trust[node] /= kPriorLinks + static_cast<float>(links[node]);
  const std::vector<Id> order = lowest_first(trust, query.top);
  return {{{"node", graph.nodes.text_of(order)},
           picked_numbers("trust", trust, order),
           {"links", picked(links, order)},
           {"suspect_links", picked(suspect, order)}}};
}

/// A label's trust is the probability that the model gives it.
Table suspect_labels(const ModelData& model, const AuditQuery& query) {
  const GraphData& graph = *model.graph;
  if (graph.has_quantity())
    fail<UsageError>("--labels audits classes, and this model's labels are numbers.");
  const Matrix probabilities = first_stage_probabilities(model);
  const std::vector<Pair> given = graph.labels.of_node.cells();
  std::vector<float> trust;
  for (const auto [node, label] : given) trust.push_back(probabilities(node, label));
  std::vector<ScoredPair> labels;
  std::vector<ScoredPair> predicted;
  for (Id i : lowest_first(trust, query.top)) {
    labels.push_back({given[i], trust[i]});
    const Id node = given[i].first;
    const Scored best = best_of(std::span(probabilities.row(node), probabilities.cols()), 1)[0];
    predicted.push_back({{node, best.id}, best.score});
  }
  return {{id_column("node", graph.nodes, labels, &Pair::first),
           id_column("label", graph.labels.names, labels, &Pair::second),
           score_column("trust", labels),
           id_column("predicted", graph.labels.names, predicted, &Pair::second),
           score_column("probability", predicted)}};
}

}  // namespace

Table Model::audit(const AuditQuery& query) const {
  if (query.top < 0) fail<UsageError>("--top must be at least 1.");
  if (query.subject == AuditQuery::Subject::links) return suspect_links(*data_, query);
  if (query.explain)
    fail<UsageError>("--explain is about links, so it takes neither --nodes nor --labels.");
  return query.subject == AuditQuery::Subject::nodes ? suspect_nodes(*data_, query)
                                                     : suspect_labels(*data_, query);
}

}  // namespace graphkeel
