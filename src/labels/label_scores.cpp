#include "labels/label_scores.hpp"

#include <algorithm>
#include <cmath>

#include "graph/hiding.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {

Id rare_label(const Labels& labels) {
  constexpr Index kMinNodes = 10;
  constexpr Index kImbalance = 5;
  Array<Index> holders(labels.count());
  for (Id label : labels.of_node.columns) ++holders[label];
  if (!labels.multi && labels.count() == 2) return holders[0] < holders[1] ? 0 : 1;
  Id rarest = kNone;
  Index most = 0;
  for (Id label = 0; label < labels.count(); ++label) {
    most = std::max(most, holders[label]);
    if (holders[label] >= kMinNodes && (rarest == kNone || holders[label] < holders[rarest]))
      rarest = label;
  }
  return rarest != kNone && kImbalance * holders[rarest] <= most ? rarest : kNone;
}

RankedLabel::RankedLabel(const Csr& truth, Id label, std::span<const float> chances) {
  for (Id i = 0; i < truth.rows(); ++i)
    (truth.has({i, label}) ? positives : negatives).push_back(chances[i]);
}

std::array<double, 3> RankedLabel::scores() const {
  return {auc(positives, negatives), average_precision(positives, negatives),
          precision_at(top(), positives, negatives)};
}

Matrix RankedLabel::precision_recall(Index points) const {
  const auto curve = graphkeel::precision_recall(positives, negatives);
  const Index last = std::ssize(curve) - 1;
  Matrix chosen(std::min(points, last + 1), 2);
  for (Index k = 0; k < chosen.rows(); ++k) {
    const auto [recall, precision] = curve[k * last / std::max<Index>(chosen.rows() - 1, 1)];
    chosen(k, 0) = static_cast<float>(recall);
    chosen(k, 1) = static_cast<float>(precision);
  }
  return chosen;
}

QuantityScores::QuantityScores(std::span<const float> truth, ConstView answers,
                               std::optional<double> trained_mean) {
  const auto count = static_cast<double>(truth.size());
  const auto [own_mean, standard_error] = mean_and_error(Array<double>(truth.begin(), truth.end()));
  // The standard error of a few cases is itself uncertain.
  const double reach = (3 + 36 / count) * standard_error;
  const double mean =
      std::clamp(trained_mean.value_or(own_mean), own_mean - reach, own_mean + reach);
  double missed = 0;
  double total = 0;
  for (Index i = 0; i < answers.rows; ++i) {
    const double error = double{answers(i, 0)} - truth[i];
    missed += error * error;
    total += std::pow(truth[i] - mean, 2);
    mean_error += std::abs(error) / count;
    if (answers.cols == 3 && answers(i, 1) <= truth[i] && truth[i] <= answers(i, 2)) ++coverage;
  }
  coverage /= count;
  r2 = total > 0 ? 1 - missed / total : 0;
}

std::map<std::string, Matrix> quantity_baselines(const GraphData& graph) {
  const Array<Id> known = labelled_nodes(graph);
  double mean = 0;
  for (Id node : known) mean += graph.quantity[node] / static_cast<double>(known.size());
  const Csr links = adjacency(graph);
  std::map<std::string, Matrix> baselines;
  Matrix& overall = baselines["mean"] = Matrix(graph.size(), 1);
  Matrix& near = baselines["neighbours"] = Matrix(graph.size(), 1);
  for (Id node = 0; node < graph.size(); ++node) {
    double sum = 0;
    double count = 0;
    for (Id other : links.row(node)) {
      if (!graph.has_label(other)) continue;
      sum += graph.quantity[other];
      ++count;
    }
    overall(node, 0) = static_cast<float>(mean);
    near(node, 0) = static_cast<float>(count > 0 ? sum / count : mean);
  }
  return baselines;
}

Matrix majority_answers(const GraphData& graph) {
  const Labels& labels = graph.labels;
  const auto nodes = static_cast<double>(std::max<std::size_t>(labelled_nodes(labels).size(), 1));
  Array<double> holders(labels.count());
  for (Id label : labels.of_node.columns) ++holders[label];
  Matrix shares(graph.size(), labels.count());
  for (Id node = 0; node < graph.size(); ++node) {
    for (Id label = 0; label < labels.count(); ++label)
      shares(node, label) = static_cast<float>(holders[label] / nodes);
  }
  return shares;
}

}  // namespace graphkeel
