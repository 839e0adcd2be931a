// How good answers about labelled nodes are, beyond their accuracy.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "core/matrix.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// The label whose list is judged: the rarer of two classes, or else the rarest that ten nodes
/// have, if the commonest is five times as common. kNone if there is none.
Id rare_label(const Labels& labels);

/// Some nodes, ranked by the probability of one label.
struct RankedLabel {
  static constexpr Index kMaxTop = 100;

  /// `truth` has a row for each of `chances`.
  RankedLabel(const Csr& truth, Id label, std::span<const float> chances);

  /// Whether it has nodes with the label and without.
  bool can_be_scored() const { return !positives.empty() && !negatives.empty(); }
  /// The length of the list's top: as many as have the label, up to kMaxTop.
  Index top() const { return std::min(std::ssize(positives), kMaxTop); }
  /// AUC, average precision, and the precision of the top.
  std::array<double, 3> scores() const;
  /// Rows of recall and precision, at about this many points.
  Matrix precision_recall(Index points) const;

  Array<float> positives;
  Array<float> negatives;
};

struct QuantityScores {
  /// `answers` has a row for each of `truth`: a value, and perhaps an interval's ends.
  /// R² compares them with the mean of `truth`. Of a few cases, no answer could come near that, so
  /// the `trained_mean` takes its place, as far as chance could put it from there.
  QuantityScores(std::span<const float> truth, ConstView answers,
                 std::optional<double> trained_mean = {});

  double r2 = 0;
  double mean_error = 0;  ///< absolute
  double coverage = 0;
};

/// Untrained answers by name, n x 1: the mean of all known values, and that of the neighbours'.
std::map<std::string, Matrix> quantity_baselines(const GraphData& graph);
/// n x labels: each label's share of the labelled nodes, so always the majority.
Matrix majority_answers(const GraphData& graph);

}  // namespace graphkeel
