#pragma once

#include "core/effort.hpp"
#include "device/backend.hpp"
#include "embed/ranking/ranking_embedding.hpp"

namespace graphkeel {

struct RankingTrainingConfig {
  /// For a matrix with so many links, and so many rows and columns that have any.
  static RankingTrainingConfig at(Effort effort, Index dim, Index links, Index rows);

  Index dim = 128;
  Index steps = 100;
  Index batches = 3;       ///< of the sources; a step takes one
  Index block = 2048;      ///< sources that share their negatives
  Index negatives = 1024;  ///< drawn by the root of their degree
  float rate = 0.04F;      ///< Adam's, at its peak
  float warm_up = 0.12F;   ///< the share of the steps in which it rises; then it falls to 0
  float gamma = 0.1F;
  /// Where the hops' weights start. A node's own free vector would only learn its links by heart,
  /// so hop 0 must earn its weight.
  Array<float> hops = {0, 0.5F, 1};
  Index hop_pace = 4;  ///< they learn so many times more slowly than the free vectors
};

/// Fits the tensors of a RankingEmbedding by a sampled softmax over each source's targets.
Tensors train_ranking_embedding(const Csr& links, std::uint64_t seed, Backend& backend,
                                const Context& context, const RankingTrainingConfig& config);

/// An estimate of the memory that it takes.
Index bytes_to_train_ranking(Index links, Index rows, const RankingTrainingConfig& config);

}  // namespace graphkeel
