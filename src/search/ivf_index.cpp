#include "search/ivf_index.hpp"

#include <algorithm>
#include <cmath>

#include "backend/backend.hpp"
#include "core/permutation.hpp"
#include "graph/splits.hpp"
#include "search/k_means.hpp"

namespace graphkeel {

IvfIndex::IvfIndex(const FactorisedScore& factors, std::span<const Id> targets,
                   const Context& context, const IvfConfig& config)
    : factors_(factors), context_(context), config_(config) {
  const auto root = static_cast<Index>(std::sqrt(static_cast<double>(targets.size())));
  reach_ = std::max(config.min_reach, config.cells_reached * root);
  std::vector<Id> rest(targets.begin(), targets.end());
  const Index popular =
      std::ssize(rest) <= reach_ ? std::ssize(rest) : reach_ / config.reach_per_popular;
  std::ranges::stable_sort(rest, std::greater(), [&](Id row) { return factors.bias[row]; });
  std::vector<Id> met_by_all(rest.begin(), rest.begin() + popular);
  rest.erase(rest.begin(), rest.begin() + popular);
  if (!rest.empty()) {
    std::ranges::sort(rest);
    fill_cells(rest, root);
  }
  members_.push_back(std::move(met_by_all));
}

Matrix IvfIndex::scaled_rows(std::span<const Id> rows, std::span<const float> scales) const {
  Matrix scaled(std::ssize(rows), factors_.vectors.cols());
  context_.for_each(scaled.rows(), 256, [&](Index i) {
    std::transform(scales.begin(), scales.end(), factors_.vectors.row(rows[i]), scaled.row(i),
                   std::multiplies());
  });
  return scaled;
}

void IvfIndex::fill_cells(std::span<const Id> targets, Index cells) {
  // In the distance, column c counts |weights[c]|.
  std::vector<float> scales = factors_.weights;
  for (float& scale : scales) scale = std::sqrt(std::abs(scale));
  Random random(0, "cell index");
  const Matrix points = scaled_rows(sample(std::vector<Id>(targets.begin(), targets.end()),
                                           config_.samples_per_cell * cells, random),
                                    scales);
  centres_ = lloyd(points, Matrix(points.view().slice(0, std::min(cells, points.rows()))), context_,
                   {.max_steps = config_.k_means_steps})
                 .centres;

  constexpr Index kBatch = 1 << 16;
  members_.resize(centres_.rows());
  for (Index first = 0; first < std::ssize(targets); first += kBatch) {
    const auto batch = targets.subspan(first, std::min(kBatch, std::ssize(targets) - first));
    const std::vector<Id> nearest =
        assign_to_centres(scaled_rows(batch, scales), Matrix(centres_.view()), context_).cluster;
    for (std::size_t k = 0; k < batch.size(); ++k) members_[nearest[k]].push_back(batch[k]);
  }
  for (Index cell = 0; cell < centres_.rows(); ++cell) {
    for (Index c = 0; c < centres_.cols(); ++c) centres_(cell, c) /= scales[c] > 0 ? scales[c] : 1;
  }
}

std::vector<std::vector<Id>> IvfIndex::visitors(std::span<const Id> queries) const {
  std::vector<Ranking> chosen(queries.size());
  const auto backend = make_cpu_backend(context_);
  const auto scorer = [&](std::span<const Id> block, View scores) {
    backend->gemm({scaled_rows(block, factors_.weights).view(), transpose(centres_), scores});
  };
  if (centres_.rows() > 0) {
    for_score_rows(queries, centres_.rows(), scorer, context_,
                   [&](Index k, std::span<float> scores) {
                     Index met = 0;
                     for (const Scored& cell : best_of(scores, config_.max_cells)) {
                       if (met >= reach_) break;
                       met += std::ssize(members_[cell.id]);
                       chosen[k].push_back(cell);
                     }
                   });
  }
  std::vector<std::vector<Id>> by_cell(members_.size());
  for (Id k = 0; k < std::ssize(queries); ++k) {
    for (const Scored& cell : chosen[k]) by_cell[cell.id].push_back(k);
    by_cell.back().push_back(k);
  }
  return by_cell;
}

std::vector<Ranking> IvfIndex::search(std::span<const Id> queries,
                                      std::span<const Index> counts) const {
  constexpr Index kBlock = 384;
  const auto backend = make_cpu_backend(context_);
  std::vector<TopK> lists(counts.begin(), counts.end());
  const std::vector<std::vector<Id>> by_cell = visitors(queries);
  Matrix room(kBlock, std::ssize(std::ranges::max(members_, {}, &std::vector<Id>::size)));
  for (std::size_t cell = 0; cell < members_.size(); ++cell) {
    const std::span<const Id> members = members_[cell];
    if (by_cell[cell].empty() || members.empty()) continue;
    context_.stop_if_cancelled();
    const Matrix keys = gather_rows(factors_.vectors, members);
    const std::vector<float> bias = picked(factors_.bias, members);
    for (Index first = 0; first < std::ssize(by_cell[cell]); first += kBlock) {
      const View scores{room.row(0), std::min(kBlock, std::ssize(by_cell[cell]) - first),
                        keys.rows()};
      const auto positions = std::span(by_cell[cell]).subspan(first, scores.rows);
      backend->gemm({.a = scaled_rows(picked(queries, positions), factors_.weights).view(),
                     .b = transpose(keys),
                     .out = scores,
                     .bias = bias.data()});
      context_.for_each(scores.rows, 16, [&](Index i) {
        for (Index k = 0; k < scores.cols; ++k) lists[positions[i]].offer(members[k], scores(i, k));
      });
    }
  }
  std::vector<Ranking> best(queries.size());
  context_.for_each(std::ssize(best), 256,
                    [&](Index k) { best[k] = std::move(lists[k]).ranking(); });
  return best;
}

}  // namespace graphkeel
