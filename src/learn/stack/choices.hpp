// The Stack of a ranking.
#pragma once

#include "learn/stack/stack.hpp"

namespace graphkeel {

/// Cases in which one of several rows was chosen. A row's score is its offset plus a weighted sum
/// of terms, and the loss is that of a softmax over each case. A yes or no is a choice between two
/// rows.
class Choices {
 public:
  struct Term {
    float prior;
    bool is_signed = false;  ///< as in MemberScores
    bool baseline = false;   ///< likewise
  };

  /// A row has a value for each of `terms`, and then one for the Stack's base.
  explicit Choices(Array<Term> terms) : terms_(std::move(terms)) {}

  /// Starts a case of this weight, with the row that was chosen.
  void add_chosen(std::span<const float> values, double offset = 0, double weight = 1);
  /// Another row of that case. The logarithm of a sampled row's weight belongs in its offset.
  void add_other(std::span<const float> values, double offset = 0);

  /// Its members are the terms. It uses none if there is no case.
  Stack fit(double l2) const;

 private:
  Array<Term> terms_;
  Array<Index> starts_;   // a case each
  Array<float> weights_;  // likewise
  Array<float> values_;   // rows x (terms + 1)
  Array<float> offsets_;  // a row each
};

}  // namespace graphkeel
