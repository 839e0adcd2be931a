// Scores of predictions. Ties are treated as scikit-learn treats them.
#pragma once

#include <span>

#include "core/csr.hpp"

namespace graphkeel {

/// The chance that a true case scores above a false one; a tie counts half.
double auc(std::span<const float> positives, std::span<const float> negatives);

double average_precision(std::span<const float> positives, std::span<const float> negatives);

/// The share of true cases among the `count` best; those tied at its end count in proportion.
double precision_at(Index count, std::span<const float> positives,
                    std::span<const float> negatives);

/// (recall, precision) at each distinct score that a true case has, from the highest down.
Array<std::pair<double, double>> precision_recall(std::span<const float> positives,
                                                  std::span<const float> negatives);

/// The rank of `wanted` among `others`, from 1; a tie counts half.
double rank_among(float wanted, std::span<const float> others);

// `truth` and `guess` hold the labels of the same nodes, a row each.

/// The mean of |truth and guess| / |truth or guess|: plain accuracy with one label a node.
double label_accuracy(const Csr& truth, const Csr& guess);

/// The mean F1 over the labels that occur in either.
double macro_f1(const Csr& truth, const Csr& guess);

struct MeanAndError {
  double mean;
  double standard_error;  // NaN for one value
};
MeanAndError mean_and_error(std::span<const double> values);

// Agreement of two clusterings.

double adjusted_rand_index(std::span<const Id> a, std::span<const Id> b);

/// Mutual information over the arithmetic mean of the two entropies.
double normalised_mutual_information(std::span<const Id> a, std::span<const Id> b);

}  // namespace graphkeel
