#include "model/head_fitting.hpp"

#include "core/half.hpp"
#include "device/mpi/shared_work.hpp"
#include "links/self_loops.hpp"
#include "model/fit_limits.hpp"
#include "model/label_fitting.hpp"
#include "model/link_fitting.hpp"

namespace graphkeel {
namespace {

/// The links that the model's training never saw.
const Array<Pair>& untrained_links(const HoldOut& folds, const TrainingRecord& record) {
  return (record.best_epoch > 0 ? folds.first : folds.last).held.links.positives;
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

class HeadsFitter {
 public:
  HeadsFitter(const FitSetup& fit, std::optional<Window> window, const Context& context)
      : fit_(fit),
        context_(in_step(fit.comm,
                         with_device_of(fit.settings, context).with_journal(fit.plan.journal))),
        silent_(context_.silent()),
        window_(std::move(window)) {}

  ModelData fit(FitProgress progress) && {
    if (!fit_.comm.is_root() && context_.ranks() == nullptr) return fit_.bare_model();
    if (context_.ranks() != nullptr) hand_to_ranks(progress);
    if (progress.stage < FitStage::links) {
      fit_link_heads(progress);
      fit_.reach(FitStage::links, progress);
    } else {
      open_predictor(progress.model);
    }
    if (progress.stage < FitStage::heads) {
      fit_other_heads(progress);
      fit_.reach(FitStage::heads, progress);
    }
    ModelData& model = progress.model;
    if (fit_.plan.record)
      model.record = make_record(*fit_.graph, fit_.settings, progress.record, progress.scores,
                                 progress.choice);
    model.timings["epochs"] = progress.record.epoch_seconds;
    return std::move(model);
  }

 private:
  void hand_to_ranks(FitProgress& progress) {
    const bool is_root = fit_.comm.is_root();
    const Tensors state = broadcast_tensors(is_root ? progress.tensors() : Tensors(), 0, fit_.comm);
    if (!is_root) progress = FitProgress::from(state, fit_.bare_model());
    if (window_) window_->vectors = broadcast_tensors(window_->vectors, 0, fit_.comm);
    fit_.comm.broadcast(&spare_bytes_, sizeof spare_bytes_, 0);
  }

  void fit_link_heads(FitProgress& progress) {
    ModelData& model = progress.model;
    const auto complete = [&] {
      fit_plain_links(model, progress.record.snapshots, progress.scores);
      window_.reset();
      complete_predictor(model, progress.record);
    };
    if (!fit_.by_relation() || !fit_.wants(Job::links)) return complete();
    FittedRelations relations;  // which do not read the embedding
    silent_.beside([&] { relations = fit_relations(); }, complete);
    add_relation_head(relations, model, progress.scores);
  }

  void fit_other_heads(FitProgress& progress) const {
    ModelData& model = progress.model;
    silent_.beside([&] { fit_labels(model, progress.record.snapshots, progress.scores); },
                   [&] {
                     if (fit_.answers_plain_links())
                       move_link_rate(model, fit_.folds, fit_.effort, silent_);
                   });
    if (fit_.plan.record && fit_.wants(Job::links) && !fit_.graph->loops.empty())
      model.loops = std::make_shared<const SelfLoopHead>(
          SelfLoopHead::fit(*model.graph, model.links(), silent_));
  }

  /// The head for plain links, from its snapshot, which it uses up. Without one, it is an earlier
  /// model's, or a checkpoint's.
  void fit_plain_links(ModelData& model, Tensors& snapshots, FitScores& scores) const {
    if (!fit_.uses_held_links()) return;
    std::optional<Phase> phase;  // unless it is within that of fit_relations()
    if (!fit_.by_relation() || !fit_.wants(Job::links)) phase.emplace(context_.trace(), "links");
    const bool reranks = fit_.traits.reranked && fit_.answers_plain_links();
    const bool record = fit_.plan.record && fit_.answers_plain_links();
    if (window_) {
      fit_links({window_->fold, window_->seen, window_->vectors, fit_.settings,
                 fit_.traits.reranked, reranks, record, window_->kept ? &*window_->kept : nullptr},
                model, scores, silent_);
      return;
    }
    if (const Tensors vectors = snapshots.under(kLinkSnapshot); !vectors.all().empty()) {
      const bool last = !fit_.folds.last.held.links.empty();
      const Fold fold = with_links(last ? fit_.folds.last : fit_.folds.first);
      const GraphPtr seen = fit_.graph->plain() && fit_.traits.reranked
                                ? fold.graph
                                : view_of(*(last ? fit_.seen.last : fit_.seen.first).graph);
      LinkFitPlan plan{fold,    seen,  model.tensors, fit_.settings, fit_.traits.reranked,
                       reranks, record};
      plan.snapshot.merge(vectors);
      snapshots.erase_under(kLinkSnapshot);
      fit_links(plan, model, scores, silent_);
      return;
    }
    if (!reranks) return;
    Tensors reranker = snapshots.under(kReranker);
    // Its weights stand, but its vectors are of other nodes and links.
    if (!reranker.under(kRankingVectors).all().empty())
      reranker.merge(RankingMember::train(*fit_.folds.shipped, fit_.settings, silent_),
                     kRankingVectors);
    // Direction and time count for nothing without one.
    if (reranker.all().empty() && !fit_.graph->plain())
      reranker = untuned_reranker(fit_.folds.shipped, fit_.settings, silent_);
    model.tensors.merge(reranker, kReranker);
  }

  FittedRelations fit_relations() const {
    const Phase phase = context_.phase("links");
    return fit_relation_head(fit_.folds.shipped, fit_.plan.val_links, fit_.settings.integer("dim"),
                             fit_.settings.integer("seed"), context_,
                             RelationFitConfig::at(fit_.effort));
  }

  /// Completes the tensors that the predictor reads, and opens it on them as they will be saved.
  void complete_predictor(ModelData& model, const TrainingRecord& record) const {
    const Phase phase = context_.phase("prepared answers");
    const bool half = fit_.settings.flag("half");
    if (half) halve_node_vectors(model.tensors, fit_.graph->size());
    if (!fit_.plan.reserve.links && !untrained_links(fit_.folds, record).empty())
      model.tensors.set_pairs(kUntrainedLinks, untrained_links(fit_.folds, record));
    open_predictor(model);
    const bool asks_links = fit_.wants(Job::links) || fit_.wants(Job::audit);
    if (!fit_.plan.record || (fit_.traits.reranked ? !asks_links : fit_.jobs == Jobs{Job::vectors}))
      return;
    Tensors probes = model.predictor->probes(silent_);
    if (const auto& reranker = model.pairs.scorer.reranker;
        reranker && fit_.graph->size() >= kPreparedNodes)
      probes.merge(reranker->features(silent_).tensors(), kPreparedHistory);
    if (half) halve_node_vectors(probes, fit_.graph->size());
    model.tensors.merge(probes);
    open_predictor(model);
  }

  void fit_labels(ModelData& model, const Tensors& snapshots, FitScores& scores) const {
    if (!fit_.wants(Job::labels)) return;
    const Phase phase = context_.phase("labels");
    finish_labels(
        model, *fit_.known,
        {fit_.traits.label_stage, static_cast<std::uint64_t>(fit_.settings.integer("seed")),
         spare_bytes_, fit_.effort,
         fit_.settings.values().contains("network") && fit_.settings.flag("network")},
        snapshots, scores, context_);
  }

  const FitSetup& fit_;
  Context context_;
  Context silent_;
  std::optional<Window> window_;
  Index spare_bytes_ = spare_bytes(context_.storage());
};

}  // namespace

ModelData fit_heads(const FitSetup& fit, FittedVectors trained, const Context& context) {
  return HeadsFitter(fit, std::move(trained.window), context).fit(std::move(trained.progress));
}

}  // namespace graphkeel
