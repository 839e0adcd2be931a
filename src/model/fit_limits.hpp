// What is checked before any training: whether the fit can run, and in how much memory.
#pragma once

#include "embed/registry.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

Traits traits_of(const GraphData& graph, const Settings& settings, int ranks);

// Estimates, for each rank.

/// With everything in memory.
Index peak_bytes(const GraphData& graph, const Settings& settings, int ranks = 1);
/// With all that the method can spare in scratch files.
Index least_bytes(const GraphData& graph, const Settings& settings, const Traits& traits);
/// The most that those hold, on all ranks together.
Index scratch_bytes(const GraphData& graph, const Settings& settings, int ranks);
Index gpu_bytes(const Traits& traits);

/// Throws if the method cannot use the graph, the options, the device or the ranks, or would need
/// more than --memory or the machine has.
Traits check_fit(const GraphData& graph, const Settings& settings, const Storage& storage,
                 int ranks = 1);

/// What a head may take beside a trained model. Under a cap, scratch files hold any size.
Index spare_bytes(const Storage& storage);

/// Throws Error if it is a GPU without room for `traits`.
std::unique_ptr<Backend> make_backend(const Settings& settings, const Traits& traits,
                                      const Context& context);

/// The context for fitting heads: under --device cuda, it carries the GPU. Throws Error if there is
/// none.
Context with_device_of(const Settings& settings, const Context& context);

}  // namespace graphkeel
