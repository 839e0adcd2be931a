#include "embed/fastrp/fastrp.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "embed/common/pair_head.hpp"
#include "embed/common/probed_learner.hpp"
#include "embed/common/truths.hpp"
#include "embed/fastrp/projection.hpp"

namespace graphkeel {
namespace {

OptionSpecs fastrp_options() {
  return {{"hop-weights", "0,1,1,1,1", "What the means over 1, 2, 3, ... links count for"},
          {"degree-power", -0.75, "A node's random vector is scaled by its degree to this power",
           -2, 2}};
}

Array<float> hop_weights(const Settings& settings) {
  constexpr std::size_t kMaxHops = 16;
  Array<float> weights;
  for (const std::string& text : split_list(settings.text("hop-weights"))) {
    const OptionSpec each{"hop-weights", 0.0, "", 0, 1e6};
    weights.push_back(static_cast<float>(std::get<double>(checked(text, each))));
  }
  if (weights.size() > kMaxHops || std::ranges::count(weights, 0) == std::ssize(weights))
    fail<UsageError>("--hop-weights takes up to {} numbers, of which one must be above 0.",
                     kMaxHops);
  return weights;
}

/// Only their ratios count, so the largest becomes 1, and no sum or power overflows.
Csr scaled_links(const GraphData& graph, float largest) {
  Csr links = adjacency(graph, graph.links.weights);
  for (float& value : links.values) value = std::max(value / largest, 1e-9F);
  return links;
}

/// Its one epoch computes the vectors. They are computed again once the held-back links are back.
class FastRpLearner final : public ProbedLearner {
 public:
  FastRpLearner(GraphPtr graph, const Settings& settings, const Resources& resources)
      : ProbedLearner(std::move(graph), settings, resources, {}),
        projection_{seed_, settings.integer("dim"), settings.real("degree-power"),
                    hop_weights(settings)},
        largest_weight_(graph_->links.weights.empty() ? 1
                                                      : std::ranges::max(graph_->links.weights)) {}

  Schedule schedule() const override { return {.epochs = 1}; }

  void use(GraphPtr graph) override {
    if (graph != graph_) vectors_ = {};
    graph_ = std::move(graph);
  }

  void start_from(const GraphData& /*old_graph*/, const Tensors& /*old_model*/) override {}

  Scores run_epoch(Index /*epoch*/) override {
    if (vectors_.rows() == 0) vectors_ = embed();
    return {};
  }

  Tensors state() const override { return {}; }
  void restore(const Tensors& /*state*/) override {}

 private:
  Matrix embed() override {
    if (vectors_.rows() > 0) return std::exchange(vectors_, {});
    return projection_.of(scaled_links(*graph_, largest_weight_), backend_);
  }

  /// A link scores the cosine of its ends.
  Tensors extras() override {
    Tensors tensors = projection_.tensors();
    tensors.set("largest_weight", Array{largest_weight_});
    PairHead cosine(projection_.dim);
    std::ranges::fill(cosine.weights, 10);
    tensors.merge(cosine.tensors(), "link_head/");
    return tensors;
  }

  Projection projection_;
  float largest_weight_;
  Matrix vectors_;
};

Traits fastrp_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  hop_weights(settings);
  return {.bytes = 12 * settings.integer("dim") * graph.size() + 40 * graph.link_count(),
          .runs_on_ranks = false};
}

/// New nodes hear the trained ones, which do not hear them.
Matrix encode_fastrp_new_nodes(const NewNodeBatch& added) {
  Csr links = first_columns(
      scaled_links(added.grown, added.model.span<float>("largest_weight", 1)[0]), added.trained);
  links.cols = links.rows();
  const Matrix all = Projection::from(added.model).of(links, *make_cpu_backend(added.context));
  return Matrix(all.view().slice(added.first, all.rows() - added.first));
}

}  // namespace

Method fastrp_method() {
  Method method{"fastrp",
                fastrp_options,
                refuse_negative_weights,
                fastrp_traits,
                make_learner<FastRpLearner>,
                open_with<encode_fastrp_new_nodes>};
  method.validates = false;
  return method;
}

}  // namespace graphkeel
