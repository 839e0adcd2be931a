#include "learn/trees/class_tree.hpp"

#include <algorithm>
#include <limits>

namespace graphkeel {
namespace {

/// Scores the splits of one node, as its cases move from the right side to the left.
///
/// The criterion is Gini's, in its unbiased form: the ordered pairs of a side that share a class,
/// over its size less 1. The usual form, like entropy, gains from any split if classes are small.
class GiniSplit {
 public:
  explicit GiniSplit(const ClassCases& all)
      : classes_(all.classes), left_(all.class_count), total_(all.class_count) {}

  void start(std::span<const Id> cases) {
    for (Id label : present_) total_[label] = 0;
    present_.clear();
    size_ = std::ssize(cases);
    pairs_ = 0;
    for (Id each : cases) {
      if (total_[classes_[each]] == 0) present_.push_back(classes_[each]);
      pairs_ += 2 * total_[classes_[each]]++;
    }
    right_pairs_ = pairs_;
  }

  void move_left(Id each) {
    const Id label = classes_[each];
    left_pairs_ += 2 * left_[label]++;
    right_pairs_ -= 2 * (total_[label] - left_[label]);
    moved_.push_back(label);
  }

  void move_all_back() {
    for (Id label : moved_) left_[label] = 0;
    moved_.clear();
    left_pairs_ = 0;
    right_pairs_ = pairs_;
  }

  /// 0 if it is no more than chance gives. Even sides count a little more, to keep the tree low.
  double gain() const {
    constexpr double kMinGain = 0.5;
    const auto left = static_cast<double>(moved_.size());
    const double right = static_cast<double>(size_) - left;
    if (left < 2 || right < 2) return 0;
    const double gain = static_cast<double>(left_pairs_) / (left - 1) +
                        static_cast<double>(right_pairs_) / (right - 1) -
                        static_cast<double>(pairs_) / (left + right - 1);
    return gain < kMinGain ? 0 : gain * std::sqrt(std::sqrt(left * right));
  }

  bool is_pure() const { return present_.size() < 2; }

  void add_shares(Csr& leaves) {
    std::ranges::sort(present_);
    for (Id label : present_)
      leaves.add(label, static_cast<float>(total_[label]) / static_cast<float>(size_));
    leaves.end_row();
  }

 private:
  std::span<const Id> classes_;
  Array<Index> left_;   // the cases of each class
  Array<Index> total_;  // likewise
  Array<Id> present_;
  Array<Id> moved_;
  Index size_ = 0;
  Index pairs_ = 0;
  Index left_pairs_ = 0;
  Index right_pairs_ = 0;
};

struct ClassSplit {
  double gain = 0;
  Id feature = kNone;
  Index row = kNone;  ///< of the numbers; kNone for a flag
  float threshold = std::numeric_limits<float>::min();
};

void try_number(const ClassCases& all, std::span<const Id> cases, Index row, GiniSplit& gini,
                ClassSplit& best) {
  Array<std::pair<float, Id>> sorted;
  sorted.reserve(cases.size());
  for (Id each : cases) sorted.emplace_back(all.numbers(row, each), each);
  std::ranges::sort(sorted);
  for (std::size_t k = 0; k + 1 < sorted.size(); ++k) {
    gini.move_left(sorted[k].second);
    const float below = sorted[k].first;
    const float above = sorted[k + 1].first;
    if (const double gain = below < above ? gini.gain() : 0; gain > best.gain) {
      const float middle = below / 2 + above / 2;
      best = {gain, all.numbered[row], row, middle > below ? middle : above};
    }
  }
  gini.move_all_back();
}

/// Returns the number of values that it read.
Index try_flags(const ClassCases& all, std::span<const Id> cases, GiniSplit& gini,
                ClassSplit& best) {
  Array<Pair> holders;
  for (Id each : cases) {
    for (Id feature : all.flags.row(each)) holders.push_back({feature, each});
  }
  std::sort(holders.begin(), holders.end());
  for (std::size_t k = 0; k < holders.size(); ++k) {
    gini.move_left(holders[k].second);
    if (k + 1 < holders.size() && holders[k + 1].first == holders[k].first) continue;
    if (const double gain = gini.gain(); gain > best.gain) best = {gain, holders[k].first};
    gini.move_all_back();
  }
  return std::ssize(holders);
}

}  // namespace

double split_gain(const ClassCases& all, std::span<const Id> cases, Index row) {
  GiniSplit gini(all);
  gini.start(cases);
  ClassSplit best;
  try_number(all, cases, row, gini, best);
  return best.gain;
}

Forest grow_class_tree(const ClassCases& all, Array<Id> cases, Index budget, Csr& leaves) {
  GiniSplit gini(all);
  std::vector<std::span<Id>> branches = {cases};
  std::vector<Forest::Node> nodes;
  while (nodes.size() < branches.size()) {
    const std::span<Id> own = branches[nodes.size()];
    gini.start(own);
    ClassSplit best;
    if (!gini.is_pure() && budget > 0) {
      for (Index row = 0; row < all.numbers.rows; ++row) try_number(all, own, row, gini, best);
      budget -= std::ssize(own) * all.numbers.rows + try_flags(all, own, gini, best);
    }
    if (best.feature == kNone) {
      nodes.push_back({.value = static_cast<float>(leaves.rows())});
      gini.add_shares(leaves);
      continue;
    }
    const auto middle = std::stable_partition(own.begin(), own.end(), [&](Id each) {
      return best.row == kNone ? !all.flags.has({each, best.feature})
                               : all.numbers(best.row, each) < best.threshold;
    });
    nodes.push_back({best.feature, static_cast<Id>(branches.size()), best.threshold, 0, true});
    branches.insert(branches.end(), {{own.begin(), middle}, {middle, own.end()}});
  }
  Forest tree;
  tree.add_tree(nodes);
  return tree;
}

}  // namespace graphkeel
