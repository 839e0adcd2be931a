#include "labels/blend.hpp"

#include <algorithm>

#include "core/permutation.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {

Matrix weighted_sum(const std::vector<ConstView>& members, std::span<const float> weights) {
  Matrix sum(members.back().rows, members.back().cols);
  const View all = sum;
  for (std::size_t m = 0; m < members.size(); ++m) {
    for (Index at = 0; at < all.size() && weights[m] != 0; ++at)
      all.data[at] += weights[m] * members[m].data[at];
  }
  return sum;
}

std::vector<float> Blend::fit_on(std::span<const Id> rows, const std::vector<float>& prior) const {
  constexpr double kL2 = 2;
  constexpr float kTiny = 0.03F;
  std::vector<Id> kept = all_ids(std::ssize(members_));
  std::erase_if(kept, [&](Id m) {
    const std::span scores(members_[m].data, members_[m].size());
    return m + 1 < std::ssize(members_) &&
           (prior[m] == 0 || std::ranges::count(scores, 0) == std::ssize(scores));
  });
  for (;;) {
    const std::vector<float> fitted =
        loss_.fit(picked(members_, kept), truth_, rows, picked(prior, kept), kL2);
    const auto least = std::min_element(fitted.begin(), fitted.end() - 1);
    if (kept.size() > 1 && *least < kTiny) {
      kept.erase(kept.begin() + (least - fitted.begin()));
      continue;
    }
    std::vector<float> weights(members_.size());
    for (std::size_t k = 0; k < kept.size(); ++k) weights[kept[k]] = fitted[k];
    return weights;
  }
}

std::vector<float> Blend::fit(const std::vector<float>& prior) const {
  return fit_on(all_ids(truth_.rows), prior);
}

Matrix Blend::cross_validated(const std::vector<float>& prior) const {
  constexpr Id kFolds = 5;
  Matrix held(truth_.rows, truth_.cols);
  for (Id fold = 0; fold < kFolds; ++fold) {
    std::vector<Id> rest = all_ids(truth_.rows);
    std::erase_if(rest, [&](Id row) { return row % kFolds == fold; });
    const Matrix all = scores(fit_on(rest, prior));
    for (Index row = fold; row < truth_.rows; row += kFolds)
      std::copy_n(all.row(row), all.cols(), held.row(row));
  }
  return held;
}

double Blend::mean_loss(ConstView scores) const {
  double sum = 0;
  for (Index i = 0; i < scores.rows; ++i)
    sum += loss_.loss({scores.row(i), scores.row(i + 1)}, truth_.row(i));
  return sum / static_cast<double>(scores.rows);
}

double Blend::lead(ConstView scores, ConstView others) const {
  std::vector<double> gains;
  for (Index i = 0; i < scores.rows; ++i) {
    gains.push_back(loss_.loss({others.row(i), others.row(i + 1)}, truth_.row(i)) -
                    loss_.loss({scores.row(i), scores.row(i + 1)}, truth_.row(i)));
  }
  const auto [mean, error] = mean_and_error(gains);
  return error > 0 ? mean / error : 0;
}

}  // namespace graphkeel
