#include "learn/search/ivf_index.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "device/cpu/simd.hpp"
#include "device/mpi/shared_work.hpp"
#include "graph/hiding.hpp"
#include "learn/search/k_means.hpp"

namespace graphkeel {
namespace {

/// Copies row rows[k], and asks the cache for one of those that follow. Returns the copy's end.
float* copy_row(const ColumnBlocks& vectors, std::span<const Id> rows, Index k, float* to) {
  const Id soon = rows[std::min(k + kPrefetchDistance, std::ssize(rows) - 1)];
  for (const ConstView block : vectors.blocks) {
    prefetch_row(block, soon);
    to = std::copy_n(block.row(rows[k]), block.cols, to);
  }
  return to;
}

/// The rows' vectors, with column c times scales[c]. One more scale is for the bias. The result is
/// in `room`, which grows if it must. A new matrix for each block would fragment the heap.
ConstView scaled_rows(const ColumnBlocks& vectors, std::span<const Id> rows,
                      std::span<const float> scales, Matrix& room, const Context& context,
                      std::span<const float> bias = {}) {
  if (room.rows() < std::ssize(rows)) room = Matrix(std::ssize(rows), std::ssize(scales));
  const View scaled{room.row(0), std::ssize(rows), std::ssize(scales)};
  context.for_each(scaled.rows, 64, [&](Index i) {
    float* end = copy_row(vectors, rows, i, scaled.row(i));
    if (!bias.empty()) *end = bias[rows[i]];
    std::ranges::transform(scales, std::span(scaled.row(i), scales.size()), scaled.row(i),
                           std::multiplies());
  });
  return scaled;
}

/// So few queries read each target where it lies. More pay for a copy and a dense product.
constexpr Index kFewQueries = 2;

/// scores(i, k) = <queries[i], targets[rows[k]]> + bias[k]
void score_in_place(ConstView queries, const ColumnBlocks& targets, std::span<const Id> rows,
                    std::span<const float> bias, View scores, Backend& backend) {
  Array<Pair> pairs(rows.size());
  std::ranges::transform(rows, pairs.begin(), [](Id row) { return Pair{0, row}; });
  Array<float> dots(rows.size());
  for (Id i = 0; i < queries.rows; ++i) {
    std::ranges::copy(bias, scores.row(i));
    const float* query = queries.row(i);
    for (const ConstView block : targets.blocks) {
      backend.pair_dots({pairs.data(), std::ssize(pairs)}, ConstView{query, 1, block.cols}, block,
                        dots.data());
      std::transform(dots.begin(), dots.end(), scores.row(i), scores.row(i), std::plus());
      query += block.cols;
    }
  }
}

Index cell_count(Index targets) {
  return static_cast<Index>(std::sqrt(static_cast<double>(targets)));
}

}  // namespace

Array<Id> cut_into_cells(const FactorisedScore& factors, std::span<const Id> rows,
                         const Context& context, const IvfConfig& config) {
  // In the distance, column c counts |weights[c]|.
  constexpr float kBiasScale = 0.7F;
  Array<float> scales = factors.weights;
  for (float& scale : scales) scale = std::sqrt(std::abs(scale));
  scales.push_back(kBiasScale);
  const Index count = cell_count(std::ssize(rows));
  Random random(0, "cell index");
  Matrix room;
  const ConstView points = scaled_rows(
      factors.rows(),
      sample(Array<Id>(rows.begin(), rows.end()), config.samples_per_cell * count, random), scales,
      room, context, factors.bias);
  const Matrix centres =
      lloyd(points, Matrix(points.slice(0, count)), context, {.max_steps = config.k_means_steps})
          .centres;
  constexpr Index kBatch = 1 << 13;
  const auto assign = [&](Share share) {
    std::vector<Array<Id>> own(1);
    for (Index first = 0; first < share.count; first += kBatch) {
      const auto batch = share.of(rows).subspan(first, std::min(kBatch, share.count - first));
      const Clustering found =
          assign_to_centres(scaled_rows(factors.rows(), batch, scales, room, context, factors.bias),
                            Matrix(centres.view()), context);
      own[0].insert(own[0].end(), found.cluster.begin(), found.cluster.end());
    }
    return own;
  };
  Array<Id> cells;
  for (const Array<Id>& of_share : share_lists<Id>(context, std::ssize(rows), assign))
    cells.insert(cells.end(), of_share.begin(), of_share.end());
  return cells;
}

IvfIndex::IvfIndex(const FactorisedScore& factors, std::span<const Id> targets,
                   std::span<const Id> queries, Index depth, const Context& context,
                   const IvfConfig& config)
    : factors_(factors), vectors_(factors.rows()), size_(std::ssize(targets)) {
  // k-means costs as much as a few queries for each of its cells.
  const Index worthwhile =
      2 * config.sampled_queries + (factors.cells.empty() ? 3 * cell_count(size_) : 0);
  if (size_ <= config.max_exact_targets || std::ssize(queries) <= (config.kept ? 0 : worthwhile)) {
    constexpr Index kPiece = 2048;
    for (Index first = 0; first < size_; first += kPiece)
      members_.emplace_back(targets.begin() + first,
                            targets.begin() + std::min(size_, first + kPiece));
    return;
  }
  cell_of_.assign(factors.bias.size(), kNone);
  fill_cells(targets, context, config);
  Random random(0, "index queries");
  count_places(sample(Array<Id>(queries.begin(), queries.end()), config.sampled_queries, random),
               std::clamp<Index>(depth, 1, 4 * kKeptDepth), context, config);
}

void IvfIndex::fill_cells(std::span<const Id> targets, const Context& context,
                          const IvfConfig& config) {
  // Rows that came after the saved cells get cells of their own.
  Array<Id> later;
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
    const Array<Id> cells = cut_into_cells(factors_, later, context, config);
    for (std::size_t k = 0; k < later.size(); ++k) cell_of_[later[k]] = saved + cells[k];
  }
  // A hub may suit queries that the rest of its cell does not, so the hubs form a cell that all
  // meet.
  const Id hubs = std::ranges::max(cell_of_) + 1;
  const Array<float> bias = picked(factors_.bias, targets);
  const Ranking popular = best_of(bias, cell_count(std::ssize(targets)) / 2 + 1);
  for (const Scored& each : popular) {
    if (each.score > popular.back().score) cell_of_[targets[each.id]] = hubs;
  }
  members_.resize(hubs + 1);
  for (Id row : targets) members_[cell_of_[row]].push_back(row);

  centres_ = Matrix(std::ssize(members_), std::ssize(factors_.weights));
  centre_bias_.assign(members_.size(), kExcluded);
  context.for_each(centres_.rows(), 4, [&](Index cell) {
    Array<Id>& members = members_[cell];
    if (members.empty()) return;
    // The likeliest first, so that most of the rest fall short at a glance.
    std::ranges::stable_sort(members, std::greater(), [&](Id row) { return factors_.bias[row]; });
    centre_bias_[cell] = cell == hubs ? std::numeric_limits<float>::max()
                                      : factors_.bias[members[members.size() / 20]];
    const float share = 1 / static_cast<float>(members.size());
    Array<float> own(centres_.cols());
    for (Index k = 0; k < std::ssize(members); ++k) {
      copy_row(vectors_, members, k, own.data());
      std::transform(own.begin(), own.end(), centres_.row(cell), centres_.row(cell),
                     [=](float value, float sum) { return sum + share * value; });
    }
  });
}

void IvfIndex::count_places(std::span<const Id> sample, Index depth, const Context& context,
                            const IvfConfig& config) {
  const std::vector counts(sample.size(), depth);
  const IvfQueries queries{vectors_, sample, counts, 0};
  const std::vector<Ranking> best = search(queries, context);
  const std::vector<Ranking> cells = best_cells(queries, config.max_probes, context);
  Array<Index> so_far(config.max_probes + 1);
  for (Index rank = 0; rank < depth; ++rank) {
    for (std::size_t k = 0; k < sample.size(); ++k) {
      if (rank >= std::ssize(best[k])) continue;
      ++so_far[std::ranges::find(cells[k], cell_of_[best[k][rank].id], &Scored::id) -
               cells[k].begin()];
    }
    places_.push_back(so_far);
  }
}

Index IvfIndex::probes(Index depth, const IvfConfig& config) const {
  if (places_.empty()) return 0;
  if (depth > std::ssize(places_)) return config.max_probes;
  const Array<Index>& places = places_[std::max<Index>(depth, 1) - 1];
  const double enough = config.recall * std::accumulate(places.begin(), places.end(), 0.0);
  Index probes = 0;
  for (double found = 0; found <= enough && probes < std::ssize(places); ++probes)
    found += static_cast<double>(places[probes]);
  return std::min(probes, config.max_probes);
}

std::vector<Ranking> IvfIndex::best_cells(const IvfQueries& queries, Index count,
                                          const Context& context) const {
  std::vector<Ranking> chosen(queries.rows.size());
  const auto backend = make_cpu_backend(context);
  Matrix room;
  const auto scorer = [&](std::span<const Id> block, View scores) {
    const ConstView scaled = scaled_rows(queries.vectors, block, factors_.weights, room, context);
    if (scaled.rows <= kFewQueries)
      return score_in_place(scaled, centres_, all_ids(scores.cols), centre_bias_, scores, *backend);
    backend->gemm(
        {.a = scaled, .b = transpose(centres_), .out = scores, .bias = centre_bias_.data()});
  };
  for_score_rows(queries.rows, centres_.rows(), scorer, context,
                 [&](Index k, std::span<float> scores) { chosen[k] = best_of(scores, count); });
  return chosen;
}

Array<Id> IvfIndex::order_of(std::span<const Id> queries) const {
  Array<Id> positions = all_ids(std::ssize(queries));
  if (!cell_of_.empty())
    std::ranges::stable_sort(positions, {}, [&](Id k) { return cell_of_[queries[k]]; });
  return positions;
}

std::vector<Ranking> IvfIndex::search(const IvfQueries& queries, const Context& context) const {
  const Index count = std::ssize(queries.rows);
  if (queries.probes == 0)
    return scan(queries, std::vector(members_.size(), all_ids(count)), context);
  std::vector<Array<Id>> visitors(members_.size());
  const std::vector<Ranking> chosen = best_cells(
      queries, std::llround(static_cast<double>(queries.probes) / queries.allowed_share), context);
  Array<Id> unserved;  // that ask for more than their cells hold, as a hub may
  for (Id k = 0; k < count; ++k) {
    double met = 0;
    for (const Scored& cell : chosen[k]) met += static_cast<double>(members_[cell.id].size());
    const bool is_served = met * queries.allowed_share >= static_cast<double>(queries.counts[k]);
    if (!is_served) unserved.push_back(k);
    for (std::size_t c = 0; c < chosen[k].size() && is_served; ++c)
      visitors[chosen[k][c].id].push_back(k);
  }
  for (Array<Id>& each : visitors) each.insert(each.end(), unserved.begin(), unserved.end());
  return scan(queries, visitors, context);
}

Array<float> IvfIndex::bias_of(std::span<const Id> members, const IvfQueries& queries) const {
  Array<float> bias = picked(factors_.bias, members);
  for (std::size_t k = 0; k < members.size() && queries.allows; ++k) {
    if (!queries.allows(members[k])) bias[k] = kExcluded;
  }
  return bias;
}

std::vector<Ranking> IvfIndex::scan(const IvfQueries& queries,
                                    const std::vector<Array<Id>>& visitors,
                                    const Context& context) const {
  const Index block = std::min<Index>(384, std::ssize(queries.rows));
  const bool in_place = block <= kFewQueries;
  const auto backend = make_cpu_backend(context);
  std::vector<TopK> lists(queries.counts.begin(), queries.counts.end());
  Index largest = 0;
  for (std::size_t cell = 0; cell < members_.size(); ++cell) {
    if (!visitors[cell].empty()) largest = std::max(largest, std::ssize(members_[cell]));
  }
  Matrix key_room(in_place ? 0 : largest, std::ssize(factors_.weights));
  Matrix query_room(block, std::ssize(factors_.weights));
  Matrix room(block, largest);
  for (std::size_t cell = 0; cell < members_.size(); ++cell) {
    const std::span<const Id> members = members_[cell];
    if (visitors[cell].empty() || members.empty()) continue;
    context.stop_if_cancelled();
    const View keys = key_room.view().slice(0, in_place ? 0 : std::ssize(members));
    context.for_each(keys.rows, 128, [&](Index k) { copy_row(vectors_, members, k, keys.row(k)); });
    const Array<float> bias = bias_of(members, queries);
    for (Index first = 0; first < std::ssize(visitors[cell]); first += block) {
      const View scores{room.row(0), std::min(block, std::ssize(visitors[cell]) - first),
                        std::ssize(members)};
      const auto positions = std::span(visitors[cell]).subspan(first, scores.rows);
      const ConstView scaled = scaled_rows(queries.vectors, picked(queries.rows, positions),
                                           factors_.weights, query_room, context);
      if (in_place) {
        score_in_place(scaled, vectors_, members, bias, scores, *backend);
      } else {
        backend->gemm({.a = scaled, .b = transpose(keys), .out = scores, .bias = bias.data()});
      }
      context.for_each(scores.rows, 16, [&](Index i) {
        lists[positions[i]].offer_all(members.data(), {scores.row(i), members.size()});
      });
    }
  }
  std::vector<Ranking> best(lists.size());
  context.for_each(std::ssize(best), 256,
                   [&](Index k) { best[k] = std::move(lists[k]).ranking(); });
  return best;
}

}  // namespace graphkeel
