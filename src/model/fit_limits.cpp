#include "model/fit_limits.hpp"

#include <algorithm>

#include "backend/backend.hpp"
#include "core/errors.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "labels/fit_label_stage.hpp"
#include "model/fitting.hpp"
#include "rerank/fit_reranker.hpp"

namespace graphkeel {
namespace {

/// The program, and the graph with its stages.
Index resident_bytes(const GraphData& graph) {
  return 70'000'000 + 150 * Index{graph.size()} +
         24 * (graph.link_count() + graph.attributes.values->size()) +
         4 * std::ssize(graph.attributes.dense.values);
}

/// Beside a GPU, the host still prepares the inputs, and holds the model and a checkpoint.
Index host_bytes(const GraphData& graph, const Settings& settings, const Traits& traits) {
  const Index training = settings.text("device") == "cuda" ? traits.bytes * 3 / 4 : traits.bytes;
  return resident_bytes(graph) + training +
         (traits.reranked && !graph.heterogeneous() ? bytes_to_fit_reranker(graph) : 0);
}

Index allowed_bytes(const Settings& settings) {
  return std::llround(settings.number("memory") * 1e9);
}

}  // namespace

Index peak_bytes(const GraphData& graph, const Settings& settings, int ranks) {
  return host_bytes(graph, settings,
                    find_method(settings.text("method")).traits(graph, settings, ranks));
}

Traits check_fit(const GraphData& graph, const Settings& settings, int ranks) {
  const Method& method = find_method(settings.text("method"));
  if (graph.links.empty()) fail("The graph has no links, so there is nothing to fit.");
  method.check(graph, method.name);
  if (graph.has_quantity()) {
    const Index known = std::ssize(graph.split.empty() ? labelled_nodes(graph)
                                                       : labelled_nodes(graph, Split::train));
    if (known < kMinStageLabels)
      fail("To predict a number takes at least {} nodes to train on, and {} have one.",
           kMinStageLabels, known);
  }
  const Traits traits = method.traits(graph, settings, ranks);
  const bool on_gpu = settings.text("device") == "cuda";
  if (on_gpu && !traits.runs_on_gpu)
    fail<UsageError>("{} is not trained by gradients, and runs only with --device cpu.",
                     method.name);
  if (ranks > 1 && on_gpu) fail<UsageError>("--distributed runs only with --device cpu.");
  if (ranks > 1 && !traits.runs_on_ranks)
    fail<UsageError>(
        "With these options, {} steps on the whole graph at once and cannot be --distributed. keel "
        "and the mini-batch methods can.",
        method.name);

  const bool capped = allowed_bytes(settings) > 0;
  const Index limit = capped ? allowed_bytes(settings) : usable_memory();
  if (const Index needed = host_bytes(graph, settings, traits); needed > limit) {
    fail<Error>("This fit needs about {}{}, and {} {}. Lower --dim{}, or {}.",
                describe_bytes(needed), ranks > 1 ? " on each rank" : "",
                capped ? "--memory allows" : "this process may use", describe_bytes(limit),
                settings.values().contains("width")
                    ? " or --width"
                    : (settings.values().contains("hidden") ? " or --hidden" : ""),
                capped ? "raise --memory" : "pass --memory to have that chosen");
  }
  return traits;
}

Index spare_bytes(const ModelData& model, const Settings& settings) {
  if (allowed_bytes(settings) == 0) return usable_memory();
  Index of_model = 0;
  for (const auto& [name, tensor] : model.tensors.all()) of_model += 4 * tensor.size();
  // Its predictor holds about as much again.
  return allowed_bytes(settings) - resident_bytes(*model.graph) - 2 * of_model;
}

Settings settings_within_memory(const GraphData& graph, const Options& options, int ranks,
                                const Context& context) {
  constexpr Index kNarrowest = 32;
  const Settings asked = settled(graph, fit_settings(options), context);
  if (allowed_bytes(asked) == 0 || graph.links.empty()) return asked;
  Options narrowed = asked.values();
  std::map<std::string, Index> changes;
  while (peak_bytes(graph, fit_settings(narrowed), ranks) > allowed_bytes(asked)) {
    std::pair<Index, std::string> widest;
    for (const std::string name : {"dim", "hidden", "width"}) {
      if (narrowed.contains(name) && !options.contains(name))
        widest = std::max(widest, {std::get<Index>(narrowed[name]), name});
    }
    if (widest.first / 2 < kNarrowest) return asked;  // for check_fit to refuse
    narrowed[widest.second] = changes[widest.second] = widest.first / 2;
  }
  for (const auto& [name, width] : changes)
    context.note(fmt::format("To stay within --memory, --{} is {}.", name, width));
  return fit_settings(narrowed);
}

std::unique_ptr<Backend> make_backend(const Settings& settings, const Traits& traits,
                                      const Context& context) {
  if (settings.text("device") == "cpu") return make_cpu_backend(context);
  auto backend = make_cuda_backend(settings.flag("tf32"));
  const Index needed = traits.bytes * 5 / 4;  // with the scratch of its kernels
  if (const Index free = backend->available_bytes(); needed > free) {
    fail<Error>(
        "This fit needs about {} on the GPU, which has {} free. Lower --dim, or pass --device cpu.",
        describe_bytes(needed), describe_bytes(free));
  }
  return backend;
}

}  // namespace graphkeel
