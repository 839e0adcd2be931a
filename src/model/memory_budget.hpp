// How a fit keeps within its memory: by batches and scratch files, or else by a narrower model.
#pragma once

#include <optional>

#include "core/memory_options.hpp"
#include "model/fit_limits.hpp"

namespace graphkeel {

/// While it lives, the calling thread allocates from its storage().
class MemoryBudget {
 public:
  /// Scratch files go to `folder` unless the settings name another.
  explicit MemoryBudget(const Settings& asked, const std::filesystem::path& folder = {});

  /// The settings for `options`, with what they leave open chosen so that the fit stays within the
  /// cap, the machine and the GPU. Notes say how. Throws Error if the scratch files lack room.
  Settings settle(const GraphData& graph, const Options& options, int ranks,
                  const Context& context);

  /// Only chooses the batches, for the fits of an evaluation, which settle the rest themselves.
  Settings with_batches(const GraphData& graph, const Settings& asked, const Context& context);

  /// For the fit's context. It is final once the settings are.
  const Storage& storage() const { return storage_; }

 private:
  /// What a fit may use.
  struct Room {
    bool holds(const GraphData& graph, const Settings& settings, int ranks) const;
    Settings with_fewest_batches(const GraphData& graph, const Settings& settings, int ranks) const;

    Index host;
    std::optional<Index> gpu;
  };

  Room room_for(const GraphData& graph, const Settings& asked, int ranks) const;
  void page_if_needed(const GraphData& graph, const Settings& chosen, int ranks, const Room& room,
                      const Context& context);

  Storage storage_;
  std::optional<StorageScope> scope_;
};

}  // namespace graphkeel
