#include "embed/common/probed_predictor.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/lazy.hpp"
#include "device/backend.hpp"
#include "embed/common/probes.hpp"
#include "learn/nn/target_objective.hpp"

namespace graphkeel {
namespace {

Tensors head_tensors(LinearHead head) {
  Tensors saved;
  saved.set("weights", std::move(head.weights));
  saved.set("bias", std::move(head.bias));
  return saved;
}

/// The graph, with a copy of each of `nodes` after its own. A copy has attributes, but no link and
/// no label.
GraphData with_cold_copies(const GraphData& graph, std::span<const Id> nodes) {
  GraphData grown = graph;
  Array<Id> original = all_ids(graph.size());
  for (Id node : nodes) {
    std::string name(graph.nodes[node]);
    while (grown.nodes.find(name) != kNone) name += '\'';
    grown.nodes.add(name);
    original.push_back(node);
  }
  grown.attributes = graph.attributes.rows_at(original);
  grown.labels.of_node.offsets.resize(grown.size() + 1, grown.labels.of_node.size());
  if (!graph.split.empty()) grown.split.resize(grown.size());
  if (!graph.node_type.empty()) grown.node_type = picked(graph.node_type, original);
  return grown;
}

class ProbedPredictor final : public FittedPredictor {
 public:
  ProbedPredictor(GraphPtr graph, Tensors tensors, NewNodeEncoder encoder)
      : graph_(std::move(graph)),
        tensors_(std::move(tensors)),
        encoder_(encoder),
        embeddings_(tensors_.matrix("embeddings", graph_->size())),
        coding_(tensors_.under("attribute_coding/"), graph_->attributes.count()),
        trained_(tensors_.span<Id>("trained_nodes", 1)[0]) {
    if (trained_ < 1 || trained_ > graph_->size())
      fail("The tensor 'trained_nodes' is out of range.");
    if (embeddings_.cols == 0) fail("The tensor 'embeddings' has no columns.");
  }

  const GraphView& graph() const override { return *graph_; }
  ConstView embeddings() const override { return embeddings_; }

  Array<float> link_scores(std::span<const Pair> pairs, float popularity,
                           const Context& context) const override {
    return link_head(context).scores(embeddings_, pairs, shifts(popularity, context), context);
  }

  void link_rows(std::span<const Id> sources, float popularity, View scores,
                 const Context& context) const override {
    link_head(context).score_rows(embeddings_, sources, shifts(popularity, context), scores,
                                  context);
  }

  FactorisedScore link_factors(float popularity, const Context& context) const override {
    return link_head(context).factors(embeddings_, shifts(popularity, context));
  }

  /// p(weight | pair) is in proportion to p(weight) e^(factor score).
  std::optional<WeightGuesses> link_weights(std::span<const Pair> pairs,
                                            const Context& context) const override {
    if (!tensors_.has("weight_levels/values")) return {};
    const auto values = tensors_.span<float>("weight_levels/values");
    const auto shares = tensors_.span<float>("weight_levels/shares", std::ssize(values));
    const auto factors = tensors_.span<float>("weight_levels/factors", std::ssize(values));
    if (values.empty()) fail("The tensor 'weight_levels/values' is empty.");
    const PairHead head(tensors_.under("weight_head/"), embeddings_.cols);
    WeightGuesses guesses;
    Array<double> logits(values.size());
    for (float score :
         head.scores(embeddings_, pairs, head.shifts(embeddings_, 1, context), context)) {
      for (std::size_t v = 0; v < values.size(); ++v)
        logits[v] = std::log(shares[v]) + factors[v] * score;
      const auto top = std::ranges::max_element(logits);
      double total = 0;
      double weighted = 0;
      for (std::size_t v = 0; v < values.size(); ++v) {
        total += std::exp(logits[v] - *top);
        weighted += std::exp(logits[v] - *top) * values[v];
      }
      guesses.likeliest.push_back(values[top - logits.begin()]);
      guesses.expected.push_back(static_cast<float>(weighted / total));
    }
    return guesses;
  }

  Array<float> attribute_scores(std::span<const Pair> cells,
                                const Context& context) const override {
    const auto [weights, bias] = checked(attribute_head(context), graph_->attributes.count());
    Array<float> scores = pair_products(cells, embeddings_, weights, context);
    for (std::size_t c = 0; c < cells.size(); ++c)
      scores[c] = in_own_units(cells[c].second, scores[c] + bias(0, cells[c].second));
    return scores;
  }

  void attribute_rows(std::span<const Id> nodes, View scores,
                      const Context& context) const override {
    const auto [weights, bias] = checked(attribute_head(context), graph_->attributes.count());
    const Matrix logits = logits_of(gather_rows(embeddings_, nodes), weights, bias, context);
    context.for_each(scores.rows, 16, [&](Index i) {
      for (Id j = 0; j < scores.cols; ++j) scores(i, j) = in_own_units(j, logits(i, j));
    });
  }

  Matrix label_probabilities(const Context& context) const override {
    return labels_of(embeddings_, context);
  }

  Matrix cold_label_probabilities(std::span<const Id> nodes,
                                  const Context& context) const override {
    if (encoder_ == nullptr) return {};
    const GraphData grown = with_cold_copies(*graph_, nodes);
    try {
      return labels_of(encoder_({grown, tensors_, coding_, trained_, graph_->size(), context}),
                       context);
    } catch (const UsageError&) {
      return {};  // the method takes no new nodes
    }
  }

  Tensors with_new_nodes(const GraphData& grown, const Context& context) const override {
    const Matrix added = encoder_({grown, tensors_, coding_, trained_, graph_->size(), context});
    if (added.cols() != embeddings_.cols)
      fail("The model's parameters do not match its embeddings.");
    Matrix all(grown.size(), embeddings_.cols);
    std::copy_n(added.row(0), added.view().size(),
                std::copy_n(embeddings_.data, embeddings_.size(), all.row(0)));
    Tensors extended = tensors_;
    extended.set("embeddings", std::move(all));
    extended.merge(link_head(context).tensors(), "link_head/");
    return extended;
  }

  Tensors probes(const Context& context) const override {
    Tensors all;
    all.merge(link_head(context).tensors(), "link_head/");
    all.merge(attribute_head(context), "attribute_head/");
    all.merge(label_head(context), "label_head/");
    return all;
  }

 private:
  Matrix labels_of(ConstView vectors, const Context& context) const {
    const auto [weights, bias] = checked(label_head(context), graph_->labels.count());
    Matrix logits = logits_of(vectors, weights, bias, context);
    objective_for(graph_->labels).to_predictions(logits, context);
    return logits;
  }

  float in_own_units(Id attribute, float logit) const {
    return graph_->attributes.is_numeric(attribute) ? coding_.in_own_units(attribute, logit)
                                                    : logit;
  }

  std::pair<ConstView, ConstView> checked(const Tensors& head, Index targets) const {
    return {head.matrix("weights", targets, embeddings_.cols), head.matrix("bias", 1, targets)};
  }

  const PairHead& link_head(const Context& context) const {
    return link_head_.get([&] {
      if (!tensors_.has("link_head/bias")) return probe_links(*graph_, embeddings_, context);
      return PairHead(tensors_.under("link_head/"), embeddings_.cols);
    });
  }

  Array<float> shifts(float popularity, const Context& context) const {
    const auto find = [&] { return link_head(context).shifts(embeddings_, popularity, context); };
    return popularity == 1 ? default_shifts_.get(find) : find();
  }

  const Tensors& attribute_head(const Context& context) const {
    return attribute_head_.get([&] {
      if (tensors_.has("attribute_head/bias")) return tensors_.under("attribute_head/");
      return head_tensors(probe_attributes(graph_->attributes, coding_, embeddings_, context));
    });
  }

  const Tensors& label_head(const Context& context) const {
    constexpr float kRidge = 20;  // labels are usually few
    return label_head_.get([&] {
      if (tensors_.has("label_head/bias")) return tensors_.under("label_head/");
      return head_tensors(
          probe_labels(graph_->labels, all_ids(trained_), embeddings_, kRidge, context));
    });
  }

  GraphPtr graph_;
  Tensors tensors_;
  NewNodeEncoder encoder_;
  ConstView embeddings_;
  AttributeCoding coding_;
  Id trained_;
  Lazy<PairHead> link_head_;
  Lazy<Array<float>> default_shifts_;
  Lazy<Tensors> attribute_head_;
  Lazy<Tensors> label_head_;
};

}  // namespace

void NewNodeBatch::forget_unknown(View vectors, const std::function<bool(Id)>& known) const {
  for (Id i = 0; i < vectors.rows; ++i) {
    if (!known(first + i)) std::fill_n(vectors.row(i), vectors.cols, 0.0F);
  }
}

std::unique_ptr<FittedPredictor> open_probed(GraphPtr graph, Tensors model,
                                             NewNodeEncoder encoder) {
  return std::make_unique<ProbedPredictor>(std::move(graph), std::move(model), encoder);
}

Tensors probed_tensors(Matrix embeddings, const AttributeCoding& coding) {
  Tensors tensors;
  tensors.set("trained_nodes", Array{static_cast<Id>(embeddings.rows())});
  tensors.set("embeddings", std::move(embeddings));
  tensors.merge(coding.tensors(), "attribute_coding/");
  return tensors;
}

}  // namespace graphkeel
