#include "labels/screening.hpp"

#include <algorithm>

#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

class Screening {
 public:
  Screening(const Attributes& attributes, std::span<const Id> nodes, std::span<const float> targets)
      : attributes_(attributes),
        nodes_(nodes),
        targets_(targets),
        gains_(attributes.count(), kExcluded) {}

  Array<float> gains() && {
    constexpr int kDepth = 3;
    Array<Id> rows = all_ids(std::ssize(nodes_));
    visit(rows, kDepth);
    return std::move(gains_);
  }

 private:
  /// Over the rows that have an attribute. y is centred on the mean of the branch.
  struct Sums {
    double holders = 0;
    double x = 0;
    double xx = 0;
    double y = 0;
    double xy = 0;
  };

  Array<Sums> sums_of(std::span<const Id> rows) const {
    Array<Sums> sums(attributes_.count());
    double mean = 0;
    for (Id row : rows) mean += targets_[row] / static_cast<double>(rows.size());
    for (Id row : rows) {
      const double y = targets_[row] - mean;
      attributes_.for_entries(nodes_[row], [&](Id j, float value) {
        const double x = attributes_.is_numeric(j) ? value : std::sqrt(value);
        const Sums& own = sums[j];
        sums[j] = {own.holders + 1, own.x + x, own.xx + x * x, own.y + y, own.xy + x * y};
      });
    }
    return sums;
  }

  void visit(std::span<Id> rows, int depth) {
    constexpr Index kMinBranch = 100;  // in a smaller one, the best gains would be luck
    const Array<Sums> sums = sums_of(rows);
    Scored best = {kNone, 0};
    for (Id j = 0; j < attributes_.count(); ++j) {
      const Sums& own = sums[j];
      const bool numeric = attributes_.is_numeric(j);  // then absent is unknown, and not 0
      const double over = numeric ? own.holders : static_cast<double>(rows.size());
      if (own.holders < 2) continue;
      const double variance = own.xx - own.x * own.x / over;
      const double covariance = own.xy - (numeric ? own.x * own.y / over : 0);
      if (variance <= 1e-9 * own.xx) continue;
      const auto gain = static_cast<float>(covariance * covariance / variance);
      gains_[j] = std::max(gains_[j], gain);
      if (gain > best.score) best = {j, gain};
    }
    if (depth == 0 || best.id == kNone) return;
    const auto cut = static_cast<float>(
        attributes_.is_numeric(best.id) ? sums[best.id].x / sums[best.id].holders : 0);
    const auto middle = std::stable_partition(rows.begin(), rows.end(), [&](Id row) {
      return attributes_.value_of({nodes_[row], best.id}).value_or(cut) > cut;
    });
    for (const std::span<Id> branch :
         {std::span(rows.begin(), middle), std::span(middle, rows.end())}) {
      if (std::ssize(branch) >= kMinBranch) visit(branch, depth - 1);
    }
  }

  const Attributes& attributes_;
  std::span<const Id> nodes_;
  std::span<const float> targets_;
  Array<float> gains_;
};

}  // namespace

Array<float> screening_gains(const Attributes& attributes, std::span<const Id> nodes,
                             std::span<const float> targets) {
  return Screening(attributes, nodes, targets).gains();
}

}  // namespace graphkeel
