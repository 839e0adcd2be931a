#include <algorithm>

#include "core/errors.hpp"
#include "methods/keel/attribute_scorer.hpp"
#include "methods/keel/keel.hpp"
#include "methods/keel/label_views.hpp"
#include "methods/keel/network.hpp"
#include "methods/keel/pair_scorer.hpp"
#include "nn/adam.hpp"

namespace graphkeel {
namespace {

/// For each of `names`, its number among `old`, or kNone.
std::vector<Id> matches(const Names& names, const Names& old) {
  std::vector<Id> found(names.size());
  for (Id id = 0; id < names.size(); ++id) found[id] = old.find(names[id]);
  return found;
}

class KeelLearner final : public Learner {
 public:
  KeelLearner(GraphPtr graph, const Settings& settings, Backend& backend, Context context)
      : backend_(backend),
        context_(std::move(context)),
        recipe_(settings),
        graph_(std::move(graph)),
        inputs_(*graph_),
        parameters_(backend, keel_blocks(*graph_, inputs_, recipe_), recipe_.seed),
        adam_(backend, parameters_, recipe_.averaged_epochs),
        network_(std::make_unique<Network>(backend, parameters_, recipe_, *graph_, inputs_)) {
    fitted_.set("pair_weights", usual_pair_weights());
    fitted_.set("attribute_mix", usual_attribute_mix());
    fitted_.set("label_mix", usual_label_mix());
  }

  void use(GraphPtr graph) override {
    const Tensors before = network_->link_state();
    Tensors after;
    for (const auto& [name, tensor] : before.all()) {
      after.set(name, carry_over(graph_->links, before.span<float>(name), graph->links,
                                 name == "trust" ? 1 : 0));
    }
    network_.reset();  // first, so that two are never in memory
    graph_ = std::move(graph);
    network_ = std::make_unique<Network>(backend_, parameters_, recipe_, *graph_, inputs_);
    network_->set_link_state(after);
    network_->set_guesses(guesses_);
  }

  void start_from(const GraphData& old_graph, const Tensors& old_model) override {
    const ConstView old_mix = old_model.matrix("hop_mix");
    if (old_mix.rows != recipe_.hops + 1 || old_mix.cols != recipe_.dim) {
      fail<UsageError>("The model to start from has --dim {} and --hops {}; pass the same.",
                       old_mix.cols, old_mix.rows - 1);
    }
    const std::vector<Id> attributes =
        matches(graph_->attributes.names, old_graph.attributes.names);
    const std::vector<Id> labels = matches(graph_->labels.names, old_graph.labels.names);
    const Csr old_table = KeelInputs(old_model, old_graph).table_inputs(old_graph.size());
    std::vector<Id> table;
    for (Id node : inputs_.table) {
      const Id old = old_graph.nodes.find(graph_->nodes[node]);
      table.push_back(old != kNone && old_table.count(old) > 0 ? old_table.row(old)[0] : kNone);
    }
    const std::vector<Id> first = {0};
    const std::vector<Id> dims = all_ids(recipe_.dim);
    const auto copy = [&](const char* name, const std::vector<Id>& rows,
                          const std::vector<Id>& cols) {
      parameters_.assign(name, old_model.matrix(name), rows, cols);
    };
    copy("attribute_vectors", attributes, dims);
    copy("node_table", table, dims);
    copy("hop_mix", all_ids(old_mix.rows), dims);
    copy("popularity_direction", first, dims);
    copy("link_scale", first, first);
    copy("link_bias", first, first);
    copy("attribute_head", attributes, dims);
    copy("attribute_bias", first, attributes);
    copy("label_head", labels, dims);
    copy("label_bias", first, labels);
    copy("own_label_head", attributes, labels);
  }

  Scores run_epoch(Index epoch) override {
    epoch_ = epoch;
    Scores losses = network_->add_gradient(epoch);
    adam_.step(recipe_.rate);
    return losses;
  }

  std::unique_ptr<Predictor> review(const Holdback& held) override {
    // Without "pair_weights", the embedding alone scores links, which costs nothing to set up.
    Tensors tensors = model();
    tensors.erase("pair_weights");
    if (graph_->labels.count() > 0) {
      const LabelViews views(*graph_, KeelModel(tensors, *graph_), context_);
      calibrate_labels(views, held.labels);
      tensors.set("label_mix", fitted_.vector<float>("label_mix"));
      if (epoch_ >= recipe_.warm_up && !graph_->labels.multi) {
        guess(views.probabilities(fitted_.span<float>("label_mix"), context_));
      }
    }
    return open_keel(graph_, std::move(tensors));
  }

  std::unique_ptr<Predictor> tune(const Holdback& held) override {
    Tensors tensors = model();

    const KeelModel now(tensors, *graph_);
    if (!held.attributes.empty())
      fitted_.set("attribute_mix",
                  AttributeScorer(*graph_, now).fit_mix(held.attributes, context_));
    PairFeatures features = now.pair_features(*graph_, context_);
    if (!held.links.empty()) {
      fitted_.set("pair_weights",
                  fit_pair_weights(*graph_, features, held.links.ones, recipe_.seed, context_));
    }
    tensors.merge(fitted_);
    return open_keel_with(graph_, tensors, std::move(features));
  }

  Tensors model() override {
    Tensors tensors = network_->embed(adam_.average());
    tensors.merge(parameters_.tensors(adam_.average()));
    tensors.merge(inputs_.tensors());
    tensors.merge(fitted_);
    const Tensors links = network_->link_state();
    std::vector<float> running = links.vector<float>("score_sum");
    std::ranges::transform(running, links.span<float>("score_mass"), running.begin(),
                           [](float sum, float mass) { return mass > 0 ? sum / mass : 0; });
    tensors.set("running_score", std::move(running));
    tensors.set("trust", links.all().at("trust"));
    tensors.set("trained_nodes", std::vector{graph_->size()});
    return tensors;
  }

  Tensors state() const override {
    Tensors state;
    state.merge(adam_.state(), "adam/");
    state.merge(network_->link_state(), "links/");
    state.merge(fitted_, "fitted/");
    state.set("guesses", guesses_);
    state.set("confidence", std::vector{confidence_});
    return state;
  }

  void restore(const Tensors& state) override {
    adam_.restore(state.under("adam/"));
    network_->set_link_state(state.under("links/"));
    fitted_ = state.under("fitted/");
    confidence_ = state.span<float>("confidence", 1)[0];
    guesses_ = state.vector<Id>("guesses", graph_->size());
    network_->set_guesses(guesses_);
  }

 private:
  /// Once no label is held back, training goes on making the heads surer faster than it makes them
  /// right, so their confidence is kept where the held-back labels left it.
  void calibrate_labels(const LabelViews& views, const HeldLabels& held) {
    if (!held.nodes.empty()) {
      const std::vector<float> mix = views.fit_mix(held);
      confidence_ = views.confidence(mix);
      fitted_.set("label_mix", mix);
    } else if (confidence_ > 0) {
      fitted_.set("label_mix", views.tempered(fitted_.span<float>("label_mix"), confidence_));
    }
  }

  /// Self-training: confident answers become targets.
  void guess(ConstView probabilities) {
    for (Id node = 0; node < graph_->size(); ++node) {
      const float* row = probabilities.row(node);
      const float* best = std::max_element(row, row + probabilities.cols);
      guesses_[node] = *best > recipe_.confident ? static_cast<Id>(best - row) : kNone;
    }
    network_->set_guesses(guesses_);
  }

  Backend& backend_;
  Context context_;
  Recipe recipe_;
  GraphPtr graph_;
  KeelInputs inputs_;
  Parameters parameters_;
  Adam adam_;
  std::unique_ptr<Network> network_;
  Tensors fitted_;  // the few weights that are fitted to held-back data
  std::vector<Id> guesses_ = std::vector<Id>(graph_->size(), kNone);
  float confidence_ = 0;
  Index epoch_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_keel_learner(GraphPtr graph, const Settings& settings,
                                           Backend& backend, const Context& context) {
  return std::make_unique<KeelLearner>(std::move(graph), settings, backend, context);
}

}  // namespace graphkeel
