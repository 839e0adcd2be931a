#include "model/fit_limits.hpp"

#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "device/shared_device.hpp"
#include "embed/features/pair_feature_table.hpp"
#include "labels/fit_label_head.hpp"
#include "links/relations/fit_relation_head.hpp"
#include "links/rerank/fit_reranker.hpp"
#include "links/rerank/ranking_member.hpp"

namespace graphkeel {
namespace {

/// The program, and the graph with its folds.
Index bytes_of_graph(const GraphData& graph) {
  return kProgramBytes + 150 * Index{graph.size()} +
         24 * (graph.link_count() + graph.attributes.values->size()) +
         4 * std::ssize(graph.attributes.dense.values);
}

/// Beside a GPU, the host still prepares the inputs, and holds the model and a checkpoint.
Index training_bytes(const Settings& settings, const Traits& traits) {
  return settings.text("device") == "cuda" ? traits.bytes * 3 / 4 : traits.bytes;
}

Index bytes_of_link_head(const GraphData& graph, const Settings& settings, const Traits& traits) {
  if (!traits.reranked) return 0;
  return graph.heterogeneous()
             ? bytes_to_fit_relations(graph, settings.integer("dim"))
             : bytes_to_fit_reranker(graph) + (RankingMember::suits(graph, settings)
                                                   ? RankingMember::bytes(graph, settings)
                                                   : 0);
}

Index host_bytes(const GraphData& graph, const Settings& settings, const Traits& traits) {
  return bytes_of_graph(graph) + training_bytes(settings, traits) +
         traits.stored_bytes.value_or(0) + bytes_of_link_head(graph, settings, traits);
}

/// Throws UsageError for a name that is not among the link features.
void check_feature_names(const std::vector<std::string>& left_out) {
  std::vector<std::string> names = {kRankingVectorsFeature};
  for (const PairFeature& feature : pair_feature_table()) {
    if (feature.needs != Needs::an_older_model) names.emplace_back(feature.name);
  }
  for (const std::string& name : left_out) {
    if (std::ranges::count(names, name) > 0 || find_history_feature(name) != kNone) continue;
    fail<UsageError>(
        "There is no link feature '{}'. Choose from: {}; or those of the reranker, such as "
        "three_links.plain.",
        name, join(names));
  }
}

}  // namespace

Traits traits_of(const GraphData& graph, const Settings& settings, int ranks) {
  return find_method(settings.text("method")).traits(graph, settings, ranks);
}

Index peak_bytes(const GraphData& graph, const Settings& settings, int ranks) {
  return host_bytes(graph, settings, traits_of(graph, settings, ranks));
}

Index least_bytes(const GraphData& graph, const Settings& settings, const Traits& traits) {
  const Index whole = host_bytes(graph, settings, traits);
  if (!traits.stored_bytes) return whole;
  // What is read at random should stay in memory: a batch, with room for files to pass through, and
  // a few values of each node.
  return std::min(
      whole, kProgramBytes + 200 * Index{graph.size()} + training_bytes(settings, traits) * 8 / 5);
}

Index scratch_bytes(const GraphData& graph, const Settings& settings, int ranks) {
  const Traits traits = traits_of(graph, settings, ranks);
  // Each rank has the graph, and the root rank a copy of what all have stored, to write it.
  const Index more = ranks == 1 ? 0 : 2 * ranks * bytes_of_graph(graph) + *traits.stored_bytes;
  return host_bytes(graph, settings, traits) - kProgramBytes + more;
}

Index gpu_bytes(const Traits& traits) {
  return traits.bytes * 5 / 4;  // with the scratch of its kernels
}

Traits check_fit(const GraphData& graph, const Settings& settings, const Storage& storage,
                 int ranks) {
  const Method& method = find_method(settings.text("method"));
  if (graph.links.empty()) fail("The graph has no links, so there is nothing to fit.");
  method.check(graph, method.name);
  if (graph.has_quantity()) {
    const Index known = std::ssize(graph.split.empty() ? labelled_nodes(graph)
                                                       : labelled_nodes(graph, SplitPart::train));
    if (known < kMinMemberLabels)
      fail("To predict a number takes at least {} nodes to train on, and {} have one.",
           kMinMemberLabels, known);
  }
  const Traits traits = method.traits(graph, settings, ranks);
  if (traits.reranked) check_feature_names(split_list(settings.text("without-features")));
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

  const bool capped = storage.cap() > 0;
  const Index limit = capped ? storage.cap() : usable_memory();
  if (const Index needed =
          capped ? least_bytes(graph, settings, traits) : host_bytes(graph, settings, traits);
      needed > limit) {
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

Index spare_bytes(const Storage& storage) {
  return storage.cap() > 0 ? std::numeric_limits<Index>::max() : usable_memory();
}

std::unique_ptr<Backend> make_backend(const Settings& settings, const Traits& traits,
                                      const Context& context) {
  if (settings.text("device") == "cpu") return make_cpu_backend(context);
  auto backend = make_cuda_backend(settings.flag("tf32"));
  const Index needed = gpu_bytes(traits);
  if (const Index free = backend->available_bytes(); needed > free) {
    fail<Error>(
        "This fit needs about {} on the GPU, which has {} free. Lower --dim, or pass --device cpu.",
        describe_bytes(needed), describe_bytes(free));
  }
  return backend;
}

Context with_device_of(const Settings& settings, const Context& context) {
  if (settings.text("device") == "cpu") return context;
  // Never TF32, whose 11 bits are too few for inverses and Gram matrices.
  return context.with_device(std::make_shared<SharedDevice>(make_cuda_backend(false)));
}

}  // namespace graphkeel
