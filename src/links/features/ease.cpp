#include "links/features/ease.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/lanes.hpp"
#include "graph/link_lists.hpp"
#include "learn/statistics/block_inverse.hpp"

namespace graphkeel {

namespace {

constexpr Index kEaseStep = 256;  // of the side of a part

/// The ridge for a matrix with so many links, and rows and columns that have any. Chance alone
/// gives X'X eigenvalues up to (sqrt(links a row) + sqrt(links a column))^2.
float dense_ridge(double links, double rows, double columns) {
  const double edge =
      std::sqrt(links / std::max(rows, 1.0)) + std::sqrt(links / std::max(columns, 1.0));
  return static_cast<float>(EaseConfig().chance_share * edge * edge);
}

void add_row(float weight, const float* row, std::span<float> sums) {
  Index l = 0;
  for (; l + kLaneCount <= std::ssize(sums); l += kLaneCount)
    store_lanes(load_lanes(&sums[l]) + weight * load_lanes(row + l), &sums[l]);
  for (; l < std::ssize(sums); ++l) sums[l] += weight * row[l];
}

struct EaseSides {
  Index whole;  // the nodes with links on the smaller side, or more if none is affordable
  Index affordable;
  bool dense = false;
};

EaseSides ease_sides(const GraphData& graph, const EaseConfig& config) {
  Array<std::uint8_t> is_end[] = {Array<std::uint8_t>(graph.size()),
                                  Array<std::uint8_t>(graph.size())};
  Index counts[] = {0, 0};  // of sources and of targets
  const auto mark = [&](int end, Id node) {
    counts[end] += 1 - std::exchange(is_end[end][node], 1);
  };
  for (Index row = 0; row < graph.links.size(); ++row) {
    if (!graph.shows(row)) continue;
    const auto [a, b] = graph.as_given(graph.links.ends[row]);
    for (const int end : {0, 1}) {
      mark(end, end == 0 ? a : b);
      if (!graph.oriented()) mark(end, end == 0 ? b : a);
    }
    if (std::min(counts[0], counts[1]) > 2 * config.max_side) return {graph.size(), 0};
  }
  const Index side = std::min(counts[0], counts[1]);
  const auto cells = static_cast<double>(distinct_rows(graph).size() * (graph.oriented() ? 1 : 2));
  const double budget =
      std::min<double>(config.max_side, std::cbrt(config.max_cube_per_link * cells));
  const double excess = static_cast<double>(side) - budget;
  const bool dense = dense_ridge(cells, static_cast<double>(counts[0]),
                                 static_cast<double>(counts[1])) > config.ridge;
  if (excess <= 0) return {side, side, dense};
  const auto part = static_cast<Index>(std::max(budget - config.taper * excess, 0.0));
  return {side, part / kEaseStep * kEaseStep, dense};
}

/// `ease` is over the whole of the smaller side, and `ease_512` over its 512 busiest nodes. Both
/// have the least ridge. `dense_ease` and `dense_ease_512` have dense_ridge(), where that is more.
class EaseSource final : public LinkFeatureSource {
 public:
  std::vector<HistoryFeature> features() const override {
    std::vector<HistoryFeature> all;
    for (const bool dense : {false, true}) {
      for (Index side = 0; side <= kLargestPart; side += kEaseStep)
        all.push_back({name_of(side, dense)});
    }
    return all;
  }

  std::vector<std::string> unused(const GraphData& graph) const override {
    const auto [whole, affordable, dense] = ease_sides(graph, {});
    std::vector<std::string> names;
    for (HistoryFeature& feature : features()) names.push_back(std::move(feature.name));
    if (affordable > 0) std::erase(names, name_of(affordable == whole ? 0 : affordable, dense));
    return names;
  }

  Index bytes(const GraphData& graph) const override {
    const Index side = Ease::affordable_side(graph);
    return 7 * side * side;
  }

  std::unique_ptr<PreparedLinkFeatures> prepare(const LinkHistory& history,
                                                const ChosenColumns& columns, Tensors saved,
                                                const Context& context) const override {
    const std::string& name = columns.entries[0].feature->name;
    const bool dense = name.starts_with(name_of(0, true));
    Index side = kLargestPart;
    while (side > 0 && name_of(side, dense) != name) side -= kEaseStep;
    return std::make_unique<Ease>(link_matrix(history.graph()), side > 0 ? side : kLargestWhole,
                                  context, EaseConfig{.follows_density = dense}, std::move(saved));
  }

 private:
  static constexpr Index kLargestPart = 7168;    // the last step below EaseConfig::max_side
  static constexpr Index kLargestWhole = 12288;  // which only nodes that join after the fit reach

  static std::string name_of(Index side, bool dense) {
    return (dense ? "dense_ease" : "ease") + (side == 0 ? "" : "_" + std::to_string(side));
  }
};

}  // namespace

std::unique_ptr<LinkFeatureSource> ease_features() { return std::make_unique<EaseSource>(); }

Index Ease::affordable_side(const GraphData& graph, const EaseConfig& config) {
  return ease_sides(graph, config).affordable;
}

bool Ease::is_exact(const GraphData& graph, const EaseConfig& config) {
  const EaseSides sides = ease_sides(graph, config);
  return sides.whole > 0 && sides.affordable == sides.whole;
}

Ease::Ease(Csr links, Index max_side, const Context& context, const EaseConfig& config,
           Tensors prepared)
    : place_(links.rows(), kNone), tensors_(std::move(prepared)) {
  Csr turned = links.transposed();
  const auto rows = static_cast<double>(links.filled_rows().size());
  const auto columns = static_cast<double>(turned.filled_rows().size());
  by_rows_ = rows < columns;
  const Csr& dense_side = by_rows_ ? links : turned;
  nodes_ = dense_side.filled_rows();
  std::ranges::stable_sort(nodes_, std::greater(), [&](Id node) { return dense_side.count(node); });
  is_whole_ = std::ssize(nodes_) <= max_side;
  nodes_.resize(std::min(std::ssize(nodes_), max_side));
  const Index side = std::ssize(nodes_);
  for (Id k = 0; k < side; ++k) place_[nodes_[k]] = k;
  lists_ = dense_side.rows_at(nodes_).transposed();
  const float by_density =
      config.follows_density ? dense_ridge(static_cast<double>(links.size()), rows, columns) : 0;
  ridge_ = std::max(config.ridge, by_density);
  if (tensors_.all().empty()) invert(dense_side, context);
  inverse_ = tensors_.matrix("inverse", side, side);
  factors_ = tensors_.span<float>("factors", links.rows());
}

void Ease::invert(const Csr& dense_side, const Context& context) {
  const Index side = std::ssize(nodes_);
  Matrix gram(side, side);
  context.for_each(side, 16, [&](Index k) {
    for (Id other : dense_side.row(nodes_[k])) {
      for (Id l : lists_.row(other)) ++gram(k, l);
    }
    gram(k, k) += ridge_;
  });
  Matrix inverse = definite_inverse(std::move(gram), context);

  Array<float> factors(place_.size());
  context.for_each(std::ssize(factors), 64, [&](Index target) {
    if (by_rows_) {
      float own = 0;
      for (Id k : lists_.row(target)) own += sum_of(inverse.row(k), static_cast<Id>(target));
      factors[target] = ridge_ / std::max(1 - own, 1e-3F);
    } else if (const Id k = place_[target]; k != kNone) {
      factors[target] = 1 / inverse(k, k);
    }
  });
  tensors_.set("inverse", std::move(inverse));
  tensors_.set("factors", std::move(factors));
}

float Ease::sum_of(const float* row, Id listed) const {
  const std::span<const Id> places = lists_.row(listed);
  float even = 0;
  float odd = 0;
  std::size_t k = 0;
  for (; k + 1 < places.size(); k += 2) {
    even += row[places[k]];
    odd += row[places[k + 1]];
  }
  return even + odd + (k < places.size() ? row[places[k]] : 0);
}

float Ease::of(Pair pair, float linked) const {
  const auto [source, target] = pair;
  const Id k = place_[by_rows_ ? source : target];
  if (k == kNone) return 0;
  return linked - factors_[target] * sum_of(inverse_.row(k), by_rows_ ? target : source);
}

// The row is the inverse times a vector. For a guest of the other side, that has its links. For one
// of the inverse's own side, it has the links that the guest shares with each node there.
Array<float> Ease::folded_in(const GraphView& laid, Id guest, LinkEnd role) const {
  const bool on_dense_side = (role == LinkEnd::source) == by_rows_;
  if (on_dense_side && !is_whole_ && (guest >= std::ssize(place_) || place_[guest] == kNone))
    return {};
  Array<float> counts(inverse_.rows);
  for (Id other : links_to_base(laid, guest, role)) {
    if (on_dense_side) {
      for (Id k : lists_.row(other)) ++counts[k];
    } else if (place_[other] != kNone) {
      counts[place_[other]] = 1;
    }
  }
  Array<float> row(inverse_.rows);
  for (Index k = 0; k < inverse_.rows; ++k) {
    if (counts[k] != 0) add_row(counts[k], inverse_.row(k), row);
  }
  return row;
}

// A guest source is scored by the regressions that the others gave. A guest target is regressed on
// all the others.
float Ease::of_guest(std::span<const float> row, LinkEnd role, Id other, float linked) const {
  if (row.empty() || other >= std::ssize(place_)) return 0;
  const bool is_source = role == LinkEnd::source;
  if (is_source == by_rows_) {
    const float sum = sum_of(row.data(), other);
    return is_source ? linked - factors_[other] * (linked - sum) / ridge_ : sum;
  }
  if (place_[other] == kNone) return 0;
  return linked - (is_source ? factors_[other] : ridge_) * row[place_[other]];
}

void Ease::scores_of_guest(const GraphView& laid, Id guest, LinkEnd role, float* scores) const {
  const Array<float> row = folded_in(laid, guest, role);
  for (Id other = 0; other < std::ssize(place_); ++other)
    scores[other] = of_guest(row, role, other, 0);
}

void Ease::fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const {
  const GraphView& graph = batch.history.graph();
  GuestValues<Array<float>> guests[2];
  const auto value_of = [&](Pair pair, float linked) {
    if (!graph.is_guest(pair.first) && !graph.is_guest(pair.second)) return of(pair, linked);
    const LinkEnd role = graph.is_guest(pair.first) ? LinkEnd::source : LinkEnd::target;
    const auto [guest, other] = role == LinkEnd::source ? pair : reversed(pair);
    return of_guest(guests[static_cast<int>(role)].of(
                        guest, [&, own = guest] { return folded_in(graph, own, role); }),
                    role, other, linked);
  };
  for (Index p = 0; p < rows.rows; ++p)
    columns.put(value_of(batch.pairs[p], batch.links[p].out.links), rows.row(p));
}

void Ease::scores_of(std::span<const Id> anchors, LinkEnd role, View scores) const {
  const bool forward = role == LinkEnd::source;
  const auto put = [&](Index a, Id other, float sum) {
    scores(a, other) = -factors_[forward ? other : anchors[a]] * sum;
  };
  const Index side = inverse_.rows;
  if (forward == by_rows_ && scores.rows == 1) {
    const Id k = place_[anchors[0]];
    for (Id other = 0; other < scores.cols; ++other)
      put(0, other, k == kNone ? 0 : sum_of(inverse_.row(k), other));
    return;
  }
  if (forward == by_rows_ && scores.rows > 0) {
    // The anchors' rows of the inverse side by side, so that one pass over the links serves all.
    using Block = std::array<Lanes, kBlock / kLaneCount>;
    std::vector<Block> turned(side);
    for (Index a = 0; a < scores.rows; ++a) {
      for (Index l = 0; l < side && place_[anchors[a]] != kNone; ++l)
        turned[l][a / kLaneCount][a % kLaneCount] = inverse_(place_[anchors[a]], l);
    }
    for (Id other = 0; other < scores.cols; ++other) {
      Block sums = {};
      for (Id l : lists_.row(other)) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < sums.size(); ++v) sums[v] += turned[l][v];
      }
      const auto each = std::bit_cast<std::array<float, kBlock>>(sums);
      for (Index a = 0; a < scores.rows; ++a) put(a, other, each[a]);
    }
    return;
  }
  std::fill_n(scores.data, scores.size(), 0.0F);
  for (Index a = 0; a < scores.rows; ++a) {
    Array<float> sums(side);
    for (Id k : lists_.row(anchors[a])) add_row(1, inverse_.row(k), sums);
    for (Index l = 0; l < side; ++l) put(a, nodes_[l], sums[l]);
  }
}

}  // namespace graphkeel
