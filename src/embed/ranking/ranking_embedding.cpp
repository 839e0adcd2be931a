#include "embed/ranking/ranking_embedding.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "graph/names.hpp"
#include "learn/nn/propagation.hpp"

namespace graphkeel {
namespace {

/// The saved free vectors, by the rows of `roles`. A row that was not trained has zeros.
Matrix free_vectors_of(const RoleGraph& roles, const Tensors& saved, const Context& context) {
  const auto sources = saved.span<Id>(kFreeSources);
  const auto targets = saved.span<Id>(kFreeTargets);
  const ConstView free = saved.matrix(kFreeVectors, std::ssize(sources) + std::ssize(targets));
  std::vector<Id> saved_rows(roles.size(), kNone);
  Id next = 0;
  for (const auto& [nodes, rows] :
       {std::pair(sources, &roles.source_rows), {targets, &roles.target_rows}}) {
    for (Id node : nodes) {
      if (node < 0 || node >= std::ssize(*rows)) fail("Its ranking vectors are out of range.");
      if ((*rows)[node] != kNone) saved_rows[(*rows)[node]] = next;
      ++next;
    }
  }
  Matrix placed(roles.size(), free.cols);
  context.for_each(roles.size(), 1024, [&](Index row) {
    if (saved_rows[row] != kNone)
      std::copy_n(free.row(saved_rows[row]), free.cols, placed.row(row));
  });
  return placed;
}

}  // namespace

RoleGraph::RoleGraph(const Csr& links, std::vector<Id> sources)
    : nodes(std::move(sources)),
      source_count(std::ssize(nodes)),
      source_rows(links.rows(), kNone),
      target_rows(links.rows(), kNone) {
  for (Id row = 0; row < source_count; ++row) source_rows[nodes[row]] = row;
  adjacency = links.rows_at(nodes);
  const Csr turned = adjacency.transposed();
  for (Id node : turned.filled_rows()) {
    target_rows[node] = static_cast<Id>(nodes.size());
    nodes.push_back(node);
  }
  for (Id& column : adjacency.columns) column = target_rows[column];
  for (Id node : std::span(nodes).subspan(source_count)) {
    for (Id source : turned.row(node)) adjacency.add(source, 1);
    adjacency.end_row();
  }
  adjacency.cols = size();
  std::vector<float> scales(size());
  for (Id row = 0; row < size(); ++row)
    scales[row] = 1 / std::sqrt(static_cast<float>(adjacency.count(row)));
  for (Id row = 0; row < size(); ++row) {
    for (Index at = adjacency.offsets[row]; at < adjacency.offsets[row + 1]; ++at)
      adjacency.values[at] = scales[row] * scales[adjacency.columns[at]];
  }
}

RankingEmbedding::RankingEmbedding(const Csr& links, const Tensors& saved, const Context& context) {
  RoleGraph roles(links, links.filled_rows());
  const Matrix free = free_vectors_of(roles, saved, context);
  const ConstView mix = saved.matrix(kRankingHops, Tensors::kAny, free.cols());
  if (mix.rows < 2 || mix.cols == 0) fail("Its ranking vectors have the wrong shape.");
  factors_.vectors = Matrix(free.rows(), free.cols());
  Matrix spare(free.rows(), free.cols());
  const auto backend = make_cpu_backend(context);
  propagate(*backend, roles.adjacency.view(), mix, free, factors_.vectors, spare);
  backend->unit_rows({factors_.vectors, nullptr, nullptr, nullptr});
  factors_.weights.assign(free.cols(), kSharpness);
  for (Id row = 0; row < roles.size(); ++row)
    factors_.bias.push_back(kPopularity * std::log(static_cast<float>(roles.adjacency.count(row))));
  source_count_ = roles.source_count;
  nodes_ = std::move(roles.nodes);
  source_rows_ = std::move(roles.source_rows);
  target_rows_ = std::move(roles.target_rows);
}

std::vector<float> RankingEmbedding::affinities(std::span<const Pair> pairs,
                                                const Context& context) const {
  std::vector<Pair> rows(pairs.size());
  std::ranges::transform(pairs, rows.begin(), [&](Pair pair) {
    const Id target = target_rows_[pair.second];
    return target == kNone ? Pair() : Pair{source_rows_[pair.first], target};
  });
  std::vector<float> values = pair_products(rows, factors_.vectors, factors_.vectors, context);
  for (float& value : values) value *= kSharpness;
  return values;
}

std::vector<Ranking> RankingEmbedding::proposals(std::span<const Id> anchors, bool of_sources,
                                                 Index count, const Csr& known,
                                                 const Allowed& allowed,
                                                 const Context& context) const {
  std::vector<Id> others = of_sources ? all_ids(std::ssize(nodes_), static_cast<Id>(source_count_))
                                      : all_ids(source_count_);
  if (!allowed.empty()) std::erase_if(others, [&](Id row) { return allowed[nodes_[row]] == 0; });
  std::vector<Id> positions;
  std::vector<Id> rows;
  std::vector<Index> counts;
  for (Id k = 0; k < std::ssize(anchors); ++k) {
    const Id row = (of_sources ? source_rows_ : target_rows_)[anchors[k]];
    if (row == kNone) continue;
    positions.push_back(k);
    rows.push_back(row);
    counts.push_back(count + known.count(anchors[k]) + 1);
  }
  std::vector<Ranking> best(anchors.size());
  if (rows.empty() || others.empty()) return best;
  const Index usual = count + std::min(count, known.size() / known.rows());
  const std::vector<Ranking> found =
      IvfIndex(factors_, others, rows, usual, context).search(rows, counts);
  context.for_each(std::ssize(found), 256, [&](Index k) {
    const Id anchor = anchors[positions[k]];
    Ranking& list = best[positions[k]];
    for (const auto [row, score] : found[k]) {
      const Id node = nodes_[row];
      if (std::ssize(list) < count && node != anchor && !known.has({anchor, node}))
        list.push_back({node, score});
    }
  });
  return best;
}

}  // namespace graphkeel
