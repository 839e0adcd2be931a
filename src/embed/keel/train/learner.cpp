#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "device/functors/matrix_cells.hpp"
#include "embed/common/warm_start.hpp"
#include "embed/fastrp/projection.hpp"
#include "embed/keel/free_vectors.hpp"
#include "embed/keel/keel.hpp"
#include "embed/keel/predict/attribute_scorer.hpp"
#include "embed/keel/predict/label_ensemble.hpp"
#include "embed/keel/predict/link_audit.hpp"
#include "embed/keel/train/trainer.hpp"
#include "learn/nn/task_weights.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

constexpr Index kDefaultEpochs = 200;

class KeelLearner final : public Learner {
 public:
  KeelLearner(GraphPtr graph, const Settings& settings, const Resources& resources)
      : comm_(resources.comm),
        context_(resources.context),
        host_(make_cpu_backend(context_)),
        config_(settings, *graph),
        graph_(std::move(graph)),
        inputs_(*graph_, settings, context_),
        weights_(*host_, {"links", "attributes", "labels"}, settings,
                 config_.epochs > 0 ? config_.epochs : kDefaultEpochs / config_.steps_on_a_batch),
        trainer_(config_.batches > 1
                     ? make_mini_batch_trainer(graph_, config_, inputs_, resources)
                     : make_full_batch_trainer(graph_, config_, inputs_, resources)) {
    set_link_weights(prior_link_weights(config_.link_features));
    fitted_.set("attribute_mix", default_attribute_mix());
    fitted_.set("label_mix", default_label_mix());
    if (config_.effort == Effort::quick && std::ssize(inputs_.table) == graph_->size())
      start_from_projection();
  }

  Schedule schedule() const override {
    return {.epochs = config_.epochs,
            .validate_every = config_.validate_every,
            .max_epochs = config_.max_epochs,
            .epoch_steps = config_.steps_on_a_batch};
  }

  void use(GraphPtr graph) override {
    trained_.reset();
    graph_ = std::move(graph);
    trainer_->use(graph_);
  }

  void start_from(const GraphData& old_graph, const Tensors& old_model) override {
    const ConstView old_mix = old_model.matrix("hop_mix");
    if (old_mix.rows != config_.hops + 1 || old_mix.cols != config_.dim) {
      fail<UsageError>("The model to start from has --dim {} and --hops {}; pass the same.",
                       old_mix.cols, old_mix.rows - 1);
    }
    // The rows of the node table are only some of the nodes.
    const AxisMatches matches = match_axes(*graph_, old_graph);
    const Array<Id> old_table = KeelInputs::table_of(old_model, old_graph);
    Array<Id> old_row(old_graph.size(), kNone);
    for (Id row = 0; row < std::ssize(old_table); ++row) old_row[old_table[row]] = row;
    Array<Id> rows = picked(matches.at(Axis::nodes).old_numbers, inputs_.table);
    for (Id& row : rows) row = row == kNone ? kNone : old_row[row];
    trained_.reset();
    Tensors shared = old_model;
    shared.erase(kNodeTable);
    warm_start(trainer_->parameters(), shared, matches);
    trainer_->set_free_vectors(old_model.matrix(kNodeTable, std::ssize(old_table), config_.dim),
                               rows);
    inherit_scorers(old_graph, old_model);
  }

  void fix_trust(std::span<const float> of_rows) override {
    trained_.reset();
    fixed_trust_.assign(of_rows.begin(), of_rows.end());
    trainer_->fix_trust(fixed_trust_);
  }

  Scores run_epoch(Index epoch) override {
    epoch_ = epoch;
    trained_.reset();
    const std::vector<std::string>& tasks = weights_.tasks();
    Scores weights;
    for (Index t = 0; t < std::ssize(tasks); ++t) weights[tasks[t]] = *weights_.weight(t);
    const bool with_norms =
        weights_.wants_norms() && (epoch <= 2 || epoch % config_.measure_every == 0);
    Network::Report report = trainer_->run_epoch(epoch, weights, with_norms);
    for (Index t = 0; t < std::ssize(tasks); ++t) {
      if (report.losses.contains(tasks[t]))
        *weights_.loss(t) = static_cast<float>(report.losses[tasks[t]]);
      *weights_.squares(t) = static_cast<float>(report.grad_norms_squared[tasks[t]]);
    }
    weights_.update();
    return report.losses;
  }

  Scores task_weights() const override { return weights_.weights(); }

  Scores validate(const Fold& fold, bool scored) override {
    if (!scored && graph_->labels.count() == 0) return {};
    const Tensors tensors = model();
    Scores scores;
    if (comm_.is_root()) scores = validate_model(KeelModel(tensors, *graph_), fold, scored);
    if (graph_->labels.count() > 0) {
      comm_.broadcast_values(pseudo_labels_);
      trainer_->set_pseudo_labels(pseudo_labels_);
    }
    return scores;
  }

  void tune(const ValidationSet& held) override {
    if (held.attributes.empty()) return;
    const Tensors tensors = model();
    if (!comm_.is_root()) return;
    const KeelModel now(tensors, *graph_);
    fitted_.set("attribute_mix", AttributeScorer(*graph_, now).fit_mix(held.attributes, context_));
  }

  Tensors model() override {
    if (!trained_) trained_ = trained_tensors();
    Tensors tensors = *trained_;
    tensors.merge(inputs_.tensors());
    tensors.merge(fitted_);
    tensors.set("trained_nodes", Array{graph_->size()});
    return tensors;
  }

  Tensors state() const override {
    Tensors state = trainer_->state();
    state.merge(fitted_, "fitted/");
    state.merge(weights_.state(), "tasks/");
    state.set("guesses", pseudo_labels_);
    state.set("confidence", Array{confidence_});
    return state;
  }

  void restore(const Tensors& state) override {
    trained_.reset();
    trainer_->restore(state);
    weights_.restore(state.under("tasks/"));
    fitted_ = state.under("fitted/");
    confidence_ = state.span<float>("confidence", 1)[0];
    pseudo_labels_ = state.vector<Id>("guesses", graph_->size());
    trainer_->set_pseudo_labels(pseudo_labels_);
  }

 private:
  Tensors trained_tensors() {
    LinkState links = trainer_->link_state();
    std::ranges::transform(links.score_sum, links.score_mass, links.score_sum.begin(),
                           [](float sum, float mass) { return mass > 0 ? sum / mass : 0; });
    links.score_mass = Array<float>();
    for (std::size_t row = 0; row < std::min(fixed_trust_.size(), links.trust.size()); ++row) {
      if (!std::isnan(fixed_trust_[row])) links.trust[row] = fixed_trust_[row];  // if held back too
    }
    Tensors tensors = trainer_->model(links.trust);
    tensors.set(kAuditFolds, Array{audit_folds_for(*graph_)});
    tensors.set("running_score", std::move(links.score_sum));
    tensors.set("trust", std::move(links.trust));
    return tensors;
  }

  /// Free vectors that start as FastRP's are a few epochs ahead.
  void start_from_projection() {
    constexpr float kLength = 0.5F;
    const Csr links = adjacency(*graph_);
    Matrix vectors = Projection{config_.seed, config_.dim, 0, {1, 1}}.of(links, *host_);
    host_->for_cells(vectors, Axpby{kLength, vectors, 0, vectors});
    Array<Id> rows = inputs_.table;
    for (Id& node : rows) node = links.count(node) > 0 ? node : kNone;
    trainer_->set_free_vectors(vectors, rows);
  }

  void set_link_weights(const PairWeights& weights) {
    fitted_.erase_under(kLinkScorer);
    fitted_.merge(weights.tensors(), kLinkScorer);
  }

  /// They stand unless there is enough held-back data that the old model never saw.
  void inherit_scorers(const GraphData& old_graph, const Tensors& old_model) {
    PairWeights weights(old_model.under(kLinkScorer));
    for (Id feature : weights.used()) {
      const bool retired = pair_feature_table()[feature].needs == Needs::an_older_model;
      if (!retired && std::ranges::count(config_.link_features, feature) == 0) weights[feature] = 0;
    }
    if (!weights.used().empty()) set_link_weights(weights);
    fitted_.set("attribute_mix",
                old_model.vector<float>("attribute_mix", AttributeScorer::kMixSize));
    const auto label_mix = old_model.vector<float>("label_mix", LabelEnsemble::kMixSize);
    fitted_.set("label_mix", label_mix);
    if (old_graph.labels.count() > 0 && old_model.has("embeddings"))
      confidence_ =
          LabelEnsemble(old_graph, KeelModel(old_model, old_graph), context_).confidence(label_mix);
  }

  /// Mixes the label ensemble and assigns pseudo-labels anew, and validates.
  Scores validate_model(const KeelModel& now, const Fold& fold, bool scored) {
    Scores scores;
    if (graph_->labels.count() > 0) {
      const LabelEnsemble ensemble(*graph_, now, context_);
      calibrate_labels(ensemble, fold.held.labels);
      const Matrix probabilities =
          ensemble.probabilities(fitted_.span<float>("label_mix"), context_);
      if (epoch_ >= config_.warm_up && objective_for(graph_->labels).exclusive())
        assign_pseudo_labels(probabilities);
      if (!fold.held.labels.nodes.empty())
        scores["labels"] = held_label_accuracy(probabilities, fold);
    }
    if (!scored) return {};
    if (const LabelledPairs& links = fold.held.links; !links.empty())
      scores["links"] = auc(now.embedding_scores(links.positives, context_),
                            now.embedding_scores(links.negatives, context_));
    if (const LabelledPairs& cells = fold.held.attributes; !cells.empty()) {
      const AttributeScorer scorer(*graph_, now);
      const Array<float> head = default_attribute_mix();
      scores["attributes"] = auc(scorer.scores(cells.positives, head, context_),
                                 scorer.scores(cells.negatives, head, context_));
    }
    return scores;
  }

  /// Once no label is held back, training goes on making the heads surer faster than it makes them
  /// right, so their confidence is kept where the held-back labels left it.
  void calibrate_labels(const LabelEnsemble& ensemble, const HeldLabels& held) {
    if (!held.nodes.empty()) {
      const Array<float> mix = ensemble.fit_mix(held);
      confidence_ = ensemble.confidence(mix);
      fitted_.set("label_mix", mix);
    } else if (confidence_ > 0) {
      fitted_.set("label_mix",
                  ensemble.temperature_scaled(fitted_.span<float>("label_mix"), confidence_));
    }
  }

  /// Self-training: confident answers become targets.
  void assign_pseudo_labels(ConstView probabilities) {
    for (Id node = 0; node < graph_->size(); ++node) {
      const float* row = probabilities.row(node);
      const float* best = std::max_element(row, row + probabilities.cols);
      pseudo_labels_[node] = *best > config_.confident ? static_cast<Id>(best - row) : kNone;
    }
  }

  Communicator& comm_;
  Context context_;
  std::unique_ptr<Backend> host_;
  KeelConfig config_;
  GraphPtr graph_;
  KeelInputs inputs_;
  TaskWeights weights_;  // on the host, which reads every epoch's losses anyway
  std::unique_ptr<KeelTrainer> trainer_;
  std::optional<Tensors> trained_;  // by it, until anything changes
  Tensors fitted_;                  // the few weights that are fitted to held-back data
  Array<float> fixed_trust_;
  Array<Id> pseudo_labels_ = Array<Id>(graph_->size(), kNone);
  float confidence_ = 0;
  Index epoch_ = 0;
};

/// An estimate for the whole graph or for one of its batches, fitted to measured peaks.
Index bytes_to_train_keel(const GraphData& graph, const Settings& settings, Index free_vectors) {
  const Index n = graph.size();
  const Index dim = settings.integer("dim");
  // A parameter comes with its gradient, Adam's state and a copy for the model. Nodes have four
  // n x dim buffers, and a batch about one more for the nodes outside it.
  const Index shared = dim * 6 * 2 * graph.attributes.count();
  const Index buffers = settings.integer("batches") > 1 ? 5 : 4;
  const Index floats = dim * (buffers * n + 6 * free_vectors) + 5 * n * graph.labels.count();
  const Index divided = 4 * floats + 250 * n + 120 * graph.link_count() +
                        32 * graph.attributes.values->size() +
                        16 * std::ssize(graph.attributes.dense.values);
  return 4 * shared + divided / std::max<Index>(settings.integer("batches"), 1);
}

/// Beside the batches: the partition, what is learned of each link and free vector, the model, and
/// what encoding and scoring with it take.
Index bytes_beside_batches(const GraphData& graph, const Settings& settings, Index free_vectors) {
  if (settings.integer("batches") < 2) return 0;
  return 4 * settings.integer("dim") * (4 * Index{graph.size()} + 5 * free_vectors) +
         90 * graph.link_count() + 24 * graph.attributes.values->size() +
         12 * std::ssize(graph.attributes.dense.values);
}

/// An event or a directed link happened whatever its sign, which the reranker reads.
void check_keel(const GraphData& graph, const std::string& name) {
  if (graph.plain()) refuse_negative_weights(graph, name);
}

Traits keel_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  const Index free_vectors = std::ssize(nodes_with_free_vectors(graph, settings));
  return {.bytes = bytes_to_train_keel(graph, settings, free_vectors),
          .stored_bytes = bytes_beside_batches(graph, settings, free_vectors),
          .reranked = true,
          .uses_untrained_links = true,
          .label_stage = settings.flag("trees"),
          .audits = true,
          .embeds_from_attributes = true};
}

}  // namespace

Method keel_method() {
  return {.name = "keel",
          .options = keel_options,
          .check = check_keel,
          .traits = keel_traits,
          .learner = make_learner<KeelLearner>,
          .open = open_keel,
          .settle = settle_free_vectors,
          .reads_dense_block = true,
          .quick_defaults = {{"dim", 64}, {"rate", 0.035}, {"trees", false}, {"network", false}}};
}

}  // namespace graphkeel
