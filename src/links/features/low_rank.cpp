#include "links/features/low_rank.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/lanes.hpp"
#include "learn/statistics/truncated_svd.hpp"
#include "links/features/ease.hpp"

namespace graphkeel {
namespace {

/// The highest rank among a model's features says how many vectors it has.
class LowRankSource final : public LinkFeatureSource {
 public:
  std::vector<HistoryFeature> features() const override {
    using Values = LowRank::Values;
    std::vector<HistoryFeature> all = {
        {name_of(8), kAnyGraph, in_floats(offsetof(Values, rank_8))},
        {name_of(kMinRank), kAnyGraph, in_floats(offsetof(Values, rank_32))}};
    for (Index rank = kMinRank + kStep; rank <= kMaxRank; rank += kStep)
      all.push_back({name_of(rank), kAnyGraph, in_floats(offsetof(Values, full_rank))});
    all.push_back({"low_rank_ease", kAnyGraph, in_floats(offsetof(Values, shrunk))});
    return all;
  }

  std::vector<std::string> unused(const GraphData& graph) const override {
    std::vector<std::string> names;
    for (Index rank = kMinRank + kStep; rank <= kMaxRank; rank += kStep) {
      if (rank != affordable_rank(graph)) names.push_back(name_of(rank));
    }
    if (Ease::is_exact(graph)) names.emplace_back("low_rank_ease");
    return names;
  }

  Index bytes(const GraphData& graph) const override {
    return 13 * affordable_rank(graph) * graph.size();
  }

  std::unique_ptr<PreparedLinkFeatures> prepare(const LinkHistory& history,
                                                const ChosenColumns& columns, Tensors saved,
                                                const Context& context) const override {
    const GraphView& graph = history.graph();
    Index rank = kMaxRank;
    const auto names_rank = [&](auto entry) { return entry.feature->name == name_of(rank); };
    while (rank > kMinRank && std::ranges::none_of(columns.entries, names_rank)) rank -= kStep;
    // Over time, who has been in touch says more than who wrote to whom.
    const bool merged = graph.timed() && !graph.bipartite();
    if (saved.all().empty())
      saved = LowRank::factorise(merged ? graph.neighbours() : link_matrix(graph), rank, context);
    return std::make_unique<LowRank>(std::move(saved), graph.size(), rank, merged);
  }

 private:
  static constexpr Index kMinRank = 32;
  static constexpr Index kMaxRank = 128;
  static constexpr Index kStep = 8;

  static std::string name_of(Index rank) { return "rank_" + std::to_string(rank); }

  /// The vectors take nodes x rank floats, so the rank falls by a step for every 1,250 nodes.
  static Index affordable_rank(const GraphData& graph) {
    constexpr Index kNodesAtMaxRank = 35000;
    constexpr Index kNodesPerStep = 1250;
    const Index steps = std::max<Index>(graph.size() - kNodesAtMaxRank, 0) / kNodesPerStep;
    return std::max(kMaxRank - kStep * steps, kMinRank);
  }
};

}  // namespace

std::unique_ptr<LinkFeatureSource> low_rank_features() { return std::make_unique<LowRankSource>(); }

LowRank::LowRank(Tensors factors, Index nodes, Index rank, bool merged)
    : merged_(merged),
      tensors_(std::move(factors)),
      left_(tensors_.matrix("left", nodes, rank)),
      right_(tensors_.matrix("right", nodes, rank)),
      shrinkage_(tensors_.span<float>("shrinkage", rank)) {}

Tensors LowRank::factorise(const Csr& links, Index rank, const Context& context) {
  const Index n = links.rows();
  Array<float> column_scales(n);  // first the sums
  for (Id column : links.columns) ++column_scales[column];
  for (float& scale : column_scales) scale = std::pow(std::max(scale, 1.0F), 0.4F);
  const auto row_scale = [&](Index i) { return std::sqrt(static_cast<float>(links.count(i))); };
  Csr y = links;
  for (Id i = 0; i < n; ++i) {
    for (Index at = y.offsets[i]; at < y.offsets[i + 1]; ++at)
      y.values[at] = 1 / (row_scale(i) * column_scales[y.columns[at]]);
  }
  TruncatedSvd svd(y, rank, context);
  context.for_each(n, 1024, [&](Index i) {
    for (Index k = 0; k < rank; ++k) {
      svd.left(i, k) *= row_scale(i);
      svd.right(i, k) *= column_scales[i];
    }
  });
  const float ridge = std::max(svd.squares[rank / 2], 1e-3F);
  Array<float> shrinkage;
  for (Index k = 0; k < rank; ++k) {
    const float value = std::max(svd.squares[k], 0.0F);
    shrinkage.push_back(value / (value + ridge));
  }
  Tensors factors;
  factors.set("left", std::move(svd.left));
  factors.set("right", std::move(svd.right));
  factors.set("shrinkage", std::move(shrinkage));
  return factors;
}

PatchedRows LowRank::links_of(const GraphView& graph, LinkEnd role) const {
  return merged_ ? graph.neighbour_rows() : graph.known_rows(role);
}

// A source's row is the sum of its targets' over C^0.8. A target's is that of its sources' over R,
// and over the squares.
Array<float> LowRank::folded_in(const GraphView& laid, Id guest, LinkEnd role) const {
  const bool is_source = role == LinkEnd::source;
  const PatchedRows back = links_of(laid.base(), is_source ? LinkEnd::target : LinkEnd::source);
  Array<float> row(left_.cols);
  for (Id other : merged_ ? neighbours_in_base(laid, guest) : links_to_base(laid, guest, role)) {
    const auto links = static_cast<float>(std::max<Index>(back.count(other), 1));
    const float weight = is_source ? std::pow(links, -0.8F) : 1 / links;
    const float* theirs = (is_source ? right_ : left_).row(other);
    for (Index k = 0; k < left_.cols; ++k) row[k] += weight * theirs[k];
  }
  if (is_source) return row;
  const Array<float>& squares = squares_.get([&] {
    Array<float> sums(left_.cols, 1e-6F);
    for (Id node = 0; node < left_.rows; ++node) {
      const auto links = static_cast<float>(std::max<Index>(back.count(node), 1));
      for (Index k = 0; k < left_.cols; ++k) sums[k] += left_(node, k) * left_(node, k) / links;
    }
    return sums;
  });
  std::ranges::transform(row, squares, row.begin(), std::divides());
  return row;
}

LowRank::Values LowRank::of(const float* left, const float* right) const {
  Lanes sum{};
  Lanes shrunk{};
  Index k = 0;
  const auto sum_to = [&](Index rank) {
    for (; k < std::min(rank, left_.cols); k += kLaneCount) {
      const Lanes product = load_lanes(left + k) * load_lanes(right + k);
      sum += product;
      shrunk += product * load_lanes(&shrinkage_[k]);
    }
    return sum_lanes(sum);
  };
  return {sum_to(8), sum_to(32), sum_to(left_.cols), sum_lanes(shrunk)};
}

void LowRank::fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const {
  const GraphView& graph = batch.history.graph();
  GuestValues<Array<float>> guests[2];
  const auto row_of = [&](Id node, LinkEnd role) {
    if (!graph.is_guest(node)) return (role == LinkEnd::source ? left_ : right_).row(node);
    return guests[static_cast<int>(role)]
        .of(node, [&] { return folded_in(graph, node, role); })
        .data();
  };
  for (Index p = 0; p < rows.rows; ++p) {
    const auto [source, target] = batch.pairs[p];
    columns.put(of(row_of(source, LinkEnd::source), row_of(target, LinkEnd::target)), rows.row(p));
  }
}

}  // namespace graphkeel
