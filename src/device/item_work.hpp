// Every functor. One that is listed here, and in functors.hpp, runs on every backend.
#pragma once

#include <variant>

namespace graphkeel {

template <class... Functors>
using AnyOf = std::variant<const Functors*...>;

/// Called as functor(item), or as functor(item, warp).
using ItemWork =
    AnyOf<struct Dropout, struct DrawPairs, struct DrawSharedNegatives, struct MaskSharedNegatives,
          struct ScaleRows, struct FindRepeats, struct SharedNegativesBackward, struct DrawCells,
          struct OneLabelLoss, struct ManyLabelLoss, struct PickRows, struct ExpandRows,
          struct ListNeighbours, struct LevelFactors, struct GammaLogarithm, struct DrawLinkBatch,
          struct ShiftedProducts, struct DrawTargets, struct MixedSlotLoss, struct DrawWalks,
          struct DrawNoise, struct ListContexts, struct DrawNormals, struct LeastInRow,
          struct ProximityLoss, struct AgreementLoss, struct UpdateTaskWeights,
          struct SampledSoftmaxLoss>;

/// Called as functor(row, column), in a loop that is vectorised along the rows. One that
/// must first look a row up also has row(i), whose result is called with each column.
using CellWork =
    AnyOf<struct AddBias, struct Axpby, struct ScaleBy, struct SumSquares, struct GatherRows,
          struct Relu, struct ReluBackward, struct Sigmoid, struct SigmoidBackward, struct Waves,
          struct WavesBackward, struct LinkedLoss, struct CountLoss, struct RatioLoss,
          struct ShiftedProductsBackward, struct SlotLoss, struct AbsentLoss, struct SampleGaussian,
          struct SampleGaussianBackward, struct SquaredError, struct HideLinks,
          struct RandomPairLoss, struct HiddenLinkLoss, struct RankLoss, struct UpdateTrust,
          struct CellLoss, struct CutLoss, struct DropHalf, struct SparseSigns, struct DropCells,
          struct Squares, struct ColumnMoments, struct AddNormalised, struct AddNormalisedBackward,
          struct StandardiseBackward, struct HideLabels, struct HiddenLabelGradient>;

/// Where the ItemSums of a loop are added. Each may be null.
struct SumTargets {
  float* loss = nullptr;
  float* d_scale = nullptr;
  float* d_bias = nullptr;
};

}  // namespace graphkeel
