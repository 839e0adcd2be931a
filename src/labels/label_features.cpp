#include "labels/label_features.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {
namespace {

/// Only the features with these keys, in that order.
FeatureColumns with_keys(FeatureColumns all, const std::vector<std::string>& keys) {
  if (std::ranges::equal(all.features, keys, {}, &NodeFeature::key)) return all;
  FeatureColumns chosen({}, Matrix(all.values.rows(), std::ssize(keys)));
  for (Index j = 0; j < std::ssize(keys); ++j) {
    const auto found = std::ranges::find(all.features, keys[j], &NodeFeature::key);
    if (found == all.features.end())
      fail("The model's feature '{}' needs a newer graphkeel, or other links.", keys[j]);
    chosen.features.push_back(*found);
    for (Index i = 0; i < all.values.rows(); ++i)
      chosen.values(i, j) = all.values(i, found - all.features.begin());
  }
  return chosen;
}

}  // namespace

LabelFeatures LabelFeatures::from(const Tensors& saved, const GraphData& graph) {
  const Index count = NodeTargets(graph, nullptr).outputs();
  LabelFeatures features{
      .own = OwnColumns(saved.under("own/"), graph.attributes.count()),
      .sources = split_list(saved.text("sources")),
      .outputs = saved.has("outputs") ? saved.vector<Id>("outputs") : all_ids(count),
      .folds = saved.span<Id>("folds", 1)[0],
      .keys = split_list(saved.text("features"))};
  const Array<Id>& outputs = features.outputs;
  if (outputs.empty() || outputs[0] < 0 || outputs.back() >= count ||
      std::ranges::adjacent_find(outputs, std::greater_equal()) != outputs.end())
    fail("The tensor 'outputs' does not list labels in order.");
  if (features.folds < 1 || features.folds > kMaxLabelFolds)
    fail("The tensor 'folds' is out of range.");
  if (saved.has("paths")) {
    const std::span<const Id> steps = saved.span<Id>("paths");
    for (std::size_t k = 0; k + 1 < steps.size(); k += 2)
      features.paths.push_back({steps[k], steps[k + 1]});
    check_paths(features.paths, graph);
  }
  for (const std::string inputs : {kGraphInputs, kWideInputs, kEmbeddingInputs}) {
    const Tensors map = saved.under(fmt::format("first_round/{}/", inputs));
    const Index rows = inputs == kWideInputs ? graph.attributes.count() : Tensors::kAny;
    if (!map.all().empty())
      features.first_round[inputs].push_back(LinearMap::from(map, rows, std::ssize(outputs)));
  }
  return features;
}

Tensors LabelFeatures::tensors() const {
  Tensors saved;
  saved.merge(own.tensors(), "own/");
  saved.set_text("sources", join(sources, ","));
  saved.set_text("features", join(keys, ","));
  saved.set("outputs", outputs);
  saved.set("folds", Array{folds});
  Array<Id> steps;
  for (const auto [first, second] : paths) steps.insert(steps.end(), {first, second});
  if (!steps.empty()) saved.set("paths", std::move(steps));
  for (const auto& [inputs, maps] : first_round)
    saved.merge(maps.back().tensors(), fmt::format("first_round/{}/", inputs));
  return saved;
}

void LabelFeatures::for_blocks(const GraphData& graph, const NodeTargets& targets,
                               ConstView embeddings, std::span<const Id> nodes,
                               const Context& context,
                               const std::function<void(const FeatureBlock&)>& visit) const {
  constexpr Index kMaxCells = 200'000'000;
  const NodeFeatures source(graph, own, embeddings, context, paths, sources);
  const KnownTargets known = targets.known(labelled_nodes(graph), outputs, folds);
  const Array<float> prior = targets.means(known.nodes);
  const Index most = chunk_count(kMaxCells, std::ssize(keys) + targets.outputs());
  for (Index first = 0; first < std::ssize(nodes); first += most) {
    context.stop_if_cancelled();
    const auto part = nodes.subspan(first, std::min(most, std::ssize(nodes) - first));
    visit({first, part, with_keys(source.at(part, known, first_round), keys), graph, targets, own,
           source, prior});
  }
}

}  // namespace graphkeel
