#include "model/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/half.hpp"
#include "core/text.hpp"
#include "device/backend.hpp"
#include "embed/registry.hpp"
#include "graph/pair_view.hpp"
#include "model/calibrating.hpp"
#include "model/fit_limits.hpp"
#include "model/label_fitting.hpp"
#include "model/link_fitting.hpp"
#include "model/run_record.hpp"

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

/// The links that the model's training never saw.
const std::vector<Pair>& untrained_links(const Stages& stages, const TrainingRecord& record) {
  return (record.best_epoch > 0 ? stages.first : stages.last).held.links.positives;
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

/// One fit, from the graph to the model that ships.
class Fitting {
 public:
  Fitting(const GraphPtr& given, const Settings& asked, FitPlan plan, const Context& context)
      : context_(context),
        silent_(context.silent()),
        plan_(std::move(plan)),
        comm_(*plan_.training.comm),
        method_(find_method(asked.text("method"))),
        graph_(method_.reads_dense_block ? given : flattened(given)),
        settings_(settled(*graph_, asked, context)),
        effort_(effort_of(settings_)),
        traits_(check_fit(*graph_, settings_, comm_.size())),
        backend_(make_backend(settings_, traits_, context)),
        known_(without_test_labels(graph_)),
        stages_(plan_stages(without_val_quantities(known_),
                            validation_set_for(*known_, settings_, plan_), plan_.reserve,
                            traits_.uses_untrained_links)),
        seen_(stages_seen(stages_, traits_)) {}

  ModelData run() {
    if (graph_->heterogeneous() && !by_relation())
      context_.note(
          fmt::format("{} sees the merged graph, without the types of its links.", method_.name));
    Choice choice{traits_.search.option};
    Trained trained = train_all(choice);
    ModelData model{.graph = stages_.shipped,
                    .method = method_.name,
                    .tensors = std::move(trained.tensors),
                    .context = silent_};
    if (!comm_.is_root()) return model;
    complete_predictor(model, trained.record);
    Tensors& results = trained.record.calibration_results;
    add_second_stages(model, results);
    if (baselines_) {
      results.merge(*baselines_);
      model.record = make_record(*graph_, settings_, trained.record, choice);
    }
    model.timings["epochs"] = trained.record.epoch_seconds;
    model.timings["fit"] = clock_.seconds();
    return model;
  }

 private:
  /// With several relations, a stage of their own answers about links, and validates itself.
  bool by_relation() const { return traits_.reranked && graph_->heterogeneous(); }
  bool reranks() const { return traits_.reranked && plan_.rerank && !by_relation(); }
  bool inherits() const {
    return plan_.start != nullptr && are_alike(*plan_.start->graph, *graph_);
  }

  Stage as_judged(Stage stage) const {
    if (by_relation()) stage.held.links = {};
    return stage;
  }

  TrainingPlan training_plan() const {
    TrainingPlan how = plan_.training;
    const bool only_proposes = reranks() && graph_->oriented() && graph_->attributes.count() == 0 &&
                               graph_->labels.count() == 0 && !graph_->has_quantity();
    how.stopping =
        StoppingConfig::at(effort_, std::ssize(stages_.first.held.links.positives), only_proposes);
    how.epochs = settings_.integer("epochs");
    if (plan_.record || reranks() || plan_.labels) {
      how.calibrate = [this](const Predictor& tuned, const Stage& ending) {
        const Stage& whole = ending.graph == seen_.first.graph ? stages_.first : stages_.last;
        Tensors results = fit_last_parts(tuned, as_judged({whole.graph, ending.held}), settings_,
                                         reranks(), plan_.record, silent_);
        if (plan_.labels) results.merge(held_label_answers(tuned, ending.held, silent_));
        return results;
      };
    }
    if (inherits()) how.inherited = calibrations_of(*plan_.start);
    if (plan_.start != nullptr) how.inherited.merge(stage_weights_of(*plan_.start));
    if (how.checkpoint) {
      how.checkpoint = [this](Tensors state) {
        state.merge(stages_.first.held.tensors(), "held/");
        plan_.training.checkpoint(state);
      };
    }
    return how;
  }

  /// Once, or for each value of the option that the method searches.
  Trained train_all(Choice& choice) {
    if (traits_.search.values.empty() || stages_.first.held.links.empty())
      return train_one(settings_, training_plan());
    return train_best(
        traits_.search.values, training_plan(),
        [&](const std::string& value, const TrainingPlan& how) {
          context_.note(fmt::format("Training with --{} {}.", choice.option, value));
          Options options = settings_.values();
          options[choice.option] = value;
          return train_one(fit_settings(options), how);
        },
        choice);
  }

  Trained train_one(const Settings& chosen, const TrainingPlan& how) {
    std::unique_ptr<Learner> learner;
    silent_.beside(
        [&] {
          learner = method_.learner(seen_.first.graph, chosen, {*backend_, comm_, silent_});
        },
        [&] { score_baselines(); });
    if (!plan_.link_trust.empty()) learner->fix_trust(plan_.link_trust);
    if (plan_.start != nullptr) {
      const GraphPtr& old = plan_.start->graph;
      learner->start_from(traits_.reranked ? *pair_view(old) : *old, plan_.start->tensors);
    }
    Trained trained{.record = train(*learner, seen_, how, context_)};
    trained.tensors = learner->model();
    return trained;
  }

  void score_baselines() {
    if (baselines_ || !plan_.record || !comm_.is_root()) return;
    baselines_ = baseline_scores(as_judged(stages_.ending_first()), effort_, silent_);
    baselines_->merge(baseline_scores(as_judged(stages_.last), effort_, silent_));
  }

  /// The one that training left, or else an earlier model's.
  Tensors reranker_of(const ModelData& model, const TrainingRecord& record) const {
    Tensors reranker = record.calibration_results.under(kReranker);
    if (reranker.all().empty() && inherits()) reranker = plan_.start->tensors.under(kReranker);
    if (!reranker.all().empty() || graph_->plain()) return reranker;
    // Direction and time count for nothing without one, so it is fitted with nothing held back.
    const auto first_stage = method_.open(model.graph, model.tensors);
    return reranker_for({model.graph}, *first_stage, settings_, silent_).tensors;
  }

  /// Completes the tensors that the predictor reads, and opens it on them as they will be saved.
  void complete_predictor(ModelData& model, const TrainingRecord& record) const {
    require_finite(model.tensors);
    const bool half = settings_.flag("half");
    if (half) halve_node_vectors(model.tensors, graph_->size());
    if (!plan_.reserve.links && !untrained_links(stages_, record).empty())
      model.tensors.set_pairs(kUntrainedLinks, untrained_links(stages_, record));
    if (reranks()) model.tensors.merge(reranker_of(model, record), kReranker);
    open_predictor(model);
    const auto* fitter = model.predictor->as<ProbeFitter>();
    if (fitter == nullptr || !plan_.record) return;
    Tensors probes = fitter->probes(silent_);
    if (half) halve_node_vectors(probes, graph_->size());
    model.tensors.merge(probes);
    open_predictor(model);
  }

  void add_second_stages(ModelData& model, Tensors& results) const {
    if (by_relation() && plan_.rerank) {
      const Stopwatch relation_clock;
      add_relation_stage(model, settings_, results, context_);
      model.timings["relations"] = relation_clock.seconds();
    }
    if (plan_.record) set_calibrations(model, results);
    const auto fit_labels = [&] {
      if (!plan_.labels) return;
      const Stopwatch label_clock;
      finish_labels(model, *known_,
                    {traits_.label_stage, static_cast<std::uint64_t>(settings_.integer("seed")),
                     spare_bytes(), effort_},
                    results, context_);
      model.timings["labels"] = label_clock.seconds();
    };
    silent_.beside(fit_labels, [&] {
      if (!by_relation()) move_link_rate(model, stages_, effort_, silent_);
    });
  }

  Stopwatch clock_;
  Context context_;
  Context silent_;  // the loop hears of a cancellation first, where it can leave a checkpoint
  FitPlan plan_;
  Communicator& comm_;
  const Method& method_;
  GraphPtr graph_;
  Settings settings_;
  Effort effort_;
  Traits traits_;
  std::unique_ptr<Backend> backend_;
  GraphPtr known_;
  Stages stages_;
  Stages seen_;  // by the method
  std::optional<Tensors> baselines_;
};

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
  return Fitting(given, asked, std::move(plan), context).run();
}

}  // namespace graphkeel
