// What all methods promise, whatever their losses.
#include <cmath>
#include <future>

#include "embed/registry.hpp"
#include "model/fitting.hpp"
#include "support/emulated_gpu.hpp"
#include "support/gradients.hpp"

namespace graphkeel {
namespace {

class EveryMethod : public testing::TestWithParam<std::string> {
 protected:
  static std::string method() {
    if (GetParam() == "batches") return "keel";
    return GetParam() == "linear" ? "rrge" : GetParam();
  }

  /// Narrow and short, as far as the method has such options.
  static Options small(Options given = {}) {
    Options wished = {
        {"method", method()},   {"dim", 8},
        {"epochs", 3},          {"width", 16},
        {"hidden", 16},         {"steps", 8},
        {"walk-length", 8},     {"window", 2},
        {"pretrain-epochs", 1}, {"encoder", GetParam() == "linear" ? "linear" : "mlp"}};
    if (GetParam() == "batches") wished.insert({{"batches", 3}, {"free-vectors", "all"}});
    given.merge(wished);
    return take_options(given, fit_options(method()));
  }

  static GraphPtr shared(GraphData graph) { return view_of(std::move(graph)); }

  static Array<float> embeddings_in(const Tensors& model) {
    const ConstView vectors = model.matrix("embeddings");
    return {vectors.data, vectors.data + vectors.size()};
  }

  /// A state may share memory with its learner.
  static Tensors copy_of(const Tensors& state) {
    Tensors copy;
    for (auto [name, tensor] : state.all()) {
      const auto* first = static_cast<const char*>(tensor.data.get());
      const auto bytes = std::make_shared<Array<char>>(first, first + tensor.bytes());
      tensor.data = {bytes, bytes->data()};
      copy.set(name, tensor);
    }
    return copy;
  }

  /// One epoch on the CPU and a second on `device`, from a checkpoint, against both on the CPU.
  static void expect_same_as_on_the_cpu(Backend& device, float tolerance = 2e-3F) {
    const auto cpu = make_cpu_backend(Context(1));
    const Settings settings = fit_settings(small({{"weighting", "gradnorm"}, {"rate", 1e-3}}));
    const GraphPtr graph =
        shared(method() == "keel" ? with_dense_block(tiny_mixed_graph()) : tiny_mixed_graph());
    const auto here =
        find_method(method()).learner(graph, settings, {*cpu, single_process(), Context(1)});
    const auto there =
        find_method(method()).learner(graph, settings, {device, single_process(), Context(1)});
    if (GetParam() != "linear") here->run_epoch(1);  // L-BFGS magnifies rounding, so it has one
    there->restore(here->state());
    for (Learner* learner : {here.get(), there.get()}) {
      if (learner->schedule().preparation > 0) learner->prepare(2);
    }
    const Scores expected = here->run_epoch(2);
    for (const auto& [task, loss] : there->run_epoch(2))
      EXPECT_NEAR(loss, expected.at(task), 5e-3 * std::abs(loss)) << task;
    const Array<float> vectors = embeddings_in(there->model());
    if (GetParam() != "linear") {
      EXPECT_THAT(vectors,
                  testing::Pointwise(testing::FloatNear(tolerance), embeddings_in(here->model())));
    }
    // The same parameters differ by one pass's rounding, which is coarser under TF32 too.
    here->restore(there->state());
    EXPECT_THAT(vectors, testing::Pointwise(testing::FloatNear(tolerance / 20),
                                            embeddings_in(here->model())));
  }
};

TEST_P(EveryMethod, LearnsLinksAndLabels) {
  Options options = small({{"dim", 16},
                           {"epochs", method() == "jame" ? 25 : 0},
                           {"width", 64},
                           {"hidden", 48},
                           {"steps", 50},
                           {"walk-length", 30},
                           {"window", 4},
                           {"pretrain-epochs", 10}});
  if (method() == "jame" || method() == "dane") options["rate"] = 0.005;
  if (method() == "fastrp") options["dim"] = 64;      // few random numbers tell little
  if (method() == "beta-ge") options["rate"] = 5e-4;  // its default suits a far wider network
  options.insert({{"task", "links,labels"}, {"seeds", 1}, {"label-share", 0.5}});
  const Evaluation scores = evaluate(
      GraphAccess::wrap(
          planted_graph(
              {.nodes = 300, .links = 1800, .communities = 5, .attributes = 100, .label_share = 1})
              .graph),
      options);
  EXPECT_GT(mean_of(scores, "links", "auc", method()), 0.72);
  EXPECT_GT(mean_of(scores, "labels", "accuracy", method()), 0.8);
}

TEST_P(EveryMethod, GivesTheSameBytesAtAnyThreadCountAndAfterEveryResume) {
  const GraphPtr graph = shared(small_planted(150).graph);
  Options options = small();
  if (method() == "rrge") options["gamma"] = GetParam() == "linear" ? "1" : "auto";
  const Settings settings = fit_settings(options);
  std::vector<Tensors> checkpoints;
  FitPlan plan{.training = {.checkpoint = [&](const Tensors& state) {
                 checkpoints.push_back(copy_of(state));
               }}};
  const ModelData whole = fit_model(graph, settings, plan, Context(1));
  ASSERT_GE(checkpoints.size(), 3);
  for (const Tensors& state : checkpoints) {
    const ModelData resumed =
        fit_model(graph, settings, {.training = {.resume = &state}}, Context(3));
    EXPECT_EQ(embeddings_in(resumed.tensors), embeddings_in(whole.tensors));
    EXPECT_EQ(resumed.record, whole.record);
  }
}

TEST_P(EveryMethod, AnswersEveryQuestionAfterSavingAndStartsAnotherFit) {
  const Scratch scratch;
  const Graph graph = GraphAccess::wrap(with_dense_block(tiny_mixed_graph()));
  const Model fitted = fit_into(scratch / "first", graph, small());
  const Model model = load(scratch / "first");
  EXPECT_EQ(values_of(model.embeddings()), values_of(fitted.embeddings()));
  EXPECT_EQ(model.predict_links({.top = 5}).rows(), 5);
  EXPECT_EQ(model.predict_attributes({.per_node = 2}).rows(), 80);
  EXPECT_EQ(model.predict_labels({.top = 1}).rows(), 40);
  EXPECT_EQ(model.similar({.top = 3, .node = "1"}).rows(), 3);
  EXPECT_EQ(model.cluster(3).rows(), 40);
  if (method() != "keel") {
    EXPECT_THAT([&] { model.audit(); }, fails_with<UsageError>("--method keel"));
  }

  Options again = small();
  again["from"] = (scratch / "first").string();
  const Model second = fit_into(scratch / "second", graph, again);
  EXPECT_EQ(values_of(second.embeddings()) == values_of(model.embeddings()), method() == "fastrp");
}

TEST_P(EveryMethod, EmbedsNewNodesOrNamesAMethodThatCan) {
  const Scratch scratch;
  const Model model = fit(GraphAccess::wrap(tiny_graph()), small());
  const NewNodes added{
      scratch.write("x.csv", "node,attribute\nnew,word1\nnew,word4\nblank,unheard\n"),
      scratch.write("links.csv", "source,target\nnew,3\n")};
  if (method() == "node2vec") {
    EXPECT_THAT([&] { model.with_new_nodes(added); }, fails_with<UsageError>("--method keel"));
    return;
  }
  const Model grown = model.with_new_nodes(added);
  const Array<float> all = values_of(grown.embeddings());
  EXPECT_THAT(std::span(all).first(40 * 8),
              testing::ElementsAreArray(values_of(model.embeddings())));
  for (std::size_t node = 40; node < 42; ++node) {
    const bool zero = std::ranges::count(std::span(all).subspan(node * 8, 8), 0) == 8;
    EXPECT_EQ(zero, grown.nodes()[node] == "blank");
  }
  EXPECT_EQ(grown.predict_links({.top = 2, .node = "new"}).rows(), 2);
}

TEST_P(EveryMethod, CopesWithOneLinkAndWithTwoSides) {
  GraphData two_sides = tiny_two_sided_graph();
  two_sides.attributes = tiny_graph().attributes;
  GraphData pair =
      subgraph(tiny_graph(), {tiny_graph().links.ends[0].first, tiny_graph().links.ends[0].second});
  EXPECT_EQ(fit(GraphAccess::wrap(pair), small()).embeddings().rows, 2);
  const Table best = fit(GraphAccess::wrap(two_sides), small()).predict_links({.top = 20});
  for (const auto [a, b] : links_in(best, two_sides)) EXPECT_TRUE(two_sides.may_link(a, b));
}

TEST_P(EveryMethod, TrainsOnAnEmulatedGpuAsOnTheCpu) {
  if (method() == "lane") {
    EXPECT_THAT(
        [] {
          fit(GraphAccess::wrap(tiny_graph()), small({{"device", "cuda"}}));
        },
        fails_with<UsageError>("--device cpu"));
  } else {
    expect_same_as_on_the_cpu(*make_emulated_gpu(1));
  }
}

TEST_P(EveryMethod, TrainsOnCudaAsOnTheCpu) {
  for (const bool tf32 : {false, true}) {
    const auto gpu = real_gpu_or_null(tf32);
    if (!gpu || method() == "lane")
      GTEST_SKIP() << "There is no GPU, or the method has no use for one.";
    expect_same_as_on_the_cpu(*gpu, tf32 ? 2e-2F : 2e-3F);
  }
}

TEST_P(EveryMethod, TrainsOnCudaBesideAnotherThread) {
  if (!real_gpu_or_null(true) || method() == "lane")
    GTEST_SKIP() << "There is no GPU, or the method has no use for one.";
  const auto rows = [] {
    return fit(GraphAccess::wrap(tiny_graph()), small({{"device", "cuda"}, {"epochs", 30}}))
        .embeddings()
        .rows;
  };
  auto other = std::async(std::launch::async, rows);
  EXPECT_EQ(rows(), other.get());
}

Texts methods_and_their_variants() {
  Texts names = methods();
  names.insert(names.end(), {"linear", "batches"});
  return names;
}

INSTANTIATE_TEST_SUITE_P(All, EveryMethod, testing::ValuesIn(methods_and_their_variants()),
                         [](const auto& each) {
                           std::string name = each.param;
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace graphkeel
