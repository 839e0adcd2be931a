#include "learn/statistics/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

namespace graphkeel {
namespace {

/// Calls visit(true cases, false cases) for each distinct score, from the highest down.
template <class Visit>
void for_each_threshold(std::span<const float> positives, std::span<const float> negatives,
                        const Visit& visit) {
  Array<std::pair<float, bool>> cases;
  cases.reserve(positives.size() + negatives.size());
  for (float score : positives) cases.emplace_back(score, true);
  for (float score : negatives) cases.emplace_back(score, false);
  std::ranges::sort(cases, std::greater());
  double hits = 0;
  double misses = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    ++(cases[i].second ? hits : misses);
    if (i + 1 < cases.size() && cases[i + 1].first == cases[i].first) continue;
    visit(hits, misses);
    hits = misses = 0;
  }
}

/// For each of a, b and their pairs: the sum of term(size) over its groups.
struct GroupSums {
  double a;
  double b;
  double both;
};

template <class Term>
GroupSums sum_over_groups(std::span<const Id> a, std::span<const Id> b, const Term& term) {
  const auto sum_by = [&](const auto& key) {
    std::map<Pair, double> sizes;
    for (std::size_t i = 0; i < a.size(); ++i) ++sizes[key(i)];
    double sum = 0;
    for (const auto& [group, size] : sizes) sum += term(size);
    return sum;
  };
  return {sum_by([&](std::size_t i) { return Pair{a[i]}; }),
          sum_by([&](std::size_t i) { return Pair{b[i]}; }), sum_by([&](std::size_t i) {
            return Pair{a[i], b[i]};
          })};
}

}  // namespace

double auc(std::span<const float> positives, std::span<const float> negatives) {
  double above = 0;
  double wins = 0;
  for_each_threshold(positives, negatives, [&](double hits, double misses) {
    wins += misses * (above + hits / 2);
    above += hits;
  });
  return wins / (static_cast<double>(positives.size()) * static_cast<double>(negatives.size()));
}

double average_precision(std::span<const float> positives, std::span<const float> negatives) {
  double found = 0;
  double listed = 0;
  double sum = 0;
  for_each_threshold(positives, negatives, [&](double hits, double misses) {
    found += hits;
    listed += hits + misses;
    sum += hits * found / listed;
  });
  return sum / static_cast<double>(positives.size());
}

double precision_at(Index count, std::span<const float> positives,
                    std::span<const float> negatives) {
  auto room = static_cast<double>(count);
  double found = 0;
  for_each_threshold(positives, negatives, [&](double hits, double misses) {
    const double taken = std::min(room, hits + misses);
    found += taken * hits / (hits + misses);
    room -= taken;
  });
  return found / static_cast<double>(count);
}

Array<std::pair<double, double>> precision_recall(std::span<const float> positives,
                                                  std::span<const float> negatives) {
  Array<std::pair<double, double>> curve;
  double found = 0;
  double listed = 0;
  for_each_threshold(positives, negatives, [&](double hits, double misses) {
    found += hits;
    listed += hits + misses;
    if (hits > 0) curve.emplace_back(found / static_cast<double>(positives.size()), found / listed);
  });
  return curve;
}

double rank_among(float wanted, std::span<const float> others) {
  Index halves = 0;
  for (float other : others) halves += (other > wanted ? 1 : 0) + (other >= wanted ? 1 : 0);
  return 1 + static_cast<double>(halves) / 2;
}

double label_accuracy(const Csr& truth, const Csr& guess) {
  double sum = 0;
  for (Index i = 0; i < truth.rows(); ++i) {
    double shared = 0;
    for_shared(truth.row(i), guess.row(i), [&](Id, auto, auto) { ++shared; });
    const double either = static_cast<double>(truth.count(i) + guess.count(i)) - shared;
    sum += either > 0 ? shared / either : 1;
  }
  return sum / static_cast<double>(truth.rows());
}

double macro_f1(const Csr& truth, const Csr& guess) {
  Array<double> hits(std::max(truth.cols, guess.cols));
  Array<double> mentions(hits.size());
  for (Id label : truth.columns) ++mentions[label];
  for (Id label : guess.columns) ++mentions[label];
  for (Index i = 0; i < truth.rows(); ++i) {
    for_shared(truth.row(i), guess.row(i), [&](Id label, auto, auto) { ++hits[label]; });
  }
  Array<double> each;
  for (std::size_t label = 0; label < hits.size(); ++label) {
    if (mentions[label] > 0) each.push_back(2 * hits[label] / mentions[label]);
  }
  return mean_and_error(each).mean;
}

MeanAndError mean_and_error(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() < 2) return {mean, std::nan("")};
  double squares = 0;
  for (double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1) / count)};
}

double adjusted_rand_index(std::span<const Id> a, std::span<const Id> b) {
  const auto pairs_of = [](double size) { return size * (size - 1) / 2; };
  const GroupSums pairs = sum_over_groups(a, b, pairs_of);
  if (pairs.both == pairs.a && pairs.both == pairs.b) return 1;
  const double expected = pairs.a * pairs.b / pairs_of(static_cast<double>(a.size()));
  return (pairs.both - expected) / ((pairs.a + pairs.b) / 2 - expected);
}

double normalised_mutual_information(std::span<const Id> a, std::span<const Id> b) {
  const auto count = static_cast<double>(a.size());
  const GroupSums entropy =
      sum_over_groups(a, b, [&](double size) { return size / count * std::log(count / size); });
  if (entropy.a + entropy.b == 0) return 1;
  return std::max(0.0, 2 * (entropy.a + entropy.b - entropy.both) / (entropy.a + entropy.b));
}

}  // namespace graphkeel
