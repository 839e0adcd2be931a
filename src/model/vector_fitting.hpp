// The training of a fit: its vectors, and the snapshots and baselines that its heads need.
#pragma once

#include "links/rerank/fit_link_head.hpp"
#include "model/fit_setup.hpp"

namespace graphkeel {

/// The prefix of the model as it was while the held-back links were hidden.
constexpr const char* kLinkSnapshot = "link_snapshot/";

/// The latest events of a warm start. The earlier vectors have trained on most of them, so they
/// are validated with others.
struct Window {
  Fold fold;
  GraphPtr seen;    // its graph, as the method was given it
  Tensors vectors;  // the method's model, trained from the beginning
  std::optional<KeptNetwork> kept;
};

struct FittedVectors {
  FitProgress progress;  ///< only the root rank's has tensors, unless it is from a checkpoint
  std::optional<Window> window;
};

/// Trains, or takes the progress of a checkpoint from after training.
FittedVectors fit_vectors(const FitSetup& fit, const Context& context);

}  // namespace graphkeel
