#include "embed/ranking/ranking_embedding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "graph/names.hpp"
#include "learn/nn/propagation.hpp"

namespace graphkeel {
namespace {

/// For each row of `roles`, that of its saved free vector, or kNone.
Array<Id> saved_rows_of(const RoleGraph& roles, const Tensors& saved) {
  const auto sources = saved.span<Id>(kFreeSources);
  const auto targets = saved.span<Id>(kFreeTargets);
  saved.matrix(kFreeVectors, std::ssize(sources) + std::ssize(targets));
  Array<Id> saved_rows(roles.size(), kNone);
  Id next = 0;
  for (const auto& [nodes, rows] :
       {std::pair(sources, &roles.source_rows), {targets, &roles.target_rows}}) {
    for (Id node : nodes) {
      if (node < 0 || node >= std::ssize(*rows)) fail("Its ranking vectors are out of range.");
      if ((*rows)[node] != kNone) saved_rows[(*rows)[node]] = next;
      ++next;
    }
  }
  return saved_rows;
}

/// The saved free vectors in those places. A row that was not trained has zeros.
Matrix free_vectors_at(std::span<const Id> saved_rows, const Tensors& saved,
                       const Context& context) {
  const ConstView free = saved.matrix(kFreeVectors);
  Matrix placed(std::ssize(saved_rows), free.cols);
  context.for_each(placed.rows(), 1024, [&](Index row) {
    if (saved_rows[row] != kNone)
      std::copy_n(free.row(saved_rows[row]), free.cols, placed.row(row));
  });
  return placed;
}

RoleGraph roles_of(const Csr& links) { return {links, links.filled_rows()}; }

}  // namespace

RoleGraph::RoleGraph(const Csr& links, Array<Id> sources)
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
  Array<float> scales(size());
  for (Id row = 0; row < size(); ++row)
    scales[row] = 1 / std::sqrt(static_cast<float>(adjacency.count(row)));
  for (Id row = 0; row < size(); ++row) {
    for (Index at = adjacency.offsets[row]; at < adjacency.offsets[row + 1]; ++at)
      adjacency.values[at] = scales[row] * scales[adjacency.columns[at]];
  }
}

RankingEmbedding::RankingEmbedding(std::function<Csr()> links, Tensors saved,
                                   const Context& context)
    : links_(std::move(links)), saved_(std::move(saved)) {
  RoleGraph roles = roles_of(links_());
  const Matrix free = free_vectors_at(saved_rows_of(roles, saved_), saved_, context);
  const ConstView mix = saved_.matrix(kRankingHops, Tensors::kAny, free.cols());
  if (mix.rows < 2 || mix.cols == 0) fail("Its ranking vectors have the wrong shape.");
  factors_.vectors = Matrix(free.rows(), free.cols());
  Matrix spare(free.rows(), free.cols());
  const auto backend = make_cpu_backend(context);
  propagate(*backend, roles.adjacency.view(), mix, free, factors_.vectors, spare);
  backend->unit_rows({factors_.vectors, nullptr, nullptr, nullptr});
  factors_.weights.assign(free.cols(), kSharpness);
  for (Id row = 0; row < roles.size(); ++row)
    factors_.bias.push_back(kPopularity * std::log(static_cast<float>(roles.adjacency.count(row))));
  const Array<Id> sources = all_ids(roles.source_count);
  const Array<Id> targets = all_ids(roles.size(), static_cast<Id>(roles.source_count));
  answers_.emplace_back(factors_, sources, targets);
  answers_.emplace_back(factors_, targets, sources);
  nodes_ = std::move(roles.nodes);
  source_rows_ = std::move(roles.source_rows);
  target_rows_ = std::move(roles.target_rows);
}

void RankingEmbedding::fold_in(Id node, bool as_source, std::span<const Id> links, float* vector,
                               const Context& context) const {
  const Messages& messages = messages_.get([&] {
    const RoleGraph roles = roles_of(links_());
    Messages made{.saved_rows = saved_rows_of(roles, saved_)};
    made.sums = HopSums(roles.adjacency, saved_.matrix(kRankingHops),
                        free_vectors_at(made.saved_rows, saved_, context), false, context);
    for (Id row = 0; row < roles.size(); ++row)
      made.scales.push_back(1 / std::sqrt(static_cast<float>(roles.adjacency.count(row))));
    return made;
  });
  const Index width = factors_.vectors.cols();
  std::fill_n(vector, width, 0.0F);
  const Id own = node < std::ssize(source_rows_) ? row_of(node, as_source) : kNone;
  if (own != kNone && messages.saved_rows[own] != kNone)
    std::copy_n(saved_.matrix(kFreeVectors).row(messages.saved_rows[own]), width, vector);
  Array<Id> rows;
  Array<float> weights;
  for (Id other : links) {
    if (row_of(other, !as_source) == kNone) continue;
    rows.push_back(row_of(other, !as_source));
    weights.push_back(messages.scales[rows.back()] / std::sqrt(static_cast<float>(links.size())));
  }
  messages.sums.fold_in(rows, weights, 0, vector);
  const float length = std::sqrt(std::inner_product(vector, vector + width, vector, 0.0F));
  for (Index c = 0; c < width && length > 0; ++c) vector[c] /= length;
}

std::vector<Ranking> RankingEmbedding::proposals(ConstView vectors, std::span<const Proposal> asked,
                                                 bool of_sources, Index depth,
                                                 const Allowed& allowed, const Context& context,
                                                 const IvfConfig& config) const {
  Array<Id> rows;
  Array<Index> counts;
  for (const auto [row, count] : asked) {
    rows.push_back(row);
    counts.push_back(count);
  }
  std::function<bool(Id)> allows;
  if (!allowed.empty()) allows = [&](Id row) { return allowed[nodes_[row]] != 0; };
  const bool are_own = vectors.data == factors_.vectors.row(0);
  std::vector<Ranking> best =
      TargetSearch(answers_[of_sources ? 1 : 0], std::move(allows),
                   are_own ? rows : std::span<const Id>(), depth, context, config)
          .best(vectors, rows, counts);
  for (Ranking& list : best) {
    for (Scored& each : list) each.id = nodes_[each.id];
  }
  return best;
}

}  // namespace graphkeel
