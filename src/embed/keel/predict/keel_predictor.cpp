#include <algorithm>

#include "core/errors.hpp"
#include "core/lazy.hpp"
#include "embed/keel/keel.hpp"
#include "embed/keel/predict/attribute_scorer.hpp"
#include "embed/keel/predict/label_ensemble.hpp"
#include "embed/keel/predict/link_audit.hpp"
#include "embed/keel/predict/overlay_predictor.hpp"
#include "graph/pair_view.hpp"

namespace graphkeel {
namespace {

constexpr const char* kSignals = "prepared/signals/";

class KeelPredictor final : public FittedPredictor {
 public:
  KeelPredictor(GraphPtr graph, Tensors tensors)
      : graph_(std::move(graph)),
        tensors_(std::move(tensors)),
        model_(tensors_, *graph_),
        link_weights_(tensors_.under(kLinkScorer)),
        attribute_mix_(tensors_.span<float>("attribute_mix", AttributeScorer::kMixSize)),
        label_mix_(tensors_.span<float>("label_mix", LabelEnsemble::kMixSize)) {
    if (link_weights_.used().empty()) fail("It has no tensor under '{}'.", kLinkScorer);
  }

  void adopt(std::shared_ptr<const PairFeatures> features) {
    features_.get([&] { return std::move(features); });
  }

  const GraphView& graph() const override { return *graph_; }
  ConstView embeddings() const override { return model_.embedded.unit; }

  Array<Id> local_order(const Context& context) const override {
    return model_.local_order(*graph_, context);
  }

  Array<float> link_scores(std::span<const Pair> pairs, float popularity,
                           const Context& context) const override {
    return features(context).scores(pairs, mix(popularity, context), context);
  }

  void link_rows(std::span<const Id> sources, float popularity, View scores,
                 const Context& context) const override {
    features(context).score_rows(sources, mix(popularity, context), scores, context);
  }

  FactorisedScore link_factors(float popularity, const Context& context) const override {
    FactorisedScore factors = features(context).factors(mix(popularity, context), context);
    if (tensors_.has(kIndexCells)) factors.cells = tensors_.span<Id>(kIndexCells);
    return factors;
  }

  bool reads_paths() const override { return signals_needed_by(link_weights_.used()).paths; }

  bool takes_overlays() const override { return !tensors_.has(kNoOverlays); }
  std::unique_ptr<LinkPredictor> over(GraphPtr laid, const Context& context) const override {
    const PairFeatures& known = features(context);
    const KeelMessages& messages = messages_.get(
        [&] { return KeelMessages(model_, *graph_, known.signals().spread.cols > 0, context); });
    return keel_over({*this, model_, link_weights_, known, messages}, std::move(laid), context);
  }

  Tensors probes(const Context& context) const override {
    Tensors prepared;
    if (graph_->size() >= kPreparedNodes)
      prepared.merge(features(context).signals().tensors(), kSignals);
    return prepared;
  }

  Array<float> attribute_scores(std::span<const Pair> cells,
                                const Context& context) const override {
    return attribute_scorer().scores(cells, attribute_mix_, context);
  }

  void attribute_rows(std::span<const Id> nodes, View scores,
                      const Context& context) const override {
    attribute_scorer().score_rows(nodes, attribute_mix_, scores, context);
  }

  Matrix label_probabilities(const Context& context) const override {
    return LabelEnsemble(*graph_, model_, context).probabilities(label_mix_, context);
  }

  Matrix cold_label_probabilities(std::span<const Id> nodes,
                                  const Context& context) const override {
    return cold_probabilities(*graph_, model_, nodes, label_mix_, context);
  }

  Matrix label_components(std::span<const Id> nodes, const Context& context) const override {
    return LabelEnsemble(*graph_, model_, context).components(nodes);
  }

  bool explains_labels() const override { return true; }
  Csr label_credits(std::span<const Pair> answers, const Context& context) const override {
    return LabelEnsemble(*graph_, model_, context).credits(answers, model_, label_mix_);
  }

  bool audits() const override { return true; }
  LinkAudit audit(const Context& context) const override {
    return audit_.get([&] { return audit_links(*graph_, model_, link_weights_, context); });
  }

  Tensors with_new_nodes(const GraphData& given, const Context& context) const override {
    const GraphData grown = pair_view(given);
    const Id old = graph_->size();
    // New links change all that was prepared, but for what the old nodes' vectors decide.
    Tensors extended = tensors_;
    extended.erase_under(kPrepared);
    for (const std::string& name :
         {std::string(kIndexCells), std::string(kSignals) + kLocalDensity}) {
      if (tensors_.has(name)) extended.set(name, tensors_.all().at(name));
    }
    extended.set("trust", remap_link_values(graph_->links, model_.trust, grown.links, 1));
    extended.set("running_score",
                 remap_link_values(graph_->links, model_.running_score, grown.links, 0));

    Array<float> weights = model_.inputs.link_strengths(grown);
    std::ranges::transform(weights, extended.span<float>("trust"), weights.begin(),
                           std::multiplies());
    Encoding encoding = model_.encode(grown, weights, context);
    // Old rows came out the same up to rounding, and must not move at all.
    std::copy_n(embeddings().data, embeddings().size(), encoding.unit.row(0));
    std::copy_n(model_.embedded.popularity.begin(), old, encoding.popularity.begin());
    extended.set("embeddings", std::move(encoding.unit));
    extended.set("popularity", Matrix({encoding.popularity.data(), grown.size(), 1}));
    return extended;
  }

 private:
  const AttributeScorer& attribute_scorer() const {
    return attribute_scorer_.get([&] { return AttributeScorer(*graph_, model_); });
  }

  PairMix mix(float popularity, const Context& context) const {
    return features(context).mix(link_weights_, popularity);
  }

  const PairFeatures& features(const Context& context) const {
    return *features_.get([&] {
      return std::make_shared<const PairFeatures>(
          model_.pair_features(*graph_, link_weights_.used(), tensors_.under(kSignals), context));
    });
  }

  GraphPtr graph_;
  Tensors tensors_;
  KeelModel model_;
  PairWeights link_weights_;
  std::span<const float> attribute_mix_;
  std::span<const float> label_mix_;
  Lazy<AttributeScorer> attribute_scorer_;
  Lazy<std::shared_ptr<const PairFeatures>> features_;
  Lazy<KeelMessages> messages_;
  Lazy<LinkAudit> audit_;
};

}  // namespace

std::unique_ptr<FittedPredictor> open_keel(GraphPtr graph, Tensors model) {
  return open_keel_with(pair_view(graph), std::move(model), nullptr);
}

std::unique_ptr<FittedPredictor> open_keel_with(GraphPtr graph, Tensors model,
                                                std::shared_ptr<const PairFeatures> features) {
  auto predictor = std::make_unique<KeelPredictor>(std::move(graph), std::move(model));
  if (features) predictor->adopt(std::move(features));
  return predictor;
}

}  // namespace graphkeel
