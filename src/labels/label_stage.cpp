#include "labels/label_stage.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "graph/hiding.hpp"
#include "labels/feature_row.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

Index output_count(const GraphData& graph) {
  return graph.has_quantity() || has_two_classes(graph.labels) ? 1 : graph.labels.count();
}

/// Only the features with these keys, in that order.
FeatureColumns with_keys(FeatureColumns all, const std::vector<std::string>& keys) {
  if (std::ranges::equal(all.features, keys, {}, &NodeFeature::key)) return all;
  FeatureColumns chosen({}, Matrix(all.values.rows(), std::ssize(keys)));
  for (Index j = 0; j < std::ssize(keys); ++j) {
    const auto found = std::ranges::find(all.features, keys[j], &NodeFeature::key);
    if (found == all.features.end())
      fail("The model's feature '{}' needs a newer graphkeel, or other links.", keys[j]);
    chosen.features.push_back(*found);
    for (Index i = 0; i < all.values.rows(); ++i)
      chosen.values(i, j) = all.values(i, found - all.features.begin());
  }
  return chosen;
}

}  // namespace

Matrix targets_of(const GraphData& graph, std::span<const Id> nodes, const QuantityScale* scale) {
  Matrix targets(std::ssize(nodes), output_count(graph));
  const Id first = has_two_classes(graph.labels) ? 1 : 0;
  for (Index i = 0; i < targets.rows(); ++i) {
    if (scale != nullptr) targets(i, 0) = scale->target_of(graph.quantity[nodes[i]]);
    for (Id label : graph.labels.of_node.row(nodes[i])) {
      if (label >= first) targets(i, label - first) = 1;
    }
  }
  return targets;
}

KnownTargets known_targets(const GraphData& graph, const QuantityScale* scale) {
  std::vector<Id> nodes = labelled_nodes(graph);
  Matrix values = targets_of(graph, nodes, scale);
  std::vector<std::string> names = {"the value"};
  if (scale == nullptr) {
    const Labels& labels = graph.labels;
    names = labels.names.text_of(all_ids(labels.count(), has_two_classes(labels) ? 1 : 0));
    for (std::string& name : names) name = has_two_classes(labels) ? "labels" : "label " + name;
  }
  return {std::move(nodes), std::move(values), std::move(names), graph.size()};
}

Matrix ridge_scores(const LabelLoss& loss, const FeatureColumns& columns, const char* inputs,
                    std::span<const float> prior) {
  Matrix scores(columns.values.rows(), std::ssize(prior));
  const std::vector<Id> own = prediction_columns(columns.features, inputs, scores.cols());
  for (Index i = 0; i < scores.rows(); ++i) {
    for (Index k = 0; k < std::ssize(own); ++k)
      scores(i, k) = loss.linear_score(columns.values(i, own[k]), prior[k]);
  }
  return scores;
}

Matrix first_stage_scores(const LabelLoss& loss, ConstView answers, std::span<const float> prior) {
  Matrix scores = loss.scores(answers);
  for (Index k = 0; k < scores.cols(); ++k) {
    const float of_prior = loss.prior_score(prior[k]);
    for (Index i = 0; i < scores.rows(); ++i) scores(i, k) -= of_prior;
  }
  return scores;
}

LabelStage LabelStage::from(const Tensors& saved, const GraphData& graph) {
  const Index outputs = output_count(graph);
  if (outputs == 0) fail("It has tensors under '{}', and no labels.", kLabelStage);
  LabelStage stage{.trained_nodes = saved.span<Id>("trained_nodes", 1)[0],
                   .own = OwnColumns(saved.under("own/"), graph.attributes.count()),
                   .keys = split_list(saved.text("features")),
                   .shares = saved.vector<float>("shares", outputs)};
  if (saved.has("paths")) {
    const std::span<const Id> steps = saved.span<Id>("paths");
    for (std::size_t k = 0; k + 1 < steps.size(); k += 2)
      stage.paths.push_back({steps[k], steps[k + 1]});
    check_paths(stage.paths, graph);
  }
  const Index width = std::ssize(stage.keys) + graph.attributes.count();
  for (const auto& [member, inputs] : kRidgeMembers) {
    const Tensors map = saved.under(fmt::format("first_round/{}/", inputs));
    const Index rows = member == kWideRidge ? graph.attributes.count() : Tensors::kAny;
    if (!map.all().empty())
      stage.first_round[inputs].push_back(LinearMap::from(map, rows, outputs));
  }
  for (Index m = 0; m < std::ssize(kMemberNames); ++m) {
    const std::string name = kMemberNames[m];
    const auto weights = saved.span<float>("weights/" + name, 2);
    stage.weights.push_back(weights[0]);
    stage.cold_weights.push_back(weights[1]);
    const bool used = weights[0] != 0 || weights[1] != 0;
    if (m == kFirstStage && used && graph.has_quantity()) fail("A quantity has no first stage.");
    for (Index k = 0; m < kTreeMembers && used && k < outputs; ++k)
      stage.forests[m].emplace_back(saved.under(fmt::format("{}/{}/", name, k)), width);
  }
  if (graph.has_quantity()) {
    stage.intervals = {QuantityScale(saved), Forest(saved.under("spread/"), width),
                       saved.span<float>("least_spread", 1)[0], Residuals(saved, "residuals"),
                       Residuals(saved, "unlinked_residuals")};
  }
  return stage;
}

Tensors LabelStage::tensors() const {
  Tensors saved;
  saved.set("trained_nodes", std::vector{trained_nodes});
  saved.merge(own.tensors(), "own/");
  saved.set_text("features", join(keys, ","));
  std::vector<Id> steps;
  for (const auto [first, second] : paths) steps.insert(steps.end(), {first, second});
  if (!steps.empty()) saved.set("paths", std::move(steps));
  saved.set("shares", shares);
  for (const auto& [inputs, maps] : first_round)
    saved.merge(maps.back().tensors(), fmt::format("first_round/{}/", inputs));
  for (Index m = 0; m < std::ssize(kMemberNames); ++m) {
    saved.set(fmt::format("weights/{}", kMemberNames[m]), std::vector{weights[m], cold_weights[m]});
    for (Index k = 0; m < kTreeMembers && k < std::ssize(forests[m]); ++k)
      saved.merge(forests[m][k].tensors(), fmt::format("{}/{}/", kMemberNames[m], k));
  }
  if (intervals) {
    saved.merge(intervals->scale.tensors());
    saved.merge(intervals->spread.tensors(), "spread/");
    saved.set("least_spread", std::vector{intervals->least_spread});
    intervals->linked.save(saved, "residuals");
    intervals->unlinked.save(saved, "unlinked_residuals");
  }
  return saved;
}

void LabelStage::for_blocks(const GraphData& graph, const Predictor& first_stage,
                            std::span<const Id> nodes, const Context& context,
                            const std::function<void(const FeatureBlock&)>& visit) const {
  constexpr Index kMaxCells = 200'000'000;
  const NodeFeatures source(graph, own, intervals ? first_stage.embeddings() : ConstView(), context,
                            paths);
  const KnownTargets known = known_targets(graph, intervals ? &intervals->scale : nullptr);
  const Index most = chunk_count(kMaxCells, std::ssize(keys) + 1);
  for (Index first = 0; first < std::ssize(nodes); first += most) {
    context.stop_if_cancelled();
    const auto part = nodes.subspan(first, std::min(most, std::ssize(nodes) - first));
    visit({first, part, with_keys(source.at(part, known, first_round), keys), source, known});
  }
}

Matrix LabelStage::answers(const GraphData& graph, const Predictor& first_stage,
                           std::span<const Id> nodes, const Context& context) const {
  const LabelLoss& loss = loss_for(graph);
  const Index outputs = std::ssize(shares);
  Matrix scores(std::ssize(nodes), outputs);
  Matrix three(intervals ? std::ssize(nodes) : 0, 3);
  Matrix of_first_stage(std::ssize(nodes), intervals ? 1 : graph.labels.count());
  if (weights[kFirstStage] != 0 || cold_weights[kFirstStage] != 0)
    of_first_stage = gather_rows(first_stage.label_probabilities(context), nodes);

  for_blocks(graph, first_stage, nodes, context, [&](const FeatureBlock& block) {
    const Index count = std::ssize(block.nodes);
    const std::vector<float>& prior = block.known.prior;
    const Matrix first =
        first_stage_scores(loss, of_first_stage.view().slice(block.first, count), prior);
    std::array<Matrix, kMemberNames.size()> ridges;
    for (const auto& [member, inputs] : kRidgeMembers) {
      if (weights[member] != 0 || cold_weights[member] != 0)
        ridges[member] = ridge_scores(loss, block.columns, inputs, prior);
    }
    const auto score = [&](Index i, const float* row, Index k) {
      const std::vector<float>& w = weights_for(block, block.nodes[i]);
      float sum = w[kShares] * shares[k] + w[kFirstStage] * first(i, k);
      for (const auto& [member, inputs] : kRidgeMembers) {
        if (w[member] != 0) sum += w[member] * ridges[member](i, k);
      }
      for (Index m = 0; m < kTreeMembers; ++m) {
        if (w[m] == 0) continue;
        sum += w[m] * (loss.score_of(forests[m][k].predict(row)) - loss.prior_score(prior[k]));
      }
      return sum;
    };
    context.for_chunks(count, FeatureRow::grain(graph.attributes), [&](Index begin, Index end) {
      FeatureRow reader(graph.attributes, std::ssize(keys));
      for (Index i = begin; i < end; ++i) {
        const float* row = reader.load(block.columns.values.row(i), block.nodes[i]);
        const Index at = block.first + i;
        for (Index k = 0; k < outputs; ++k) scores(at, k) = score(i, row, k);
        if (!intervals) continue;
        const bool cold = is_cold(block, block.nodes[i]);
        intervals->scale.answer(
            scores(at, 0),
            cold ? 1 : std::max(intervals->spread.predict(row), intervals->least_spread),
            cold ? intervals->unlinked : intervals->linked, three.row(at));
      }
    });
  });
  return intervals ? std::move(three) : loss.answers(std::move(scores));
}

}  // namespace graphkeel
