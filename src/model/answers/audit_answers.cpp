// The links, nodes and labels that deserve a second look, most suspect first.
#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "ingest/graph/read_verdicts.hpp"
#include "labels/label_audit.hpp"
#include "model/added_nodes.hpp"
#include "model/answers/answers.hpp"
#include "model/answers/evidence.hpp"
#include "model/answers/label_answers.hpp"
#include "model/answers/link_output.hpp"
#include "model/answers/link_trust.hpp"
#include "model/answers/ranking.hpp"

namespace graphkeel {
namespace {

AnswerTable suspect_links(const ModelData& model, const LinkTrust& trust, const AuditQuery& query) {
  const GraphView& graph = *model.graph;
  const Array<Id>& rows = trust.rows();
  const LinkAudit& audit = trust.audit();
  const Array<Id> order =
      query.ask > 0 ? trust.most_instructive(query.ask) : trust.most_suspect(query.top);
  Array<ScoredPair> links;
  Array<Id> relations;
  for (Id link : order) {
    const auto [source, relation, target] = triple_at(graph, rows[link]);
    links.push_back({{source, target}, audit.trust[link]});
    relations.push_back(relation);
  }
  AnswerTable table{{id_column("source", graph.nodes, links, &Pair::first),
                     id_column("target", graph.nodes, links, &Pair::second)}};
  if (query.ask > 0) {  // without a score that could sway the reviewer
    table.columns.push_back({"verdict", std::vector<std::string>(order.size())});
  } else {
    table.columns.push_back(score_column("trust", links));
    table.columns.push_back({"affinity", picked(audit.affinity, order)});
    table.columns.push_back({"popularity", picked(audit.popularity, order)});
  }
  if (graph.typed())
    table.columns.insert(table.columns.begin() + 1, relation_column(graph, relations));
  if (query.explain) add_evidence(table, model, pairs_of(links));
  return table;
}

/// A node's trust is the mean affinity of its links, since a spammer's popularity is its own doing.
/// Verdicts teach what popularity means, so after them it is the mean trust.
AnswerTable suspect_nodes(const ModelData& model, const LinkTrust& of_links,
                          const AuditQuery& query) {
  constexpr float kPriorLinks = 5;  // mixed in, so that one odd link does not outrank a hundred
  const GraphData& graph = *model.graph;
  const Array<Id>& rows = of_links.rows();
  const LinkAudit& audit = of_links.audit();
  const Array<float>& support = of_links.learned() ? audit.trust : audit.affinity;
  const auto usual = static_cast<float>(std::accumulate(support.begin(), support.end(), 0.0) /
                                        static_cast<double>(rows.size()));
  Array<float> trust(graph.size(), kPriorLinks * usual);
  Array<Index> links(graph.size());
  Array<Index> suspect(graph.size());
  for (Index link = 0; link < std::ssize(rows); ++link) {
    const auto [a, b] = graph.links.ends[rows[link]];
    for (Id end : {a, b}) {
      trust[end] += support[link];
      ++links[end];
      suspect[end] += audit.trust[link] < 0.5F ? 1 : 0;
    }
  }
  for (Id node = 0; node < graph.size(); ++node)
    trust[node] /= kPriorLinks + static_cast<float>(links[node]);
  const Array<Id> order = lowest_first(trust, query.top);
  return {{{"node", NamedCells{graph.nodes, order}},
           {"trust", picked(trust, order)},
           {"links", picked(links, order)},
           {"suspect_links", picked(suspect, order)}}};
}

/// A label's trust is its probability out of fold.
AnswerTable suspect_labels(const ModelData& model, const AuditQuery& query) {
  const GraphData& graph = *model.graph;
  if (graph.has_quantity())
    fail<UsageError>("--labels audits classes, and this model's labels are numbers.");
  if (graph.dated) fail("The model's labels are dated or on links, and those have no audit.");
  require_labels(model);
  const Matrix probabilities = out_of_fold_probabilities(graph, model.context);
  const Array<Id> labelled = graph.labels.of_node.filled_rows();
  const auto row_of = [&](Id node) {
    return probabilities.row(std::ranges::lower_bound(labelled, node) - labelled.begin());
  };
  const Array<Pair> given = graph.labels.of_node.cells();
  Array<float> trust;
  for (const auto [node, label] : given) trust.push_back(row_of(node)[label]);
  Array<ScoredPair> labels;
  Array<ScoredPair> predicted;
  for (Id i : lowest_first(trust, query.top)) {
    labels.push_back({given[i], trust[i]});
    const Id node = given[i].first;
    const Scored best = best_of(std::span(row_of(node), probabilities.cols()), 1)[0];
    predicted.push_back({{node, best.id}, best.score});
  }
  return {{id_column("node", graph.nodes, labels, &Pair::first),
           id_column("label", graph.labels.names, labels, &Pair::second),
           score_column("trust", labels),
           id_column("predicted", graph.labels.names, predicted, &Pair::second),
           score_column("probability", predicted)}};
}

void check_audit_query(const AuditQuery& query) {
  using enum AuditQuery::Subject;
  if (query.top < 0) fail<UsageError>("--top must be at least 1.");
  if (query.ask < 0) fail<UsageError>("--ask must be at least 1.");
  if (query.ask > 0 && query.top > 0) fail<UsageError>("Give --ask or --top, not both.");
  if (query.subject != links && (query.explain || query.ask > 0))
    fail<UsageError>("--{} is about links, so it takes neither --nodes nor --labels.",
                     query.explain ? "explain" : "ask");
  if (query.subject == labels && query.reviewed)
    fail<UsageError>("--reviewed has verdicts on links, so it does not go with --labels.");
}

}  // namespace

AnswerTable answer_audit(const ModelPtr& asked, const AuditQuery& query) {
  const ModelData model = with_grown_graph(*asked);
  check_audit_query(query);
  require_job(model, query.subject == AuditQuery::Subject::labels ? Job::labels : Job::audit);
  if (query.subject == AuditQuery::Subject::labels) return suspect_labels(model, query);
  std::optional<Verdicts> verdicts;
  if (query.reviewed)
    verdicts = read_verdicts(*query.reviewed, *model.graph, model.verdicts.rejected, model.context);
  const LinkTrust trust(model, std::move(verdicts));
  return query.subject == AuditQuery::Subject::links ? suspect_links(model, trust, query)
                                                     : suspect_nodes(model, trust, query);
}

}  // namespace graphkeel
