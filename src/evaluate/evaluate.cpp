#include "graphkeel/evaluate.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "embed/common/probed_predictor.hpp"
#include "embed/registry.hpp"
#include "evaluate/eval_split.hpp"
#include "evaluate/rolling_backtest.hpp"
#include "ingest/graph/read_graph.hpp"
#include "labels/label_scores.hpp"
#include "learn/statistics/metrics.hpp"
#include "links/baselines/popularity.hpp"
#include "links/baselines/untrained.hpp"
#include "model/added_nodes.hpp"
#include "model/answers/label_answers.hpp"
#include "model/answers/query_sides.hpp"
#include "model/fitting.hpp"
#include "model/memory_budget.hpp"
#include "model/val_links.hpp"

namespace graphkeel {
namespace {

using SplitMaker = EvalSplit (*)(const GraphData&, const SplitSpec&);
const std::map<std::string, SplitMaker> kSplitOfTask = {
    {"links", link_split},   {"audit", link_split},           {"new-nodes", new_node_split},
    {"labels", label_split}, {"attributes", attribute_split}, {"clusters", cluster_split}};
const std::map<std::string, SplitMaker> kPublishedSplitOfTask = {
    {"links", published_link_split},
    {"new-nodes", published_new_node_split},
    {"labels", published_label_split},
    {"attributes", published_attribute_split},
    {"clusters", published_cluster_split}};
const std::map<std::string, PairDraw> kNoiseKinds = {{"uniform", PairDraw::uniform},
                                                     {"hubs", PairDraw::hubs},
                                                     {"two-hop", PairDraw::two_hop},
                                                     {"spammer", PairDraw::spammer}};
constexpr double kDefaultAuditNoise = 0.5;

template <class Value>
std::vector<std::string> keys_of(const std::map<std::string, Value>& map) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : map) keys.push_back(key);
  return keys;
}

/// The distinct items of a list option, each checked against `spec`.
template <class T>
ArrayOrVector<T> checked_list(const std::string& list, const OptionSpec& spec) {
  ArrayOrVector<T> items;
  for (const std::string& text : split_list(list)) {
    const T item = std::get<T>(checked(text, spec));
    if (std::ranges::count(items, item) == 0) items.push_back(item);
  }
  return items;
}

/// The settings for every method and dimension that `options` lists. A method's own option goes
/// to those that have it.
std::vector<Settings> fits_listed(Options options) {
  const Settings usual = fit_settings({});
  const auto list = [&](const std::string& name) {
    const auto items =
        split_list(to_text(options.contains(name) ? options[name] : usual.values().at(name)));
    if (items.empty()) fail<UsageError>("--{} is empty.", name);
    return items;
  };
  // Without one, each method has its own default.
  const auto dims = options.contains("dim") ? list("dim") : std::vector<std::string>(1);
  std::vector<Settings> fits;
  Options unused = options;
  for (const std::string& method : list("method")) {
    Options all = options;
    Options own = take_options(all, fit_options(method));
    take_options(unused, fit_options(method));
    for (const std::string& dim : dims) {
      own["method"] = method;
      if (!dim.empty()) own["dim"] = dim;
      fits.push_back(fit_settings(own));
    }
  }
  unused["method"] = fits[0].text("method");
  fit_settings(unused);  // refuses what no method took
  return fits;
}

/// Tasks that one fit serves, at one level of noise.
struct Batch {
  SplitMaker make;
  double noise;
  std::vector<std::string> tasks;
};

/// Whether a method can do a task at all.
bool can_do(const std::string& task, const Traits& traits) {
  return task == "audit" ? traits.audits : task != "new-nodes" || traits.embeds_from_attributes;
}

/// The same embeddings, with probes in place of the model's own heads.
std::unique_ptr<FittedPredictor> probed(const ModelData& model) {
  const GraphPtr graph = flattened(model.graph);
  return open_probed(
      graph,
      probed_tensors(Matrix(model.predictor->embeddings()), AttributeCoding(graph->attributes)),
      nullptr);
}

std::vector<Batch> batches_listed(const Settings& settings) {
  const auto tasks = checked_list<std::string>(
      settings.text("task"), {.name = "task", .fallback = "", .choices = keys_of(kSplitOfTask)});
  const auto given = checked_list<double>(settings.text("noise"), {"noise", 0.0, "", 0, 100});
  if (tasks.empty()) fail<UsageError>("--task is empty.");
  const auto& makers =
      settings.text("protocol") == "published" ? kPublishedSplitOfTask : kSplitOfTask;
  std::vector<Batch> batches;
  for (const std::string& task : tasks) {
    if (!makers.contains(task))
      fail<UsageError>("Neither paper has the task {}, so it takes only --protocol held-out.",
                       task);
    if (settings.flag("probe") && (task == "audit" || task == "new-nodes"))
      fail<UsageError>("--probe does not apply to the task {}.", task);
    Array<double> levels = given.empty() ? Array{task == "audit" ? kDefaultAuditNoise : 0} : given;
    if (task == "audit") std::erase(levels, 0);
    if (levels.empty())
      fail<UsageError>("The audit task looks for false links, so --noise must be above 0.");
    for (double noise : levels) {
      const SplitMaker make = makers.at(task);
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

struct MethodConfig {
  Settings settings;
  Traits traits;
};

/// By name, with a row for every node.
std::map<std::string, Matrix> label_baselines(const GraphPtr& graph, const Context& context) {
  if (graph->has_quantity()) return quantity_baselines(*graph);
  std::map<std::string, Matrix> answers;
  answers["majority"] = majority_answers(*graph);
  for (const Baseline& baseline : untrained_baselines(graph))
    answers[baseline.name] = baseline.predictor->label_probabilities(context);
  return answers;
}

void run_split(const EvalSplit& split, const Batch& batch,
               const std::vector<MethodConfig>& candidates, Index seed, bool with_probes,
               const std::filesystem::path& val_file, const Context& context,
               Evaluation& evaluation) {
  // Without a predictor, only the tasks about links are scored.
  const auto score = [&](const LinkPredictor& links, const Predictor* predictor,
                         const std::vector<std::string>& tasks, Score kind) {
    kind.noise = batch.noise;
    for (const std::string& task : tasks) {
      kind.task = task;
      if (split.link_metrics.contains(task))
        add_runs(evaluation, kind, split.link_metrics.at(task)(links, context));
      if (predictor != nullptr && split.metrics.contains(task))
        add_runs(evaluation, kind, split.metrics.at(task)(*predictor, context));
    }
  };
  const auto score_labels = [&](const GraphData& graph, ConstView answers, Score kind) {
    kind.task = "labels";
    kind.noise = batch.noise;
    add_runs(evaluation, kind, split.label_metrics(graph.labels, answers));
  };
  const auto score_triples = [&](const TriplePredictor& predictor, Score kind) {
    kind.noise = batch.noise;
    for (const auto& [task, metrics] : split.triple_metrics(predictor, context)) {
      kind.task = task;
      add_runs(evaluation, kind, metrics);
    }
  };
  const bool asks_labels = static_cast<bool>(split.label_metrics);
  const bool asks_links = std::ranges::count(batch.tasks, "links") > 0;
  // By id, since a split may number its nodes anew.
  const GivenLinks val_links = read_val_links(val_file, *split.training, context);
  GraphPtr seen;
  for (const MethodConfig& candidate : candidates) {
    std::vector<std::string> tasks = batch.tasks;
    std::erase_if(tasks, [&](const std::string& task) { return !can_do(task, candidate.traits); });
    if (tasks.empty()) continue;
    Options options = candidate.settings.values();
    options["seed"] = seed;
    if (!split.hold_back) options["hold-back"] = false;
    // The audit's job is keel's scorer, which also answers about the new nodes of a typed graph.
    Jobs jobs = {Job::vectors};
    if (asks_labels && !with_probes) jobs.insert(Job::labels);
    if (split.grown || std::ranges::count(tasks, "audit") > 0) jobs.insert(Job::audit);
    if (asks_links || (split.grown && !split.grown->heterogeneous())) jobs.insert(Job::links);
    ModelData model = fit_model(
        split.training, fit_settings(options),
        {.reserve = split.reserve, .val_links = val_links, .record = false, .jobs = jobs}, context);
    if (split.grown) model = with_more_nodes(model, split.grown, context);
    if (with_probes) {
      model.predictor = probed(model);
      model.pairs.scorer = {model.graph, model.predictor};
      model.relations = nullptr;
    }
    const Score kind = {.method = model.method, .dim = candidate.settings.integer("dim")};
    if (asks_labels) {
      score_labels(*model.graph, label_answers(model, split.tested), kind);
    } else {
      score(model.pairs.scorer.predictor(), model.predictor.get(), tasks, kind);
      if (asks_links && split.triple_metrics) score_triples(model.links(), kind);
    }
    seen = model.graph;
  }
  if (!split.with_baselines) return;
  if (asks_labels) {
    for (const auto& [name, answers] : label_baselines(seen, context))
      score_labels(*seen, gather_rows(answers, split.tested), {.method = name, .baseline = true});
    return;
  }
  for (const Baseline& baseline : untrained_baselines(seen))
    score(*baseline.predictor, baseline.predictor.get(), batch.tasks,
          {.method = baseline.name, .baseline = true});
  if (!asks_links) return;
  if (split.triple_metrics)
    return score_triples(*relation_popularity(*seen), {.method = "popularity", .baseline = true});
  for (const LinkBaseline& baseline : popularity_baselines(seen))
    score(*baseline.predictor, nullptr, {"links"}, {.method = baseline.name, .baseline = true});
}

/// Throws UsageError if none of them can do the task.
void note_who_cannot(const std::string& task, const std::vector<MethodConfig>& candidates,
                     std::vector<std::string>& notes) {
  std::vector<std::string> unable;
  bool any_able = false;
  for (const MethodConfig& candidate : candidates) {
    const std::string& method = candidate.settings.text("method");
    any_able = any_able || can_do(task, candidate.traits);
    if (!can_do(task, candidate.traits) && std::ranges::count(unable, method) == 0)
      unable.push_back(method);
  }
  if (unable.empty()) return;
  const std::string note =
      fmt::format("{}: {} cannot do this task as fitted here; keel can.", task, join(unable));
  if (!any_able) throw UsageError(note);
  if (std::ranges::count(notes, note) == 0) notes.push_back(note);
}

SplitSpec split_spec(const GraphData& graph, const Settings& settings,
                     std::vector<std::string>& notes) {
  SplitSpec spec{.noise_kind = kNoiseKinds.at(settings.text("noise-kind")),
                 .test_share = settings.number("test-share"),
                 .label_share = settings.number("label-share"),
                 .include_known = settings.flag("include-known")};
  const std::filesystem::path file = settings.text("test-links");
  if (spec.include_known && file.empty() && !graph.timed())
    fail<UsageError>(
        "Only later links can repeat, so --include-known needs --time or --test-links.");
  if (file.empty()) return spec;
  Index unknown = 0;
  if (graph.heterogeneous()) {
    spec.test_triples = read_test_triples(file, graph);
    unknown = spec.test_triples->unknown;
  } else {
    spec.test_links = read_test_links(file, graph);
    unknown = spec.test_links->unknown;
  }
  if (unknown > 0) {
    notes.push_back(
        fmt::format("Left out {} of the test links, with a node {}that the graph lacks.",
                    counted(unknown, "row"), graph.heterogeneous() ? "or relation " : ""));
  }
  return spec;
}

/// Links that tune the fit are not tested, and count as neither right nor wrong.
void set_aside(const Array<Triple>& tuned, const GraphData& graph, SplitSpec& spec) {
  spec.untested = tuned;
  const auto is_tuned = [&](Triple link) {
    const Array<Triple> same = distinct_links(graph, {link});
    return !same.empty() && std::ranges::binary_search(tuned, same[0]);
  };
  if (spec.test_triples) std::erase_if(spec.test_triples->triples, is_tuned);
  if (spec.test_links)
    std::erase_if(spec.test_links->pairs, [&](Pair link) {
      return is_tuned({link.first, 0, link.second});
    });
}

Evaluation evaluate_forecast(const GraphData& graph, Options asked,
                             const std::vector<Settings>& fits, const Context& context) {
  const Settings settings(asked, evaluate_options());
  const BacktestSpec spec{settings.integer("seeds"), asked.contains("test-share")
                                                         ? settings.number("test-share")
                                                         : BacktestSpec().share};
  for (const char* name : {"task", "seeds", "test-share"}) asked.erase(name);
  if (settings.text("task") != "labels" || fits.size() > 1 || !asked.empty()) {
    fail<UsageError>(
        "With dated labels or labels on links, evaluate backtests the one task labels, and takes "
        "only --seeds and --test-share. For more, read the graph without those labels.");
  }
  return rolling_backtest(graph, fits[0], spec, context);
}

}  // namespace

const OptionSpecs& evaluate_options() {
  static const OptionSpecs specs = {
      {"task", "links",
       "A list of: " + join(keys_of(kSplitOfTask)) + ". With dated labels, it is labels"},
      {"seeds", 5, "How many splits to average, counting up from --seed; of a forecast, periods", 1,
       10000},
      {"noise", "",
       "A list of false links to add for each true one; by default none, and 0.5 for audit"},
      {.name = "noise-kind",
       .fallback = "uniform",
       .help = "How false links are drawn",
       .choices = keys_of(kNoiseKinds)},
      {"test-links", "", "A file of links to test on, in place of a random share"},
      val_link_options()[0],
      {"test-share", 0.1,
       "The share of links, latest events, attribute entries or nodes to test on", 0.001, 0.9},
      {"include-known", false, "With --time or --test-links, also test on links that training saw"},
      {"label-share", 0.1, "The share of labels to train on, when there is no split", 0.001, 1},
      {.name = "protocol",
       .fallback = "held-out",
       .help = "held-out never lets training see test data; published does as the papers did",
       .choices = {"held-out", "published"}},
      {"probe", false,
       "Judge the embeddings through logistic regressions, not the model's own heads"},
  };
  return specs;
}

Evaluation evaluate(const Graph& graph, const Options& options, const Monitor& monitor) {
  Options rest = options;
  Options own = take_options(rest, evaluate_options());
  const bool is_dated = GraphAccess::data(graph)->dated.has_value();
  if (is_dated) own.try_emplace("task", "labels");
  const Settings settings(own, evaluate_options());
  const std::vector<Settings> fits = fits_listed(rest);
  const std::vector<Batch> batches = batches_listed(settings);
  for (const char* name : {"for", "trace"}) {
    if (!fits[0].text(name).empty())
      fail<UsageError>("--{} goes with fit, and not with evaluate.", name);
  }
  Context context(static_cast<int>(fits[0].integer("threads")), monitor);
  const Interruptible interruptible(context);
  GraphData data = *GraphAccess::data(graph);
  std::vector<MethodConfig> candidates;
  MemoryBudget budget(fits[0]);
  context = context.with_storage(budget.storage());
  if (is_dated) return evaluate_forecast(data, own, fits, context);
  for (const Settings& asked : fits) {
    const Settings fit = budget.with_batches(data, asked, context);
    context = context.with_storage(budget.storage());
    candidates.push_back({fit, check_fit(data, fit, context.storage())});
  }
  const bool published = settings.text("protocol") == "published";
  for (const char* name : {"test-links", "val-links"}) {
    if (published && !settings.text(name).empty())
      fail<UsageError>("--{} takes only --protocol held-out.", name);
  }
  if (settings.flag("probe") && data.has_quantity())
    fail<UsageError>("--probe fits classes, so it takes no --label-kind number.");
  if (published && !data.plain())
    fail<UsageError>(
        "The papers' links have no direction or time, so --directed and --time take only "
        "--protocol held-out{}.",
        data.heterogeneous() ? ", as relations do" : "");

  Evaluation evaluation;
  for (const MethodConfig& candidate : candidates) {
    const std::string note = candidate.settings.text("method") +
                             " sees the merged graph, without the types of its links.";
    if (data.heterogeneous() && !candidate.traits.reranked &&
        std::ranges::count(evaluation.notes, note) == 0)
      evaluation.notes.push_back(note);
  }
  SplitSpec spec = split_spec(data, settings, evaluation.notes);
  const std::filesystem::path val_file = settings.text("val-links");
  if (!val_file.empty()) {
    if (data.timed() && !spec.test_links && !spec.test_triples)
      fail<UsageError>("With times, --val-links needs the later events as --test-links.");
    const GraphPtr whole = view_of(data);
    const GivenLinks given = read_val_links(val_file, data, context);
    data = *without_val_links(whole, given, context);
    if (!data.timed()) set_aside(given.links, data, spec);
  }
  if (spec.test_links) data = with_sides_of(spec.test_links->pairs, std::move(data));
  for (const Batch& batch :
       batches) {  // before any training, so that a task that cannot run says so at once
    const std::string note = fmt::format("{}: {}", join(batch.tasks), batch.make(data, spec).note);
    if (std::ranges::count(evaluation.notes, note) == 0) evaluation.notes.push_back(note);
    for (const std::string& task : batch.tasks) note_who_cannot(task, candidates, evaluation.notes);
  }
  const Stopwatch clock;
  const Index seeds = settings.integer("seeds");
  Progress progress{"evaluating", 0, seeds * std::ssize(batches)};
  context.report(progress);
  for (const Batch& batch : batches) {
    for (Index k = 0; k < seeds; ++k) {
      spec.seed = fits[0].integer("seed") + k;
      spec.noise = batch.noise;
      run_split(batch.make(data, spec), batch, candidates, static_cast<Index>(spec.seed),
                settings.flag("probe") && !published, val_file, context.quiet(), evaluation);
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
