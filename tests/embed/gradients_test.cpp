// The gradient of every model but keel.
#include "support/gradients.hpp"

#include "embed/can/can.hpp"
#include "embed/dane/dane.hpp"
#include "embed/jame/jame_network.hpp"
#include "embed/rrge/linear_learner.hpp"
#include "embed/rrge/network_learner.hpp"
#include "embed/walks/skip_gram.hpp"
#include "model/fitting.hpp"

namespace graphkeel {
namespace {

constexpr double kKinkedShare = 0.03;  // a step may cross the corner of a ReLU

class Gradient : public testing::Test {
 protected:
  template <class Kind, class... More>
  Kind learner(GraphData graph, Options options, More... more) {
    options.insert({"dim", 6});
    return Kind(view_of(std::move(graph)), fit_settings(options),
                {*cpu, single_process(), Context(1)}, more...);
  }

  /// The sum of the losses that `add` leaves in an array.
  static double sum_of(const std::function<void(float*)>& add) {
    float losses[3] = {};
    add(losses);
    return double{losses[0]} + losses[1] + losses[2];
  }

  std::unique_ptr<Backend> cpu = make_cpu_backend(Context(1));
};

const Options kPairLosses[] = {{{"method", "rrge"}, {"gamma", 2.0}},
                               {{"method", "rrge"}, {"second-sum", "permuted"}},
                               {{"method", "beta-ge"}},
                               {{"method", "ml-ge"}},
                               {{"method", "sips"}}};

TEST_F(Gradient, LinearEncoderOnAllPairsAndOnASample) {
  for (Options options : kPairLosses) {
    for (Id max_exact : {3000, 0}) {
      SCOPED_TRACE(to_text(options["method"]) + std::to_string(max_exact));
      options.insert({{"encoder", "linear"}, {"ridge", 0.01}});
      auto model = learner<LinearLearner>(tiny_mixed_graph(), options, max_exact);
      Parameters& parameters = model.parameters();
      shake(parameters, 0.1F);
      parameters.value("alpha")(0, 0) = 0.5F;
      expect_gradient_matches(
          parameters,
          [&] {
            Array<float> gradient(parameters.values().size());
            const double loss = model.loss_at(parameters.values().download(), gradient);
            parameters.gradients().upload(gradient);
            return loss;
          },
          to_text(options["method"]) == "rrge" ? Texts() : Texts{"weight_centre"});
    }
  }
}

TEST_F(Gradient, NetworkEncoder) {
  for (Options options : kPairLosses) {
    for (const GraphData& graph : {tiny_mixed_graph(), tiny_two_sided_graph()}) {
      const std::string method = to_text(options["method"]);
      SCOPED_TRACE(method + std::to_string(graph.bipartite()));
      options.insert({{"width", 9}, {"batch", 16}});
      auto model = learner<NetworkLearner>(graph, options);
      shake(model.parameters(), 0.2F);
      Texts unused = {"weight_centre", "alpha"};
      unused.resize(
          method == "rrge" && !graph.links.weights.empty() ? 0 : (method.ends_with("-ge") ? 1 : 2));
      expect_gradient_matches(
          model.parameters(),
          [&] { return sum_of([&](float* losses) { model.add_gradient(3, losses); }); }, unused,
          kKinkedShare);
    }
  }
}

TEST_F(Gradient, Jame) {
  // Its hub has so many links that the GCN samples them. It has no other encoder, in which a step
  // on all the hub's rows at once would not be small.
  GraphData with_hub =
      planted_graph(
          {.nodes = 300, .links = 400, .communities = 2, .attributes = 0, .label_share = 0})
          .graph;
  Array<Pair> links = with_hub.links.ends.copy();
  std::erase_if(links, [](Pair link) { return link.first == 0; });
  for (Id node = 299; node > 0; --node) links.insert(links.begin(), {0, node});
  with_hub.links = {links};
  for (const GraphData& graph : {with_hub, tiny_mixed_graph(), tiny_two_sided_graph()}) {
    const Settings settings = fit_settings({{"method", "jame"},
                                            {"dim", 5},
                                            {"hidden", 7},
                                            {"batch", 12},
                                            {"read-attributes", graph.labels.multi}});
    Parameters parameters(*cpu, jame_blocks(graph, settings), 0);
    shake(parameters, 0.9F);
    TaskWeights weights(*cpu, {"links", "attributes", "labels"}, settings, 1);
    for (Index task = 0; task < 3; ++task) *weights.loss(task) = 1;
    weights.update();  // now none is 1
    JameNetwork network(*cpu, parameters, weights, graph, AttributeCoding(graph.attributes),
                        settings);
    network.set_order(all_ids(graph.size()));
    expect_gradient_matches(
        parameters,
        [&] {
          network.add_gradient({0, 12}, {0, 12}, {});
          double sum = 0;
          for (Index task = 0; task < 3; ++task)
            sum += *weights.weight(task) * std::exchange(*weights.loss(task), 0);
          return sum;
        },
        {}, kKinkedShare);
  }
}

TEST_F(Gradient, Can) {
  auto model = learner<CanLearner>(tiny_mixed_graph(), {{"method", "can"}, {"hidden", 7}});
  expect_gradient_matches(
      model.parameters(),
      [&] { return sum_of([&](float* losses) { model.add_gradient({}, losses); }); }, {},
      kKinkedShare);
}

TEST_F(Gradient, DaneAndItsPretraining) {
  auto model = learner<DaneLearner>(tiny_graph(), {{"method", "dane"},
                                                   {"hidden", 7},
                                                   {"walk-length", 3},
                                                   {"reconstruction-weight", 0.2},
                                                   {"proximity-weight", 2.0},
                                                   {"agreement-weight", 1.0}});
  model.start_epoch(1);
  Parameters& parameters = model.parameters();
  expect_gradient_matches(
      parameters,
      [&] { return sum_of([&](float* losses) {
              model.add_gradient({0, 20}, losses);
            }); }, {},
      kKinkedShare);

  std::vector<Block> blocks;
  Tower::add_blocks(blocks, "", 30, Axis::units, 7, 3);
  Parameters own(*cpu, blocks, 0);
  shake(own, 0.1F);
  Tower tower(*cpu, own, "", *tiny_graph().attributes.values, Activation::sigmoid, 16);
  const Array<Id> nodes = all_ids(16);
  expect_gradient_matches(
      own,
      [&] {
        return sum_of([&](float* loss) {
          tower.denoise(true, nodes.data(), 16, {0, 16}, {}, loss);
        });
      },
      {"1", "1_bias", "2", "2_bias"}, kKinkedShare);
}

TEST_F(Gradient, SkipGramUnderEachMapping) {
  std::vector<Options> all = {{{"method", "node2vec"}, {"p", 2.0}, {"q", 0.5}}};
  for (const std::string& mapping : mapping_names())
    all.push_back({{"method", "attri2vec"}, {"mapping", mapping}});
  for (Options& options : all) {
    options.insert({{"walk-length", 6}, {"window", 2}});
    auto model = learner<SkipGramLearner>(tiny_mixed_graph(), options);
    shake(model.parameters(), 0.4F);
    const Id starts[] = {tiny_graph().links.ends[0].first, tiny_graph().links.ends[50].second};
    expect_gradient_matches(
        model.parameters(),
        [&] { return sum_of([&](float* loss) { model.add_gradient(starts, 2, {}, loss); }); }, {},
        kKinkedShare);
  }
}

}  // namespace
}  // namespace graphkeel
