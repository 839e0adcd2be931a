#include "audit/link_review.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "device/backend.hpp"
#include "device/functors/losses.hpp"
#include "graph/hiding.hpp"
#include "learn/statistics/conditional_logit.hpp"
#include "learn/statistics/linear_algebra.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

constexpr Index kMinVerdicts = 20;
constexpr Index kMinOfEachKind = 3;

// The prior of a weight has the variance scale^2 / kPenalty, where a standardised column has scale
// 1. So the share of false links is nearly free, and the plain audit can be overruled.
constexpr float kPenalty = 5;
constexpr float kInterceptScale = 10;
constexpr float kTrustScale = 2.25F;
constexpr float kGroupScale = 4;

float dot(std::span<const float> a, const float* b) {
  return std::inner_product(a.begin(), a.end(), b, 0.0F);
}

/// Returns the standard deviation that it had. A column without any is left as it is.
float standardise(LinkColumn& values) {
  constexpr float kFarthest = 4;  // so that no outlier decides a weight, or is decided by one
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (float value : values) squares += (value - mean) * (value - mean);
  const double spread = std::sqrt(squares / count);
  if (spread < 1e-5) return 0;
  for (float& value : values)
    value = std::clamp(static_cast<float>((value - mean) / spread), -kFarthest, kFarthest);
  return static_cast<float>(spread);
}

/// The sum of weights[i] x_i x_i' over the rows x_i.
Matrix weighted_gram(ConstView rows, std::span<const float> weights, const Context& context) {
  Matrix scaled(rows);
  for (Index i = 0; i < rows.rows; ++i) {
    for (Index j = 0; j < rows.cols; ++j) scaled(i, j) *= weights[i];
  }
  Matrix gram(rows.cols, rows.cols);
  if (rows.rows > 0) make_cpu_backend(context)->gemm({transpose(scaled), rows, gram});
  return gram;
}

std::vector<float> times(ConstView matrix, const float* vector) {
  std::vector<float> image(matrix.rows);
  for (Index i = 0; i < matrix.rows; ++i) image[i] = dot({matrix.row(i), image.size()}, vector);
  return image;
}

}  // namespace

/// A first round on the links' own features leaves a residual for each verdict. The second also
/// reads the mean residual of the other verdicts in each of a link's groups. Unlike the share of
/// false ones, that does not depend on how links were chosen for review.
class LinkReview::Regression {
 public:
  Regression(const LinkReview& review, std::span<const Case> cases)
      : review_(review),
        weights_(review.prior_),
        of_group_(review.group_count_),
        own_(review.features_.rows()) {
    weights_.resize(weights_.size() + review.groupings_.size());
    const std::vector<float> prior = weights_;
    weights_ = fitted(cases, prior);
    std::vector<float> chances;
    for (const Case& each : cases) chances.push_back(sigmoid(score(each.link)));
    for (std::size_t k = 0; k < cases.size(); ++k) {
      const auto& [link, is_true, groups] = cases[k];
      own_[link] = {(is_true ? 1.0F : 0.0F) - chances[k], chances[k] * (1 - chances[k])};
      for (Id group : groups) {
        of_group_[group].residual += own_[link].residual;
        of_group_[group].variance += own_[link].variance;
      }
    }
    weights_ = fitted(cases, prior);
  }

  Index width() const { return std::ssize(weights_); }

  float score(Id link) const {
    const Index own = review_.features_.cols();
    float sum = dot(std::span(weights_).first(own), review_.features_.row(link));
    for (Index j = own; j < width(); ++j) sum += weights_[j] * group_feature(link, j - own);
    return sum;
  }

  Matrix inputs(std::span<const Id> links) const {
    const Index own = review_.features_.cols();
    Matrix rows(std::ssize(links), width());
    for (Index i = 0; i < rows.rows(); ++i) {
      std::copy_n(review_.features_.row(links[i]), own, rows.row(i));
      for (Index j = own; j < width(); ++j) rows(i, j) = group_feature(links[i], j - own);
    }
    return rows;
  }

  /// p (1 - p) of each.
  std::vector<float> variances(std::span<const Id> links) const {
    std::vector<float> each;
    for (Id link : links) {
      const float chance = sigmoid(score(link));
      each.push_back(chance * (1 - chance));
    }
    return each;
  }

 private:
  struct Evidence {
    float residual = 0;
    float variance = 0;
  };

  /// One Newton step towards the group's own shift in log odds, under a prior.
  float group_feature(Id link, Index grouping) const {
    constexpr float kPrecision = 1.5F;
    const Evidence& all = of_group_[review_.groupings_[grouping][link]];
    const Evidence own = grouping + 1 < std::ssize(review_.groupings_) ? own_[link] : Evidence();
    return kGroupScale * (all.residual - own.residual) / (all.variance - own.variance + kPrecision);
  }

  std::vector<float> fitted(std::span<const Case> cases, std::span<const float> prior) const {
    ConditionalLogit choices(width());
    for (const Case& each : cases)
      choices.add_binary({inputs({&each.link, 1}).row(0), prior.size()}, each.is_true);
    return choices.fit(prior, kPenalty);
  }

  const LinkReview& review_;
  std::vector<float> weights_;
  std::vector<Evidence> of_group_;
  std::vector<Evidence> own_;  // of each link
};

std::vector<Id> link_numbers(const GraphData& graph, std::span<const Id> rows,
                             std::span<const Triple> links) {
  std::vector<Id> numbers;
  for (const Triple link : links) {
    const std::vector<Id> own = rows_of(graph, link);
    if (!own.empty())
      numbers.push_back(static_cast<Id>(std::ranges::lower_bound(rows, own[0]) - rows.begin()));
  }
  return numbers;
}

bool LinkReview::can_learn_from(const Verdicts& verdicts) {
  return verdicts.size() >= kMinVerdicts &&
         std::min(std::ssize(verdicts.confirmed), std::ssize(verdicts.rejected)) >= kMinOfEachKind;
}

std::string LinkReview::why_not_learned(const Verdicts& verdicts) {
  return fmt::format(
      "Nothing is learned from {0}, so the other links keep their plain trust. It takes {1} "
      "verdicts, with at least {2} true and {2} false.",
      verdicts.tally(), kMinVerdicts, kMinOfEachKind);
}

LinkReview::LinkReview(const GraphData& graph, const LinkAudit& audit, const Verdicts& verdicts,
                       const Context& context)
    : context_(context) {
  const DistinctLinks links(graph);
  for (Id link : link_numbers(graph, links.rows, verdicts.confirmed))
    cases_.push_back({link, true});
  for (Id link : link_numbers(graph, links.rows, verdicts.rejected))
    cases_.push_back({link, false});
  set_features(links, audit);
  set_groups(links);
}

void LinkReview::set_features(const DistinctLinks& links, const LinkAudit& audit) {
  std::vector<LinkColumn> columns = {log_odds(audit.trust), log_odds(audit.affinity),
                                     audit.popularity};
  std::ranges::copy(audit.features, std::back_inserter(columns));
  std::ranges::move(neighbourhood_columns(links, audit, context_), std::back_inserter(columns));
  std::ranges::move(record_columns(links), std::back_inserter(columns));
  std::vector<float> spreads(columns.size());
  context_.for_each(std::ssize(columns), 1, [&](Index j) { spreads[j] = standardise(columns[j]); });
  std::vector<Id> varied = all_ids(std::ssize(columns), 1);
  std::erase_if(varied, [&](Id j) { return spreads[j] == 0; });
  features_ = Matrix(links.size(), 2 + std::ssize(varied));
  context_.for_each(links.size(), 4096, [&](Index link) {
    float* row = features_.row(link);
    *row++ = kInterceptScale;
    *row++ = kTrustScale * columns[0][link];
    for (Id j : varied) *row++ = columns[j][link];
  });
  prior_.resize(features_.cols());
  prior_[1] = spreads[0] / kTrustScale;
}

void LinkReview::set_groups(const DistinctLinks& links) {
  const GraphData& graph = links.graph;
  const auto group_by_end = [&](Id Pair::*end) {
    std::vector<Id>& group = groupings_.emplace_back();
    for (const Pair ends : links.ends) group.push_back(group_count_ + ends.*end);
  };
  const auto group_by_pair = [&] {
    for (Id& pair : groupings_.emplace_back(links.pair)) pair += group_count_;
    group_count_ += links.pair.back() + 1;
  };
  // A node's links form one group, whichever end it is.
  group_by_end(&Pair::first);
  group_by_end(&Pair::second);
  group_count_ = graph.size();
  if (graph.one_way() || graph.heterogeneous()) {
    for (const auto end : {&Pair::first, &Pair::second}) {
      group_by_end(end);
      group_count_ += graph.size();
    }
    group_by_pair();
  }
  const Csr neighbours = adjacency(graph);
  for (Case& each : cases_) {
    for (const std::vector<Id>& group : groupings_) each.groups.push_back(group[each.link]);
    for (Id side : links.triangle_sides(each.link, neighbours))
      each.groups.push_back(group_count_ + side);
  }
  group_by_pair();
}

std::vector<float> LinkReview::scores() const {
  const Regression regression(*this, cases_);
  std::vector<float> all(features_.rows());
  context_.for_each(features_.rows(), 4096,
                    [&](Index link) { all[link] = regression.score(static_cast<Id>(link)); });
  return all;
}

LinkReview::Quality LinkReview::quality() const {
  constexpr Index kFolds = 10;
  // Shuffled within each kind, so that every fold has the same share of false links.
  std::vector<Case> cases = cases_;
  Random(0, "review folds").shuffle(cases);
  const auto trues = std::stable_partition(cases.begin(), cases.end(),
                                           [](const Case& each) { return each.is_true; }) -
                     cases.begin();
  std::vector<float> learned(cases.size());
  context_.for_each(kFolds, 1, [&](Index fold) {
    std::vector<Case> rest;
    for (Index k = 0; k < std::ssize(cases); ++k) {
      if (k % kFolds != fold) rest.push_back(cases[k]);
    }
    const Regression regression(*this, rest);
    for (Index k = fold; k < std::ssize(cases); k += kFolds)
      learned[k] = regression.score(cases[k].link);
  });
  std::vector<float> plain;
  for (const Case& each : cases) plain.push_back(features_(each.link, 1));
  const auto auc_of = [&](std::span<const float> scores) {
    return auc(scores.first(trues), scores.subspan(trues));
  };
  return {auc_of(learned), auc_of(plain)};
}

// Greedy A-optimal design. With the weights' covariance S, and M the sum of v x x' over the links,
// a verdict on x takes v x' S M S x / (1 + v x' S x) off the variance, where v = p (1 - p).
std::vector<Id> LinkReview::most_instructive(std::vector<Id> open, Index count) const {
  constexpr Index kSample = 20'000;
  constexpr Index kNegatives = 8;  // at random for each choice; the best of all would be outliers
  const Regression regression(*this, cases_);
  const auto information = [&](std::span<const Id> links) {
    return weighted_gram(regression.inputs(links), regression.variances(links), context_);
  };
  std::vector<Id> reviewed;
  for (const Case& each : cases_) reviewed.push_back(each.link);
  Matrix precision = information(reviewed);
  for (Index j = 0; j < precision.rows(); ++j) precision(j, j) += kPenalty;
  Matrix covariance = small_definite_inverse(precision);
  Random random(0, "questions", std::ssize(cases_));
  const Matrix moments = information(sample(open, kSample, random));

  std::vector<Id> chosen;
  while (std::ssize(chosen) < count && !open.empty()) {
    const auto negatives = std::span(open).first(std::min(kNegatives, std::ssize(open)));
    for (Index k = 0; k < std::ssize(negatives); ++k)
      std::swap(open[k], open[k + random.below(std::ssize(open) - k)]);
    const Matrix rows = regression.inputs(negatives);
    const std::vector<float> variances = regression.variances(negatives);
    struct {
      float gain = -INFINITY;
      Index place = 0;
      float factor = 0;
    } best;
    for (Index k = 0; k < rows.rows(); ++k) {
      const std::vector<float> shift = times(covariance, rows.row(k));
      const float factor = variances[k] / (1 + variances[k] * dot(shift, rows.row(k)));
      const float gain = factor * dot(shift, times(moments, shift.data()).data());
      if (gain > best.gain) best = {gain, k, factor};
    }
    const std::vector<float> shift = times(covariance, rows.row(best.place));
    for (Index i = 0; i < covariance.rows(); ++i) {
      for (Index j = 0; j < covariance.cols(); ++j)
        covariance(i, j) -= best.factor * shift[i] * shift[j];
    }
    chosen.push_back(std::exchange(open[best.place], open.back()));
    open.pop_back();
  }
  return chosen;
}

}  // namespace graphkeel
