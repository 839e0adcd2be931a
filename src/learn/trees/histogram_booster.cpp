#include "learn/trees/histogram_booster.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/names.hpp"

namespace graphkeel {
namespace {

/// A first derivative in the upper half and a second in the lower, so that one addition sums both.
using PackedSlopes = std::int64_t;
constexpr Index kLanes = BinnedRows::kLanes;
constexpr Index kBlockBins = kLanes * BinnedRows::kMaxBins;
constexpr Index kParallelRows = 1 << 15;  // with fewer, waking a thread costs more than it saves

struct BinSplit {
  /// A missing value wraps round to 255 if it is to go right.
  bool goes_right(Index row) const {
    return static_cast<std::uint8_t>(lane[row * kLanes] - missing_right) >
           last_left - missing_right;
  }

  const std::uint8_t* lane = nullptr;
  std::uint8_t last_left = 255;  // as at a leaf, which sends all rows left
  std::uint8_t missing_right = 0;
  Index slot = kNone;
  float gain = 0;
  PackedSlopes left = 0;
};

/// One tree, in which node k has the children 2k + 1 and 2k + 2.
class HistogramTree {
 public:
  HistogramTree(const BinnedRows& bins, Array<Id> rows, std::span<const Slopes> slopes,
                Array<Id> blocks, const HistogramConfig& config, const Context& context)
      : bins_(bins),
        config_(config),
        context_(context),
        rows_(std::move(rows)),
        blocks_(std::move(blocks)),
        splits_((2 << config.depth) - 1, BinSplit{bins.block(0)}),
        sums_(splits_.size()) {
    pack(slopes);
    sums_[0] = std::accumulate(packed_.begin(), packed_.end(), PackedSlopes{0});
    grow(0, 0, std::ssize(rows_), histogram_of(0, std::ssize(rows_)));
  }

  void add_to(std::span<float> margins) const {
    constexpr Index kBatch = 128;  // whose walks down the tree overlap
    Array<float> values(splits_.size());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = value_of(sums_[k]);
    context_.for_chunks(std::ssize(margins), kParallelRows, [&](Index begin, Index end) {
      for (Index first = begin; first < end; first += kBatch) {
        const Index count = std::min(kBatch, end - first);
        std::array<Id, kBatch> at = {};
        for (int level = 0; level < config_.depth; ++level) {
          for (Index i = 0; i < count; ++i)
            at[i] = 2 * at[i] + 1 + Id{splits_[at[i]].goes_right(first + i)};
        }
        for (Index i = 0; i < count; ++i) margins[first + i] += values[at[i]];
      }
    });
  }

  std::vector<Forest::Node> nodes() const {
    Array<Id> order = {0};
    std::vector<Forest::Node> nodes;
    while (nodes.size() < order.size()) {
      const Id at = order[nodes.size()];
      const BinSplit& split = splits_[at];
      Forest::Node& node = nodes.emplace_back(Forest::Node{.value = value_of(sums_[at])});
      if (split.slot == kNone) continue;
      node = {bins_.column(split.slot), static_cast<Id>(order.size()),
              bins_.threshold(split.slot, split.last_left), node.value, split.missing_right == 0};
      order.insert(order.end(), {2 * at + 1, 2 * at + 2});
    }
    return nodes;
  }

 private:
  using Histogram = Array<PackedSlopes>;  // blocks x lanes x bins

  /// The units are such that no sum overflows its half.
  void pack(std::span<const Slopes> slopes) {
    double firsts = 1e-9;
    double seconds = 1e-9;
    for (const auto [first, second] : slopes) {
      firsts += std::abs(first);
      seconds += second;
    }
    unit_ = {static_cast<float>(firsts * 0x1p-30), static_cast<float>(seconds * 0x1p-30)};
    const Slopes scale = {1 / unit_.first, 1 / unit_.second};
    packed_.resize(slopes.size());
    std::ranges::transform(slopes, packed_.begin(), [&](Slopes own) {
      return static_cast<PackedSlopes>(own.first * scale.first) * (PackedSlopes{1} << 32) +
             static_cast<PackedSlopes>(own.second * scale.second);
    });
  }

  Slopes unpacked(PackedSlopes sum) const {
    return {static_cast<float>(static_cast<std::int32_t>(sum >> 32)) * unit_.first,
            static_cast<float>(static_cast<std::int32_t>(sum)) * unit_.second};
  }
  float value_of(PackedSlopes sum) const {
    constexpr float kMostStep = 3;  // of Newton's method, which overshoots where a loss is flat
    const auto [first, second] = unpacked(sum);
    return -config_.rate * std::clamp(first / (second + config_.l2), -kMostStep, kMostStep);
  }

  Histogram histogram_of(Index begin, Index end) const {
    Histogram sums(blocks_.size() * kBlockBins);
    const auto add_block = [&](Index k) {
      const std::uint8_t* block = bins_.block(blocks_[k]);
      PackedSlopes* own = sums.data() + k * kBlockBins;
      for (Index at = begin; at < end; ++at) {
        const std::uint8_t* row = block + rows_[at] * kLanes;
        const PackedSlopes slopes = packed_[at];
#pragma GCC unroll 8
        for (Index lane = 0; lane < kLanes; ++lane)
          own[lane * BinnedRows::kMaxBins + row[lane]] += slopes;
      }
    };
    const Index count = std::ssize(blocks_);
    if (end - begin >= kParallelRows) {
      context_.for_each(count, 1, add_block);
    } else {
      for (Index k = 0; k < count; ++k) add_block(k);
    }
    return sums;
  }

  BinSplit best_split(const Histogram& sums, PackedSlopes total) const {
    const Slopes all = unpacked(total);
    const float l2 = config_.l2;
    BinSplit best{bins_.block(0)};
    best.gain = all.first * all.first / (all.second + l2);
    for (Index k = 0; k < std::ssize(blocks_) * kLanes; ++k) {
      const Index slot = blocks_[k / kLanes] * kLanes + k % kLanes;
      const PackedSlopes* own = sums.data() + k * BinnedRows::kMaxBins;
      // Without missing values here, later ones go left.
      for (int missing_right = 0; missing_right <= int{own[0] != 0}; ++missing_right) {
        PackedSlopes left = missing_right == 0 ? own[0] : 0;
        for (Index bin = 1; bin <= bins_.last_bin(slot); ++bin) {
          const auto [first, second] = unpacked(left += own[bin]);
          const Slopes right = {all.first - first, all.second - second};
          const float gain =
              first * first / (second + l2) + right.first * right.first / (right.second + l2);
          if (gain <= best.gain || std::min(second, right.second) < config_.min_leaf_weight)
            continue;
          best = {bins_.block(slot / kLanes) + slot % kLanes,
                  static_cast<std::uint8_t>(bin),
                  static_cast<std::uint8_t>(missing_right),
                  slot,
                  gain,
                  left};
        }
      }
    }
    return best;
  }

  /// Keeps the order on each side. Returns where the right one starts.
  Index partition(const BinSplit split, Index begin, Index end) {
    spare_rows_.resize(rows_.size());
    spare_packed_.resize(rows_.size());
    Index left = begin;
    Index right = 0;
    for (Index at = begin; at < end; ++at) {
      const Id row = rows_[left] = spare_rows_[right] = rows_[at];
      packed_[left] = spare_packed_[right] = packed_[at];
      const Index moves{split.goes_right(row)};
      right += moves;
      left += 1 - moves;
    }
    std::copy_n(spare_rows_.begin(), right, rows_.begin() + left);
    std::copy_n(spare_packed_.begin(), right, packed_.begin() + left);
    return left;
  }

  void grow(Id node, Index begin, Index end, Histogram sums) {
    const Id leaves = static_cast<Id>(splits_.size() / 2);  // the first of the last level
    const Id left = 2 * node + 1;
    const BinSplit& split = splits_[node] = best_split(sums, sums_[node]);
    if (split.slot == kNone) {
      for (Id at = node; at < leaves; at = 2 * at + 1) sums_[2 * at + 1] = sums_[node];
      return;
    }
    sums_[left] = split.left;
    sums_[left + 1] = sums_[node] - split.left;
    if (left >= leaves) return;
    const Index middle = partition(split, begin, end);
    const bool left_is_smaller = middle - begin < end - middle;
    Histogram other = left_is_smaller ? histogram_of(begin, middle) : histogram_of(middle, end);
    std::ranges::transform(sums, other, sums.begin(), std::minus());
    if (left_is_smaller) std::swap(sums, other);
    grow(left, begin, middle, std::move(sums));
    grow(left + 1, middle, end, std::move(other));
  }

  const BinnedRows& bins_;
  const HistogramConfig& config_;
  const Context& context_;
  Array<Id> rows_, spare_rows_;
  Array<PackedSlopes> packed_, spare_packed_;  // in the order of those
  Slopes unit_ = {};
  Array<Id> blocks_;
  std::vector<BinSplit> splits_;
  Array<PackedSlopes> sums_;
};

}  // namespace

HistogramBooster::HistogramBooster(const BinnedRows& rows, Index trained, float base, Loss loss,
                                   const HistogramConfig& config, CounterRng rng)
    : rows_(rows),
      trained_(trained),
      loss_(std::move(loss)),
      config_(config),
      rng_(rng),
      margins_(rows.rows(), base),
      forest_(base) {}

void HistogramBooster::grow(const Context& context) {
  if (rows_.blocks() == 0) return;
  ++rng_.step;
  const auto share = static_cast<float>(std::min(
      config_.row_share, static_cast<double>(config_.max_rows) / static_cast<double>(trained_)));
  const HashRng draw(rng_);
  Array<Id> rows(trained_);
  Index kept = 0;
  for (Id row = 0; row < trained_; ++row) {
    rows[kept] = row;
    kept += Index{to_unit(draw(row)) < share};
  }
  rows.resize(kept);
  Array<Slopes> slopes(kept);
  context.for_chunks(kept, kParallelRows, [&](Index begin, Index end) {
    loss_(std::span(rows).subspan(begin, end - begin), margins_.data(), slopes.data() + begin);
  });
  Array<Id> blocks = all_ids(rows_.blocks());
  Random(rng_(1).v[0], "blocks").shuffle(blocks);
  blocks.resize(std::min(rows_.blocks(), config_.blocks));
  const HistogramTree tree(rows_, std::move(rows), slopes, std::move(blocks), config_, context);
  tree.add_to(margins_);
  forest_.add_tree(tree.nodes());
}

}  // namespace graphkeel
