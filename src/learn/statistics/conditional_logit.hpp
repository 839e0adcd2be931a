#pragma once

#include <span>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// Fits a few weights w so that softmax(features . w + offset) over each group of candidates picks
/// the one that was chosen. Pair scoring, mixing label heads and calibration are all this problem.
class ConditionalLogit {
 public:
  explicit ConditionalLogit(Index width) : width_(width) {}

  /// Starts a group with the candidate that was chosen. The group has this weight.
  void add_chosen(std::span<const float> features, double count = 1);
  /// Another candidate of the last group, with this weight.
  void add_other(std::span<const float> features, double count = 1);
  /// A yes-or-no case: these features against all zeros. The case has this weight.
  void add_binary(std::span<const float> features, bool yes, double count = 1);

  /// Newton's method on the log loss plus l2 / 2 * |w - prior|^2.
  Array<float> fit(std::span<const float> prior, double l2) const;

  /// The negative log likelihood of all groups.
  double loss(std::span<const float> weights) const;

 private:
  struct Expansion;
  Expansion expand(const Array<double>& weights) const;

  Index width_;
  Array<Index> starts_;   // of each group
  Array<double> counts_;  // likewise
  Array<float> features_;
  Array<double> offsets_;
};

}  // namespace graphkeel
