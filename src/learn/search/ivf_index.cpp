#include "learn/search/ivf_index.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/paging.hpp"
#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "graph/hiding.hpp"
#include "learn/search/k_means.hpp"

namespace graphkeel {
namespace {

/// The rows' vectors, with column c times scales[c]. One more scale is for the bias.
Matrix scaled_rows(const FactorisedScore& factors, std::span<const Id> rows,
                   std::span<const float> scales, const Context& context) {
  const Index width = factors.vectors.cols();
  Matrix scaled(std::ssize(rows), std::ssize(scales));
  context.for_each(scaled.rows(), 256, [&](Index i) {
    std::transform(scales.begin(), scales.begin() + width, factors.vectors.row(rows[i]),
                   scaled.row(i), std::multiplies());
    if (scaled.cols() > width) scaled(i, width) = scales[width] * factors.bias[rows[i]];
  });
  return scaled;
}

Index cell_count(Index targets) {
  return static_cast<Index>(std::sqrt(static_cast<double>(targets)));
}

}  // namespace

std::vector<Id> cut_into_cells(const FactorisedScore& factors, std::span<const Id> rows,
                               const Context& context, const IvfConfig& config) {
  // In the distance, column c counts |weights[c]|.
  constexpr float kBiasScale = 0.7F;
  std::vector<float> scales = factors.weights;
  for (float& scale : scales) scale = std::sqrt(std::abs(scale));
  scales.push_back(kBiasScale);
  const Index count = cell_count(std::ssize(rows));
  Random random(0, "cell index");
  const Matrix points = scaled_rows(
      factors,
      sample(std::vector<Id>(rows.begin(), rows.end()), config.samples_per_cell * count, random),
      scales, context);
  const Matrix centres = lloyd(points, Matrix(points.view().slice(0, count)), context,
                               {.max_steps = config.k_means_steps})
                             .centres;
  constexpr Index kBatch = 1 << 16;
  std::vector<Id> cells;
  for (Index first = 0; first < std::ssize(rows); first += kBatch) {
    const auto batch = rows.subspan(first, std::min(kBatch, std::ssize(rows) - first));
    const Clustering found = assign_to_centres(scaled_rows(factors, batch, scales, context),
                                               Matrix(centres.view()), context);
    cells.insert(cells.end(), found.cluster.begin(), found.cluster.end());
  }
  return cells;
}

IvfIndex::IvfIndex(const FactorisedScore& factors, std::span<const Id> targets,
                   std::span<const Id> queries, Index count, const Context& context,
                   const IvfConfig& config)
    : factors_(factors), context_(context), cell_of_(factors.vectors.rows(), kNone) {
  const Index size = std::ssize(targets);
  // k-means costs as much as a few queries for each of its cells.
  const Index worthwhile =
      2 * config.sampled_queries + (factors.cells.empty() ? 3 * cell_count(size) : 0);
  if (size <= config.max_exact_targets || std::ssize(queries) <= worthwhile) {
    constexpr Index kPiece = 2048;
    for (Index first = 0; first < size; first += kPiece)
      members_.emplace_back(targets.begin() + first,
                            targets.begin() + std::min(size, first + kPiece));
    return;
  }
  fill_cells(targets, config);
  Random random(0, "index queries");
  probes_ = probes_needed(
      sample(std::vector<Id>(queries.begin(), queries.end()), config.sampled_queries, random),
      count, config);
}

void IvfIndex::fill_cells(std::span<const Id> targets, const IvfConfig& config) {
  // Rows that came after the saved cells get cells of their own.
  std::vector<Id> later;
  Id saved = 0;
  for (Id row : targets) {
    if (row >= std::ssize(factors_.cells)) {
      later.push_back(row);
      continue;
    }
    const Id cell = cell_of_[row] = factors_.cells[row];
    if (cell < 0 || cell >= std::ssize(cell_of_)) fail("The model's index is out of range.");
    saved = std::max(saved, cell + 1);
  }
  if (!later.empty()) {
    const std::vector<Id> cells = cut_into_cells(factors_, later, context_, config);
    for (std::size_t k = 0; k < later.size(); ++k) cell_of_[later[k]] = saved + cells[k];
  }
  // A hub may suit queries that the rest of its cell does not, so the hubs form a cell that all
  // meet.
  const Id hubs = std::ranges::max(cell_of_) + 1;
  const std::vector<float> bias = picked(factors_.bias, targets);
  const Ranking popular = best_of(bias, cell_count(std::ssize(targets)) / 2 + 1);
  for (const Scored& each : popular) {
    if (each.score > popular.back().score) cell_of_[targets[each.id]] = hubs;
  }
  members_.resize(hubs + 1);
  for (Id row : targets) members_[cell_of_[row]].push_back(row);

  centres_ = Matrix(std::ssize(members_), factors_.vectors.cols());
  centre_bias_.assign(members_.size(), kExcluded);
  context_.for_each(centres_.rows(), 4, [&](Index cell) {
    std::vector<Id>& members = members_[cell];
    if (members.empty()) return;
    // The likeliest first, so that most of the rest fall short at a glance.
    std::ranges::stable_sort(members, std::greater(), [&](Id row) { return factors_.bias[row]; });
    centre_bias_[cell] = cell == hubs ? std::numeric_limits<float>::max()
                                      : factors_.bias[members[members.size() / 20]];
    const float share = 1 / static_cast<float>(members.size());
    for (Id row : members) {
      pace_paging();
      for (Index c = 0; c < centres_.cols(); ++c)
        centres_(cell, c) += share * factors_.vectors(row, c);
    }
  });
}

Index IvfIndex::probes_needed(std::span<const Id> sample, Index count,
                              const IvfConfig& config) const {
  const std::vector<Ranking> best = scan_all(sample, std::vector(sample.size(), count));
  const std::vector<Ranking> cells = best_cells(sample, config.max_probes);
  std::vector<Index> needed;
  for (std::size_t k = 0; k < sample.size(); ++k) {
    for (const Scored& target : best[k])
      needed.push_back(1 + std::ranges::find(cells[k], cell_of_[target.id], &Scored::id) -
                       cells[k].begin());
  }
  std::ranges::sort(needed);
  const auto enough = static_cast<std::size_t>(config.recall * static_cast<double>(needed.size()));
  return enough < needed.size() ? std::min(needed[enough], config.max_probes) : config.max_probes;
}

std::vector<Ranking> IvfIndex::best_cells(std::span<const Id> queries, Index count) const {
  std::vector<Ranking> chosen(queries.size());
  const auto backend = make_cpu_backend(context_);
  const auto scorer = [&](std::span<const Id> block, View scores) {
    backend->gemm({.a = scaled_rows(factors_, block, factors_.weights, context_).view(),
                   .b = transpose(centres_),
                   .out = scores,
                   .bias = centre_bias_.data()});
  };
  for_score_rows(queries, centres_.rows(), scorer, context_,
                 [&](Index k, std::span<float> scores) { chosen[k] = best_of(scores, count); });
  return chosen;
}

std::vector<Id> IvfIndex::order_of(std::span<const Id> queries) const {
  std::vector<Id> positions = all_ids(std::ssize(queries));
  if (probes_ > 0)
    std::ranges::stable_sort(positions, {}, [&](Id k) { return cell_of_[queries[k]]; });
  return positions;
}

std::vector<Ranking> IvfIndex::search(std::span<const Id> queries,
                                      std::span<const Index> counts) const {
  if (probes_ == 0) return scan_all(queries, counts);
  std::vector<std::vector<Id>> visitors(members_.size());
  const std::vector<Ranking> chosen = best_cells(queries, probes_);
  std::vector<Id> unserved;  // that ask for more than their cells hold, as a hub may
  for (Id k = 0; k < std::ssize(queries); ++k) {
    Index met = 0;
    for (const Scored& cell : chosen[k]) met += std::ssize(members_[cell.id]);
    if (met < counts[k]) unserved.push_back(k);
    for (std::size_t c = 0; c < chosen[k].size() && met >= counts[k]; ++c)
      visitors[chosen[k][c].id].push_back(k);
  }
  for (std::vector<Id>& each : visitors) each.insert(each.end(), unserved.begin(), unserved.end());
  return scan(queries, counts, visitors);
}

std::vector<Ranking> IvfIndex::scan_all(std::span<const Id> queries,
                                        std::span<const Index> counts) const {
  return scan(queries, counts, std::vector(members_.size(), all_ids(std::ssize(queries))));
}

std::vector<Ranking> IvfIndex::scan(std::span<const Id> queries, std::span<const Index> counts,
                                    const std::vector<std::vector<Id>>& visitors) const {
  constexpr Index kBlock = 384;
  const auto backend = make_cpu_backend(context_);
  std::vector<TopK> lists(counts.begin(), counts.end());
  Index largest = 0;
  for (const std::vector<Id>& members : members_) largest = std::max(largest, std::ssize(members));
  Matrix key_room(largest, factors_.vectors.cols());
  Matrix room(kBlock, largest);
  for (std::size_t cell = 0; cell < members_.size(); ++cell) {
    const std::span<const Id> members = members_[cell];
    if (visitors[cell].empty() || members.empty()) continue;
    context_.stop_if_cancelled();
    const View keys = key_room.view().slice(0, std::ssize(members));
    context_.for_each(keys.rows, 128, [&](Index k) {
      std::copy_n(factors_.vectors.row(members[k]), keys.cols, keys.row(k));
    });
    const std::vector<float> bias = picked(factors_.bias, members);
    for (Index first = 0; first < std::ssize(visitors[cell]); first += kBlock) {
      const View scores{room.row(0), std::min(kBlock, std::ssize(visitors[cell]) - first),
                        keys.rows};
      const auto positions = std::span(visitors[cell]).subspan(first, scores.rows);
      backend->gemm(
          {.a =
               scaled_rows(factors_, picked(queries, positions), factors_.weights, context_).view(),
           .b = transpose(keys),
           .out = scores,
           .bias = bias.data()});
      context_.for_each(scores.rows, 16, [&](Index i) {
        lists[positions[i]].offer_all(members.data(), {scores.row(i), members.size()});
      });
    }
  }
  std::vector<Ranking> best(queries.size());
  context_.for_each(std::ssize(best), 256,
                    [&](Index k) { best[k] = std::move(lists[k]).ranking(); });
  return best;
}

}  // namespace graphkeel
