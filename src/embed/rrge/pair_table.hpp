#pragma once

#include "embed/rrge/rrge_config.hpp"
#include "embed/rrge/weight_levels.hpp"

namespace graphkeel {

/// The pairs that the linear encoder's loss is a mean over. On a small graph they are all pairs,
/// in strips of the upper triangle. On a larger one they are a fixed sample of the links and the
/// non-links, with masses that keep the expectation.
class PairTable {
 public:
  static constexpr Id kMaxExactNodes = 3000;

  PairTable(Backend& backend, const GraphData& graph, const RrgeConfig& config,
            const WeightLevels& levels, std::uint64_t seed, Id max_exact_nodes = kMaxExactNodes);

  static Index bytes(const GraphData& graph);

  /// Some of the pairs, with their inner products.
  struct Part {
    PairCells cells;
    const float* weights;
    const Id* levels;
    const Id* permuted;  // null unless the config asks for it
  };
  /// Calls `add_loss` on each part, and sets `d_outputs` from the gradients that it leaves.
  void visit(ConstView outputs, const float* alpha, View d_outputs,
             const std::function<void(const Part&)>& add_loss);

 private:
  struct Strip {
    Index first_node;
    Index rows;
    Index offset;  // of its cells
  };
  struct Cells {
    Array<float> weights;
    Array<float> masses;
  };
  Cells list_all(const GraphData& graph, float link_mass, float other_mass);
  Cells draw_sample(const GraphData& graph, double link_share, std::uint64_t seed);
  Part part_at(Index offset, Index rows, Index cols, const float* alpha);

  Backend& backend_;
  std::vector<Strip> strips_;
  Buffer<Pair> sampled_;
  Buffer<float> weights_;
  Buffer<float> masses_;
  Buffer<Id> levels_;
  Buffer<Id> permuted_;
  Buffer<float> scores_;
  Buffer<float> grads_;
};

}  // namespace graphkeel
