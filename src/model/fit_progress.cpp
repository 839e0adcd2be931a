#include "model/fit_progress.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"

namespace graphkeel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskScore, cases, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RelationScore, name, cases, score, baseline)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RareLabelScores, label, cases, top, auc, average_precision,
                                   precision_at_top, curve)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QuantityErrors, mean_error, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FitScores, tasks, baselines, earlier, relations, label_blend,
                                   relation_weights, has_inherited_calibration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Choice, option, value, scores)

namespace {

constexpr const char* kStage = "progress/stage";
constexpr const char* kFindings = "progress/findings";  // CBOR, which unlike JSON keeps a NaN
constexpr const char* kModelSoFar = "progress/model/";

}  // namespace

bool FitProgress::is_in(const Tensors& state) { return state.has(kStage); }

FitProgress FitProgress::from(const Tensors& state, ModelData model) {
  const std::uint8_t stage = state.span<std::uint8_t>(kStage, 1)[0];
  if (stage < 1 || stage > static_cast<int>(FitStage::heads))
    fail("The tensor '{}' is out of range.", kStage);
  open_heads(state.under(kModelSoFar), model);
  FitProgress progress{
      static_cast<FitStage>(stage), TrainingRecord::from(state), {}, std::move(model)};
  const auto bytes = state.span<std::uint8_t>(kFindings);
  const auto findings = nlohmann::json::from_cbor(bytes.begin(), bytes.end());
  findings.at("choice").get_to(progress.choice);
  findings.at("scores").get_to(progress.scores);
  if (findings.contains("rare")) progress.scores.rare = findings["rare"].get<RareLabelScores>();
  if (findings.contains("quantity"))
    progress.scores.quantity = findings["quantity"].get<QuantityErrors>();
  return progress;
}

Tensors FitProgress::tensors() const {
  nlohmann::json findings = {{"choice", choice}, {"scores", scores}};
  if (scores.rare) findings["rare"] = *scores.rare;
  if (scores.quantity) findings["quantity"] = *scores.quantity;
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(findings);
  Tensors state = record.tensors();
  state.set(kStage, Array{static_cast<std::uint8_t>(stage)});
  state.set(kFindings, Array(bytes.begin(), bytes.end()));
  state.merge(tensors_with_heads(model), kModelSoFar);
  return state;
}

}  // namespace graphkeel
