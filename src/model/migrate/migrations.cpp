#include "model/migrate/migrations.hpp"

#include "embed/keel/keel.hpp"
#include "model/calibrating.hpp"

namespace graphkeel {
namespace {

/// Version 1 had "pair_weights": these features, by position.
void name_link_features(Tensors& tensors) {
  constexpr const char* kNames[] = {
      "popularity",          "degree",      "unlinked_always",  "local_density",     "degree_gap",
      "degree_product",      "cosine",      "own_attributes",   "spread_attributes", "any_shared",
      "resource_allocation", "adamic_adar", "three_hop_no_hubs"};
  if (!tensors.has("pair_weights")) return;
  const std::vector<float> weights = tensors.vector<float>("pair_weights", std::ssize(kNames));
  for (std::size_t k = 0; k < weights.size(); ++k)
    tensors.set(std::string(kLinkScorer) + kNames[k], std::vector{weights[k]});
  tensors.erase("pair_weights");
}

}  // namespace

void migrate_model(TensorFile& file) {
  if (file.version >= 2) return;
  name_link_features(file.tensors);
  // No numeric column was compressed.
  file.tensors.set("attribute_coding/knee",
                   std::vector<float>(file.tensors.span<float>("attribute_coding/mean").size()));
}

void migrate_checkpoint(TensorFile& file, const ValidationSet& held) {
  Tensors& state = file.tensors;
  if (file.version >= 2 || !state.has("assessment/calibration")) return;
  const std::vector<float> both = state.vector<float>("assessment/calibration", 4);
  ModelData fitted;
  fitted.links = {both[0], both[1]};
  fitted.attributes = {both[2], both[3]};
  state.merge(calibrations_of(fitted), "assessment/");
  state.merge(case_counts(held), "assessment/");
  state.erase("assessment/calibration");
}

ModelData keel_checkpoint_as_model(const TensorFile& file, const GraphData& first, GraphPtr graph) {
  ModelData model;
  model.graph = std::move(graph);
  model.tensors = file.tensors.under("learner/adam/average/");
  model.tensors.merge(file.tensors.under("learner/fitted/"));
  name_link_features(model.tensors);
  set_calibrations(model, file.tensors.under("assessment/"));

  std::vector<Id> table = all_ids(first.size());
  if (model.tensors.matrix("node_table").rows < first.size())
    std::erase_if(table, [&](Id node) { return first.attributes.values->count(node) > 0; });
  if (model.tensors.matrix("node_table").rows != std::ssize(table))
    model.tensors.erase("node_table");
  model.tensors.set("table_nodes", std::move(table));
  return model;
}

}  // namespace graphkeel
