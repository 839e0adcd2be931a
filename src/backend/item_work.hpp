#pragma once

#include <variant>

#include "math/attribute_items.hpp"
#include "math/dropout_item.hpp"
#include "math/label_items.hpp"
#include "math/link_items.hpp"
#include "math/rival_items.hpp"

namespace graphkeel {

/// Every item functor. One that is listed here runs on every backend.
using ItemWork = std::variant<Dropout, HideLinks, DrawPairs, RandomPairLoss, HiddenLinkLoss,
                              UpdateTrust, DrawRivals, MaskRivals, RankLoss, ScaleRows,
                              RivalsBackward, DrawCells, CellLoss, OneLabelLoss, ManyLabelLoss>;

/// Where the ItemSums of a loop are added. Each may be null.
struct SumTargets {
  float* loss = nullptr;
  float* d_scale = nullptr;
  float* d_bias = nullptr;
};

}  // namespace graphkeel
