#include "audit/link_review.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "device/functors/losses.hpp"
#include "graph/hiding.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

constexpr Index kMinVerdicts = 20;
constexpr Index kMinOfEachKind = 3;

constexpr Index kSample = 20'000;  // links that stand for all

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

}  // namespace

/// A first round on the links' own features leaves a residual for each verdict. The second also
/// reads the mean residual of the other verdicts in each of a link's groups. Unlike the share of
/// false ones, that does not depend on how links were chosen for review.
class LinkReview::Regression {
 public:
  Regression(const LinkReview& review, const Hypothesis& hypothesis, std::span<const Case> cases)
      : review_(review),
        hypothesis_(hypothesis),
        of_group_(review.group_count_),
        logit_(priors(), review.context_) {
    for (const Case& each : cases) {
      links_.push_back(each.link);
      outcomes_.push_back(each.is_true ? 1 : 0);
    }
    logit_.fit(inputs(links_), outcomes_);
    const Array<float> margins = scores(links_);
    for (std::size_t k = 0; k < cases.size(); ++k) {
      const float chance = sigmoid(margins[k]);
      const Evidence own = own_[links_[k]] = {outcomes_[k] - chance, chance * (1 - chance)};
      for (Id group : cases[k].groups) {
        of_group_[group].residual += own.residual;
        of_group_[group].variance += own.variance;
      }
    }
    logit_.fit(inputs(links_), outcomes_);
  }

  /// The last step, which only the chosen hypothesis needs.
  Regression sparse() && {
    logit_.fit_sparsely(inputs(links_), outcomes_, 2);
    return std::move(*this);
  }

  const BayesianLogit& logit() const { return logit_; }

  Array<float> scores(std::span<const Id> links) const {
    return matrix_times(inputs(links), logit_.weights().data());
  }

  /// links x (1, the columns of features_, a column for each grouping).
  Matrix inputs(std::span<const Id> links) const {
    const Index own = review_.features_.cols();
    const Index groupings = std::ssize(review_.groupings_);
    Matrix rows(std::ssize(links), 1 + own + groupings);
    for (Index i = 0; i < rows.rows(); ++i) {
      const float* features = review_.features_.row(links[i]);
      const float plain = hypothesis_.trusts_audit ? features[0] : 0;
      float* row = rows.row(i);
      *row++ = 1;
      for (Index j = 0; j < own; ++j) row[j] = features[j] - review_.overlap_[j] * plain;
      if (hypothesis_.trusts_audit) row[0] = hypothesis_.audit_input(review_.plain_[links[i]]);
      const auto verdict = own_.find(links[i]);
      const Evidence its_own = verdict == own_.end() ? Evidence() : verdict->second;
      for (Index g = 0; g < groupings; ++g) {
        row[own + g] = group_feature(of_group_[review_.groupings_[g][links[i]]],
                                     g + 1 < groupings ? its_own : Evidence());
      }
    }
    return rows;
  }

 private:
  struct Evidence {
    float residual = 0;
    float variance = 0;
  };

  /// One Newton step towards the group's own shift in log odds, under a prior.
  static float group_feature(Evidence all, Evidence own) {
    constexpr float kPrecision = 1.5F;
    constexpr float kScale = 4;  // against the other columns, whose prior it shares
    return kScale * (all.residual - own.residual) / (all.variance - own.variance + kPrecision);
  }

  std::vector<NormalPrior> priors() const {
    std::vector<NormalPrior> all = {hypothesis_.intercept, hypothesis_.slope};
    all.resize(1 + review_.features_.cols(), {0, hypothesis_.deviation});
    for (const auto& [column, prior] : hypothesis_.triangles) {
      if (review_.place_.contains(column)) all[1 + review_.place_.at(column)] = prior;
    }
    all.resize(all.size() + review_.groupings_.size(),
               {0, hypothesis_.trusts_audit ? 0.12F : hypothesis_.deviation});
    return all;
  }

  const LinkReview& review_;
  Hypothesis hypothesis_;
  std::vector<Evidence> of_group_;
  std::map<Id, Evidence> own_;  // of each link with a verdict
  Array<Id> links_;
  Array<float> outcomes_;
  BayesianLogit logit_;
};

Array<Id> link_numbers(const GraphData& graph, std::span<const Id> rows,
                       std::span<const Triple> links) {
  Array<Id> numbers;
  for (const Triple link : links) {
    const Array<Id> own = rows_of(graph, link);
    if (!own.empty())
      numbers.push_back(static_cast<Id>(std::ranges::lower_bound(rows, own[0]) - rows.begin()));
  }
  return numbers;
}

bool LinkReview::may_learn_from(const Verdicts& verdicts) {
  return verdicts.size() >= kMinVerdicts;
}

Index LinkReview::rejected_count() const {
  return std::ranges::count(cases_, false, &Case::is_true);
}

bool LinkReview::has_both_kinds() const {
  return std::min(rejected_count(), std::ssize(cases_) - rejected_count()) >= kMinOfEachKind;
}

bool LinkReview::has_learned() const {
  // A top of the list that is all true fits a clean graph as well as a blind audit.
  const bool borne_out =
      hypotheses_[chosen_].trusts_audit && 2 * cleared_suspects_ < std::ssize(cases_);
  return std::ssize(cases_) >= kMinVerdicts && (has_both_kinds() || borne_out);
}

std::string LinkReview::why_not_learned(const Verdicts& verdicts) {
  return fmt::format(
      "Nothing is learned from {0}, so the other links keep their plain trust. It takes {1} "
      "verdicts, with at least {2} true and {2} false unless they bear out the plain audit.",
      verdicts.tally(), kMinVerdicts, kMinOfEachKind);
}

LinkReview::LinkReview(const GraphData& graph, const LinkAudit& audit, const Verdicts& verdicts,
                       const Context& context)
    : context_(context), plain_(log_odds(audit.trust)) {
  const DistinctLinks links(graph);
  for (Id link : link_numbers(graph, links.rows, verdicts.confirmed))
    cases_.push_back({link, true});
  for (Id link : link_numbers(graph, links.rows, verdicts.rejected))
    cases_.push_back({link, false});
  set_features(links, audit);
  set_groups(links);
  choose_hypothesis();
}

void LinkReview::set_features(const DistinctLinks& links, const LinkAudit& audit) {
  std::vector<LinkColumn> columns = {plain_, log_odds(audit.affinity), audit.popularity};
  std::ranges::copy(audit.features, std::back_inserter(columns));
  const auto first_of_neighbourhood = static_cast<Id>(columns.size());
  std::ranges::move(neighbourhood_columns(links, audit, context_), std::back_inserter(columns));
  std::ranges::move(record_columns(links), std::back_inserter(columns));
  Array<float> spreads(columns.size());
  context_.for_each(std::ssize(columns), 1, [&](Index j) { spreads[j] = standardise(columns[j]); });
  Array<Id> varied = all_ids(std::ssize(columns));
  std::erase_if(varied, [&](Id j) { return j > 0 && spreads[j] == 0; });
  for (Index k = 0; k < std::ssize(varied); ++k) place_[varied[k] - first_of_neighbourhood] = k;
  features_ = Matrix(links.size(), std::ssize(varied));
  context_.for_each(links.size(), 4096, [&](Index link) {
    float* row = features_.row(link);
    for (Id j : varied) *row++ = columns[j][link];
  });
  const auto product_with_first = [&](const LinkColumn& column) {
    return std::inner_product(column.begin(), column.end(), columns[0].begin(), 0.0);
  };
  const double squares = product_with_first(columns[0]) + 1;
  for (Id j : varied)
    overlap_.push_back(static_cast<float>(product_with_first(columns[j]) / squares));
}

void LinkReview::choose_hypothesis() {
  Random random(0, "review sample");
  Array<float> some = sample(plain_, kSample, random);
  hypotheses_ = review_hypotheses(some);
  // Where the false links lie in the plain audit says more about it than normal priors allow for.
  constexpr double kAllAtTheTop = 5;
  constexpr double kEachInTheLowerHalf = -0.5;
  std::ranges::sort(some);
  double bonus = 0;
  for (const Case& each : cases_) {
    const bool at_top = plain_[each.link] <= some[some.size() / 10];
    if (each.is_true) {
      cleared_suspects_ += at_top ? 1 : 0;
    } else if (at_top) {
      bonus += kAllAtTheTop / static_cast<double>(cases_.size());
    } else if (plain_[each.link] > some[some.size() / 2]) {
      bonus += kEachInTheLowerHalf;
    }
  }
  // A false link that closes no triangle does not join friends of a friend.
  constexpr double kEachWithoutTriangle = -2;
  const auto open_links = std::ranges::count_if(cases_, [&](const Case& each) {
    return !each.is_true && place_.contains(kClosesAny) &&
           features_(each.link, place_.at(kClosesAny)) < 0;
  });
  Array<double> support(hypotheses_.size());
  context_.for_each(std::ssize(hypotheses_), 1, [&](Index h) {
    const Hypothesis& hypothesis = hypotheses_[h];
    support[h] = Regression(*this, hypothesis, cases_).logit().log_evidence() +
                 hypothesis.log_weight + (hypothesis.trusts_audit ? bonus : 0);
    if (!hypothesis.triangles.empty())
      support[h] += kEachWithoutTriangle * static_cast<double>(open_links);
  });
  chosen_ = std::ranges::max_element(support) - support.begin();
}

void LinkReview::set_groups(const DistinctLinks& links) {
  const GraphData& graph = links.graph;
  const auto group_by_end = [&](Id Pair::*end) {
    Array<Id>& group = groupings_.emplace_back();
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
    for (const Array<Id>& group : groupings_) each.groups.push_back(group[each.link]);
    for (Id side : links.triangle_sides(each.link, neighbours))
      each.groups.push_back(group_count_ + side);
  }
  group_by_pair();
}

Array<float> LinkReview::scores() const {
  const Regression regression = Regression(*this, hypotheses_[chosen_], cases_).sparse();
  Array<float> all(features_.rows());
  context_.for_chunks(features_.rows(), 1024, [&](Index first, Index last) {
    std::ranges::copy(regression.scores(all_ids(last, static_cast<Id>(first))), &all[first]);
  });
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
  Array<float> learned(cases.size());
  context_.for_each(kFolds, 1, [&](Index fold) {
    std::vector<Case> rest;
    for (Index k = 0; k < std::ssize(cases); ++k) {
      if (k % kFolds != fold) rest.push_back(cases[k]);
    }
    const Regression regression = Regression(*this, hypotheses_[chosen_], rest).sparse();
    for (Index k = fold; k < std::ssize(cases); k += kFolds)
      learned[k] = regression.scores({&cases[k].link, 1})[0];
  });
  Array<float> plain;
  for (const Case& each : cases) plain.push_back(plain_[each.link]);
  const auto auc_of = [&](std::span<const float> scores) {
    return auc(scores.first(trues), scores.subspan(trues));
  };
  return {auc_of(learned), auc_of(plain)};
}

// Greedy A-optimal design. With the weights' covariance S, and M the sum of v x x' over the links,
// a verdict on x takes v x' S M S x / (1 + v x' S x) off the variance, where v = p (1 - p).
Array<Id> LinkReview::most_instructive(Array<Id> open, Index count) const {
  constexpr Index kDraws = 8;  // at random for each choice; the best of all would be outliers
  // Until so many false links are known, it assumes the least about them, and looks for more.
  constexpr Index kEnoughFalse = 10;
  const bool explores = rejected_count() < kEnoughFalse;
  const Regression regression =
      Regression(*this, explores ? hypotheses_.back() : hypotheses_[chosen_], cases_).sparse();
  Matrix covariance(regression.logit().covariance().view());
  Random random(0, "questions", std::ssize(cases_));
  const Array<Id> some = sample(open, kSample, random);
  const Matrix moments =
      weighted_gram(regression.inputs(some), outcome_variances(regression.scores(some)), context_);

  Array<Id> chosen;
  if (explores) {  // a third of the questions: every other one of the most suspect links
    const Array<float> trust = cases_.empty() ? plain_ : scores();
    const Index top = std::min(count / 3 * 2, std::ssize(open));
    std::ranges::partial_sort(open, open.begin() + top, {},
                              [&](Id link) { return std::pair(trust[link], link); });
    for (Index k = 0; k < top; k += 2) chosen.push_back(std::exchange(open[k], kNone));
    std::erase(open, kNone);
  }
  while (std::ssize(chosen) < count && !open.empty()) {
    const auto drawn = std::span(open).first(std::min(kDraws, std::ssize(open)));
    for (Index k = 0; k < std::ssize(drawn); ++k)
      std::swap(open[k], open[k + random.below(std::ssize(open) - k)]);
    const Matrix rows = regression.inputs(drawn);
    const Array<float> variances = outcome_variances(regression.scores(drawn));
    struct {
      float gain = -INFINITY;
      Index place = 0;
      float factor = 0;
    } best;
    for (Index k = 0; k < rows.rows(); ++k) {
      const Array<float> shift = matrix_times(covariance, rows.row(k));
      const float factor = variances[k] / (1 + variances[k] * dot(shift, rows.row(k)));
      const float gain = factor * dot(shift, matrix_times(moments, shift.data()).data());
      if (gain > best.gain) best = {gain, k, factor};
    }
    const Array<float> shift = matrix_times(covariance, rows.row(best.place));
    for (Index i = 0; i < covariance.rows(); ++i) {
      for (Index j = 0; j < covariance.cols(); ++j)
        covariance(i, j) -= best.factor * shift[i] * shift[j];
    }
    chosen.push_back(std::exchange(open[best.place], open.back()));
    open.pop_back();
  }
  if (explores) random.shuffle(chosen);  // so that a link's place does not sway the reviewer
  return chosen;
}

}  // namespace graphkeel
