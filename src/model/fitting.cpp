#include "model/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "backend/backend.hpp"
#include "core/errors.hpp"
#include "core/half.hpp"
#include "core/text.hpp"
#include "graph/pair_view.hpp"
#include "methods/registry.hpp"
#include "model/calibrating.hpp"
#include "model/fit_limits.hpp"
#include "model/label_fitting.hpp"
#include "model/run_record.hpp"
#include "relations/fit_relation_stage.hpp"
#include "rerank/fit_reranker.hpp"

namespace graphkeel {
namespace {

/// The stages as a method sees them.
Stages stages_seen(Stages stages, const Traits& traits) {
  const auto view = [&](const GraphPtr& graph) {
    return traits.reranked ? pair_view(graph) : merged(graph);
  };
  const bool ships_last = stages.shipped == stages.last.graph;
  const bool single = stages.single();
  stages.first.graph = view(stages.first.graph);
  stages.last.graph = single ? stages.first.graph : view(stages.last.graph);
  stages.shipped = ships_last ? stages.last.graph : view(stages.shipped);
  return stages;
}

/// Whether scores and calibrations of the one mean the same on the other.
bool are_alike(const GraphData& a, const GraphData& b) {
  return a.heterogeneous() == b.heterogeneous() && a.directed() == b.directed() &&
         a.timed() == b.timed() && a.bipartite() == b.bipartite();
}

FittedReranker reranker_for(const Stage& stage, const Predictor& first_stage,
                            const Settings& settings, const Context& context) {
  return fit_reranker(stage, first_stage, split_list(settings.text("without-features")),
                      settings.integer("seed"), context,
                      RerankerFitConfig::at(effort_of(settings)));
}

/// On a plain graph with one kind of node, all that a reranker reads is walks. A quick fit does
/// without them, and so does a large graph whose scorer had no use for any.
bool is_worth_reranking(const GraphData& graph, const Predictor& first_stage, Effort effort) {
  if (!graph.plain()) return true;
  if (effort == Effort::quick) return false;
  return graph.bipartite() || graph.size() < kLargeGraph || first_stage.reads_paths();
}

/// What is fitted when a stage ends: the reranker, if `reranks`, and the calibrations, if `record`.
Tensors fit_last_parts(const Predictor& tuned, const Stage& stage, const Settings& settings,
                       bool reranks, bool record, const Context& context) {
  const Effort effort = effort_of(settings);
  if (!reranks || stage.held.links.empty() || !is_worth_reranking(*stage.graph, tuned, effort))
    return record ? calibrate(tuned, stage, effort, context) : Tensors();
  FittedReranker fitted = reranker_for(stage, tuned, settings, context);
  const Reranker reranker(stage.graph, {std::shared_ptr<void>(), &tuned}, fitted.tensors,
                          std::move(fitted.features));
  Tensors results = record ? calibrate(reranker, stage, effort, context) : Tensors();
  results.merge(fitted.tensors, kReranker);
  return results;
}

/// Whether the link rate should move to the scores of the shipped model. It need not if it was
/// fitted last, and little was put back since. A reranker's survey is too dear for that on a larger
/// graph.
bool needs_second_survey(const ModelData& model, const Stages& stages) {
  constexpr Index kMaxRerankedLinks = 25000;
  const Index links = stages.shipped->link_count();
  const Index held = std::ssize(stages.last.held.link_rows);
  if (model.graph->timed() || (held > 0 && 30 * held < links)) return false;
  return model.predictor->as<Reranker>() == nullptr || links <= kMaxRerankedLinks;
}

void move_link_rate(ModelData& model, const Stages& stages, Effort effort, const Context& context) {
  if (model.link_rate.empty() || !needs_second_survey(model, stages)) return;
  PairContext pairs(*model.graph, *model.predictor, context);
  model.link_rate = model.link_rate.moved_to(pairs, SurveyConfig::at(effort));
}

/// The links that the model's training never saw.
const std::vector<Pair>& untrained_links(const Stages& stages, const TrainingRecord& record) {
  return (record.best_epoch > 0 ? stages.first : stages.last).held.links.positives;
}

void add_relation_stage(ModelData& model, const Settings& settings, Tensors& results,
                        const Context& context) {
  const FittedRelations fitted =
      fit_relation_stage(*model.graph, settings.integer("dim"), settings.integer("seed"), context,
                         RelationFitConfig::at(effort_of(settings)));
  model.relations = std::make_shared<const RelationStage>(model.graph, fitted.parts);
  results.set("relation_weights", model.tensors.vector<float>("relation_weights"));
  if (fitted.ranks.count < ValidationConfig().min_cases) return;
  results.set("cases/typed_links", std::vector{fitted.ranks.count});
  results.set("score/typed_links", std::vector{fitted.ranks.mrr()});
  results.set("baseline/typed_links/popularity", std::vector{fitted.baseline_ranks.mrr()});
}

void require_finite(const Tensors& tensors) {
  for (const auto& [name, tensor] : tensors.all()) {
    if (tensor.type != ElementType::f32) continue;
    const std::span values(static_cast<const float*>(tensor.data.get()), tensor.size());
    if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) continue;
    fail<Error>("Training diverged: '{}' is not finite. Try a lower --rate.", name);
  }
}

/// Those matrices that have a vector for each node, or for those with a free one.
void halve_node_vectors(Tensors& tensors, Index nodes) {
  const Tensors whole = tensors;
  for (const auto& [name, tensor] : whole.all()) {
    const bool of_nodes = tensor.shape.size() == 2 && tensor.shape[1] > 1 &&
                          (tensor.shape[0] == nodes || name == "node_table");
    if (of_nodes && tensor.type == ElementType::f32 && !name.ends_with("ease/inverse"))
      tensors.set(name, halved(tensor));
  }
}

struct Trained {
  Tensors tensors;
  TrainingRecord record;
};

/// Trains with each value in turn, and keeps the best. A checkpoint holds the scores so far and
/// the training under way; after a resume, a winner from before it is trained again.
Trained train_best(const std::vector<std::string>& values, const TrainingPlan& plan,
                   const std::function<Trained(const std::string&, TrainingPlan)>& train_with,
                   Choice& choice) {
  std::vector<double> scores =
      plan.resume != nullptr ? plan.resume->vector<double>("choice") : std::vector<double>();
  TrainingPlan each = plan;
  if (plan.checkpoint) {
    each.checkpoint = [&](Tensors state) {
      state.set("choice", scores);
      plan.checkpoint(state);
    };
  }
  std::optional<Trained> best;
  for (; scores.size() < values.size(); each.resume = nullptr) {
    Trained trained = train_with(values[scores.size()], each);
    const double score = trained.record.score;
    if (std::ranges::all_of(scores, [&](double other) { return score > other; }))
      best = std::move(trained);
    scores.push_back(score);
  }
  for (std::size_t k = 0; k < values.size(); ++k) choice.scores.emplace_back(values[k], scores[k]);
  choice.value =
      std::ranges::max_element(choice.scores, {}, &std::pair<std::string, double>::second)->first;
  return best ? *std::move(best) : train_with(choice.value, each);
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
  auto known = std::make_shared<GraphData>(*graph);
  remove_test_labels(*known);
  return known;
}

ValidationSet validation_set_for(const GraphData& graph, const Settings& settings,
                                 const FitPlan& plan) {
  const Tensors* resumed = plan.training.resume;
  if (resumed != nullptr && resumed->has("held/links"))
    return ValidationSet::from(resumed->under("held/"), graph);
  if (!settings.flag("hold-back")) return given_validation_set(graph);
  std::optional<SeenData> seen;
  if (plan.start != nullptr && plan.start_saw_held_data)
    seen.emplace(
        SeenData{*plan.start->graph, untrained_links_of(plan.start->tensors, *plan.start->graph)});
  return draw_validation_set(graph, plan.reserve, settings.integer("seed"), seen,
                             ValidationConfig::at(effort_of(settings)));
}

Settings settled(const GraphData& graph, const Settings& settings, const Context& context) {
  const Method& method = find_method(settings.text("method"));
  if (method.settle == nullptr) return settings;
  method.check(graph, method.name);
  return fit_settings(method.settle(graph, settings, context.silent()));
}

ModelData fit_model(const GraphPtr& given, const Settings& asked, FitPlan plan,
                    const Context& context) {
  const Stopwatch clock;
  const Method& method = find_method(asked.text("method"));
  const GraphPtr graph = method.reads_dense_block ? given : flattened(given);
  const Settings settings = settled(*graph, asked, context);
  const Effort effort = effort_of(settings);
  Communicator& comm = *plan.training.comm;
  const Traits traits = check_fit(*graph, settings, comm.size());
  const auto backend = make_backend(settings, traits, context);
  const GraphPtr known = without_test_labels(graph);
  const Stages stages =
      plan_stages(without_val_quantities(known), validation_set_for(*known, settings, plan),
                  plan.reserve, traits.uses_untrained_links);
  const Stages seen = stages_seen(stages, traits);
  // With several relations, a stage of their own answers about links, and validates itself.
  const bool by_relation = traits.reranked && graph->heterogeneous();
  const bool reranks = traits.reranked && plan.rerank && !by_relation;
  const auto as_judged = [&](Stage stage) {
    if (by_relation) stage.held.links = {};
    return stage;
  };
  if (graph->heterogeneous() && !by_relation)
    context.note(
        fmt::format("{} sees the merged graph, without the types of its links.", method.name));
  const bool inherits = plan.start != nullptr && are_alike(*plan.start->graph, *graph);

  // The loop hears of a cancellation first, between epochs, where it can leave a checkpoint.
  const Context silent = context.silent();
  const bool only_proposes = reranks && graph->oriented() && graph->attributes.count() == 0 &&
                             graph->labels.count() == 0 && !graph->has_quantity();
  plan.training.stopping =
      StoppingConfig::at(effort, std::ssize(stages.first.held.links.positives), only_proposes);
  plan.training.epochs = settings.integer("epochs");
  if (plan.record || reranks || plan.labels) {
    plan.training.calibrate = [&](const Predictor& tuned, const Stage& ending) {
      const Stage& whole = ending.graph == seen.first.graph ? stages.first : stages.last;
      Tensors results = fit_last_parts(tuned, as_judged({whole.graph, ending.held}), settings,
                                       reranks, plan.record, silent);
      if (plan.labels) results.merge(held_label_answers(tuned, ending.held, silent));
      return results;
    };
  }
  if (inherits) plan.training.inherited = calibrations_of(*plan.start);
  if (plan.start != nullptr) plan.training.inherited.merge(stage_weights_of(*plan.start));
  if (plan.training.checkpoint) {
    plan.training.checkpoint = [&stages, write = plan.training.checkpoint](Tensors state) {
      state.merge(stages.first.held.tensors(), "held/");
      write(state);
    };
  }
  std::optional<Tensors> baselines;
  const auto score_baselines = [&] {
    if (baselines || !plan.record || !comm.is_root()) return;
    baselines = baseline_scores(as_judged(stages.ending_first()), effort, silent);
    baselines->merge(baseline_scores(as_judged(stages.last), effort, silent));
  };
  const auto train_one = [&](const Settings& chosen, const TrainingPlan& how) {
    std::unique_ptr<Learner> learner;
    silent.beside(
        [&] {
          learner = method.learner(seen.first.graph, chosen, {*backend, comm, silent});
        },
        score_baselines);
    if (!plan.link_trust.empty()) learner->fix_trust(plan.link_trust);
    if (plan.start != nullptr) {
      const GraphPtr& old = plan.start->graph;
      learner->start_from(traits.reranked ? *pair_view(old) : *old, plan.start->tensors);
    }
    Trained trained{.record = train(*learner, seen, how, context)};
    trained.tensors = learner->model();
    return trained;
  };
  Choice choice{traits.search.option};
  Trained trained =
      traits.search.values.empty() || stages.first.held.links.empty()
          ? train_one(settings, plan.training)
          : train_best(
                traits.search.values, plan.training,
                [&](const std::string& value, const TrainingPlan& how) {
                  context.note(fmt::format("Training with --{} {}.", choice.option, value));
                  Options options = settings.values();
                  options[choice.option] = value;
                  return train_one(fit_settings(options), how);
                },
                choice);

  ModelData model{.graph = stages.shipped,
                  .method = method.name,
                  .tensors = std::move(trained.tensors),
                  .context = silent};
  if (!comm.is_root()) return model;
  require_finite(model.tensors);
  const bool half = settings.flag("half");
  if (half) halve_node_vectors(model.tensors, graph->size());
  if (!plan.reserve.links && !untrained_links(stages, trained.record).empty())
    model.tensors.set_pairs(kUntrainedLinks, untrained_links(stages, trained.record));
  if (reranks) {
    Tensors reranker = trained.record.calibration_results.under(kReranker);
    if (reranker.all().empty() && inherits) reranker = plan.start->tensors.under(kReranker);
    // Direction and time count for nothing without one, so it is fitted even with nothing held
    // back.
    if (reranker.all().empty() && !graph->plain()) {
      const auto first_stage = method.open(model.graph, model.tensors);
      reranker = reranker_for({model.graph}, *first_stage, settings, silent).tensors;
    }
    model.tensors.merge(reranker, kReranker);
  }
  model.predictor = method.open(model.graph, model.tensors);
  if (const auto* fitter = model.predictor->as<ProbeFitter>(); fitter != nullptr && plan.record) {
    Tensors probes = fitter->probes(silent);
    if (half) halve_node_vectors(probes, graph->size());
    model.tensors.merge(probes);
    model.predictor = method.open(model.graph, model.tensors);
  }
  Tensors& results = trained.record.calibration_results;
  if (by_relation && plan.rerank) {
    const Stopwatch relation_clock;
    add_relation_stage(model, settings, results, context);
    model.timings["relations"] = relation_clock.seconds();
  }
  if (plan.record) set_calibrations(model, results);
  const auto fit_labels = [&] {
    if (!plan.labels) return;
    const Stopwatch label_clock;
    finish_labels(model, *known,
                  {traits.label_stage, static_cast<std::uint64_t>(settings.integer("seed")),
                   spare_bytes(model, settings), effort},
                  results, context);
    model.timings["labels"] = label_clock.seconds();
  };
  silent.beside(fit_labels, [&] {
    if (!by_relation) move_link_rate(model, stages, effort, silent);
  });
  if (baselines) {
    results.merge(*baselines);
    model.record = make_record(*graph, settings, trained.record, choice);
  }
  model.timings["epochs"] = trained.record.epoch_seconds;
  model.timings["fit"] = clock.seconds();
  return model;
}

}  // namespace graphkeel
