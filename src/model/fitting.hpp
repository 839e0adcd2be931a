#pragma once

#include "core/journal.hpp"
#include "core/settings.hpp"
#include "learn/training/training.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

struct FitPlan {
  Reserve reserve;
  GivenLinks val_links = {};
  /// Without the record, nothing is scored or calibrated, and probes wait until they are asked.
  bool record = true;
  std::optional<Jobs> jobs = {};  // in place of those of --for
  const ModelData* start = nullptr;
  /// False for a fit that was cut short while it hid what this one will.
  bool start_saw_held_data = true;
  Array<float> link_trust = {};  // for Learner::fix_trust, unless it is empty
  /// For checkpoints after training. Null if there are none.
  Journal* journal = nullptr;
  Tensors carried = {};   // by every checkpoint, beside the fit's state
  TrainingPlan training;  // only its comm and its checkpoint fields are read
};

/// Checks `options` against those of the method that they name.
Settings fit_settings(const Options& options);

/// With what the method decides from the graph filled in.
Settings settled(const GraphData& graph, const Settings& settings, const Context& context);

GraphPtr without_test_labels(const GraphPtr& graph);

/// What the fit holds back of such a graph.
ValidationSet validation_set_for(const GraphView& graph, const Settings& settings,
                                 const FitPlan& plan);

/// In an MPI job, only the root rank's result has a predictor.
ModelData fit_model(const GraphPtr& given, const Settings& asked, FitPlan plan,
                    const Context& context);

}  // namespace graphkeel
