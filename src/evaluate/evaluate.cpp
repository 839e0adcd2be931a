#include "graphkeel/evaluate.hpp"

#include <algorithm>

#include "analysis/metrics.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "evaluate/trial.hpp"
#include "io/read_graph.hpp"
#include "methods/method.hpp"
#include "methods/untrained.hpp"
#include "model/fitting.hpp"

namespace graphkeel {
namespace {

using TrialMaker = Trial (*)(const GraphData&, const TrialSpec&);
const std::map<std::string, TrialMaker> kTrialOfTask = {
    {"links", link_trial},   {"audit", link_trial},           {"new-nodes", new_node_trial},
    {"labels", label_trial}, {"attributes", attribute_trial}, {"clusters", cluster_trial}};
const std::map<std::string, PairDraw> kNoiseKinds = {{"uniform", PairDraw::uniform},
                                                     {"hubs", PairDraw::hubs},
                                                     {"two-hop", PairDraw::two_hop},
                                                     {"spammer", PairDraw::spammer}};
constexpr double kUsualAuditNoise = 0.5;

template <class Value>
std::vector<std::string> keys_of(const std::map<std::string, Value>& map) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : map) keys.push_back(key);
  return keys;
}

/// The distinct items of a list option, each checked against `spec`.
template <class T>
std::vector<T> checked_list(const std::string& list, const OptionSpec& spec) {
  std::vector<T> items;
  for (const std::string& text : split_list(list)) {
    const T item = std::get<T>(checked(text, spec));
    if (std::ranges::count(items, item) == 0) items.push_back(item);
  }
  return items;
}

/// The settings for every method and dimension that `options` lists.
std::vector<Settings> fits_listed(Options options) {
  const Settings usual = fit_settings({});
  const auto list = [&](const std::string& name) {
    const auto items =
        split_list(to_text(options.contains(name) ? options[name] : usual.values().at(name)));
    if (items.empty()) fail<UsageError>("--{} is empty.", name);
    return items;
  };
  const std::vector<std::string> dims = list("dim");
  std::vector<Settings> fits;
  for (const std::string& method : list("method")) {
    for (const std::string& dim : dims) {
      options["method"] = method;
      options["dim"] = dim;
      fits.push_back(fit_settings(options));
    }
  }
  return fits;
}

/// Tasks that one fit serves, at one level of noise.
struct Batch {
  TrialMaker make;
  double noise;
  std::vector<std::string> tasks;
};

std::vector<Batch> batches_listed(const Settings& settings) {
  const auto tasks = checked_list<std::string>(
      settings.text("task"), {.name = "task", .fallback = "", .choices = keys_of(kTrialOfTask)});
  const auto given = checked_list<double>(settings.text("noise"), {"noise", 0.0, "", 0, 100});
  if (tasks.empty()) fail<UsageError>("--task is empty.");
  std::vector<Batch> batches;
  for (const std::string& task : tasks) {
    std::vector<double> levels =
        given.empty() ? std::vector{task == "audit" ? kUsualAuditNoise : 0} : given;
    if (task == "audit") std::erase(levels, 0);
    if (levels.empty())
      fail<UsageError>("The audit task looks for false links, so --noise must be above 0.");
    for (double noise : levels) {
      const TrialMaker make = kTrialOfTask.at(task);
      auto batch = std::ranges::find_if(
          batches, [&](const Batch& b) { return b.make == make && b.noise == noise; });
      if (batch == batches.end()) batch = batches.insert(batch, {make, noise, {}});
      batch->tasks.push_back(task);
    }
  }
  return batches;
}

/// Adds a run to the score of each metric. `kind` says whose they are.
void add_runs(Evaluation& evaluation, Score kind, const Metrics& metrics) {
  const auto key = [](const Score& s) {
    return std::tie(s.task, s.noise, s.method, s.dim, s.metric);
  };
  for (const auto& [metric, value] : metrics) {
    kind.metric = metric;
    auto score = std::ranges::find(evaluation.scores, key(kind), key);
    if (score == evaluation.scores.end()) score = evaluation.scores.insert(score, kind);
    score->runs.push_back(value);
    const MeanAndError summary = mean_and_error(score->runs);
    score->mean = summary.mean;
    score->standard_error = summary.standard_error;
  }
}

void run_trial(const Trial& trial, const Batch& batch, const std::vector<Settings>& fits,
               Index seed, const Context& context, Evaluation& evaluation) {
  const auto judge = [&](const Predictor& predictor, Score kind) {
    for (const std::string& task : batch.tasks) {
      kind.task = task;
      kind.noise = batch.noise;
      add_runs(evaluation, kind, trial.judges.at(task)(predictor, context));
    }
  };
  GraphPtr seen;
  for (const Settings& fit : fits) {
    Options options = fit.values();
    options["seed"] = seed;
    ModelData model = fit_model(trial.training, fit_settings(options),
                                {.reserve = trial.reserve, .record = false}, context);
    if (trial.grown) model = with_more_nodes(model, trial.grown, context);
    judge(*model.predictor, {.method = model.method, .dim = fit.integer("dim")});
    seen = model.graph;
  }

  for (const Baseline& baseline : untrained_baselines(seen))
    judge(*baseline.predictor, {.method = baseline.name, .baseline = true});
}

}  // namespace

const OptionSpecs& evaluate_options() {
  static const OptionSpecs specs = {
      {"task", "links", "A list of: " + join(keys_of(kTrialOfTask))},
      {"seeds", 5, "How many splits to average, counting up from --seed", 1, 10000},
      {"noise", "",
       "A list of false links to add for each true one; by default none, and 0.5 for audit"},
      {.name = "noise-kind",
       .fallback = "uniform",
       .help = "How false links are drawn",
       .choices = keys_of(kNoiseKinds)},
      {"test-links", "", "A file of links to test on, in place of a random share"},
      {"test-share", 0.1, "The share of links, attribute entries or nodes to test on", 0.001, 0.9},
      {"label-share", 0.1, "The share of labels to train on, when there is no split", 0.001, 0.95},
      {.name = "protocol",
       .fallback = "held-out",
       .help = "held-out never lets training see test data",
       .choices = {"held-out"}},
  };
  return specs;
}

Evaluation evaluate(const Graph& graph, const Options& options, const Monitor& monitor) {
  Options rest = options;
  const Settings settings(take_options(rest, evaluate_options()), evaluate_options());
  const std::vector<Settings> fits = fits_listed(rest);
  const std::vector<Batch> batches = batches_listed(settings);
  const Context context(static_cast<int>(fits[0].integer("threads")), monitor);
  const GraphData& data = *GraphAccess::data(graph);
  for (const Settings& fit : fits) find_method(fit.text("method")).check(data);

  TrialSpec spec{.noise_kind = kNoiseKinds.at(settings.text("noise-kind")),
                 .test_share = settings.number("test-share"),
                 .label_share = settings.number("label-share")};
  if (const std::filesystem::path file = settings.text("test-links"); !file.empty())
    spec.test_links = read_pairs(file, data, NameKind::node);

  Evaluation evaluation;
  for (const Batch& batch :
       batches) {  // before any training, so that a task that cannot run says so at once
    const std::string note = fmt::format("{}: {}", join(batch.tasks), batch.make(data, spec).note);
    if (std::ranges::count(evaluation.notes, note) == 0) evaluation.notes.push_back(note);
  }
  const Stopwatch clock;
  const Index seeds = settings.integer("seeds");
  Progress progress{"evaluating", 0, seeds * std::ssize(batches)};
  context.report(progress);
  for (const Batch& batch : batches) {
    for (Index k = 0; k < seeds; ++k) {
      spec.seed = fits[0].integer("seed") + k;
      spec.noise = batch.noise;
      run_trial(batch.make(data, spec), batch, fits, static_cast<Index>(spec.seed), context.quiet(),
                evaluation);
      ++progress.done;
      progress.seconds = clock.seconds();
      context.report(progress);
    }
  }
  std::ranges::stable_sort(evaluation.scores, {},
                           [](const Score& s) { return std::tie(s.task, s.noise); });
  return evaluation;
}

}  // namespace graphkeel
