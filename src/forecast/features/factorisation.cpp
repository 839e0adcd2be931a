#include "forecast/features/factorisation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/random.hpp"

namespace graphkeel {
namespace {

constexpr int kFactorWidth = 16;  // a bias, and then the vector
using FactorRow = std::array<float, kFactorWidth>;

/// x with a x = b, by Cholesky's method in place. It reads the lower half of a.
FactorRow solved_row(std::array<FactorRow, kFactorWidth>& a, FactorRow b) {
  for (int j = 0; j < kFactorWidth; ++j) {
    for (int i = j; i < kFactorWidth; ++i) {
      float rest = a[i][j];
      for (int k = 0; k < j; ++k) rest -= a[i][k] * a[j][k];
      a[i][j] = i == j ? 1 / std::sqrt(std::max(rest, 1e-3F)) : rest * a[j][j];
    }
    for (int k = 0; k < j; ++k) b[j] -= a[j][k] * b[k];
    b[j] *= a[j][j];
  }
  for (int j = kFactorWidth - 1; j >= 0; --j) {
    for (int k = j + 1; k < kFactorWidth; ++k) b[j] -= a[k][j] * b[k];
    b[j] *= a[j][j];
  }
  return b;
}

/// Of the standardised values of the first events.
class Factorisation {
 public:
  Factorisation(const PairEvents& events, Index count, float penalty, const Context& context)
      : events_(events), penalty_(penalty), last_(count > 0 ? events.order[count - 1] : kNone) {
    double sum = 0;
    double squares = 0;
    for (const Id row : events.order.first(count)) {
      sum += events.values[row];
      squares += std::pow(events.values[row], 2);
    }
    const double rows = std::max(static_cast<double>(count), 1.0);
    mean_ = static_cast<float>(sum / rows);
    spread_ =
        static_cast<float>(std::sqrt(std::max(squares / rows - std::pow(sum / rows, 2), 1e-12)));
    sides_[0].resize(events.by_source.keys());
    sides_[1].resize(events.by_target.keys());
    if (count == 0) return;
    // A node starts from the number of its first event, which no later row changes.
    const HashRng draw(CounterRng{0, stream_key("factors")});
    for (Id node = 0; node < std::ssize(sides_[1]); ++node) {
      const std::span<const Id> own = events.by_target.rows(node);
      for (int k = 1; k < kFactorWidth && !own.empty(); ++k)
        sides_[1][node][k] = (to_unit(draw(Index{own[0]} * kFactorWidth + k)) - 0.5F) / 2;
    }
    constexpr int kSweeps = 6;
    for (int sweep = 0; sweep < 2 * kSweeps; ++sweep) {
      context.for_each(std::ssize(sides_[sweep % 2]), 256,
                       [&](Index node) { solve(sweep % 2, static_cast<Id>(node)); });
    }
  }

  /// The prediction, the two biases, and the product of the vectors.
  std::array<float, 4> parts(Id first, Id second) const {
    const FactorRow a = first == kNone ? FactorRow() : sides_[0][first];
    const FactorRow b = second == kNone ? FactorRow() : sides_[1][second];
    const float product = std::inner_product(a.begin() + 1, a.end(), b.begin() + 1, 0.0F);
    return {mean_ + spread_ * (a[0] + b[0] + product), spread_ * a[0], spread_ * b[0],
            spread_ * product};
  }

 private:
  void solve(int side, Id node) {
    constexpr float kBiasPenalty = 5;
    const Timeline& own = side == 0 ? events_.by_source : events_.by_target;
    const SharedArray<Id>& others = side == 0 ? events_.targets : events_.sources;
    const SharedArray<double>& times = events_.table.times;
    std::array<FactorRow, kFactorWidth> gram = {};
    FactorRow cross = {};
    for (const Id row : own.rows(node)) {
      if (std::pair(times[row], row) > std::pair(times[last_], last_)) break;
      if (others[row] == kNone) continue;
      FactorRow x = sides_[1 - side][others[row]];
      const float rest = (events_.values[row] - mean_) / spread_ - std::exchange(x[0], 1);
      for (int i = 0; i < kFactorWidth; ++i) {
        cross[i] += rest * x[i];
        for (int j = 0; j < kFactorWidth; ++j) gram[i][j] += x[i] * x[j];
      }
    }
    const bool has_events = gram[0][0] > 0;
    for (int i = 0; i < kFactorWidth; ++i) gram[i][i] += i == 0 ? kBiasPenalty : penalty_;
    sides_[side][node] = has_events ? solved_row(gram, cross) : FactorRow();
  }

  const PairEvents& events_;
  float penalty_;  // on the vectors
  Id last_;        // of the events that it reads
  float mean_ = 0;
  float spread_ = 1;
  std::array<std::vector<FactorRow>, 2> sides_;
};

}  // namespace

std::vector<std::string> factor_titles(const std::string& value, const std::string& first,
                                       const std::string& second) {
  return {fmt::format("{} by matrix factorisation", value),
          fmt::format("lean of the {} in {}", first, value),
          fmt::format("lean of the {} in {}", second, value),
          fmt::format("{} for this pair beyond their leans", value),
          fmt::format("{} by a closer matrix factorisation", value)};
}

void fill_factors(const PairEvents& events, ColumnRange out, const Context& context) {
  std::map<Index, Array<Index>> by_count;
  for (Index i = 0; i < std::ssize(events.times); ++i) {
    const Index known = std::ranges::lower_bound(events.order, events.times[i], {},
                                                 [&](Id row) { return events.table.times[row]; }) -
                        events.order.begin();
    Index count = events.table.timeless ? known : 0;
    for (Index next = 64; count < next && next <= known; next += next / 2) count = next;
    by_count[count].push_back(i);
  }
  for (const auto& [count, questions] : by_count) {
    // Noisy values want the first penalty, and those that follow from the ends the second.
    const Factorisation smooth(events, count, 17, context);
    const Factorisation close(events, count, 5, context);
    for (const Index i : questions) {
      *std::ranges::copy(smooth.parts(events.firsts[i], events.seconds[i]), out.row(i)).out =
          close.parts(events.firsts[i], events.seconds[i])[0];
    }
  }
}

}  // namespace graphkeel
