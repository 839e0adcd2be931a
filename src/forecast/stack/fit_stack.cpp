#include "forecast/stack/fit_stack.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/permutation.hpp"
#include "learn/search/neighbours.hpp"
#include "learn/stack/stack.hpp"

namespace graphkeel {
namespace {

constexpr Index kLinkRows = 20'000;  // enough to fit two numbers

/// At most `most` of [begin, end), evenly spaced.
Array<Id> spaced_rows(Index begin, Index end, Index most) {
  Array<Id> rows(std::min(end - begin, most));
  for (Index k = 0; k < std::ssize(rows); ++k)
    rows[k] = static_cast<Id>(begin + k * (end - begin) / std::ssize(rows));
  return rows;
}

Array<bool> varying_columns(ConstView features) {
  Array<bool> varies(features.cols);
  Array<Id> open = all_ids(features.cols);
  for (Index i = 1; i < features.rows && !open.empty(); ++i) {
    std::erase_if(open, [&](Id j) {
      const float first = features(0, j);
      return varies[j] =
                 features(i, j) != first && !(std::isnan(first) && std::isnan(features(i, j)));
    });
  }
  return varies;
}

/// The intercept and slope that make a ridge's predictions a margin, by damped Newton steps.
std::array<float, 2> fit_link(const ForecastLoss& loss, Array<float> inputs,
                              std::span<const float> targets) {
  constexpr int kSteps = 10;
  for (float& input : inputs) input = loss.ridge_input(input);
  std::array<double, 2> link = {loss.base_of(targets), 0};
  for (int step = 0; step < kSteps; ++step) {
    std::array<double, 2> firsts = {};
    std::array<double, 3> seconds = {1e-3, 0, 1e-3};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double x = inputs[i];
      const auto [first, second] =
          loss.slopes(static_cast<float>(link[0] + link[1] * x), targets[i]);
      firsts = {firsts[0] + first, firsts[1] + first * x};
      seconds = {seconds[0] + second, seconds[1] + second * x, seconds[2] + second * x * x};
    }
    const double size = (seconds[0] * seconds[2] - seconds[1] * seconds[1]) * (step < 2 ? 2 : 1);
    link = {link[0] - (seconds[2] * firsts[0] - seconds[1] * firsts[1]) / size,
            link[1] - (seconds[0] * firsts[1] - seconds[1] * firsts[0]) / size};
  }
  if (!(std::abs(link[0]) + std::abs(link[1]) < 1e6)) return {loss.base_of(targets), 0};
  return {static_cast<float>(link[0]), static_cast<float>(link[1])};
}

}  // namespace

/// The members of one output, and their blend.
class StackFitter::OutputFitter {
 public:
  enum Member : std::uint8_t { kTrees, kRidge, kMembers };

  OutputFitter(const StackFitter& all, Index output)
      : all_(all),
        output_(output),
        loss_(all.losses_[output]),
        targets_(all.targets_.row(output), all.targets_.cols()),
        truth_(targets_.subspan(all.split_.tuned)),
        base_(loss_.base_of(targets_.first(all.split_.trained))),
        watched_(spaced_rows(0, std::ssize(truth_), all.config_.max_tune_rows)) {}

  /// Takes one penalty's predictions for the tune rows.
  void offer_ridge(int penalty, std::array<float, 2> link, ConstView of_tune, Index column) {
    Array<float> margins(truth_.size());
    for (Index i = 0; i < of_tune.rows; ++i)
      margins[i] = link[0] + link[1] * loss_.ridge_input(of_tune(i, column));
    offer(members_[kRidge], penalty, margins);
  }

  void try_trees(const BinnedRows& bins) {
    BestMargins& best = members_[kTrees];
    constexpr double kWorthwhile = 0.9995;  // of the loss, for patience to start again
    const ForecastStackConfig& config = all_.config_;
    HistogramBooster booster = booster_on(bins, all_.split_.trained, base_);
    double at_last_gain = INFINITY;
    for (int rounds = 1, last_gain = 0;
         rounds <= std::min(config.max_rounds, last_gain + config.patience); ++rounds) {
      booster.grow(all_.context_);
      if (rounds % config.stride != 0) continue;
      offer(best, rounds, booster.margins().subspan(all_.split_.tuned));
      if (best.losses.back() < kWorthwhile * at_last_gain)
        std::tie(at_last_gain, last_gain) = std::pair(best.losses.back(), rounds);
    }
  }

  /// Weighs the members, and writes each tune row's margin from the view that lacks it.
  void blend(View held, double& total_loss) {
    constexpr float kPriors[kMembers] = {0.65F, 0.35F};
    const CrossFit& parts = all_.parts_;
    const Index count = std::ssize(truth_);
    const Array<float> bases(count, base_);
    for (Index view = 0; view < parts.views(); ++view) {
      TuneSet tune{{truth_.data(), count, 1}, {bases.data(), count, 1}};
      tune.l2 = 60;  // one period says little about the next
      std::array<Array<float>, kMembers> scores;
      for (int m = 0; m < kMembers; ++m) {
        const BestMargins& member = members_[m];
        if (!member.margins.empty()) scores[m] = member.margins[view];
        for (float& score : scores[m]) score -= base_;
        tune.members.push_back(
            {{scores[m].data(), std::ssize(scores[m]), 1}, scores[m].empty() ? 0 : kPriors[m]});
      }
      Array<Id> rows = watched_;
      std::erase_if(rows, [&](Id row) { return parts.hides(view, row); });
      const Stack stack = Stack::fit(loss_, tune, rows);
      weights_ = stack.members;
      const Matrix margins = stack.scores(tune, count);
      for (Index i = 0; i < count; ++i) {
        if (!parts.hides(view, i)) continue;
        held(i, output_) = margins(i, 0);
        total_loss += loss_.loss({margins.row(i), 1}, &truth_[i]) / static_cast<double>(count);
      }
    }
  }

  int penalty() const { return members_[kRidge].choice; }
  double ridge_loss() const { return members_[kRidge].losses.back(); }

  /// With its trees grown again on all rows, but as yet without its ridge.
  OutputModel refitted(const BinnedRows* bins) const {
    constexpr double kMoreRounds = 1.1;  // as there are more rows
    OutputModel model{loss_, loss_.base_of(targets_), weights_[kTrees], weights_[kRidge]};
    if (model.trees_weight == 0) return model;
    HistogramBooster booster = booster_on(*bins, bins->rows(), model.base);
    for (int round = 0; round < members_[kTrees].choice * kMoreRounds; ++round)
      booster.grow(all_.context_);
    model.trees = booster.forest();
    return model;
  }

  /// `predictions` has a row for each of `rows`.
  std::array<float, 2> link_on(std::span<const Id> rows, ConstView predictions,
                               Index column) const {
    Array<float> inputs;
    for (Index i = 0; i < predictions.rows; ++i) inputs.push_back(predictions(i, column));
    return fit_link(loss_, std::move(inputs), picked(targets_, rows));
  }

 private:
  /// For each view of a CrossFit, the best of the margins that a member has offered for the tune
  /// rows.
  struct BestMargins {
    Array<double> losses;
    std::vector<Array<float>> margins;
    int choice = 0;  ///< the last view's
  };

  HistogramBooster booster_on(const BinnedRows& bins, Index rows, float base) const {
    HistogramConfig config = all_.config_.trees;
    if (loss_.kind() != ForecastLoss::Kind::logistic) config.min_leaf_weight *= 4;
    const auto slopes = [this](std::span<const Id> some, const float* margins, Slopes* out) {
      for (const Id row : some) *out++ = loss_.slopes(margins[row], targets_[row]);
    };
    return {
        bins,   rows,
        base,   slopes,
        config, {all_.seed_, stream_key("forecast trees") + static_cast<std::uint32_t>(output_)}};
  }

  void offer(BestMargins& best, int choice, std::span<const float> margins) const {
    const CrossFit& parts = all_.parts_;
    Array<double> losses(parts.views());
    for (const Id row : watched_) {
      const double own = loss_.loss({&margins[row], 1}, &truth_[row]);
      for (Index view = 0; view < parts.views(); ++view)
        losses[view] += parts.hides(view, row) ? 0 : own;
    }
    best.losses.resize(parts.views(), INFINITY);
    best.margins.resize(parts.views());
    for (Index view = 0; view < parts.views(); ++view) {
      if (!(losses[view] < best.losses[view]) && !best.margins[view].empty()) continue;
      best.losses[view] = losses[view];
      best.margins[view].assign(margins.begin(), margins.end());
      if (view == parts.parts) best.choice = choice;
    }
  }

  const StackFitter& all_;
  Index output_;
  const ForecastLoss& loss_;
  std::span<const float> targets_;
  std::span<const float> truth_;  // of the tune rows
  float base_;
  Array<Id> watched_;  // among those
  std::array<BestMargins, kMembers> members_;
  Array<float> weights_;
};

ForecastStackConfig ForecastStackConfig::at(Effort effort, Index rows) {
  ForecastStackConfig config;
  config.trees.depth = rows < 50'000 ? 4 : rows < 300'000 ? 5 : 6;
  config.trees.rate = by_effort(effort, 0.2F, rows < 50'000 ? 0.05F : 0.1F, 0.025F);
  config.bins = rows < 50'000 ? 32 : BinnedRows::kMaxBins;
  config.max_rounds = by_effort(effort, 100, 600, 3000);
  config.patience = by_effort(effort, 10, 50, 150);
  config.max_ridge_rows = by_effort<Index>(effort, 20'000, 100'000, 400'000);
  return config;
}

StackFitter::StackFitter(ConstView features, std::span<const float> labels, Id classes,
                         RowSplit split, std::uint64_t seed, const ForecastStackConfig& config,
                         const Context& context)
    : features_(features),
      classes_(classes),
      split_(split),
      seed_(seed),
      config_(config),
      context_(context),
      least_(std::ranges::min(labels) < 0 ? -INFINITY : 0),
      losses_(classes > 0 ? ForecastLoss::of_classes(classes)
                          : ForecastLoss::of_quantity(labels.first(split.trained))),
      targets_(std::ssize(losses_), features.rows),
      scaling_(features, context),
      of_trained_(features.cols, std::ssize(losses_)),
      of_all_(features.cols, std::ssize(losses_)),
      parts_{features.rows - split.tuned, 3},
      varies_(varying_columns(features)) {
  Matrix ridge_targets(features.rows, std::ssize(losses_));
  for (Index k = 0; k < std::ssize(losses_); ++k) {
    for (Index i = 0; i < features.rows; ++i)
      ridge_targets(i, k) =
          losses_[k].ridge_target(targets_(k, i) = losses_[k].target_of(labels[i]));
  }
  const Array<Id> sampled = spaced_rows(0, features.rows, config.max_ridge_rows);
  const auto later = std::ranges::lower_bound(sampled, split.trained);
  of_trained_.add(scaling_, features, ridge_targets, {sampled.begin(), later}, context);
  of_all_.add(of_trained_);
  of_all_.add(scaling_, features, ridge_targets, {later, sampled.end()}, context);
}

std::vector<Matrix> StackFitter::ridges_of(const RidgeMoments& moments, std::span<const Id> columns,
                                           const std::function<bool(Index)>& wanted) const {
  std::vector<Matrix> ridges(config_.penalties.size());
  context_.for_each(std::ssize(ridges), 1, [&](Index p) {
    ridges[p] = moments.solve(wanted(p) ? columns : std::span<const Id>(), config_.penalties[p]);
  });
  return ridges;
}

Matrix StackFitter::predictions(const std::vector<Matrix>& ridges, std::span<const Id> rows) const {
  return ridge_predictions(scaling_, features_, rows, side_by_side({ridges.begin(), ridges.end()}),
                           context_);
}

std::vector<StackFitter::OutputFitter> StackFitter::try_ridges(Array<Id>& columns) const {
  const Index outputs = std::ssize(losses_);
  std::erase_if(columns, [&](Id j) { return !varies_[j]; });
  const std::vector<Matrix> ridges = ridges_of(of_trained_, columns, [](Index) { return true; });
  const Array<Id> linked = spaced_rows(0, split_.trained, kLinkRows);
  const Matrix of_trained = predictions(ridges, linked);
  const Matrix of_tune =
      predictions(ridges, all_ids(features_.rows, static_cast<Id>(split_.tuned)));
  std::vector<OutputFitter> fitters;
  for (Index k = 0; k < outputs; ++k) fitters.emplace_back(*this, k);
  context_.for_each(outputs, 1, [&](Index k) {
    for (int p = 0; p < std::ssize(ridges); ++p) {
      const Index column = p * outputs + k;
      fitters[k].offer_ridge(p, fitters[k].link_on(linked, of_trained, column), of_tune, column);
    }
  });
  return fitters;
}

double StackFitter::ridge_loss(Array<Id> columns) const {
  double sum = 0;
  for (const OutputFitter& fitter : try_ridges(columns)) sum += fitter.ridge_loss();
  return sum;
}

FittedStack StackFitter::fit(Index width, Array<Id> columns, bool with_trees) const {
  const Index outputs = std::ssize(losses_);
  const Index held = features_.rows - split_.tuned;
  std::vector<OutputFitter> fitters = try_ridges(columns);
  std::optional<BinnedRows> bins;
  if (with_trees && !columns.empty()) {
    Array<Id> shuffled = columns;
    Random(seed_, "forecast columns").shuffle(shuffled);
    bins.emplace(features_, std::move(shuffled), config_.bins, context_);
    Array<float> shares(outputs);
    for (Index k = 0; k < outputs; ++k)
      shares[k] = std::accumulate(targets_.row(k), targets_.row(k) + split_.trained, 0.0F);
    const Ranking common = best_of(shares, config_.max_outputs_with_trees);
    context_.for_each(std::ssize(common), 1,
                      [&](Index k) { fitters[common[k].id].try_trees(*bins); });
  }

  FittedStack fitted{{classes_, RootScaling(scaling_.tensors(width), width)}};
  ForecastStack& stack = fitted.stack;
  for (const ForecastLoss& loss : losses_) stack.outputs.push_back({loss});
  Matrix margins(held, outputs);
  Array<double> losses(outputs);
  context_.for_each(outputs, 1, [&](Index k) {
    fitters[k].blend(margins, losses[k]);
    stack.outputs[k] = fitters[k].refitted(bins ? &*bins : nullptr);
  });

  const std::vector<Matrix> ridges = ridges_of(of_all_, columns, [&](Index p) {
    return std::ranges::count(fitters, p, &OutputFitter::penalty) > 0;
  });
  const Array<Id> linked = spaced_rows(0, features_.rows, kLinkRows);
  const Matrix of_all = predictions(ridges, linked);
  for (Index k = 0; k < outputs; ++k) {
    OutputModel& model = stack.outputs[k];
    const Matrix& weights = ridges[fitters[k].penalty()];
    for (Index j = 0; j < width; ++j) model.ridge.push_back(weights(j, k));
    model.ridge.push_back(weights(features_.cols, k));
    model.link = fitters[k].link_on(linked, of_all, fitters[k].penalty() * outputs + k);
    fitted.ridge_loss += fitters[k].ridge_loss();
  }

  stack.least = least_;
  if (classes_ == 0) {
    const Matrix medians = columns_of(margins, kMedian, 1);
    stack.bands = {std::span(medians.row(0), held),
                   std::span(targets_.row(kMedian) + split_.tuned, held)};
  }
  fitted.held = Matrix(margins.rows(), stack.answer_width());
  for (Index i = 0; i < margins.rows(); ++i) stack.write_answer(margins.row(i), fitted.held.row(i));
  fitted.loss = std::accumulate(losses.begin(), losses.end(), 0.0);
  return fitted;
}

FittedStack FittedStack::from(const Tensors& saved, Index width, Id classes) {
  const auto losses = saved.span<double>("losses", 2);
  return {ForecastStack::from(saved.under("stack/"), width, classes), Matrix(saved.matrix("held")),
          losses[0], losses[1]};
}

Tensors FittedStack::tensors() const {
  Tensors saved;
  saved.merge(stack.tensors(), "stack/");
  saved.set("held", Matrix(held.view()));
  saved.set("losses", Array{loss, ridge_loss});
  return saved;
}

}  // namespace graphkeel
