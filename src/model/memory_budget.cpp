#include "model/memory_budget.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "device/backend.hpp"
#include "model/fitting.hpp"
#include "model/forecast_fitting.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxBatches = 256;
constexpr Index kMinBatchNodes = 500;
constexpr Index kNodesPerRound = 25000;  // in which each rank trains on a batch
constexpr Index kNarrowest = 32;
constexpr double kShareOfMachine = 0.8;  // the cap of a fit that exceeds it and was given none

Settings with(const Settings& settings, const std::string& name, const OptionValue& value) {
  Options options = settings.values();
  options[name] = value;
  return fit_settings(options);
}

bool has_batches(const Settings& settings) { return settings.values().contains("batches"); }

/// The widest of the widths that `options` leave at their defaults, if it can be halved.
std::optional<std::string> width_to_halve(const Settings& settings, const Options& options) {
  std::pair<Index, std::string> widest;
  for (const std::string name : {"dim", "hidden", "width"}) {
    if (settings.values().contains(name) && !options.contains(name))
      widest = std::max(widest, {settings.integer(name), name});
  }
  if (widest.first / 2 < kNarrowest) return std::nullopt;
  return widest.second;
}

}  // namespace

MemoryBudget::MemoryBudget(const Settings& asked, const std::filesystem::path& folder)
    : storage_(storage_for(asked, folder).with_room()), scope_(storage_) {}

bool MemoryBudget::Room::holds(const GraphData& graph, const Settings& settings, int ranks) const {
  const Traits traits = traits_of(graph, settings, ranks);
  return least_bytes(graph, settings, traits) <= host && (!gpu || gpu_bytes(traits) <= *gpu);
}

// The fewer they are, the more links lie within one. Ranks get up to two each, as the graph grows.
Settings MemoryBudget::Room::with_fewest_batches(const GraphData& graph, const Settings& settings,
                                                 int ranks) const {
  if (!has_batches(settings) || settings.integer("batches") > 0) return settings;
  const Index most = std::min<Index>(graph.size() / kMinBatchNodes, kMaxBatches * ranks);
  const Index shared = ranks * std::min<Index>(graph.size(), 2 * kNodesPerRound) / kNodesPerRound;
  Index batches = ranks > 1 ? std::max<Index>(shared, 1) : 1;
  while (batches < most && !holds(graph, with(settings, "batches", batches), ranks))
    batches = chunk_count(batches + 1 + batches / 16, ranks) * ranks;
  return with(settings, "batches", batches);
}

MemoryBudget::Room MemoryBudget::room_for(const GraphData& graph, const Settings& asked,
                                          int ranks) const {
  Room room{storage_.cap() > 0 ? storage_.cap() : usable_memory()};
  if (storage_.cap() == 0 && peak_bytes(graph, asked, ranks) > room.host)
    room.host = std::llround(kShareOfMachine * static_cast<double>(room.host));
  if (asked.text("device") == "cuda" && has_batches(asked) && ranks == 1)
    room.gpu = make_cuda_backend(false)->available_bytes();
  return room;
}

Settings MemoryBudget::with_batches(const GraphData& graph, const Settings& asked,
                                    const Context& context) {
  if (graph.links.empty()) return asked;
  const Room room = room_for(graph, asked, 1);
  // Whether nodes get free vectors is not yet known.
  Settings chosen =
      has_batches(asked) && asked.text("free-vectors") == "auto"
          ? with(room.with_fewest_batches(graph, with(asked, "free-vectors", "all"), 1),
                 "free-vectors", "auto")
          : room.with_fewest_batches(graph, asked, 1);
  page_if_needed(graph, chosen, 1, room, context);
  return chosen;
}

Settings MemoryBudget::settle(const GraphData& graph, const Options& options, int ranks,
                              const Context& context) {
  if (!trains_vectors(graph, fit_settings(options))) return fit_settings(options);
  Settings asked = settled(graph, fit_settings(options), context);
  if (graph.links.empty()) return asked;
  const Room room = room_for(graph, asked, ranks);
  Settings narrowed = asked;
  Settings chosen = room.with_fewest_batches(graph, narrowed, ranks);
  while (storage_.cap() > 0 && !room.holds(graph, chosen, ranks)) {
    const std::optional<std::string> name = width_to_halve(narrowed, options);
    if (!name) return chosen;  // for check_fit to refuse
    narrowed = with(narrowed, *name, narrowed.integer(*name) / 2);
    chosen = room.with_fewest_batches(graph, narrowed, ranks);
  }
  for (const auto& [name, value] : narrowed.values()) {
    if (value != asked.values().at(name))
      context.note(fmt::format("To stay within --memory, --{} is {}.", name, to_text(value)));
  }
  page_if_needed(graph, chosen, ranks, room, context);
  return chosen;
}

void MemoryBudget::page_if_needed(const GraphData& graph, const Settings& chosen, int ranks,
                                  const Room& room, const Context& context) {
  if (!has_batches(chosen) || !room.holds(graph, chosen, ranks)) return;
  const Index batches = chosen.integer("batches");
  if (batches > 1) context.note(fmt::format("Training on {} batches of the graph.", batches));
  if (batches == 1 && ranks > 1)
    context.note(
        "The graph is one batch, so in its epochs the ranks have no work to share. See --batches.");
  Index cap = room.host;
  if (batches > 1 && ranks > 1) {  // each keeps to its share, even where its machine has more
    cap = std::clamp(peak_bytes(graph, with(chosen, "batches", 1)) / ranks,
                     least_bytes(graph, chosen, traits_of(graph, chosen, ranks)), cap);
  }
  if (peak_bytes(graph, chosen, ranks) <= cap) return;

  const std::filesystem::path folder =
      storage_.folder().empty() ? default_scratch_folder() : storage_.folder();
  const Index needed = scratch_bytes(graph, chosen, ranks);
  std::error_code unknown;
  const auto free = static_cast<Index>(std::filesystem::space(folder, unknown).available);
  if (!unknown && needed > free) {
    fail<Error>(
        "To stay within {}, this fit needs up to {} of scratch files, and {} has {} free. Make "
        "room, or name another folder with --scratch.",
        describe_bytes(cap), describe_bytes(needed), folder.string(), describe_bytes(free));
  }
  context.note(fmt::format("To stay within {}{}, the fit keeps up to {} of scratch files in {}.",
                           describe_bytes(cap), ranks > 1 ? " on each rank" : "",
                           describe_bytes(needed), folder.string()));
  storage_ = storage_.capped(cap, folder, anonymous_bytes());
  scope_.emplace(storage_);
}

}  // namespace graphkeel
