#include "labels/fit_label_head.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/largeness.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "embed/keel/predict/label_ensemble.hpp"
#include "graph/hiding.hpp"
#include "labels/fit_intervals.hpp"
#include "labels/label_scores.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

Array<Id> all_but(Array<Id> nodes, Array<Id> left_out) {
  std::ranges::sort(left_out);
  std::erase_if(nodes, [&](Id node) { return std::ranges::binary_search(left_out, node); });
  return nodes;
}

/// Fits one LabelHead. `held` has first the nodes whose labels the graph has, then `val` nodes.
class HeadFitter {
 public:
  HeadFitter(const LabelHeadInputs& inputs, Array<Id> held, const QuantityScale* scale,
             const Context& context, const LabelHeadConfig& config)
      : inputs_(inputs),
        context_(context),
        config_(config),
        graph_(inputs.graph),
        loss_(loss_for(graph_)),
        scale_(scale),
        targets_(inputs.known, scale),
        held_(std::move(held)),
        parts_(parts_of(std::ssize(held_), targets_.outputs())),
        trained_(all_but(labelled_nodes(graph_), held_)),
        prior_(targets_.means(trained_)),
        head_{graph_.size()} {
    for (Index view = 0; view < parts_.views() && scale == nullptr; ++view)
      first_scores_.push_back(first_stage_scores(view));
    set_tune_nodes(held_);
  }

  const Array<Id>& tune_nodes() const { return tune_nodes_; }

  /// Whether the first stage leaves next to nothing to gain.
  bool first_stage_suffices() const {
    const Matrix base = base_of(parts_.views() - 1);
    return std::ssize(held_) >= config_.sufficient_rows &&
           first_stage_gain(loss_, {truth_, base, {}, first_scores_.back()}) >
               config_.sufficient_gain;
  }

  FittedLabelHead without_members() {
    std::vector<Matrix> answers = blend();
    return finished(std::move(answers));
  }

  /// The commonest `featured` outputs get features and boosted trees of their own.
  FittedLabelHead with_members(Index featured) {
    Array<Id> outputs;
    for (const Scored& output : best_of(prior_, featured)) outputs.push_back(output.id);
    std::ranges::sort(outputs);
    LabelFeatures& features = head_.features.emplace(
        LabelFeatures{OwnColumns(graph_.attributes, context_), feature_sources(),
                      common_paths(graph_), outputs, label_folds(graph_.size())});
    const KnownTargets known = targets_.known(trained_, outputs, features.folds);
    const Index returned = std::ssize(labelled_nodes(graph_)) - std::ssize(trained_);
    const LabelSplit rows(
        known, held_, returned, targets_.outputs(), has_two_classes(graph_.labels), inputs_.seed,
        scale_ != nullptr ? LabelSplitConfig{.min_tune_rows = config_.interval_tune_rows}
                          : LabelSplitConfig());
    set_tune_nodes(picked(rows.nodes, rows.tune));

    FirstRound refitted;
    const FeatureColumns columns = [&] {
      const NodeFeatures source(graph_, features.own,
                                scale_ != nullptr ? inputs_.first_stage.embeddings() : ConstView(),
                                context_, features.paths);
      features.first_round = source.fit_first_round(known);
      if (returned > 0)
        refitted = source.fit_first_round(targets_.known(labelled_nodes(graph_), outputs, 1));
      return source.at(rows.nodes, known, features.first_round);
    }();
    if (returned > 0) features.first_round = std::move(refitted);
    for (auto& [name, maps] : features.first_round) maps.erase(maps.begin(), maps.end() - 1);
    for (const NodeFeature& feature : columns.features) features.keys.push_back(feature.key);

    const Matrix values = targets_.of(rows.nodes, outputs);
    const Index cells = (rows.trainable + returned) * featured * columns.values.cols();
    const bool thrifty =
        cells >= config_.min_thrifty_cells &&
        static_cast<double>(cells) >
            std::min(config_.max_cells,
                     config_.max_cells_per_link * static_cast<double>(graph_.link_count()));
    MemberInputs training{graph_, inputs_.first_stage, targets_, features, rows, columns, values,
                          prior_, inputs_.seed,        thrifty};
    for (const MemberType& type : member_types()) head_.members.push_back(type.make(loss_));
    member_scores_.resize(head_.members.size());
    context_.for_each(std::ssize(head_.members), 1, [&](Index m) {
      if (!member_types()[m].late) member_scores_[m] = head_.members[m]->fit(training, context_);
    });
    training.gains = [this](ConstView scores, auto some) { return gains_of(scores, some); };
    for (std::size_t m = 0; m < head_.members.size() && inputs_.with_network; ++m) {
      if (member_types()[m].late) member_scores_[m] = head_.members[m]->fit(training, context_);
    }
    std::vector<Matrix> answers = blend();
    if (scale_ != nullptr) answers = add_intervals(training, std::move(answers));

    const Array<float> whole_prior = targets_.means(labelled_nodes(graph_));
    training.prior = whole_prior;
    context_.for_each(std::ssize(head_.members), 1, [&](Index m) {
      std::unique_ptr<Member>& member = head_.members[m];
      if (head_.weights.members[m] == 0 && head_.cold_weights.members[m] == 0) member.reset();
      if (member && !rows.refit.empty()) member->refit(training, context_);
    });
    if (scale_ == nullptr && !head_.weights.uses_members()) head_.features.reset();
    FittedLabelHead fitted = finished(std::move(answers));
    fitted.tried_members = true;
    return fitted;
  }

 private:
  void set_tune_nodes(Array<Id> nodes) {
    tune_nodes_ = std::move(nodes);
    truth_ = targets_.of(tune_nodes_, all_ids(targets_.outputs()));
  }

  /// A first stage that mixes components has fitted that on the held nodes, so each view does
  /// again.
  Matrix first_stage_scores(Index view) const {
    const FirstStageAnswers& first = inputs_.held;
    if (held_.empty()) return {0, targets_.outputs()};
    if (first.components.rows == 0 || view == parts_.views() - 1)
      return loss_.scores_over(first.answers, prior_);
    const Labels& labels = inputs_.known.labels;
    const Array<float> mix =
        fit_label_mix(first.components, labels, held_, parts_.rows_of(view, std::ssize(held_)));
    return loss_.scores_over(mixed_probabilities(first.components, labels, mix, context_), prior_);
  }

  /// The score of each output's mean, over all the labels that a view has.
  Array<float> shares_of(Index view) const {
    Array<Id> nodes = picked(held_, parts_.rows_of(view, std::ssize(held_)));
    nodes.insert(nodes.end(), trained_.begin(), trained_.end());
    Array<float> shares = targets_.means(nodes);
    for (float& share : shares) share = loss_.prior_score(share);
    return shares;
  }

  Matrix base_of(Index view) const {
    const Array<float> shares = shares_of(view);
    Matrix base(truth_.rows(), truth_.cols());
    for (Index i = 0; i < base.rows(); ++i) std::ranges::copy(shares, base.row(i));
    return base;
  }

  std::vector<MemberScores> members_of(Index view, float MemberType::*prior) const {
    std::vector<MemberScores> members;
    for (std::size_t m = 0; m < member_scores_.size(); ++m) {
      const std::vector<Matrix>& views = member_scores_[m];
      const MemberType& type = member_types()[m];
      MemberScores& member = members.emplace_back();
      if (!views.empty())
        member = {views[std::min(view, std::ssize(views) - 1)], type.*prior, type.baseline};
    }
    return members;
  }

  /// As MemberInputs::gains.
  Array<double> gains_of(ConstView scores, std::span<const Id> rows) const {
    Array<double> gains(parts_.views());
    context_.for_each(parts_.views(), 1, [&](Index view) {
      Array<Id> seen(rows.begin(), rows.end());
      std::erase_if(seen, [&](Id row) { return parts_.hides(view, row); });
      const Matrix base = base_of(view);
      std::vector<MemberScores> others = members_of(view, &MemberType::prior);
      if (scale_ == nullptr && first_scores_[view].rows() == truth_.rows())
        others.push_back({first_scores_[view], 0.5F});
      gains[view] = member_gain(loss_, {truth_, base, std::move(others)}, scores, seen);
    });
    return gains;
  }

  /// Fits the head's weights. Returns each view's answers: for the held nodes, or of a quantity,
  /// the scores of all tune rows.
  std::vector<Matrix> blend() {
    std::vector<Matrix> answers(parts_.views());
    context_.for_each(parts_.views(), 1, [&](Index view) {
      const Matrix base = base_of(view);
      TuneSet tune{truth_, base, members_of(view, &MemberType::prior), {}, inputs_.inherited};
      if (scale_ == nullptr) tune.first_stage = first_scores_[view];
      tune.min_gain = config_.min_gain * largeness(graph_.size());
      Stack stack = Stack::fit(loss_, tune, parts_.rows_of(view, truth_.rows()));
      answers[view] =
          loss_.answers(stack.scores(tune, scale_ != nullptr ? truth_.rows() : std::ssize(held_)));
      if (view == parts_.views() - 1) head_.weights = std::move(stack);
    });
    blend_for_cold_nodes();
    return answers;
  }

  /// A cold node without attributes is known by nothing, so the labels' shares answer for it.
  void blend_for_cold_nodes() {
    const Index view = parts_.views() - 1;
    const Matrix base = base_of(view);
    TuneSet tune{truth_, base, {}, {}, inputs_.cold_inherited};
    if (scale_ != nullptr || head_.weights.uses_members())
      tune.members = members_of(view, &MemberType::cold_prior);
    const ConstView cold = inputs_.held.cold;
    const Matrix first = cold.rows > 0 ? loss_.scores_over(cold, prior_) : Matrix();
    if (scale_ == nullptr && graph_.attributes.count() > 0) tune.first_stage = first;
    head_.cold_weights = Stack::fit(loss_, tune, all_ids(truth_.rows()));
    if (scale_ != nullptr) cold_scores_ = head_.cold_weights.scores(tune, truth_.rows());
    head_.cold_weights.members.resize(head_.members.size());
  }

  std::vector<Matrix> add_intervals(const MemberInputs& training, std::vector<Matrix> scores) {
    Array<float> truth = picked(inputs_.known.quantity, tune_nodes_);
    for (float& value : truth) value = scale_->score_of(value);
    FittedIntervals fitted = fit_intervals(
        *scale_, training, {std::move(truth), std::move(scores), std::move(cold_scores_)});
    head_.intervals = std::move(fitted.intervals);
    return std::move(fitted.answers);
  }

  FittedLabelHead finished(std::vector<Matrix> answers) {
    head_.shares = shares_of(parts_.views() - 1);
    return {std::move(head_), {held_, parts_, std::move(answers)}};
  }

  const LabelHeadInputs& inputs_;
  const Context& context_;
  const LabelHeadConfig& config_;
  const GraphData& graph_;
  const LabelLoss& loss_;
  const QuantityScale* scale_;  // null for classes
  NodeTargets targets_;
  Array<Id> held_;
  CrossFit parts_;
  Array<Id> trained_;   // the other labelled nodes
  Array<float> prior_;  // their means
  LabelHead head_;
  Array<Id> tune_nodes_;                            // the held ones first
  Matrix truth_;                                    // of those
  std::vector<Matrix> first_scores_;                // of the held nodes, for each view
  std::vector<std::vector<Matrix>> member_scores_;  // as Member::fit() gave them
  Matrix cold_scores_;                              // of a quantity
};

/// Whether the first answers have the lower squared error, and are also nearer for most nodes:
/// under a heavy tail, any mean error rests on a few. Both have a row for each of `truth`.
bool answers_better(ConstView own, ConstView other, std::span<const float> truth) {
  Index nearer = 0;
  for (Index i = 0; i < std::ssize(truth); ++i)
    nearer += std::abs(own(i, 0) - truth[i]) < std::abs(other(i, 0) - truth[i]) ? 1 : 0;
  return 2 * nearer > std::ssize(truth) &&
         QuantityScores(truth, own).r2 > QuantityScores(truth, other).r2;
}

/// No first stage trains on a quantity, so its held nodes are drawn here: a fifth, or of a few up
/// to a third, unless a split has enough.
Array<Id> held_quantities(const LabelHeadInputs& inputs) {
  constexpr Index kFew = 10;
  const Index most = LabelSplitConfig::max_tune(1);
  Random random(inputs.seed, "held quantities");
  Array<Id> given = sample(labelled_nodes(inputs.known, SplitPart::val), most, random);
  if (std::ssize(given) >= kFew) return given;
  const Array<Id> all = labelled_nodes(inputs.graph);
  const Index count = std::ssize(all);
  Array<Id> held = sample(all, std::clamp(count / 5, std::min(count / 3, 3 * kFew), most), random);
  held.insert(held.end(), given.begin(), given.end());
  return held;
}

/// Fits a head on each scale that may suit the values. Each view chooses among them.
FittedLabelHead fit_quantity(const LabelHeadInputs& inputs, const Context& context,
                             const LabelHeadConfig& config) {
  const GraphData& graph = inputs.graph;
  const Array<Id> held = held_quantities(inputs);
  const std::vector<QuantityScale> scales =
      QuantityScale::candidates(picked(graph.quantity, all_but(labelled_nodes(graph), held)),
                                picked(inputs.known.quantity, held));
  FittedLabelHead best = HeadFitter(inputs, held, scales.data(), context, config).with_members(1);
  for (const QuantityScale& scale : std::span(scales).subspan(1)) {
    HeadFitter fitter(inputs, held, &scale, context, config);
    FittedLabelHead fitted = fitter.with_members(1);
    const CrossFit& parts = best.held.parts;
    for (Index view = 0; view < parts.views(); ++view) {
      const Array<Id> rows = parts.rows_of(view, std::ssize(fitter.tune_nodes()));
      if (!answers_better(gather_rows(fitted.held.views[view], rows),
                          gather_rows(best.held.views[view], rows),
                          picked(inputs.known.quantity, picked(fitter.tune_nodes(), rows))))
        continue;
      std::swap(best.held.views[view], fitted.held.views[view]);
      if (view == parts.views() - 1) std::swap(best.head, fitted.head);
    }
  }
  return best;
}

}  // namespace

LabelHeadConfig LabelHeadConfig::at(Effort effort) {
  if (effort == Effort::best)
    return {.min_gain = 0, .max_cells_per_link = INFINITY, .max_cells = INFINITY};
  return effort == Effort::quick ? LabelHeadConfig{.max_cells_per_link = 0} : LabelHeadConfig();
}

Matrix HeldAnswers::answers() const {
  Matrix all(std::ssize(nodes), views.back().cols());
  for (Index i = 0; i < all.rows(); ++i)
    std::copy_n(views[parts.part_of(i)].row(i), all.cols(), all.row(i));
  return all;
}

// A view that lacks many nodes of a label expects few of it, so ranking the parts' probabilities
// together would score below chance. Each view's median is taken off, which no label enters.
Array<float> HeldAnswers::ranking_scores(Id label) const {
  const Index count = std::ssize(nodes);
  Array<float> scores(count);
  for (Index part = 0; part < parts.parts; ++part) {
    Array<float> odds(count);
    for (Index i = 0; i < count; ++i) {
      const double chance = views[part](i, label);
      odds[i] = static_cast<float>(std::log((chance + 1e-30) / (1 - chance + 1e-8)));
    }
    Array<float> sorted = odds;
    std::ranges::nth_element(sorted, sorted.begin() + count / 2);
    for (Index i = part; i < count; i += parts.parts) scores[i] = odds[i] - sorted[count / 2];
  }
  return scores;
}

FittedLabelHead fit_label_head(const LabelHeadInputs& inputs, const Context& context,
                               const LabelHeadConfig& config) {
  const GraphData& graph = inputs.graph;
  if (graph.has_quantity()) return fit_quantity(inputs, context, config);
  HeadFitter fitter(inputs, inputs.held.nodes, nullptr, context, config);
  const Index labelled = std::ssize(labelled_nodes(graph));
  if (!inputs.with_members || graph.labels.count() < 2 || labelled < kMinMemberLabels)
    return fitter.without_members();
  if (fitter.first_stage_suffices()) {
    FittedLabelHead fitted = fitter.without_members();
    fitted.tried_members = true;
    return fitted;
  }
  const Index outputs = NodeTargets(graph, nullptr).outputs();
  const double room = static_cast<double>(config.max_featured) / static_cast<double>(outputs);
  Index featured = std::clamp<Index>(
      std::min<Index>(std::lround(static_cast<double>(config.max_featured) * room * room),
                      config.max_node_outputs / graph.size()),
      1, outputs);
  const auto lacking = [&] {
    const LabelSplitConfig rows;
    return NodeFeatures::bytes(graph, featured,
                               std::min({labelled, rows.max_rows, rows.max_cells / featured})) -
           inputs.spare_bytes;
  };
  while (featured > 1 && lacking() > 0) featured = featured * 3 / 4;
  if (lacking() <= 0) return fitter.with_members(featured);
  FittedLabelHead fitted = fitter.without_members();
  fitted.obstacle =
      fmt::format("Boosted trees for labels are not tried: they need about {} more memory.",
                  describe_bytes(lacking()));
  return fitted;
}

}  // namespace graphkeel
