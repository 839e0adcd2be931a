#include "model/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/half.hpp"
#include "core/text.hpp"
#include "device/backend.hpp"
#include "device/mpi/shared_work.hpp"
#include "embed/keel/keel_inputs.hpp"
#include "embed/registry.hpp"
#include "graph/pair_view.hpp"
#include "links/rerank/fit_link_head.hpp"
#include "links/self_loops.hpp"
#include "model/earlier_fit.hpp"
#include "model/fit_limits.hpp"
#include "model/fit_progress.hpp"
#include "model/fit_scores.hpp"
#include "model/label_fitting.hpp"
#include "model/link_fitting.hpp"
#include "model/option_search.hpp"
#include "model/run_record.hpp"

namespace graphkeel {
namespace {

/// The prefix of the model as it was while the held-back links were hidden.
constexpr const char* kLinkSnapshot = "link_snapshot/";

/// The hold-out as a method's training sees it. With `tested`, that is without the cases that are
/// only reported. A head of keel is cross-fitted, so its links all stay.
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

/// The user's links are reserved, unless keel's head for relations takes them for itself.
FitPlan with_val_links(FitPlan plan, const GraphData& graph, const Settings& settings) {
  if (plan.val_links.links.empty() ||
      (graph.heterogeneous() && traits_of(graph, settings, 1).reranked))
    return plan;
  plan.reserve.links = true;
  plan.reserve.val_links = plan.val_links;
  return plan;
}

/// Whether scores and calibrations of the one mean the same on the other.
bool are_alike(const GraphData& a, const GraphData& b) {
  return a.heterogeneous() == b.heterogeneous() && a.directed() == b.directed() &&
         a.timed() == b.timed() && a.bipartite() == b.bipartite();
}

EarlierFit earlier_fit(const GraphData& graph, const FitPlan& plan) {
  if (plan.training.resume != nullptr)
    return EarlierFit(snapshots_in(*plan.training.resume).under(kEarlierFit));
  if (plan.start == nullptr || !plan.start_saw_held_data) return {};
  return {*plan.start, graph, are_alike(*plan.start->graph, graph)};
}

/// The links that the model's training never saw.
const Array<Pair>& untrained_links(const HoldOut& folds, const TrainingRecord& record) {
  return (record.best_epoch > 0 ? folds.first : folds.last).held.links.positives;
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
    const bool of_nodes =
        tensor.shape.size() == 2 && tensor.shape[1] > 1 &&
        (tensor.shape[0] == nodes || name == "node_table" || name.ends_with(kFreeVectors));
    if (of_nodes && tensor.type == ElementType::f32 && !name.ends_with("ease/inverse"))
      tensors.set(name, halved(tensor));
  }
}

/// One fit, from the graph to the model that ships.
class Fitting {
 public:
  Fitting(const GraphPtr& given, const Settings& asked, FitPlan plan, const Context& context)
      : own_context_(context.silent()),
        context_(context),
        silent_(context.silent()),
        plan_(with_val_links(std::move(plan), *given, asked)),
        comm_(*plan_.training.comm),
        method_(find_method(asked.text("method"))),
        earlier_(earlier_fit(*given, plan_)),
        graph_(earlier_.with_horizon(method_.reads_dense_block ? given : flattened(given))),
        settings_(settled(*graph_, asked, context)),
        effort_(effort_of(settings_)),
        traits_(check_fit(*graph_, settings_, context.storage(), comm_.size())),
        jobs_(plan_.jobs ? *plan_.jobs : asked_jobs(*graph_, settings_, traits_)),
        backend_(make_backend(settings_, traits_, context)),
        known_(without_test_labels(graph_)),
        folds_(plan_hold_out(without_val_quantities(known_),
                             validation_set_for(*known_, settings_, plan_), plan_.reserve,
                             traits_.uses_untrained_links)),
        seen_(hold_out_seen(folds_, traits_, plan_.record)) {}

  ModelData run() {
    if (graph_->heterogeneous() && !by_relation())
      context_.note(
          fmt::format("{} sees the merged graph, without the types of its links.", method_.name));
    if (plan_.record && wants(Job::labels) && graph_->timed() &&
        (graph_->labels.count() > 0 || graph_->has_quantity()))
      context_.note(
          "The labels have no times, so the model fills in today's labels and does not forecast. "
          "For what happens next, give --horizon with --predict, or with --labels of "
          "node,time,label.");
    const Tensors* saved = plan_.training.resume;
    FitProgress progress = saved != nullptr && FitProgress::is_in(*saved)
                               ? FitProgress::from(*saved, bare_model())
                               : trained();
    if (progress.stage < FitStage::links && earlier_.has_events() && answers_plain_links() &&
        uses_held_links() && settings_.flag("hold-back") && folds_.first.held.links.empty())
      train_before_window(progress);

    // The heads take their device, journal and ranks from the context. The model's own has none.
    backend_.reset();
    context_ = in_step(comm_, with_device_of(settings_, context_).with_journal(plan_.journal));
    silent_ = context_.silent();
    if (!comm_.is_root() && context_.ranks() == nullptr) return bare_model();
    if (context_.ranks() != nullptr) hand_to_ranks(progress);
    if (progress.stage < FitStage::links) {
      fit_link_heads(progress);
      reach(FitStage::links, progress);
    } else {
      open_predictor(progress.model);
    }
    if (progress.stage < FitStage::heads) {
      fit_other_heads(progress);
      reach(FitStage::heads, progress);
    }
    ModelData& model = progress.model;
    if (plan_.record)
      model.record =
          make_record(*graph_, settings_, progress.record, progress.scores, progress.choice);
    model.timings["epochs"] = progress.record.epoch_seconds;
    return std::move(model);
  }

 private:
  /// The latest events of a warm start. The earlier vectors have trained on most of them, so they
  /// are validated with others.
  struct Window {
    Fold fold;
    GraphPtr seen;    // its graph, as the method was given it
    Tensors vectors;  // the method's model, trained from the beginning
    std::optional<KeptNetwork> kept;
  };

  ModelData bare_model() const {
    return {
        .graph = folds_.shipped, .method = method_.name, .jobs = jobs_, .context = own_context_};
  }

  /// What every checkpoint holds beside the fit's state.
  Tensors carried() const {
    Tensors tensors = plan_.carried;
    tensors.merge(folds_.first.held.tensors(), "held/");
    return tensors;
  }

  void reach(FitStage stage, FitProgress& progress) const {
    progress.stage = stage;
    if (plan_.journal == nullptr || !comm_.is_root()) return;
    plan_.journal->reach(
        [progress, carried = carried()] {
          Tensors state = progress.tensors();
          state.merge(carried);
          return state;
        },
        stage == FitStage::links ? "links/" : "");
  }

  /// Only the root rank's has tensors.
  FitProgress trained() {
    FitProgress progress{.choice = {traits_.search.option}, .model = bare_model()};
    Trained trained = train_all(progress.choice);
    progress.record = std::move(trained.record);
    if (!comm_.is_root()) return progress;
    progress.model.tensors = std::move(trained.tensors);
    require_finite(progress.model.tensors);
    if (plan_.record) progress.scores = open_snapshots(progress.record.snapshots, progress.model);
    progress.scores.baselines = baselines_.value_or(BaselineScores());
    progress.scores.earlier = earlier_.scores;
    reach(FitStage::training, progress);
    return progress;
  }

  void hand_to_ranks(FitProgress& progress) {
    const bool is_root = comm_.is_root();
    const Tensors state = broadcast_tensors(is_root ? progress.tensors() : Tensors(), 0, comm_);
    if (!is_root) progress = FitProgress::from(state, bare_model());
    if (window_) window_->vectors = broadcast_tensors(window_->vectors, 0, comm_);
    comm_.broadcast(&spare_bytes_, sizeof spare_bytes_, 0);
  }

  void fit_link_heads(FitProgress& progress) {
    ModelData& model = progress.model;
    const auto complete = [&] {
      fit_plain_links(model, progress.record.snapshots, progress.scores);
      window_.reset();
      complete_predictor(model, progress.record);
    };
    if (!by_relation() || !wants(Job::links)) return complete();
    FittedRelations relations;  // which do not read the embedding
    silent_.beside([&] { relations = fit_relations(); }, complete);
    add_relation_head(relations, model, progress.scores);
  }

  void fit_other_heads(FitProgress& progress) const {
    ModelData& model = progress.model;
    silent_.beside([&] { fit_labels(model, progress.record.snapshots, progress.scores); },
                   [&] {
                     if (answers_plain_links()) move_link_rate(model, folds_, effort_, silent_);
                   });
    if (plan_.record && wants(Job::links) && !graph_->loops.empty())
      model.loops = std::make_shared<const SelfLoopHead>(
          SelfLoopHead::fit(*model.graph, model.links(), silent_));
  }

  bool wants(Job job) const { return jobs_.contains(job); }

  /// With several relations, a head of their own answers about links, and validates itself.
  bool by_relation() const { return traits_.reranked && graph_->heterogeneous(); }
  bool answers_plain_links() const { return wants(Job::links) && !by_relation(); }

  /// Whether anything is fitted or scored on the held-back links. The audit reads keel's scorer.
  bool uses_held_links() const {
    return traits_.reranked ? answers_plain_links() || wants(Job::audit)
                            : wants(Job::links) && plan_.record;
  }

  bool inherits() const {
    return plan_.start != nullptr && are_alike(*plan_.start->graph, *graph_);
  }

  /// With only the cases that are reported.
  Fold as_reported(Fold fold) const {
    if (!answers_plain_links()) fold.held.links = {};
    if (!wants(Job::labels)) fold.held.labels = {};
    fold.held.attributes =
        wants(Job::attributes) ? half_of_cells(fold.held.attributes, 0) : LabelledPairs();
    return fold;
  }

  /// What the heads need of a model that has not seen what `ending` hides: its answers about the
  /// labels and attributes, and for links its vectors.
  Tensors snapshot(const Tensors& model, const Fold& ending) const {
    const Fold reported = as_reported(
        ending.graph == seen_.first.graph && !seen_.single() ? folds_.ending_first() : folds_.last);
    Tensors kept;
    if (!reported.held.labels.nodes.empty() ||
        (plan_.record && !reported.held.attributes.empty())) {
      const auto predictor = method_.open(ending.graph, model);
      kept = held_label_answers(*predictor, ending.held, silent_);
      if (plan_.record && !reported.held.attributes.empty())
        kept.merge(attribute_snapshot(*predictor, reported.held.attributes, silent_));
    }
    if (ending.held.links.empty() || !uses_held_links()) return kept;
    // No link score reads the parameters, so the finished model's can stand in for them.
    Tensors vectors = model;
    vectors.erase(kNodeTable);
    vectors.erase_under("parameters/");
    kept.merge(vectors, kLinkSnapshot);
    return kept;
  }

  StoppingConfig stopping_for(const HoldOut& folds) const {
    const bool only_proposes = traits_.reranked && answers_plain_links() && graph_->oriented() &&
                               graph_->attributes.count() == 0 && graph_->labels.count() == 0 &&
                               !graph_->has_quantity();
    return StoppingConfig::at(effort_, std::ssize(folds.first.held.links.positives), only_proposes);
  }

  TrainingPlan training_plan() const {
    TrainingPlan how = plan_.training;
    how.stopping = stopping_for(folds_);
    if (earlier_.has_events()) how.stopping = how.stopping.to_catch_up(earlier_.new_share);
    how.epochs = settings_.integer("epochs");
    if (jobs_ != Jobs{Job::vectors})
      how.snapshot = [this](const Tensors& model, const Fold& ending) {
        return snapshot(model, ending);
      };
    if (inherits()) {
      how.inherited = calibration_snapshot(*plan_.start);
      how.inherited.merge(plan_.start->tensors.under(kReranker), kReranker);
    }
    if (plan_.start != nullptr) how.inherited.merge(stage_weights_of(*plan_.start));
    how.inherited.merge(earlier_.tensors(), kEarlierFit);
    if (how.checkpoint) {
      how.checkpoint = [this](Tensors state) {
        state.merge(carried());
        plan_.training.checkpoint(state);
      };
    }
    return how;
  }

  /// Once, or for each value of the option that the method searches.
  Trained train_all(Choice& choice) {
    if (traits_.search.values.empty() || folds_.first.held.links.empty())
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
          const Phase phase = context_.phase("preparation");
          learner = method_.learner(seen_.first.graph, chosen, {*backend_, comm_, silent_});
        },
        [&] { add_baselines(); });
    if (!plan_.link_trust.empty()) learner->fix_trust(plan_.link_trust);
    if (plan_.start != nullptr) {
      const GraphPtr& old = plan_.start->graph;
      learner->start_from(traits_.reranked ? *pair_view(old) : *old, plan_.start->tensors);
    }
    const Phase phase = context_.phase("training");
    Trained trained{.record = train(*learner, seen_, how, context_)};
    trained.tensors = learner->model();
    return trained;
  }

  /// Sets `window_`, unless the events are too few.
  void train_before_window(FitProgress& progress) {
    const Phase phase = context_.phase("window");
    const HoldOut folds =
        hold_out_window(folds_.shipped, settings_.integer("seed"), ValidationConfig::at(effort_));
    if (folds.first.held.empty()) return;
    const HoldOut seen = hold_out_seen(folds, traits_, plan_.record);
    Window window{with_links(folds.first), view_of(*seen.first.graph)};
    window.kept = KeptNetwork::of(earlier_.reranker, window.fold, settings_);
    window.vectors = resumable(context_.with_journal(plan_.journal), "links/window", [&] {
      TrainingPlan how{.epochs = settings_.integer("epochs"), .comm = &comm_};
      how.stopping = stopping_for(folds);
      if (window.kept) how.stopping = how.stopping.shortened(window.kept->leans_on_first_stage);
      Options options = settings_.values();
      if (const Choice& choice = progress.choice; !choice.value.empty())
        options[choice.option] = choice.value;
      const auto learner =
          method_.learner(seen.first.graph, fit_settings(options), {*backend_, comm_, silent_});
      train(*learner, seen, how, silent_);
      return learner->model();
    });
    score_baselines_on(folds.first, progress.scores.baselines);
    window_ = std::move(window);
  }

  void score_baselines_on(const Fold& ending, BaselineScores& scores) const {
    const Fold fold = with_links(as_reported(ending));
    if (plan_.record && comm_.is_root() && !fold.held.empty())
      score_baselines(fold, TestHalf::of(fold, traits_.reranked), effort_, silent_, scores);
  }

  void add_baselines() {
    if (baselines_ || !plan_.record || !comm_.is_root()) return;
    const Phase phase = context_.phase("baselines");
    baselines_.emplace();
    for (const Fold& ending : {folds_.ending_first(), folds_.last})
      score_baselines_on(ending, *baselines_);
  }

  /// The head for plain links, from its snapshot, which it uses up. Without one, it is an earlier
  /// model's, or a checkpoint's.
  void fit_plain_links(ModelData& model, Tensors& snapshots, FitScores& scores) const {
    if (!uses_held_links()) return;
    std::optional<Phase> phase;  // unless it is within that of fit_relations()
    if (!by_relation() || !wants(Job::links)) phase.emplace(context_.trace(), "links");
    const bool reranks = traits_.reranked && answers_plain_links();
    const bool record = plan_.record && answers_plain_links();
    if (window_) {
      fit_links({window_->fold, window_->seen, window_->vectors, settings_, traits_.reranked,
                 reranks, record, window_->kept ? &*window_->kept : nullptr},
                model, scores, silent_);
      return;
    }
    if (const Tensors vectors = snapshots.under(kLinkSnapshot); !vectors.all().empty()) {
      const bool last = !folds_.last.held.links.empty();
      const Fold fold = with_links(last ? folds_.last : folds_.first);
      const GraphPtr seen = graph_->plain() && traits_.reranked
                                ? fold.graph
                                : view_of(*(last ? seen_.last : seen_.first).graph);
      LinkFitPlan plan{fold, seen, model.tensors, settings_, traits_.reranked, reranks, record};
      plan.snapshot.merge(vectors);
      snapshots.erase_under(kLinkSnapshot);
      fit_links(plan, model, scores, silent_);
      return;
    }
    if (!reranks) return;
    Tensors reranker = snapshots.under(kReranker);
    // Its weights stand, but its vectors are of other nodes and links.
    if (!reranker.under(kRankingVectors).all().empty())
      reranker.merge(RankingMember::train(*folds_.shipped, settings_, silent_), kRankingVectors);
    // Direction and time count for nothing without one.
    if (reranker.all().empty() && !graph_->plain())
      reranker = untuned_reranker(folds_.shipped, settings_, silent_);
    model.tensors.merge(reranker, kReranker);
  }

  FittedRelations fit_relations() const {
    const Phase phase = context_.phase("links");
    return fit_relation_head(folds_.shipped, plan_.val_links, settings_.integer("dim"),
                             settings_.integer("seed"), context_, RelationFitConfig::at(effort_));
  }

  /// Completes the tensors that the predictor reads, and opens it on them as they will be saved.
  void complete_predictor(ModelData& model, const TrainingRecord& record) const {
    const Phase phase = context_.phase("prepared answers");
    const bool half = settings_.flag("half");
    if (half) halve_node_vectors(model.tensors, graph_->size());
    if (!plan_.reserve.links && !untrained_links(folds_, record).empty())
      model.tensors.set_pairs(kUntrainedLinks, untrained_links(folds_, record));
    open_predictor(model);
    const bool asks_links = wants(Job::links) || wants(Job::audit);
    if (!plan_.record || (traits_.reranked ? !asks_links : jobs_ == Jobs{Job::vectors})) return;
    Tensors probes = model.predictor->probes(silent_);
    if (const auto& reranker = model.pairs.scorer.reranker;
        reranker && graph_->size() >= kPreparedNodes)
      probes.merge(reranker->features(silent_).tensors(), kPreparedHistory);
    if (half) halve_node_vectors(probes, graph_->size());
    model.tensors.merge(probes);
    open_predictor(model);
  }

  void fit_labels(ModelData& model, const Tensors& snapshots, FitScores& scores) const {
    if (!wants(Job::labels)) return;
    const Phase phase = context_.phase("labels");
    finish_labels(
        model, *known_,
        {traits_.label_stage, static_cast<std::uint64_t>(settings_.integer("seed")), spare_bytes_,
         effort_, settings_.values().contains("network") && settings_.flag("network")},
        snapshots, scores, context_);
  }

  Context own_context_;  // the model's
  Context context_;
  Context silent_;  // the loop hears of a cancellation first, where it can leave a checkpoint
  FitPlan plan_;
  Communicator& comm_;
  const Method& method_;
  EarlierFit earlier_;
  GraphPtr graph_;
  Settings settings_;
  Effort effort_;
  Traits traits_;
  Jobs jobs_;
  std::unique_ptr<Backend> backend_;
  GraphPtr known_;
  HoldOut folds_;
  HoldOut seen_;  // by the method
  Index spare_bytes_ = spare_bytes(context_.storage());
  std::optional<BaselineScores> baselines_;
  std::optional<Window> window_;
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
  Fitting fitting(given, asked, std::move(plan), context);
  splitting.reset();
  return fitting.run();
}

}  // namespace graphkeel
