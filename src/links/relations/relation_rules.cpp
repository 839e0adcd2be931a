#include "links/relations/relation_rules.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/sparse_sums.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

constexpr float kFailures = 5;

/// The steps from one node to each of its neighbours.
class StepsAround {
 public:
  void set(const AnswerLists& lists, Id node, Index nodes) {
    entries_.clear();
    for (auto [list, last] = lists.lists_of(node); list < last; ++list) {
      for (Id other : lists.answers(list)) entries_.emplace_back(other, lists.query(list).step);
    }
    std::ranges::sort(entries_);
    steps_.clear();
    ranges_.reset(nodes);
    for (const auto& [other, step] : entries_) {
      Range& range = ranges_[other];
      if (range.count++ == 0) range.first = static_cast<Id>(steps_.size());
      steps_.push_back(step);
    }
  }

  std::span<const Id> neighbours() const { return ranges_.touched(); }
  std::span<const Step> to(Id other) const {
    return std::span(steps_).subspan(ranges_.of(other).first, ranges_.of(other).count);
  }

 private:
  struct Range {
    Id first, count;
  };
  Array<std::pair<Id, Step>> entries_;
  Array<Step> steps_;
  SparseSums<Range> ranges_;
};

void count_together(std::span<const Step> steps, Matrix& together) {
  for (Step a : steps) {
    for (Step b : steps) ++together(a, b);
  }
}

Matrix confidences(ConstView together) {
  Matrix shares(together.rows, together.cols);
  for (Index a = 0; a < together.rows; ++a) {
    for (Index b = 0; b < together.cols; ++b)
      shares(a, b) = together(a, b) / (together(b, b) + kFailures);
  }
  return shares;
}

/// Each step's ridge regression on the others, from one inverse.
Matrix regressions(Matrix together) {
  constexpr Index kMaxSteps = 600;
  const Index steps = together.rows();
  Matrix weights(steps, steps);
  if (steps > kMaxSteps) return weights;
  // The penalty grows with the count, so that steps which always go together leave it definite.
  for (Index a = 0; a < steps; ++a) together(a, a) += kFailures + 1e-3F * together(a, a);
  const Matrix inverse = small_definite_inverse(together);
  for (Index a = 0; a < steps; ++a) {
    for (Index b = 0; b < steps; ++b) weights(a, b) = a == b ? 0 : -inverse(a, b) / inverse(a, a);
  }
  return weights;
}

/// From the walks of as many of `nodes` as a fixed amount of work allows.
Csr path_rules(const AnswerLists& lists, std::span<const Id> nodes, Index steps) {
  constexpr Index kMaxWork = 30'000'000;
  constexpr Index kCountWork = 8;  // of finding a rule in the map
  Matrix walks(steps, steps);
  std::unordered_map<Index, float> closed;  // by (step * steps + first) * steps + second
  StepsAround around;
  Index work = 0;
  for (auto node = nodes.begin(); node != nodes.end() && work < kMaxWork; ++node) {
    if (lists.degree(*node) > 2 * kMaxWalkedList) continue;
    around.set(lists, *node, std::ssize(nodes));
    for (Id middle : around.neighbours()) {
      for (auto [list, last] = lists.lists_of(middle); list < last; ++list) {
        const std::span<const Id> ends = lists.answers(list);
        if (std::ssize(ends) > kMaxWalkedList) continue;
        const Step second = lists.query(list).step;
        const Index others = std::ssize(ends) - (std::ranges::binary_search(ends, *node) ? 1 : 0);
        for (Step first : around.to(middle)) walks(first, second) += static_cast<float>(others);
        work += std::ssize(ends);
        for (Id end : ends) {
          for (Step step : around.to(end)) {
            for (Step first : around.to(middle)) ++closed[(step * steps + first) * steps + second];
            work += kCountWork * std::ssize(around.to(middle));
          }
        }
      }
    }
  }
  Array<Pair> cells;
  Array<float> values;
  for (const auto& [key, count] : closed) {
    if (count < 2) continue;
    cells.push_back(
        {static_cast<Id>(key / (steps * steps)), static_cast<Id>(key % (steps * steps))});
    values.push_back(count / (walks.row(0)[cells.back().second] + kFailures));
  }
  return Csr::from_cells(steps, steps * steps, cells, values);
}

}  // namespace

RelationRules::RelationRules(const GraphData& graph, const AnswerLists& lists)
    : askers(2 * graph.schema.relations.size()), links(askers.size()) {
  constexpr Index kMaxPairs = 4'000'000;  // a float counts exactly to four times that
  const Index steps = std::ssize(askers);
  for (Id list = 0; list < lists.size(); ++list) {
    ++askers[lists.query(list).step];
    links[lists.query(list).step] += std::ssize(lists.answers(list));
  }
  Array<Id> nodes = all_ids(graph.size());
  Random(0, "relation rules").shuffle(nodes);
  Matrix of_pairs(steps, steps);
  Matrix of_nodes(steps, steps);
  StepsAround around;
  Array<Step> taken;
  for (Index k = 0, pairs = 0; k < graph.size() && pairs < kMaxPairs; ++k) {
    around.set(lists, nodes[k], graph.size());
    pairs += std::ssize(around.neighbours());
    for (Id other : around.neighbours()) count_together(around.to(other), of_pairs);
    taken.clear();
    for (auto [list, last] = lists.lists_of(nodes[k]); list < last; ++list)
      taken.push_back(lists.query(list).step);
    count_together(taken, of_nodes);
  }
  pair = confidences(of_pairs);
  role = confidences(of_nodes);
  regression = regressions(std::move(of_pairs));
  paths = path_rules(lists, nodes, steps);
}

std::pair<std::span<const Id>, std::span<const float>> RelationRules::after(Step step,
                                                                            Step first) const {
  const std::span<const Id> all = paths.row(step);
  const auto begin = std::ranges::lower_bound(all, first * paths.rows());
  const auto end = std::ranges::lower_bound(all, (first + 1) * paths.rows());
  return {{begin, end}, paths.row_values(step).subspan(begin - all.begin(), end - begin)};
}

}  // namespace graphkeel
