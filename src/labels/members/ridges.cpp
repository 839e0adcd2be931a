// The ridge regressions of the first round, whose predictions are among the features.
#include "labels/members/member.hpp"

namespace graphkeel {
namespace {

class RidgeMember final : public Member {
 public:
  RidgeMember(const LabelLoss& loss, const char* inputs) : loss_(loss), inputs_(inputs) {}

  std::vector<Matrix> fit(const MemberInputs& inputs, const Context& /*context*/) override {
    load({}, inputs.features, inputs.graph);
    std::vector<Matrix> views;
    if (!columns_.empty())
      views.push_back(scores_at(inputs.columns.values, inputs.rows.tune, inputs.prior));
    return views;
  }

  void load(const Tensors& /*saved*/, const LabelFeatures& features,
            const GraphData& /*graph*/) override {
    outputs_ = features.outputs;
    columns_ = prediction_columns(features.keys, inputs_, std::ssize(outputs_));
  }

  Matrix scores(const FeatureBlock& block, const Context& /*context*/) const override {
    return scores_at(block.columns.values, all_ids(std::ssize(block.nodes)), block.prior);
  }

  void explain(const FeatureBlock& block, const float* row, Id output,
               const Credit& credit) const override {
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      if (outputs_[k] == output)
        credit(columns_[k], loss_.linear_score(row[columns_[k]], block.prior[output]));
    }
  }

 private:
  Matrix scores_at(ConstView features, std::span<const Id> rows,
                   std::span<const float> prior) const {
    Matrix scores(std::ssize(rows), std::ssize(prior));
    for (Index i = 0; i < scores.rows(); ++i) {
      for (std::size_t k = 0; k < columns_.size(); ++k)
        scores(i, outputs_[k]) =
            loss_.linear_score(features(rows[i], columns_[k]), prior[outputs_[k]]);
    }
    return scores;
  }

  const LabelLoss& loss_;
  const char* inputs_;
  Array<Id> outputs_;
  Array<Id> columns_;  // the prediction of each; empty if it had no such inputs
};

}  // namespace

std::unique_ptr<Member> make_graph_ridge(const LabelLoss& loss) {
  return std::make_unique<RidgeMember>(loss, kGraphInputs);
}
std::unique_ptr<Member> make_wide_ridge(const LabelLoss& loss) {
  return std::make_unique<RidgeMember>(loss, kWideInputs);
}
std::unique_ptr<Member> make_embedding_ridge(const LabelLoss& loss) {
  return std::make_unique<RidgeMember>(loss, kEmbeddingInputs);
}

}  // namespace graphkeel
