#include "labels/label_head.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "graph/hiding.hpp"
#include "labels/feature_row.hpp"

namespace graphkeel {
namespace {

/// Adds weight(stack) * terms to each row of `scores`, for that row's stack. Calls terms() only if
/// some weight is not 0.
template <class Weight, class Terms>
void add_weighted(View scores, std::span<const Stack* const> stacks, const Weight& weight,
                  const Terms& terms) {
  if (std::ranges::all_of(stacks, [&](const Stack* stack) { return weight(*stack) == 0; })) return;
  const Matrix added = terms();
  for (Index i = 0; i < scores.rows; ++i) {
    const float factor = weight(*stacks[i]);
    for (Index k = 0; k < scores.cols && factor != 0; ++k) scores(i, k) += factor * added(i, k);
  }
}

}  // namespace

LabelHead LabelHead::from(const Tensors& saved, const GraphData& graph) {
  const Index outputs = NodeTargets(graph, nullptr).outputs();
  if (outputs == 0) fail("It has tensors under '{}', and no labels.", kLabelHead);
  const auto first = saved.span<float>("weights/first_stage", 2);
  const auto base = saved.span<float>("weights/shares", 2);
  LabelHead head{.trained_nodes = saved.span<Id>("trained_nodes", 1)[0],
                 .shares = saved.vector<float>("shares", outputs),
                 .weights = {{}, first[0], base[0]},
                 .cold_weights = {{}, first[1], base[1]}};
  // Its own two weights are known, and those of the members that it has.
  Tensors unknown = saved.under("weights/");
  for (const char* name : {"first_stage", "shares"}) unknown.erase(name);
  if (unknown.all().empty() && !graph.has_quantity()) return head;

  const LabelFeatures& features = head.features.emplace(LabelFeatures::from(saved, graph));
  for (const MemberType& type : member_types()) {
    const auto weights =
        unknown.has(type.name) ? unknown.vector<float>(type.name, 2) : Array<float>(2);
    unknown.erase(type.name);
    head.weights.members.push_back(weights[0]);
    head.cold_weights.members.push_back(weights[1]);
    std::unique_ptr<Member>& member = head.members.emplace_back();
    if (weights[0] == 0 && weights[1] == 0) continue;
    member = type.make(loss_for(graph));
    member->load(saved.under(fmt::format("{}/", type.name)), features, graph);
  }
  if (!unknown.all().empty())
    fail("Its member '{}' needs a newer graphkeel.", unknown.all().begin()->first);
  if (graph.has_quantity()) {
    if (first[0] != 0 || first[1] != 0) fail("A quantity has no first stage.");
    const Index width = std::ssize(features.keys) + graph.attributes.count();
    head.intervals = {QuantityScale(saved), Forest(saved.under("spread/"), width),
                      saved.span<float>("least_spread", 1)[0], Residuals(saved, "residuals"),
                      Residuals(saved, "unlinked_residuals")};
  }
  return head;
}

Tensors LabelHead::tensors() const {
  Tensors saved = features ? features->tensors() : Tensors();
  saved.set("trained_nodes", Array{trained_nodes});
  saved.set("shares", shares);
  saved.set("weights/first_stage", Array{weights.first_stage, cold_weights.first_stage});
  saved.set("weights/shares", Array{weights.base, cold_weights.base});
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (!members[m]) continue;
    const std::string name = member_types()[m].name;
    saved.set("weights/" + name, Array{weights.members[m], cold_weights.members[m]});
    saved.merge(members[m]->tensors(), name + "/");
  }
  if (intervals) {
    saved.merge(intervals->scale.tensors());
    saved.merge(intervals->spread.tensors(), "spread/");
    saved.set("least_spread", Array{intervals->least_spread});
    intervals->linked.save(saved, "residuals");
    intervals->unlinked.save(saved, "unlinked_residuals");
  }
  return saved;
}

void LabelHead::for_blocks(const GraphData& graph, const Predictor& first_stage,
                           std::span<const Id> nodes, const Context& context,
                           const std::function<void(const FeatureBlock&)>& visit) const {
  if (!features) return;
  features->for_blocks(graph, {graph, intervals ? &intervals->scale : nullptr},
                       intervals ? first_stage.embeddings() : ConstView(), nodes, context, visit);
}

std::vector<const Stack*> LabelHead::weights_for(const GraphData& graph,
                                                 std::span<const Id> nodes) const {
  const Array<Id> degrees = graph.size() > trained_nodes ? degrees_of(graph) : Array<Id>();
  std::vector<const Stack*> stacks;
  for (Id node : nodes)
    stacks.push_back(node >= trained_nodes && degrees[node] == 0 ? &cold_weights : &weights);
  return stacks;
}

Matrix LabelHead::answers(const GraphData& graph, const Predictor& first_stage,
                          std::span<const Id> nodes, const Context& context) const {
  const LabelLoss& loss = loss_for(graph);
  const std::vector<const Stack*> stacks = weights_for(graph, nodes);
  Matrix scores(std::ssize(nodes), std::ssize(shares));
  for (Index i = 0; i < scores.rows(); ++i) {
    for (Index k = 0; k < scores.cols(); ++k) scores(i, k) = stacks[i]->base * shares[k];
  }
  add_weighted(scores, stacks, std::mem_fn(&Stack::first_stage), [&] {
    const Matrix given = gather_rows(first_stage.label_probabilities(context), nodes);
    return loss.scores_over(given, NodeTargets(graph, nullptr).means(labelled_nodes(graph)));
  });

  Matrix three(intervals ? std::ssize(nodes) : 0, 3);
  for_blocks(graph, first_stage, nodes, context, [&](const FeatureBlock& block) {
    const View own = scores.view().slice(block.first, std::ssize(block.nodes));
    const auto own_stacks = std::span(stacks).subspan(block.first, block.nodes.size());
    for (std::size_t m = 0; m < members.size(); ++m) {
      add_weighted(
          own, own_stacks, [&](const Stack& stack) { return stack.members[m]; },
          [&] { return members[m]->scores(block, context); });
    }
    if (!intervals) return;
    const Intervals& ends = *intervals;
    for_feature_rows(graph.attributes, block.nodes, block.columns.values, context,
                     [&](Index i, const float* row) {
                       const bool cold = own_stacks[i] == &cold_weights;
                       ends.scale.answer(
                           own(i, 0),
                           cold ? 1 : std::max(ends.spread.predict(row), ends.least_spread),
                           cold ? ends.unlinked : ends.linked, three.row(block.first + i));
                     });
  });
  return intervals ? std::move(three) : loss.answers(std::move(scores));
}

}  // namespace graphkeel
