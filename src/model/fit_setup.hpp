// What a fit settles before it trains, and what its training and its heads both read.
#pragma once

#include "embed/registry.hpp"
#include "model/earlier_fit.hpp"
#include "model/fit_progress.hpp"
#include "model/fitting.hpp"

namespace graphkeel {

struct FitSetup {
  /// Throws as check_fit() does.
  FitSetup(const GraphPtr& given, const Settings& asked, FitPlan given_plan,
           const Context& context);

  bool wants(Job job) const { return jobs.contains(job); }

  /// With several relations, a head of their own answers about links, and validates itself.
  bool by_relation() const { return traits.reranked && graph->heterogeneous(); }
  bool answers_plain_links() const { return wants(Job::links) && !by_relation(); }

  /// Whether anything is fitted or scored on the held-back links. The audit reads keel's scorer.
  bool uses_held_links() const {
    return traits.reranked ? answers_plain_links() || wants(Job::audit)
                           : wants(Job::links) && plan.record;
  }

  /// Whether it starts from a model whose scores and calibrations mean the same.
  bool inherits() const;

  /// With its graph, and nothing fitted.
  ModelData bare_model() const;
  /// What every checkpoint holds beside the fit's state.
  Tensors carried() const;
  /// Sets the stage of the progress, and makes that the state of the fit's journal.
  void reach(FitStage stage, FitProgress& progress) const;

  Context model_context;  ///< with no hooks, device, journal or ranks, since it outlives the fit
  FitPlan plan;
  Communicator& comm;
  const Method& method;
  EarlierFit earlier;
  GraphPtr graph;
  Settings settings;
  Effort effort;
  Traits traits;
  Jobs jobs;
  GraphPtr known;  ///< without the test labels
  HoldOut folds;
  HoldOut seen;  ///< by the method
};

/// The hold-out as a method's training sees it. With `tested`, that is without the cases that are
/// only reported. A head of keel is cross-fitted, so its links all stay.
HoldOut hold_out_seen(HoldOut folds, const Traits& traits, bool tested);

}  // namespace graphkeel
