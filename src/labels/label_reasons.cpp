#include "labels/label_reasons.hpp"

#include <algorithm>
#include <numeric>

#include "core/sparse_sums.hpp"
#include "labels/feature_row.hpp"

namespace graphkeel {
namespace {

Ranking strongest(const SparseSums<float>& credits, Index count) {
  Ranking all;
  for (Id reason : credits.touched()) {
    if (credits.of(reason) != 0) all.push_back({reason, credits.of(reason)});
  }
  const auto end = all.begin() + std::min(count, std::ssize(all));
  std::partial_sort(all.begin(), end, all.end(), [](Scored a, Scored b) {
    return ranks_before({a.id, std::abs(a.score)}, {b.id, std::abs(b.score)});
  });
  return {all.begin(), end};
}

/// Shares the credit of a sum among its terms. Terms that nearly cancel get less than their due.
void share_out(float credit, Array<float>& terms) {
  float sum = 0;
  float size = 0;
  for (float term : terms) {
    sum += term;
    size += std::abs(term);
  }
  const float whole = std::copysign(std::max(std::abs(sum), size / 4), sum);
  for (float& term : terms) term = size > 0 ? credit * term / whole : 0;
}

/// Credits the reasons behind the members' scores in one block.
class HeadCredits {
 public:
  HeadCredits(const GraphData& graph, const LabelHead& head, const LabelFeatures& fitted,
              const FeatureBlock& block, Id block_reason, Names& titles, const Context& context)
      : head_(head),
        block_(block),
        features_(fitted),
        of_attribute_(all_ids(graph.attributes.count())) {
    for (Id j : graph.attributes.dense.attributes) of_attribute_[j] = block_reason;
    const std::vector<NodeFeature>& features = block.columns.features;
    for (const NodeFeature& feature : features)
      reason_.push_back(feature.attribute != kNone ? feature.attribute : titles.add(feature.title));
    for (const NodeFeature& feature : block.source.graph_features()) {
      const auto found = std::ranges::find(features, feature.key, &NodeFeature::key);
      graph_columns_.push_back(found == features.end() ? kNone
                                                       : static_cast<Id>(found - features.begin()));
    }
    const Index outputs = std::ssize(fitted.outputs);
    graph_predictions_ = prediction_columns(fitted.keys, kGraphInputs, outputs);
    wide_predictions_ = prediction_columns(fitted.keys, kWideInputs, outputs);
    for (std::size_t m = 0; m < head.members.size(); ++m) {
      if (const char* reason = member_types()[m].reason; reason != nullptr && head.members[m])
        whole_.emplace(m, WholeScores{titles.add(reason), head.members[m]->scores(block, context)});
    }
  }

  /// `place` is the node's within the block.
  void add(Index place, Id output, const float* row, const Stack& weights, float sign,
           SparseSums<float>& credits) const {
    const Id node = block_.nodes[place];
    const auto width = static_cast<Id>(reason_.size());
    Array<float> own(width);
    for (std::size_t m = 0; m < weights.members.size(); ++m) {
      const float weight = sign * weights.members[m];
      if (weight == 0) continue;
      if (const auto whole = whole_.find(m); whole != whole_.end()) {
        credits[whole->second.reason] += weight * whole->second.scores(place, output);
        continue;
      }
      head_.members[m]->explain(block_, row, output, [&](Id j, float change) {
        (j < width ? own[j] : credits[of_attribute_[j - width]]) += weight * change;
      });
    }
    // A first-round prediction is no reason itself: its inputs are.
    Array<float> terms;
    for (Id j : graph_predictions_) {
      const LinearMap& map = features_.first_round.at(kGraphInputs).back();
      terms.assign(graph_columns_.size(), 0);
      for (Index d = 0; d < std::ssize(terms); ++d) {
        if (graph_columns_[d] != kNone)
          terms[d] = map.weights(d, output_of(j)) * (row[graph_columns_[d]] - map.centre[d]);
      }
      share_out(std::exchange(own[j], 0), terms);
      for (Index d = 0; d < std::ssize(terms); ++d) {
        if (graph_columns_[d] != kNone) own[graph_columns_[d]] += terms[d];
      }
    }
    const Csr wide = block_.source.wide_inputs().rows_at({&node, 1});
    for (Id j : wide_predictions_) {
      const LinearMap& map = features_.first_round.at(kWideInputs).back();
      terms = wide.values;
      for (Index d = 0; d < std::ssize(terms); ++d)
        terms[d] *= map.weights(wide.columns[d], output_of(j));
      share_out(std::exchange(own[j], 0), terms);
      for (Index d = 0; d < std::ssize(terms); ++d)
        credits[of_attribute_[wide.columns[d]]] += terms[d];
    }
    for (Id j = 0; j < width; ++j) credits[reason_[j]] += own[j];
  }

 private:
  /// Of a member whose score is one reason.
  struct WholeScores {
    Id reason;
    Matrix scores;
  };

  Id output_of(Id feature) const { return block_.columns.features[feature].output; }

  const LabelHead& head_;
  const FeatureBlock& block_;
  const LabelFeatures& features_;
  Array<Id> reason_;             // of each feature
  Array<Id> of_attribute_;       // likewise
  Array<Id> graph_columns_;      // where the first round's inputs are among the features
  Array<Id> graph_predictions_;  // the features that are a ridge's
  Array<Id> wide_predictions_;
  std::map<std::size_t, WholeScores> whole_;  // by the member's place
};

/// labels x labels: how much likelier the second is than usual, at a neighbour of the first.
Matrix label_lifts(const Csr& links, const Csr& labels) {
  Matrix lifts(labels.cols, labels.cols);
  Array<double> ends(labels.cols, 1);
  for (Id node = 0; node < links.rows(); ++node) {
    for (Id a : labels.row(node)) {
      for (Id other : links.row(node)) {
        for (Id b : labels.row(other)) ++lifts(a, b);
        ends[a] += static_cast<double>(labels.count(other));
      }
    }
  }
  const double total = std::accumulate(ends.begin(), ends.end(), 0.0);
  for (Index a = 0; a < labels.cols; ++a) {
    for (Index b = 0; b < labels.cols; ++b) {
      // Without evidence, a label speaks for itself.
      lifts(a, b) =
          static_cast<float>((lifts(a, b) + (a == b ? 3 : 1)) / (ends[a] * ends[b] / total + 2));
    }
  }
  return lifts;
}

}  // namespace

LabelReasons::LabelReasons(const GraphData& graph, const FittedPredictor& first_stage,
                           const LabelHead* head, std::span<const Pair> answers, Index count,
                           const Context& context)
    : titles(graph.attributes.names), of_answer(answers.size()) {
  const Id f = graph.attributes.count();
  const bool two_classes = has_two_classes(graph.labels);
  const Id of_first_stage[] = {
      titles.add("embedding"),
      titles.add(two_classes ? "labels among neighbours" : "labels of neighbours"),
      titles.add(graph.attributes.dense.width() > 0 ? graph.attributes.dense_title()
                                                    : "embedding")};
  const Csr first = first_stage.explains_labels() && !graph.has_quantity()
                        ? first_stage.label_credits(answers, context)
                        : Csr::from_cells(std::ssize(answers), f + 3, {});
  const auto start = [&](Index answer, float weight, SparseSums<float>& credits) {
    credits.reset(titles.size());
    for (Index at = first.offsets[answer]; at < first.offsets[answer + 1]; ++at) {
      const Id j = first.columns[at];
      credits[j < f ? j : of_first_stage[j - f]] += weight * first.values[at];
    }
  };
  const Index grain = FeatureRow::grain(graph.attributes);
  if (head == nullptr || !head->features) {
    context.for_chunks(std::ssize(answers), grain, [&](Index begin, Index end) {
      SparseSums<float> credits;
      for (Index i = begin; i < end; ++i) {
        start(i, 1, credits);
        of_answer[i] = strongest(credits, count);
      }
    });
    return;
  }
  Array<Id> nodes(answers.size());
  std::ranges::transform(answers, nodes.begin(), &Pair::first);
  const std::vector<const Stack*> weights = head->weights_for(graph, nodes);
  head->for_blocks(graph, first_stage, nodes, context, [&](const FeatureBlock& block) {
    const HeadCredits of_stage(graph, *head, *head->features, block, of_first_stage[2], titles,
                               context);
    context.for_chunks(std::ssize(block.nodes), grain, [&](Index begin, Index end) {
      FeatureRow reader(graph.attributes, block.columns.values.cols());
      SparseSums<float> credits;
      for (Index i = begin; i < end; ++i) {
        const auto [node, label] = answers[block.first + i];
        const Stack& own = *weights[block.first + i];
        start(block.first + i, own.first_stage, credits);
        of_stage.add(i, two_classes ? 0 : label, reader.load(block.columns.values.row(i), node),
                     own, two_classes && label == 0 ? -1 : 1, credits);
        of_answer[block.first + i] = strongest(credits, count);
      }
    });
  });
}

std::vector<Array<Pair>> telling_neighbours(const GraphView& graph, ConstView predicted,
                                            std::span<const Pair> answers, Index count,
                                            const Context& context) {
  const Csr& links = graph.neighbours();
  const Csr& labels = graph.labels.of_node;
  const Matrix lifts = label_lifts(links, labels);
  const float usual = graph.has_quantity() ? column_means(predicted)[0] : 0;
  struct Witness {
    bool known;
    float strength;
    Pair says;  // the neighbour and its label
  };
  const auto witness = [&](Pair answer, Id other) -> Witness {
    if (graph.has_quantity()) {
      const bool known = !std::isnan(graph.quantity[other]);
      const float away = (known ? graph.quantity[other] : predicted(other, 0)) - usual;
      return {known, predicted(answer.first, 0) < usual ? -away : away, {other, 0}};
    }
    const auto lift = [&](Id label) { return lifts(label, answer.second) - 1; };
    if (labels.count(other) > 0) {
      const Id label = *std::ranges::max_element(labels.row(other), {}, lift);
      return {true, lift(label), {other, label}};
    }
    const float* best = std::max_element(predicted.row(other), predicted.row(other + 1));
    const auto label = static_cast<Id>(best - predicted.row(other));
    return {false, *best * lift(label), {other, label}};
  };
  std::vector<Array<Pair>> telling(answers.size());
  context.for_each(std::ssize(answers), 256, [&](Index i) {
    std::vector<Witness> all;
    for (Id other : links.row(answers[i].first)) {
      if (const Witness one = witness(answers[i], other); one.strength > 0) all.push_back(one);
    }
    // Of equals, one with few other links says more about this node.
    std::ranges::stable_sort(all, std::greater(), [&](const Witness& one) {
      return std::tuple(one.known, one.strength, -links.count(one.says.first));
    });
    for (Index k = 0; k < std::min(count, std::ssize(all)); ++k) telling[i].push_back(all[k].says);
  });
  return telling;
}

}  // namespace graphkeel
