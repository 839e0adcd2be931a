#include "model/migrate/migrations.hpp"

#include "embed/keel/keel.hpp"
#include "links/relations/relation_head.hpp"
#include "model/fit_scores.hpp"
#include "model/migrate/label_stage_migration.hpp"

namespace graphkeel {
namespace {

/// Version 1 had "pair_weights": these features, by position.
void name_link_features(Tensors& tensors) {
  constexpr const char* kNames[] = {
      "popularity",          "degree",      "unlinked_always",  "local_density",     "degree_gap",
      "degree_product",      "cosine",      "own_attributes",   "spread_attributes", "any_shared",
      "resource_allocation", "adamic_adar", "three_hop_no_hubs"};
  if (!tensors.has("pair_weights")) return;
  const Array<float> weights = tensors.vector<float>("pair_weights", std::ssize(kNames));
  for (std::size_t k = 0; k < weights.size(); ++k)
    tensors.set(std::string(kLinkScorer) + kNames[k], Array{weights[k]});
  tensors.erase("pair_weights");
}

/// Version 2 followed no trend, searched for levels by the batch, and took a new node for any
/// other.
void complete_link_rate(Tensors& tensors, const std::string& prefix) {
  if (!tensors.has(prefix + "indices")) return;
  if (tensors.has(prefix + "span")) tensors.set(prefix + "growth", Array{1.0});
  tensors.set(prefix + "levels", Array{static_cast<std::uint8_t>(Levels::by_batch)});
  tensors.set(prefix + "scales_new_nodes", Array<std::uint8_t>{0});
}

/// In version 2, the links that a hub keeps did not stand for the rest at the ends of a walk, and
/// its networks learnt from that.
void keep_short_walk_ends(Tensors& tensors) {
  for (const std::string head : {kReranker, kRelationHead}) {
    if (!tensors.under(head).all().empty())
      tensors.set(head + kHistorySettings + "walks/short_ends", Array<std::uint8_t>{1});
  }
}

/// A model that does not count the folds of its audit went from ten to five at once.
void fix_audit_folds(Tensors& tensors) {
  if (!tensors.has("running_score") || tensors.has(kAuditFolds)) return;
  const Index links = std::ssize(tensors.span<float>("running_score"));
  const bool large = links >= std::max<Index>(50'000, 5 * tensors.matrix("embeddings").rows);
  tensors.set(kAuditFolds, Array<Id>{large ? 5 : 10});
}

/// Version 1 had both calibrations in one tensor, and did not count its cases.
void split_calibrations(Tensors& state, const ValidationSet& held) {
  if (!state.has("assessment/calibration")) return;
  const Array<float> both = state.vector<float>("assessment/calibration", 4);
  Tensors results;
  results.set("calibration/links", Array{both[0], both[1]});
  results.set("calibration/attributes", Array{both[2], both[3]});
  for (const auto& [task, count] : {std::pair("links", std::ssize(held.links.positives)),
                                    {"attributes", std::ssize(held.attributes.positives)},
                                    {"labels", std::ssize(held.labels.nodes)}}) {
    if (count > 0) results.set(std::string("cases/") + task, Array{count});
  }
  state.merge(results, "assessment/");
  state.erase("assessment/calibration");
}

/// `first` is the graph of the checkpoint's first fold, and `graph` the whole.
ModelData keel_checkpoint_as_model(const TensorFile& file, const GraphData& first, GraphPtr graph) {
  ModelData model;
  model.graph = std::move(graph);
  model.tensors = file.tensors.under("learner/adam/average/");
  model.tensors.merge(file.tensors.under("learner/fitted/"));
  name_link_features(model.tensors);
  open_snapshots(file.tensors.under("assessment/"), model);

  Array<Id> table = all_ids(first.size());
  if (model.tensors.matrix("node_table").rows < first.size())
    std::erase_if(table, [&](Id node) { return first.attributes.values->count(node) > 0; });
  if (model.tensors.matrix("node_table").rows != std::ssize(table))
    model.tensors.erase("node_table");
  model.tensors.set("table_nodes", std::move(table));
  return model;
}

}  // namespace

void migrate_model(TensorFile& file) {
  fix_audit_folds(file.tensors);
  if (file.version < 2) {
    name_link_features(file.tensors);
    // No numeric column was compressed.
    file.tensors.set("attribute_coding/knee",
                     Array<float>(file.tensors.span<float>("attribute_coding/mean").size()));
  }
  if (file.version < 3) {
    file.metadata["jobs"] = jobs_text(every_job());
    complete_link_rate(file.tensors, kLinkRate);
    keep_short_walk_ends(file.tensors);
    if (file.metadata["method"] == "keel") file.tensors.set(kNoOverlays, Array<std::uint8_t>{1});
    migrate_label_stage(file.tensors);
  }
}

void migrate_checkpoint_options(TensorFile& file) {
  file.metadata.insert({{"--batches", "1"}, {"--for", ""}});
}

void migrate_checkpoint(TensorFile& file, const GraphPtr& graph, const Settings& settings,
                        ModelData& start, FitPlan& plan, const Context& context) {
  if (file.version == kFormatVersion) return;
  complete_link_rate(file.tensors, std::string("assessment/") + kLinkRate);
  if (file.version < 2) {
    const GraphPtr known = without_test_labels(graph);
    const Fold first = plan_hold_out(known, validation_set_for(*known, settings, {})).first;
    split_calibrations(file.tensors, first.held);
    if (settings.text("method") == "keel") {
      start = keel_checkpoint_as_model(file, *first.graph, known);
      plan.training.resume = nullptr;
      plan.start = &start;
      plan.start_saw_held_data = file.tensors.span<Index>("epochs", 4)[1] > 0;
      context.note(
          "The checkpoint is from an earlier release, so its parameters start a new fit in place "
          "of random ones.");
      return;
    }
  }
  context.note("Going on from the checkpoint of an earlier release.");
}

}  // namespace graphkeel
