#include "model/fitting.hpp"

#include "core/errors.hpp"
#include "model/head_fitting.hpp"

namespace graphkeel {
namespace {

void note_what_is_unused(const FitSetup& fit, const Context& context) {
  if (fit.graph->heterogeneous() && !fit.by_relation())
    context.note(
        fmt::format("{} sees the merged graph, without the types of its links.", fit.method.name));
  if (fit.plan.record && fit.wants(Job::labels) && fit.graph->timed() &&
      (fit.graph->labels.count() > 0 || fit.graph->has_quantity()))
    context.note(
        "The labels have no times, so the model fills in today's labels and does not forecast. "
        "For what happens next, give --horizon with --predict, or with --labels of "
        "node,time,label.");
}

}  // namespace

Settings fit_settings(const Options& options) {
  const auto named = options.find("method");
  const OptionSpecs specs =
      named == options.end() ? fit_options() : fit_options(to_text(named->second));
  Settings settings(options, specs);
  if (effort_of(settings) != Effort::quick) return settings;
  Options quick = options;
  quick.merge(Options(find_method(settings.text("method")).quick_defaults));
  return {quick, specs};
}

GraphPtr without_test_labels(const GraphPtr& graph) {
  if (graph->split.empty()) return graph;
  GraphData known = *graph;
  remove_test_labels(known);
  return view_of(std::move(known));
}

ValidationSet validation_set_for(const GraphView& graph, const Settings& settings,
                                 const FitPlan& plan) {
  const Tensors* resumed = plan.training.resume;
  if (resumed != nullptr && resumed->has("held/links"))
    return ValidationSet::from(resumed->under("held/"), graph);
  const bool scored = plan.record && jobs_from_text(settings.text("for")) != Jobs{Job::vectors};
  if (!settings.flag("hold-back") || !(scored || find_method(settings.text("method")).validates))
    return given_validation_set(graph, plan.reserve);
  std::optional<SeenData> seen;
  if (plan.start != nullptr && plan.start_saw_held_data)
    seen.emplace(SeenData{*plan.start->graph,
                          untrained_links_of(plan.start->tensors, *plan.start->graph),
                          are_alike(*plan.start->graph, graph)});
  return draw_validation_set(graph, plan.reserve, settings.integer("seed"), seen,
                             ValidationConfig::at(effort_of(settings)));
}

Settings settled(const GraphData& graph, const Settings& settings, const Context& context) {
  const Method& method = find_method(settings.text("method"));
  if (method.settle == nullptr) return settings;
  const Phase phase = context.phase("pilot");
  method.check(graph, method.name);
  return fit_settings(method.settle(graph, settings, context.silent()));
}

ModelData fit_model(const GraphPtr& given, const Settings& asked, FitPlan plan,
                    const Context& context) {
  std::optional<Phase> splitting(std::in_place, context.trace(), "split");
  const FitSetup fit(given, asked, std::move(plan), context);
  splitting.reset();
  note_what_is_unused(fit, context);
  return fit_heads(fit, fit_vectors(fit, context), context);
}

}  // namespace graphkeel
