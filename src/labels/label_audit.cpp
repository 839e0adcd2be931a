// The label head's features come in groups, with a column for each label, and never read a node's
// own fold. A softmax regression gives each group one weight, too few to learn a label by heart.
#include "labels/label_audit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/permutation.hpp"
#include "embed/features/propagated.hpp"
#include "graph/hiding.hpp"
#include "labels/features/node_features.hpp"
#include "learn/nn/propagation.hpp"
#include "learn/nn/target_objective.hpp"

namespace graphkeel {
namespace {

/// An embedding that no label enters: many components of the wide attributes, spread over 0 to 4
/// hops. Empty without such attributes.
Matrix spread_components(const GraphData& graph, const Context& context) {
  constexpr Index kHops = 4;
  constexpr Index kMaxCells = 3'200'000;  // nodes times components
  const OwnColumns own(graph.attributes, context,
                       {.components = std::clamp<Index>(kMaxCells / graph.size(), 64, 192)});
  if (!own.has_wide()) return {};
  const Matrix components =
      own.component_columns(own.wide_inputs(graph.attributes), context).values;
  const Array<float> ones((kHops + 1) * components.cols(), 1);
  Matrix spread(components.rows(), components.cols());
  Matrix spare(components.rows(), components.cols());
  const auto backend = make_cpu_backend(context);
  propagate(*backend, normalised_adjacency(graph, {}, graph.size()).view(),
            {ones.data(), kHops + 1, components.cols()}, components, spread, spare);
  backend->unit_rows({spread});
  return spread;
}

class LabelOpinions {
 public:
  LabelOpinions(const GraphData& graph, const Context& context)
      : own_(graph.attributes, context),
        features_(graph, own_, spread_components(graph, context), context, common_paths(graph)),
        labels_(graph.labels.count()) {
    const Array<Id> nodes = labelled_nodes(graph.labels);
    for (Id first = 0; first < labels_; first += kLabelsAtOnce) {
      context.stop_if_cancelled();
      Matrix targets(std::ssize(nodes), std::min(kLabelsAtOnce, labels_ - first));
      for (Index i = 0; i < targets.rows(); ++i) {
        for (Id label : graph.labels.of_node.row(nodes[i])) {
          if (label >= first && label - first < targets.cols()) targets(i, label - first) = 1;
        }
      }
      std::vector<std::string> names(targets.cols());
      known_.emplace_back(nodes, std::move(targets), std::move(names), graph.size(),
                          label_folds(graph.size()));
      rounds_.push_back(features_.fit_first_round(known_.back()));
    }
  }

  /// A row for each node and label: 1, the log of the label's share, and a value of each group.
  Matrix at(std::span<const Id> nodes) const {
    Matrix rows;
    for (Index part = 0; part < std::ssize(known_); ++part) {
      const KnownTargets& known = known_[part];
      const FeatureColumns columns = features_.at(nodes, known, rounds_[part]);
      std::vector<Array<Id>> of_label(known.prior.size());
      for (Id j = 0; j < std::ssize(columns.features); ++j) {
        const NodeFeature& feature = columns.features[j];
        // Whether these are made depends on the number of labels in the part.
        if (feature.output != kNone && !feature.key.starts_with("through/"))
          of_label[feature.output].push_back(j);
      }
      if (part == 0) rows = Matrix(std::ssize(nodes) * labels_, 2 + std::ssize(of_label[0]));
      for (Index i = 0; i < std::ssize(nodes); ++i) {
        for (Index k = 0; k < std::ssize(of_label); ++k) {
          float* row = rows.row(i * labels_ + part * kLabelsAtOnce + k);
          *row++ = 1;
          *row++ = std::log(known.prior[k] + 1e-6F);
          for (Id j : of_label[k]) *row++ = columns.values(i, j);
        }
      }
    }
    return rows;
  }

 private:
  static constexpr Id kLabelsAtOnce = 32;

  OwnColumns own_;
  NodeFeatures features_;
  Id labels_;
  std::vector<KnownTargets> known_;
  std::vector<FirstRound> rounds_;
};

Array<float> fit_group_weights(const GraphData& graph, std::span<const Id> nodes,
                               ConstView opinions) {
  constexpr Index kMaxRows = 100'000;
  const Index labels = graph.labels.count();
  ConditionalLogit cases(opinions.cols);
  for (Index i = 0; i < std::min(std::ssize(nodes), chunk_count(kMaxRows, labels)); ++i) {
    objective_for(graph.labels)
        .add_cases(cases, opinions.slice(i * labels, labels), graph.labels.of_node.row(nodes[i]));
  }
  // With few labels, every group counts a little.
  Array<float> prior(opinions.cols, 0.5F);
  prior[0] = 0;
  return cases.fit(prior, /*l2=*/2);
}

}  // namespace

Matrix out_of_fold_probabilities(const GraphData& graph, const Context& context) {
  constexpr Index kBlockRows = 2'000'000;
  const Index labels = graph.labels.count();
  const Array<Id> labelled = labelled_nodes(graph.labels);
  Matrix logits(std::ssize(labelled), labels);
  if (labelled.empty()) return logits;
  const LabelOpinions opinions(graph, context);
  Array<Id> order = all_ids(std::ssize(labelled));
  Random(0, "label audit").shuffle(order);

  Array<float> weights;
  const Index block = chunk_count(kBlockRows, labels);
  for (Index first = 0; first < logits.rows(); first += block) {
    context.stop_if_cancelled();
    const auto places = std::span(order).subspan(first, std::min(block, logits.rows() - first));
    const Array<Id> nodes = picked(labelled, places);
    const Matrix rows = opinions.at(nodes);
    if (first == 0) weights = fit_group_weights(graph, nodes, rows);
    for (Index row = 0; row < rows.rows(); ++row) {
      logits(places[row / labels], row % labels) =
          std::inner_product(weights.begin(), weights.end(), rows.row(row), 0.0F);
    }
  }
  objective_for(graph.labels).to_predictions(logits, context);
  return logits;
}

}  // namespace graphkeel
