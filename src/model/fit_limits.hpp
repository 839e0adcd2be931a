// What is settled before any training: whether the fit can run, and in how much memory.
#pragma once

#include "methods/registry.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// An estimate for each rank.
Index peak_bytes(const GraphData& graph, const Settings& settings, int ranks = 1);

/// Throws if the method cannot use the graph, the options, the device or the ranks, or would need
/// more than --memory or the machine has.
Traits check_fit(const GraphData& graph, const Settings& settings, int ranks = 1);

/// What --memory, or else the machine, leaves beside a trained model.
Index spare_bytes(const ModelData& model, const Settings& settings);

/// The settings for `options`. Under --memory, the widths that they leave at their defaults are
/// halved until the fit is expected to stay within it, with a note.
Settings settings_within_memory(const GraphData& graph, const Options& options, int ranks,
                                const Context& context);

/// Throws Error if it is a GPU without room for `traits`.
std::unique_ptr<Backend> make_backend(const Settings& settings, const Traits& traits,
                                      const Context& context);

}  // namespace graphkeel
