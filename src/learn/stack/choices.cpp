#include "learn/stack/choices.hpp"

#include <algorithm>
#include <cmath>

#include "graph/names.hpp"
#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {
namespace {

/// The outputs are a case's rows, the chosen one first. Its truth is its weight, and then for each
/// other output exp(its offset - that of the first), or 0 if the case has fewer rows.
class SoftmaxObjective final : public Objective {
 public:
  double loss(std::span<const float> scores, const float* truth) const override {
    double odds = 0;
    for (std::size_t k = 1; k < scores.size(); ++k)
      odds += truth[k] * std::exp(std::min<double>(scores[k] - scores[0], 300));
    return truth[0] * std::log1p(odds);
  }

  Array<float> fit(const std::vector<ConstView>& members, ConstView truth, std::span<const Id> rows,
                   std::span<const float> prior, double l2) const override {
    ConditionalLogit cases(std::ssize(members));
    Array<float> values(members.size());
    for (Id row : rows) {
      for (Index k = 0; k < truth.cols && (k == 0 || truth(row, k) > 0); ++k) {
        for (std::size_t m = 0; m < members.size(); ++m) values[m] = members[m](row, k);
        k == 0 ? cases.add_chosen(values, truth(row, 0)) : cases.add_other(values, truth(row, k));
      }
    }
    return cases.fit(prior, l2);
  }
};

}  // namespace

void Choices::add_chosen(std::span<const float> values, double offset, double weight) {
  starts_.push_back(std::ssize(offsets_));
  weights_.push_back(static_cast<float>(weight));
  add_other(values, offset);
}

void Choices::add_other(std::span<const float> values, double offset) {
  values_.insert(values_.end(), values.begin(), values.end());
  offsets_.push_back(static_cast<float>(offset));
}

Stack Choices::fit(double l2) const {
  const Index cases = std::ssize(starts_);
  const auto size_of = [&](Index c) {
    return (c + 1 < cases ? starts_[c + 1] : std::ssize(offsets_)) - starts_[c];
  };
  Index width = 1;
  for (Index c = 0; c < cases; ++c) width = std::max(width, size_of(c));

  Matrix truth(cases, width);
  std::vector<Matrix> columns;
  while (columns.size() <= terms_.size()) columns.emplace_back(cases, width);
  auto value = values_.begin();
  for (Index c = 0; c < cases; ++c) {
    const float* offsets = &offsets_[starts_[c]];
    for (Index k = 0; k < size_of(c); ++k) {
      truth(c, k) =
          k == 0 ? weights_[c] : std::exp(std::clamp(offsets[k] - offsets[0], -50.0F, 50.0F));
      for (Matrix& column : columns) column(c, k) = *value++;
    }
  }
  TuneSet tune{.truth = truth, .base = columns.back(), .members = {}, .l2 = l2};
  for (std::size_t m = 0; m < terms_.size(); ++m)
    tune.members.push_back({columns[m], terms_[m].prior, terms_[m].baseline, terms_[m].is_signed});
  return Stack::fit(SoftmaxObjective(), tune, all_ids(cases));
}

}  // namespace graphkeel
