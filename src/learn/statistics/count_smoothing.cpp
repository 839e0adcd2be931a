#include "learn/statistics/count_smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

Array<double> smooth_log_rates(std::span<const double> counts, std::span<const double> exposures,
                               double smoothness) {
  constexpr double kSecondDifference[] = {1, -2, 1};
  // A trace of a count in each bin keeps the rates of empty ones finite.
  constexpr double kPriorCount = 0.01;
  const Index size = std::ssize(counts);
  Array<double> logs;
  for (Index k = 0; k < size; ++k) logs.push_back(std::log((counts[k] + 0.5) / exposures[k]));
  for (int round = 0; round < 100; ++round) {
    Array<double> gradient(size);
    Array<double> hessian(size * size);
    for (Index k = 0; k < size; ++k) {
      hessian[k * size + k] = exposures[k] * std::exp(logs[k]);
      gradient[k] = hessian[k * size + k] - counts[k] - kPriorCount;
    }
    for (Index first = 0; first + 2 < size; ++first) {
      for (Index i = 0; i < 3; ++i) {
        for (Index j = 0; j < 3; ++j) {
          const double pull = smoothness * kSecondDifference[i] * kSecondDifference[j];
          hessian[(first + i) * size + first + j] += pull;
          gradient[first + i] += pull * logs[first + j];
        }
      }
    }
    const Array<double> step = solve_definite(hessian, gradient);
    const double longest = std::max(std::ranges::max(step), -std::ranges::min(step));
    for (Index k = 0; k < size; ++k) logs[k] -= step[k] / std::max(longest, 1.0);
    if (longest < 1e-6) break;
  }
  return logs;
}

}  // namespace

Array<double> falling_rates(std::span<const double> counts, std::span<const double> exposures,
                            double smoothness) {
  struct Pool {
    double count;
    double exposure;
    Index bins;
    double rate() const { return count / exposure; }
  };
  const Array<double> logs = smooth_log_rates(counts, exposures, smoothness);
  std::vector<Pool> pools;
  for (std::size_t k = 0; k < logs.size(); ++k) {
    Pool pool{std::exp(logs[k]) * exposures[k], exposures[k], 1};
    for (; !pools.empty() && pools.back().rate() < pool.rate(); pools.pop_back())
      pool = {pool.count + pools.back().count, pool.exposure + pools.back().exposure,
              pool.bins + pools.back().bins};
    pools.push_back(pool);
  }
  Array<double> rates;
  for (const Pool& pool : pools) rates.insert(rates.end(), pool.bins, pool.rate());
  return rates;
}

}  // namespace graphkeel
