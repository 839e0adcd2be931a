#include "labels/label_loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/functors/losses.hpp"
#include "learn/statistics/conditional_logit.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

constexpr float kLeastChance = 1e-7F;

float safe_log(float chance) { return std::log(std::max(chance, kLeastChance)); }

/// Writes each member's score into `cell`, and returns that.
std::span<const float> cell_of(const std::vector<ConstView>& members, Index row, Index output,
                               std::span<float> cell) {
  for (std::size_t m = 0; m < members.size(); ++m) cell[m] = members[m](row, output);
  return cell;
}

template <class Function>
Matrix mapped(Matrix values, const Function& function) {
  const View all = values;
  std::transform(all.data, all.data + all.size(), all.data, function);
  return values;
}

struct SoftmaxLabelLoss final : LabelLoss {
  bool logistic() const override { return true; }
  float score_of(float margin) const override { return -LogisticLoss()(margin).value; }

  static float log_sum(std::span<const float> scores) {
    const float top = *std::max_element(scores.begin(), scores.end());
    float total = 0;
    for (float score : scores) total += std::exp(score - top);
    return top + std::log(total);
  }

  double loss(std::span<const float> scores, const float* truth) const override {
    return log_sum(scores) - std::inner_product(scores.begin(), scores.end(), truth, 0.0);
  }

  Array<float> fit(const std::vector<ConstView>& members, ConstView truth, std::span<const Id> rows,
                   std::span<const float> prior, double l2) const override {
    ConditionalLogit cases(std::ssize(members));
    Array<float> cell(members.size());
    for (Id row : rows) {
      const Index chosen = std::max_element(truth.row(row), truth.row(row + 1)) - truth.row(row);
      cases.add_chosen(cell_of(members, row, chosen, cell));
      for (Index k = 0; k < truth.cols; ++k) {
        if (k != chosen) cases.add_other(cell_of(members, row, k, cell));
      }
    }
    return cases.fit(prior, l2);
  }

  Matrix answers(Matrix scores) const override {
    for (Index i = 0; i < scores.rows(); ++i) {
      const std::span row(scores.row(i), scores.cols());
      const float total = log_sum(row);
      for (float& score : row) score = std::exp(score - total);
    }
    return scores;
  }

  Matrix scores(ConstView answers) const override { return mapped(Matrix(answers), safe_log); }
};

struct SigmoidLabelLoss : LabelLoss {
  bool logistic() const override { return true; }
  float score_of(float margin) const override { return margin; }

  double loss(std::span<const float> scores, const float* truth) const override {
    double sum = 0;
    for (std::size_t k = 0; k < scores.size(); ++k)
      sum += LogisticLoss()(truth[k] > 0 ? scores[k] : -scores[k]).value;
    return sum;
  }

  Array<float> fit(const std::vector<ConstView>& members, ConstView truth, std::span<const Id> rows,
                   std::span<const float> prior, double l2) const override {
    ConditionalLogit cases(std::ssize(members));
    Array<float> cell(members.size());
    for (Id row : rows) {
      for (Index k = 0; k < truth.cols; ++k)
        cases.add_binary(cell_of(members, row, k, cell), truth(row, k) > 0);
    }
    return cases.fit(prior, l2);
  }

  Matrix answers(Matrix scores) const override { return mapped(std::move(scores), sigmoid); }

  Matrix scores(ConstView answers) const override {
    return mapped(Matrix(answers), [](float p) { return safe_log(p) - safe_log(1 - p); });
  }
};

struct TwoClassLoss final : SigmoidLabelLoss {
  Matrix answers(Matrix scores) const override {
    Matrix both(scores.rows(), 2);
    for (Index i = 0; i < both.rows(); ++i) {
      both(i, 0) = sigmoid(-scores(i, 0));
      both(i, 1) = sigmoid(scores(i, 0));
    }
    return both;
  }

  Matrix scores(ConstView answers) const override {
    Matrix odds(answers.rows, 1);
    for (Index i = 0; i < odds.rows(); ++i)
      odds(i, 0) = safe_log(answers(i, 1)) - safe_log(answers(i, 0));
    return odds;
  }
};

struct SquaredLabelLoss final : LabelLoss {
  bool logistic() const override { return false; }
  float score_of(float margin) const override { return margin; }

  double loss(std::span<const float> scores, const float* truth) const override {
    return std::pow(scores[0] - truth[0], 2) / 2;
  }
  double optimism(double mean_loss) const override { return 2 * mean_loss; }

  Array<float> fit(const std::vector<ConstView>& members, ConstView truth, std::span<const Id> rows,
                   std::span<const float> prior, double l2) const override {
    const std::size_t width = members.size();
    Array<double> gram(width * width);
    Array<double> cross(width);
    for (std::size_t a = 0; a < width; ++a) {
      gram[a * width + a] = l2;
      cross[a] = l2 * prior[a];
      for (Id row : rows) {
        cross[a] += members[a](row, 0) * truth(row, 0);
        for (std::size_t b = 0; b < width; ++b)
          gram[a * width + b] += members[a](row, 0) * members[b](row, 0);
      }
    }
    const Array<double> weights = solve_definite(gram, cross);
    return {weights.begin(), weights.end()};
  }

  Matrix answers(Matrix scores) const override { return scores; }
  Matrix scores(ConstView answers) const override { return Matrix(answers); }
};

float bounded_share(float share) { return std::clamp(share, 1e-5F, 1 - 1e-5F); }

}  // namespace

Matrix LabelLoss::scores_over(ConstView answers, std::span<const float> prior) const {
  Matrix over = scores(answers);
  Array<float> of_prior(prior.size());
  std::ranges::transform(prior, of_prior.begin(), [&](float mean) { return prior_score(mean); });
  for (Index i = 0; i < over.rows(); ++i)
    std::transform(over.row(i), over.row(i + 1), of_prior.begin(), over.row(i), std::minus());
  return over;
}

float LabelLoss::margin_of(float mean) const {
  return logistic() ? std::log(bounded_share(mean) / (1 - bounded_share(mean))) : mean;
}

float LabelLoss::linear_score(float centred, float prior) const {
  constexpr float kMostOdds = 8;
  if (!logistic()) return centred;
  const float step = centred / (bounded_share(prior) * (1 - bounded_share(prior)));
  return score_of(margin_of(prior) + std::clamp(step, -kMostOdds, kMostOdds)) - prior_score(prior);
}

const LabelLoss& loss_for(const GraphData& graph) {
  static const SquaredLabelLoss squared;
  static const SigmoidLabelLoss many;
  static const TwoClassLoss two;
  static const SoftmaxLabelLoss one;
  if (graph.has_quantity()) return squared;
  if (graph.labels.multi) return many;
  if (has_two_classes(graph.labels)) return two;
  return one;
}

}  // namespace graphkeel
