#include "labels/fit_label_stage.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "graph/hiding.hpp"
#include "labels/blend.hpp"
#include "labels/fit_intervals.hpp"
#include "labels/label_scores.hpp"
#include "labels/stage_rows.hpp"
#include "labels/tree_members.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

constexpr StageWeights kFirstAlone = {1, 0, 1};

class StageFitter {
 public:
  StageFitter(const LabelStageInputs& inputs, std::optional<QuantityScale> quantity_scale,
              const Context& context, const LabelStageConfig& config)
      : inputs_(inputs),
        context_(context),
        config_(config),
        graph_(inputs.graph),
        loss_(loss_for(graph_)),
        scale_(quantity_scale),
        known_(known_targets(graph_, scale())),
        outputs_(known_.centred.cols()),
        rows_(known_, has_two_classes(graph_.labels), labelled_nodes(inputs.known, SplitPart::val),
              inputs.first_answers.nodes, inputs.seed,
              scale_ ? StageRowConfig{.min_validation_rows = config.interval_validation_rows}
                     : StageRowConfig()),
        targets_(targets_of(inputs.known, rows_.nodes, scale())),
        truth_(gather_rows(targets_, rows_.held)),
        stage_{graph_.size(), OwnColumns(graph_.attributes, context), common_paths(graph_)} {}

  FittedLabelStage fit() && {
    make_features();
    fit_trees();
    for (float mean : column_means(targets_)) stage_.shares.push_back(loss_.prior_score(mean));
    Matrix& shares = scores_[kShares] = Matrix(truth_.rows(), outputs_);
    for (Index i = 0; i < shares.rows(); ++i) std::ranges::copy(stage_.shares, shares.row(i));

    const Blend members(loss_, {scores_.begin(), scores_.end()}, truth_);
    stage_.weights = weigh_members(members);
    stage_.cold_weights = members.fit({0, 0.5F, 0, 0, 0.5F, 0, 0, 1});
    FittedLabelStage fitted = scale_ ? with_intervals(*scale_, members) : weigh_stages(members);
    if (fitted.weights && fitted.weights->second == 0) return {.weights = fitted.weights};

    for (Index m = 0; m < kTreeMembers; ++m) {
      if (stage_.weights[m] == 0 && stage_.cold_weights[m] == 0) stage_.forests[m].clear();
    }
    for (auto& [inputs, maps] : stage_.first_round) maps.erase(maps.begin(), maps.end() - 1);
    fitted.stage = std::move(stage_);
    return fitted;
  }

 private:
  const QuantityScale* scale() const { return scale_ ? &*scale_ : nullptr; }
  LabelledRows labelled_rows() const {
    return {graph_.attributes, rows_.nodes, columns_.values, targets_};
  }
  TreeSpec spec_of(Member member, Id output) const {
    return tree_spec(member, output, outputs_, columns_.features, graph_.attributes, stage_.own);
  }

  void make_features() {
    const NodeFeatures source(graph_, stage_.own,
                              scale_ ? inputs_.first_stage.embeddings() : ConstView(), context_,
                              stage_.paths);
    stage_.first_round = source.fit_first_round(known_);
    columns_ = source.at(rows_.nodes, known_, stage_.first_round);
    for (const NodeFeature& feature : columns_.features) stage_.keys.push_back(feature.key);
    const FeatureColumns held(columns_.features, gather_rows(columns_.values, rows_.held));
    for (const auto& [member, inputs] : kRidgeMembers)
      scores_[member] = ridge_scores(loss_, held, inputs, known_.prior);
  }

  void fit_trees() {
    for (Index m = 0; m < kTreeMembers; ++m) {
      stage_.forests[m].resize(outputs_);
      scores_[m] = Matrix(truth_.rows(), outputs_);
    }
    const Index cells = rows_.trainable * outputs_ * columns_.values.cols();
    const bool thrifty = cells >= config_.min_thrifty_cells &&
                         static_cast<double>(cells) >
                             config_.max_cells_per_link * static_cast<double>(graph_.link_count());
    context_.for_each(kTreeMembers * outputs_, 1, [&](Index task) {
      const auto member = static_cast<Member>(task % kTreeMembers);
      const auto k = static_cast<Id>(task / kTreeMembers);
      TreeSpec spec = spec_of(member, k);
      spec.logistic = loss_.logistic();
      spec.base = loss_.margin_of(known_.prior[k]);
      if (scale_) spec = for_quantity(spec, member, rows_.trainable, std::ssize(rows_.folds));
      const double rarer =
          std::min(known_.prior[k], 1 - known_.prior[k]) * static_cast<double>(rows_.trainable);
      if (spec.logistic && std::lround(rarer) < config_.min_positives) {
        stage_.forests[member][k] = Forest(spec.base);
        return;
      }
      if (thrifty) spec = thriftily(spec, member, columns_.features);
      GrownTrees grown =
          grow_trees(labelled_rows(), k, rows_.folds, thrifty ? std::span<const Id>() : rows_.refit,
                     spec, inputs_.seed);
      stage_.forests[member][k] = std::move(grown.forest);
      for (Index i = 0; i < truth_.rows(); ++i) {
        scores_[member](i, k) =
            loss_.score_of(grown.held_margins[rows_.held[i]]) - loss_.score_of(spec.base);
      }
    });
  }

  /// The blend of all, unless plain trees on the node's own columns or its degree do as well.
  std::vector<float> weigh_members(const Blend& members) const {
    const std::vector<float> of_all = {0.4F, 0.2F, 0.2F, 0.1F, 0.1F, 0.1F, 0, 1};
    const Matrix blended = members.cross_validated(of_all);
    std::vector<float> weights = members.fit(of_all);
    double least = truth_.rows() < config_.few_validation_rows ? config_.lead_with_few : 0;
    for (const Member plain : {kOwnTrees, kDegreeTrees}) {
      std::vector<float> alone(of_all.size());
      alone[plain] = alone[kShares] = 1;
      const std::vector<float> fitted = members.fit(alone);
      const double lead = members.lead(blended, members.cross_validated(alone));
      if (fitted[plain] > 0 && lead < least) std::tie(least, weights) = std::pair(lead, fitted);
    }
    return weights;
  }

  /// Where no label was kept from the first stage, the second counts for as much as it explains.
  StageWeights unvalidated_weights(const Blend& members) const {
    if (inputs_.inherited) return *inputs_.inherited;
    const double explained =
        1 - members.mean_loss(members.scores(stage_.weights)) / members.mean_loss(scores_[kShares]);
    const auto weight = static_cast<float>(explained > 0.15 ? std::min(1.5 * explained, 1.0) : 0);
    return {1 - weight, weight, std::lerp(1.0F, stage_.weights[kShares], weight)};
  }

  /// The first stage alone, the second alone, or their blend: whichever loses least.
  FittedLabelStage weigh_stages(const Blend& members) {
    const HeldAnswers& first_answers = inputs_.first_answers;
    std::vector<Id> place_of(graph_.size(), kNone);
    for (Id at = 0; at < truth_.rows(); ++at) place_of[rows_.nodes[rows_.held[at]]] = at;
    std::vector<Id> answered = all_ids(std::ssize(first_answers.nodes));
    std::erase_if(answered, [&](Id k) { return place_of[first_answers.nodes[k]] == kNone; });
    FittedLabelStage fitted{.held = {picked(first_answers.nodes, answered)}};
    const std::vector<Id> places = picked(place_of, fitted.held.nodes);

    StageWeights chosen = unvalidated_weights(members);
    if (!places.empty()) {
      std::vector<float> gains = stage_.weights;
      gains[kShares] = 0;
      const Matrix given = gather_rows(first_answers.answers, answered);
      const Matrix first = first_stage_scores(loss_, given, known_.prior);
      const Matrix second = gather_rows(members.scores(gains), places);
      const Matrix shares = gather_rows(scores_[kShares], places);
      const Matrix truth = gather_rows(truth_, places);
      const Blend both(loss_, {first, second, shares}, truth);
      Matrix scores = both.scores(std::array{chosen.first, chosen.second, chosen.shares});
      if (truth.rows() >= config_.min_validation_rows) {
        const std::vector<float> even = {0.5F, 0.5F, 1};
        const std::vector<float> blend = both.fit(even);
        const StageWeights alone = {0, 1, stage_.weights[kShares]};
        std::pair<StageWeights, Matrix> candidates[] = {
            {kFirstAlone, loss_.scores(given)},
            {alone, both.scores(std::array{alone.first, alone.second, alone.shares})},
            {StageWeights{blend[0], blend[1], blend[2]}, both.cross_validated(even)}};
        std::tie(chosen, scores) = std::move(*std::ranges::min_element(
            candidates, {}, [&](const auto& each) { return both.mean_loss(each.second); }));
      }
      fitted.held.answers = loss_.answers(std::move(scores));
    }
    for (std::vector<float>* weights : {&stage_.weights, &stage_.cold_weights}) {
      for (float& weight : *weights) weight *= chosen.second;
      (*weights)[kFirstStage] = chosen.first;
      (*weights)[kShares] = chosen.shares;
    }
    fitted.weights = chosen.second > 0 ? chosen : kFirstAlone;
    return fitted;
  }

  FittedLabelStage with_intervals(const QuantityScale& scale, const Blend& members) {
    std::vector<Id> nodes = picked(rows_.nodes, rows_.held);
    std::vector<float> truth = picked(inputs_.known.quantity, nodes);
    for (float& value : truth) value = scale.score_of(value);
    FittedIntervals fitted =
        fit_intervals(scale, labelled_rows(),
                      {rows_.held, std::move(truth), members.scores(stage_.weights),
                       members.scores(stage_.cold_weights)},
                      spec_of(kAllTrees, 0), inputs_.seed);
    stage_.intervals = std::move(fitted.intervals);
    return {.held = {std::move(nodes), std::move(fitted.answers)}};
  }

  const LabelStageInputs& inputs_;
  const Context& context_;
  const LabelStageConfig& config_;
  const GraphData& graph_;
  const LabelLoss& loss_;
  std::optional<QuantityScale> scale_;
  KnownTargets known_;
  Index outputs_;
  StageRows rows_;
  Matrix targets_;  // of each row
  Matrix truth_;    // of each held row
  LabelStage stage_;
  FeatureColumns columns_;                          // of each row
  std::array<Matrix, kMemberNames.size()> scores_;  // of each held row
};

/// Whether its held-back answers leave next to nothing to gain.
bool first_stage_suffices(const LabelStageInputs& inputs, const LabelStageConfig& config) {
  const HeldAnswers& held = inputs.first_answers;
  if (std::ssize(held.nodes) < config.few_validation_rows) return false;
  const LabelLoss& loss = loss_for(inputs.graph);
  const Matrix truth = targets_of(inputs.known, held.nodes, nullptr);
  const std::vector<float> means = column_means(truth);
  Matrix shares(truth.rows(), truth.cols());
  for (Index i = 0; i < shares.rows(); ++i)
    std::ranges::transform(means, shares.row(i),
                           [&](float mean) { return loss.prior_score(mean); });
  const Blend judge(loss, {shares}, truth);
  return judge.mean_loss(loss.scores(held.answers)) <
         config.negligible_loss * judge.mean_loss(shares);
}

/// Whether the first answers have the lower squared error, and are also nearer for most nodes:
/// under a heavy tail, any mean error rests on a few. Both are about the same nodes.
bool answers_better(const HeldAnswers& own, const HeldAnswers& other, const GraphData& known) {
  const std::vector<float> truth = picked(known.quantity, own.nodes);
  Index nearer = 0;
  for (Index i = 0; i < std::ssize(truth); ++i)
    nearer +=
        std::abs(own.answers(i, 0) - truth[i]) < std::abs(other.answers(i, 0) - truth[i]) ? 1 : 0;
  return 2 * nearer > std::ssize(truth) &&
         QuantityScores(truth, own.answers).r2 > QuantityScores(truth, other.answers).r2;
}

FittedLabelStage fit_quantity(const LabelStageInputs& inputs, const Context& context,
                              const LabelStageConfig& config) {
  const GraphData& graph = inputs.graph;
  FittedLabelStage best;
  for (const QuantityScale& scale :
       QuantityScale::candidates(picked(graph.quantity, labelled_nodes(graph)))) {
    FittedLabelStage fitted = StageFitter(inputs, scale, context, config).fit();
    if (!best.stage || answers_better(fitted.held, best.held, inputs.known))
      best = std::move(fitted);
  }
  return best;
}

}  // namespace

LabelStageConfig LabelStageConfig::at(Effort effort) {
  return {.max_cells_per_link =
              by_effort<double>(effort, 0, LabelStageConfig().max_cells_per_link, INFINITY)};
}

FittedLabelStage fit_label_stage(const LabelStageInputs& inputs, const Context& context,
                                 const LabelStageConfig& config) {
  const GraphData& graph = inputs.graph;
  if (graph.has_quantity()) return fit_quantity(inputs, context, config);
  const Index labels = graph.labels.count();
  if (labels < 2 || std::ssize(labelled_nodes(graph)) < kMinStageLabels) return {};
  if (labels > config.max_labels || labels * graph.size() > config.max_node_labels)
    return {.obstacle = "With so many labels, boosted trees are not tried."};
  if (first_stage_suffices(inputs, config)) return {.weights = kFirstAlone};
  const Index rows = std::min(std::ssize(labelled_nodes(inputs.known)), StageRowConfig().max_rows);
  if (const Index needed = NodeFeatures::bytes(graph, labels, rows); needed > inputs.spare_bytes) {
    return {.obstacle = fmt::format(
                "Boosted trees for labels are not tried: they need about {} more memory.",
                describe_bytes(needed - inputs.spare_bytes))};
  }
  return StageFitter(inputs, std::nullopt, context, config).fit();
}

}  // namespace graphkeel
