// The papers' own protocols. JAME's train on everything, and then judge the embeddings by a
// logistic regression. RRGE's holds out nodes.
#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "embed/common/probes.hpp"
#include "evaluate/eval_split.hpp"
#include "learn/nn/target_objective.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

/// Training sees all of `graph`, and holds nothing back.
EvalSplit on_seen_data(GraphData graph, const SplitSpec& spec, const std::string& how) {
  graph.split.clear();
  add_noise(graph, GraphData(graph), {}, spec);
  return {.training = view_of(std::move(graph)),
          .hold_back = false,
          .with_baselines = false,
          .note = "published protocol, SCORED ON DATA SEEN IN TRAINING. " + how};
}

/// A random four fifths, and the rest.
std::pair<Array<Id>, Array<Id>> four_fifths(Array<Id> nodes, const SplitSpec& spec) {
  if (nodes.size() < 5) fail("This protocol needs at least five nodes to judge on.");
  Random(spec.seed, "regression split").shuffle(nodes);
  const auto cut = nodes.begin() + std::ssize(nodes) * 4 / 5;
  return {{nodes.begin(), cut}, {cut, nodes.end()}};
}

Attributes only_common_flags(const Attributes& all) {
  const Csr holders = all.values->transposed();
  const Index fewest = std::min<Index>(100, all.values->rows() / 10);
  Attributes common;
  Array<Id> kept;
  for (Id j = 0; j < all.count(); ++j) {
    if (all.is_numeric(j) || holders.count(j) <= fewest) continue;
    kept.push_back(j);
    common.names.add(all.names[j]);
    common.kinds.push_back(AttributeKind::presence);
  }
  if (kept.empty())
    fail("This protocol needs attributes that are flags of over {}.", counted(fewest, "node"));
  common.values = holders.rows_at(kept).transposed();
  return common;
}

double mean_of_all(const Array<double>& values, const char* lack) {
  if (values.empty()) fail("Nothing can be scored: {}.", lack);
  return mean_and_error(values).mean;
}

/// The mean, over the nodes from `first` on that have a link, of the AUC over all other nodes.
double auc_by_node(const LinkPredictor& predictor, const GraphData& truth, Id first,
                   const Context& context) {
  const Csr neighbours = adjacency(truth);
  Array<Id> nodes = all_ids(truth.size(), first);
  std::erase_if(nodes, [&](Id node) { return neighbours.count(node) == 0; });
  Array<double> aucs(nodes.size());
  for_score_rows(
      nodes, truth.size(), predictor.row_scorer(context), context,
      [&](Index i, std::span<float> scores) {
        const std::span<const Id> linked = neighbours.row(nodes[i]);
        Array<float> negatives;
        negatives.reserve(truth.size());
        auto next = linked.begin();
        for (Id other = 0; other < truth.size(); ++other) {
          if (next != linked.end() && *next == other) {
            ++next;
          } else if (truth.may_link(nodes[i], other)) {
            negatives.push_back(scores[other]);
          }
        }
        // A node has few links, so counting what outranks each is quicker than a sort.
        double losses = 0;
        for (const Id other : linked) losses += rank_among(scores[other], negatives) - 1;
        aucs[i] = 1 - losses / std::max(static_cast<double>(linked.size() * negatives.size()), 1.0);
      });
  return mean_of_all(aucs, "no test node has a link");
}

/// The links of the nodes from `first` on, each against ten non-links of the same node.
LabelledPairs links_of_later_nodes(const GraphData& graph, Id first, Random& random) {
  const Csr neighbours = adjacency(graph);
  LabelledPairs cases{graph.links.ends.copy()};
  std::erase_if(cases.positives, [&](Pair link) { return link.second < first; });
  for (const Pair link : sample(cases.positives, 20000, random)) {
    for (int k = 0; k < 10; ++k) {
      const Pair pair{static_cast<Id>(random.below(graph.size())), link.second};
      if (graph.may_link(pair.first, pair.second) && !neighbours.has(pair))
        cases.negatives.push_back(pair);
    }
  }
  return cases;
}

}  // namespace

EvalSplit published_link_split(const GraphData& graph, const SplitSpec& spec) {
  Random random(spec.seed, "regression links");
  const Array<Pair> positives = sample(graph.links.ends.copy(), 200'000, random);
  const Array<Pair> negatives = draw_non_links(graph, std::ssize(positives), random);
  if (std::min(positives.size(), negatives.size()) < 2)
    fail("The graph has too few links, or non-links, to test on.");
  const auto half = [](const Array<Pair>& pairs, Index which) {
    return Array(pairs.begin() + which * std::ssize(pairs) / 2,
                 pairs.begin() + (which + 1) * std::ssize(pairs) / 2);
  };
  EvalSplit split = on_seen_data(
      graph, spec,
      "A regression on Hadamard products is fitted on half of the links and tested on the rest.");
  split.metrics["links"] = [fitted = LabelledPairs{half(positives, 0), half(negatives, 0)},
                            tested = LabelledPairs{half(positives, 1), half(negatives, 1)}](
                               const Predictor& predictor, const Context& context) {
    const ConstView vectors = predictor.embeddings();
    const PairHead head = PairHead::probe(vectors, fitted, context);
    const Array<float> shifts(vectors.rows);
    return Metrics{{"seen-auc", auc(head.scores(vectors, tested.positives, shifts, context),
                                    head.scores(vectors, tested.negatives, shifts, context))}};
  };
  return split;
}

EvalSplit published_label_split(const GraphData& graph, const SplitSpec& spec) {
  require_labels(graph);
  const Array<Id> labelled = labelled_nodes(graph.labels);
  const auto hidden =
      static_cast<Index>((1 - spec.label_share) * static_cast<double>(labelled.size()));
  GraphData training = graph;
  Random random(spec.seed, "unobserved labels");
  remove_labels(training, sample(labelled, hidden, random));
  EvalSplit split =
      on_seen_data(std::move(training), spec,
                   fmt::format("Training saw {}; a regression is then fitted on a random "
                               "80% of all labelled nodes and tested on the rest.",
                               counted(std::ssize(labelled) - hidden, "label")));
  split.metrics["labels"] = [parts = four_fifths(labelled, spec), labels = graph.labels](
                                const Predictor& predictor, const Context& context) {
    const LinearHead head = probe_labels(labels, parts.first, predictor.embeddings(), 1, context);
    Matrix chances = logits_of(predictor.embeddings(), head.weights, head.bias, context);
    objective_for(labels).to_predictions(chances, context);
    const Csr truth = labels.of_node.rows_at(parts.second);
    const Csr guess = objective_for(labels).answers(chances, parts.second);
    return Metrics{{"seen-accuracy", label_accuracy(truth, guess)},
                   {"seen-macro-f1", macro_f1(truth, guess)}};
  };
  return split;
}

EvalSplit published_attribute_split(const GraphData& graph, const SplitSpec& spec) {
  GraphData training = graph;
  training.attributes = only_common_flags(graph.attributes);
  const Csr flags = *training.attributes.values;
  EvalSplit split =
      on_seen_data(std::move(training), spec,
                   fmt::format("Only the {} are kept; a regression for each is fitted on "
                               "80% of the nodes and tested on the rest.",
                               counted(flags.cols, "common attribute")));
  split.metrics["attributes"] = [flags, parts = four_fifths(all_ids(graph.size()), spec)](
                                    const Predictor& predictor, const Context& context) {
    const ConstView vectors = predictor.embeddings();
    const LinearHead head =
        fit_probe(gather_rows(vectors, parts.first), {flags.rows_at(parts.first)}, context);
    const Matrix logits = logits_of(vectors, head.weights, head.bias, context);
    Array<double> aucs;
    for (Id j = 0; j < flags.cols; ++j) {
      Array<float> scores[2];
      for (Id node : parts.second) scores[flags.has({node, j}) ? 1 : 0].push_back(logits(node, j));
      if (!scores[0].empty() && !scores[1].empty()) aucs.push_back(auc(scores[1], scores[0]));
    }
    return Metrics{{"seen-auc", mean_of_all(aucs, "no attribute differs among the test nodes")}};
  };
  return split;
}

EvalSplit published_new_node_split(const GraphData& graph, const SplitSpec& spec) {
  require_attributes_for_new_nodes(graph);
  // The nodes are renumbered as trained, validating, tested.
  Random random(spec.seed, "unseen nodes");
  Array<Id> order = all_ids(graph.size());
  random.shuffle(order);
  const auto first_validating = static_cast<Id>(Index{graph.size()} * 64 / 100);
  const auto first_tested = static_cast<Id>(Index{graph.size()} * 80 / 100);
  const GraphData truth = without_labels(subgraph(graph, order));
  GraphData training = subgraph(truth, all_ids(first_tested));

  EvalSplit split{
      .reserve = {.links = true,
                  .given_links = links_of_later_nodes(training, first_validating, random)}};
  hide_links(training, rows_of(training, split.reserve.given_links.positives));
  if (spec.noise > 0) fail<UsageError>("The published protocol for new nodes takes no --noise.");
  split.note = fmt::format(
      "published protocol. Training sees the links among 64% of the nodes, and those of 16% more "
      "validate. "
      "The AUC of each of the {} is taken over all other nodes.",
      counted(graph.size() - first_tested, "unseen node"));
  set_graphs(split, std::move(training), truth);
  split.link_metrics["new-nodes"] = [=](const LinkPredictor& predictor, const Context& context) {
    return Metrics{{"auc", auc_by_node(predictor, truth, first_tested, context)}};
  };
  return split;
}

EvalSplit published_cluster_split(const GraphData& graph, const SplitSpec& spec) {
  EvalSplit split = cluster_split(graph, spec);
  split.hold_back = split.with_baselines = false;
  split.note =
      "published protocol: the nodes and all their links were SEEN IN TRAINING. " + split.note;
  return split;
}

}  // namespace graphkeel
