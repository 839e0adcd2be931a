#include "labels/tree_training.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"
#include "device/functors/losses.hpp"
#include "graph/hiding.hpp"
#include "labels/feature_row.hpp"
#include "labels/screening.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

/// One booster, on the rows and columns that are chosen for it.
class FoldBooster {
 public:
  FoldBooster(const LabelledRows& rows, Index output, Array<Id> trained,
              std::span<const Id> watched, const TreeSpec& spec, Random& random)
      : rows_(rows), output_(output), trained_(std::move(trained)), columns_(spec.columns) {
    add_screened(spec.screened);
    if (columns_.empty()) return;
    const Array<float> weights = sample_rows(spec, random);
    Array<float> targets;
    targets.reserve(trained_.size());
    for (Id row : trained_) targets.push_back(target(row));
    BoostConfig config = spec.boost;
    // Of a few columns, a tree that saw only a part would mostly waste its round.
    config.column_share =
        std::clamp(16 / static_cast<double>(columns_.size()), config.column_share, 1.0);
    booster_.emplace(BoostData{gathered(trained_), targets, weights, spec.logistic, spec.base},
                     gathered(watched), config, random.word());
  }

  bool has_columns() const { return booster_.has_value(); }
  Booster& booster() { return booster_.value(); }
  Forest forest(int rounds) const { return booster_.value().forest(rounds, columns_); }

 private:
  float target(Id row) const { return rows_.targets(row, output_); }

  void add_screened(Index count) {
    if (count == 0) return;
    Array<float> targets;
    targets.reserve(trained_.size());
    for (Id row : trained_) targets.push_back(target(row));
    Array<float> gains = screening_gains(rows_.attributes, picked(rows_.nodes, trained_), targets);
    const auto first = static_cast<Id>(rows_.features.cols);
    for (Id column : columns_) {
      if (column >= first) gains[column - first] = kExcluded;
    }
    for (const Scored& found : best_of(gains, count)) columns_.push_back(first + found.id);
  }

  /// Returns the weights of the rows that are left, if they differ.
  Array<float> sample_rows(const TreeSpec& spec, Random& random) {
    if (std::ssize(trained_) <= spec.max_rows) return {};
    Array<Id> groups[2];
    for (Id row : trained_) groups[spec.logistic && target(row) > 0 ? 1 : 0].push_back(row);
    if (groups[0].size() > groups[1].size()) std::swap(groups[0], groups[1]);
    trained_.clear();
    Array<float> weights;
    for (const Array<Id>& group : groups) {
      const Index room =
          &group == groups ? spec.max_rows / 2 : spec.max_rows - std::ssize(trained_);
      const Array<Id> kept = sample(group, room, random);
      trained_.insert(trained_.end(), kept.begin(), kept.end());
      weights.resize(trained_.size(), static_cast<float>(group.size()) /
                                          static_cast<float>(std::max<Index>(std::ssize(kept), 1)));
    }
    return weights;
  }

  Matrix gathered(std::span<const Id> chosen) const {
    FeatureRow reader(rows_.attributes, rows_.features.cols);
    Matrix values(std::ssize(chosen), std::ssize(columns_));
    for (Index i = 0; i < values.rows(); ++i) {
      const float* row = reader.load(rows_.features.row(chosen[i]), rows_.nodes[chosen[i]]);
      for (Index j = 0; j < values.cols(); ++j) values(i, j) = row[columns_[j]];
    }
    return values;
  }

  const LabelledRows& rows_;
  Index output_;
  Array<Id> trained_;
  Array<Id> columns_;
  std::optional<Booster> booster_;
};

/// Counts what XGBoost takes for boosters on so many rows in all. It keeps each value with its
/// column, and its bin by rows and by columns.
std::shared_ptr<void> room_for_boosters(Index rows, const TreeSpec& spec) {
  constexpr Index kBytesOfCell = 20;
  return Storage::current().lend(kBytesOfCell * rows * (std::ssize(spec.columns) + spec.screened));
}

}  // namespace

GrownTrees grow_trees(const LabelledRows& rows, Index output, const std::vector<TreeFold>& folds,
                      std::span<const Id> tune, const CrossFit& parts, const TreeSpec& spec,
                      std::uint64_t seed) {
  const Array<float> untrained(tune.size(), spec.base);
  GrownTrees grown{.forest = Forest(spec.base), .margins = std::vector(parts.views(), untrained)};
  Array<Id> place(rows.targets.rows);
  for (Id i = 0; i < std::ssize(tune); ++i) place[tune[i]] = i;
  Random random(seed, "trees", output);
  Index all_rows = 0;
  for (const TreeFold& fold : folds)
    all_rows += std::min(std::ssize(fold.trained), spec.max_rows) + std::ssize(fold.watched);
  const auto room = room_for_boosters(all_rows, spec);
  std::vector<FoldBooster> boosters;
  Array<float> watchers(tune.size());
  for (const TreeFold& fold : folds) {
    if (!boosters.emplace_back(rows, output, fold.trained, fold.watched, spec, random)
             .has_columns())
      return grown;
    for (Id row : fold.watched) ++watchers[place[row]];
  }
  const auto losses_of = [&](const Array<float>& margins) {
    Array<double> sums(parts.views());
    for (Index i = 0; i < std::ssize(tune); ++i) {
      const float truth = rows.targets(tune[i], output);
      const double loss = spec.logistic ? LogisticLoss()(truth > 0 ? margins[i] : -margins[i]).value
                                        : std::pow(margins[i] - truth, 2);
      for (Index v = 0; v < parts.views(); ++v) sums[v] += parts.hides(v, i) ? 0 : loss;
    }
    return sums;
  };

  constexpr double kWorthwhile = 0.999;  // of the loss, for patience to start again
  Array<double> best = losses_of(untrained);
  double at_last_gain = best.back();
  for (int rounds = spec.stride, last_gain = 0;
       rounds <= std::min(spec.max_rounds, last_gain + spec.patience); rounds += spec.stride) {
    Array<float> margins = untrained;
    for (std::size_t f = 0; f < folds.size(); ++f) {
      boosters[f].booster().grow(spec.stride);
      const Array<float> own = boosters[f].booster().watched_margins();
      for (std::size_t k = 0; k < own.size(); ++k) {
        const Id i = place[folds[f].watched[k]];
        margins[i] += (own[k] - spec.base) / watchers[i];
      }
    }
    const Array<double> losses = losses_of(margins);
    if (losses.back() < kWorthwhile * at_last_gain)
      std::tie(at_last_gain, last_gain) = std::pair(losses.back(), rounds);
    if (losses.back() < best.back()) grown.rounds = rounds;
    for (Index v = 0; v < parts.views(); ++v) {
      if (losses[v] >= best[v]) continue;
      best[v] = losses[v];
      grown.margins[v] = margins;
    }
  }
  if (grown.rounds == 0 || !spec.keeps_trees) return grown;
  grown.forest = Forest();
  for (const FoldBooster& booster : boosters)
    grown.forest.add(booster.forest(grown.rounds), 1 / static_cast<float>(boosters.size()));
  return grown;
}

Forest regrow_trees(const LabelledRows& rows, Index output, const Array<Id>& trained, int rounds,
                    const TreeSpec& spec, std::uint64_t seed) {
  if (rounds == 0) return Forest(spec.base);
  Random random(seed, "refitted trees", output);
  const auto room = room_for_boosters(std::min(std::ssize(trained), spec.max_rows), spec);
  FoldBooster booster(rows, output, trained, std::span(trained).first(1), spec, random);
  if (!booster.has_columns()) return Forest(spec.base);
  booster.booster().grow(rounds);
  return booster.forest(rounds);
}

}  // namespace graphkeel
