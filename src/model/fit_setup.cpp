#include "model/fit_setup.hpp"

#include "graph/pair_view.hpp"
#include "model/fit_limits.hpp"

namespace graphkeel {
namespace {

/// The user's links are reserved, unless keel's head for relations takes them for itself.
FitPlan with_val_links(FitPlan plan, const GraphData& graph, const Settings& settings) {
  if (plan.val_links.links.empty() ||
      (graph.heterogeneous() && traits_of(graph, settings, 1).reranked))
    return plan;
  plan.reserve.links = true;
  plan.reserve.val_links = plan.val_links;
  return plan;
}

EarlierFit earlier_fit(const GraphData& graph, const FitPlan& plan) {
  if (plan.training.resume != nullptr)
    return EarlierFit(snapshots_in(*plan.training.resume).under(kEarlierFit));
  if (plan.start == nullptr || !plan.start_saw_held_data) return {};
  return {*plan.start, graph, are_alike(*plan.start->graph, graph)};
}

}  // namespace

HoldOut hold_out_seen(HoldOut folds, const Traits& traits, bool tested) {
  for (Fold* fold : {&folds.first, &folds.last}) {
    if (!tested) break;
    fold->held.attributes = half_of_cells(fold->held.attributes, 1);
    LabelledPairs& links = fold->held.links;
    if (traits.reranked || links.empty()) continue;
    const TestHalf test = TestHalf::of(*fold, false)[0];
    std::erase_if(links.positives, [&](Pair link) { return test.tests(link); });
    links.negatives.resize(links.negatives.size() / 2);
  }
  const auto view = [&](const GraphPtr& graph) {
    return traits.reranked ? pair_view(graph) : merged(graph);
  };
  const bool ships_last = folds.shipped == folds.last.graph;
  const bool single = folds.single();
  folds.first.graph = view(folds.first.graph);
  folds.last.graph = single ? folds.first.graph : view(folds.last.graph);
  folds.shipped = ships_last ? folds.last.graph : view(folds.shipped);
  return folds;
}

FitSetup::FitSetup(const GraphPtr& given, const Settings& asked, FitPlan given_plan,
                   const Context& context)
    : model_context(context.silent()),
      plan(with_val_links(std::move(given_plan), *given, asked)),
      comm(*plan.training.comm),
      method(find_method(asked.text("method"))),
      earlier(earlier_fit(*given, plan)),
      graph(earlier.with_horizon(method.reads_dense_block ? given : flattened(given))),
      settings(settled(*graph, asked, context)),
      effort(effort_of(settings)),
      traits(check_fit(*graph, settings, context.storage(), comm.size())),
      jobs(plan.jobs ? *plan.jobs : asked_jobs(*graph, settings, traits)),
      known(without_test_labels(graph)),
      folds(plan_hold_out(without_val_quantities(known), validation_set_for(*known, settings, plan),
                          plan.reserve, traits.uses_untrained_links)),
      seen(hold_out_seen(folds, traits, plan.record)) {}

bool FitSetup::inherits() const {
  return plan.start != nullptr && are_alike(*plan.start->graph, *graph);
}

ModelData FitSetup::bare_model() const {
  return {.graph = folds.shipped, .method = method.name, .jobs = jobs, .context = model_context};
}

Tensors FitSetup::carried() const {
  Tensors tensors = plan.carried;
  tensors.merge(folds.first.held.tensors(), "held/");
  return tensors;
}

void FitSetup::reach(FitStage stage, FitProgress& progress) const {
  progress.stage = stage;
  if (plan.journal == nullptr || !comm.is_root()) return;
  plan.journal->reach(
      [progress, carried = carried()] {
        Tensors state = progress.tensors();
        state.merge(carried);
        return state;
      },
      stage == FitStage::links ? "links/" : "");
}

}  // namespace graphkeel
