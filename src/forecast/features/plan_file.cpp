// A FeaturePlan in a model file.
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "forecast/features/feature_plan.hpp"

namespace graphkeel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueSpec, name, kind)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stream, table, path)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FeatureBlockSpec, kind, anchor, partner, stream, other, detail,
                                   unit, values, inner)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FeaturePlan, blocks, first_of_labels, end)

namespace {

bool is_sound(const FeatureBlockSpec& block) {
  using enum FeatureBlockSpec::Kind;
  const auto is_inner = [](const FeatureBlockSpec& inner) {
    return (inner.kind == own || inner.kind == tally) && is_sound(inner);
  };
  return block.kind <= likeness && block.detail <= TallyDetail::timeless && block.unit > 0 &&
         std::ranges::all_of(
             block.values,
             [](const ValueSpec& value) { return value.kind <= ValueSpec::Kind::negative; }) &&
         std::ranges::all_of(block.inner, is_inner) &&
         ((block.kind != triads && block.kind != factors) || block.values.size() <= 1) &&
         (block.kind != factors || !block.values.empty());
}

}  // namespace

FeaturePlan FeaturePlan::from(const Tensors& saved) {
  constexpr int kDeepest = 12;
  FeaturePlan plan;
  try {
    plan = nlohmann::json::parse(saved.text("plan"), [](int depth, auto, auto&) {
             return depth < kDeepest;
           }).get<FeaturePlan>();
  } catch (const nlohmann::json::exception&) {
    fail("The tensor 'plan' does not describe features.");
  }
  if (!std::ranges::all_of(plan.blocks, is_sound) || plan.first_of_labels < 0 ||
      plan.first_of_labels > std::ssize(plan.blocks))
    fail("Its features need a newer graphkeel.");
  return plan;
}

Tensors FeaturePlan::tensors() const {
  Tensors saved;
  saved.set_text(
      "plan", nlohmann::json(*this).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return saved;
}

}  // namespace graphkeel
