#include "embed/rrge/pair_table.hpp"

#include <algorithm>
#include <numeric>

#include "core/permutation.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxSampledLinks = 5'000'000;

Index sampled_non_links(const GraphData& graph) {
  return std::clamp<Index>(10 * graph.link_count(), 200'000, 2 * kMaxSampledLinks);
}

/// For every pair that counts, the level of another.
Array<Id> permuted_levels(Array<Id> levels, std::span<const float> masses, Random random) {
  Array<Id> counted = all_ids(std::ssize(levels));
  std::erase_if(counted, [&](Id cell) { return masses[cell] == 0; });
  Array<Id> others = picked(levels, counted);
  random.shuffle(others);
  for (std::size_t k = 0; k < counted.size(); ++k) levels[counted[k]] = others[k];
  return levels;
}

/// The same for a sample, which has more than its share of links.
Array<Id> drawn_levels(Index count, Array<float> shares, Random random) {
  std::partial_sum(shares.begin(), shares.end(), shares.begin());
  Array<Id> levels(count);
  for (Id& level : levels)
    level = static_cast<Id>(std::upper_bound(shares.begin(), shares.end() - 1, random.uniform()) -
                            shares.begin());
  return levels;
}

}  // namespace

Index PairTable::bytes(const GraphData& graph) {
  if (graph.size() <= kMaxExactNodes) return 20 * Index{graph.size()} * graph.size();
  return 100 * (std::min(graph.link_count(), kMaxSampledLinks) + sampled_non_links(graph));
}

PairTable::PairTable(Backend& backend, const GraphData& graph, const RrgeConfig& config,
                     const WeightLevels& levels, std::uint64_t seed, Id max_exact_nodes)
    : backend_(backend) {
  // The logistic loss weighs the links as it would with so many negatives each.
  const double pairs = possible_pairs(graph);
  const auto links = static_cast<double>(graph.link_count());
  const double link_share = config.loss == PairLoss::logistic
                                ? 1.0 / static_cast<double>(1 + config.negatives)
                                : links / pairs;
  const bool exact = graph.size() <= max_exact_nodes;
  const Cells cells =
      exact ? list_all(graph, static_cast<float>(link_share / links),
                       static_cast<float>((1 - link_share) / std::max(pairs - links, 1.0)))
            : draw_sample(graph, link_share, seed);
  weights_ = Buffer(backend, cells.weights);
  masses_ = Buffer(backend, cells.masses);
  scores_ = Buffer<float>(backend, exact ? strips_[0].rows * graph.size() : weights_.size());
  grads_ = Buffer<float>(backend, scores_.size());
  if (config.loss != PairLoss::ratio) return;

  Array<Id> each(cells.weights.size());
  std::ranges::transform(cells.weights, each.begin(),
                         [&](float weight) { return levels.level_of(weight); });
  levels_ = Buffer(backend, each);
  if (!config.permuted) return;
  const Random random(seed, "permutation");
  permuted_ =
      Buffer(backend, exact ? permuted_levels(each, cells.masses, random)
                            : drawn_levels(levels_.size(), levels.shares(graph, pairs), random));
}

PairTable::Cells PairTable::list_all(const GraphData& graph, float link_mass, float other_mass) {
  const Id n = graph.size();
  const Id height = n <= 512 ? 24 : 192;  // low strips waste less below the diagonal
  Cells cells;
  Index link = 0;
  for (Id first = 0; first < n; first += height) {
    strips_.push_back({first, std::min(height, n - first), std::ssize(cells.weights)});
    for (Id i = first; i < first + strips_.back().rows; ++i) {
      for (Id j = first; j < n; ++j) {
        const bool linked = link < graph.link_count() && graph.links.ends[link] == Pair{i, j};
        cells.weights.push_back(
            linked ? (graph.links.weights.empty() ? 1 : graph.links.weights[link]) : 0);
        cells.masses.push_back(linked ? link_mass
                                      : (i < j && graph.may_link(i, j) ? other_mass : 0));
        link += linked ? 1 : 0;
      }
    }
  }
  return cells;
}

PairTable::Cells PairTable::draw_sample(const GraphData& graph, double link_share,
                                        std::uint64_t seed) {
  Random random(seed, "sampled pairs");
  const Array<Id> links = sample(all_ids(graph.link_count()), kMaxSampledLinks, random);
  const Array<Pair> others = draw_non_links(graph, sampled_non_links(graph), random);
  Array<Pair> pairs = picked(graph.links.ends, links);
  pairs.insert(pairs.end(), others.begin(), others.end());
  sampled_ = Buffer(backend_, pairs);
  Cells cells{graph.links.weights.empty() ? Array<float>(links.size(), 1)
                                          : picked(graph.links.weights, links)};
  cells.masses.assign(links.size(),
                      static_cast<float>(link_share / static_cast<double>(links.size())));
  cells.weights.resize(pairs.size(), 0);
  cells.masses.resize(pairs.size(),
                      static_cast<float>((1 - link_share) / static_cast<double>(others.size())));
  return cells;
}

PairTable::Part PairTable::part_at(Index offset, Index rows, Index cols, const float* alpha) {
  const View grads{grads_.data(), rows, cols};
  backend_.zero(grads);
  const auto from = [&](const Buffer<Id>& ids) {
    return ids.size() > 0 ? ids.data() + offset : nullptr;
  };
  return {{{scores_.data(), rows, cols}, masses_.data() + offset, grads, alpha},
          weights_.data() + offset,
          from(levels_),
          from(permuted_)};
}

void PairTable::visit(ConstView outputs, const float* alpha, View d_outputs,
                      const std::function<void(const Part&)>& add_loss) {
  backend_.zero(d_outputs);
  if (strips_.empty()) {
    const PairList pairs{sampled_.data(), sampled_.size()};
    backend_.pair_dots(pairs, outputs, outputs, scores_.data());
    add_loss(part_at(0, 1, pairs.count, alpha));
    backend_.add_pair_rows(pairs, End::both, grads_.data(), outputs, d_outputs);
  }
  for (const auto [first, rows, offset] : strips_) {
    const Index cols = outputs.rows - first;
    const ConstView own = outputs.slice(first, rows);
    const ConstView rest = outputs.slice(first, cols);
    backend_.gemm({own, transpose(rest), {scores_.data(), rows, cols}});
    const Part part = part_at(offset, rows, cols, alpha);
    add_loss(part);
    backend_.gemm({part.cells.grads, rest, d_outputs.slice(first, rows), Write::add});
    backend_.gemm({transpose(part.cells.grads), own, d_outputs.slice(first, cols), Write::add});
  }
}

}  // namespace graphkeel
