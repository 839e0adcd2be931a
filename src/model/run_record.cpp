#include "model/run_record.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "ingest/inspect/describe_graph.hpp"
#include "ingest/inspect/read_report.hpp"
#include "model/answers/ranking.hpp"
#include "model/fit_scores.hpp"
#include "model/forecast_record.hpp"

namespace graphkeel {
namespace {

using Json = nlohmann::ordered_json;

Json option_json(const OptionValue& value) {
  return std::visit([](const auto& plain) { return Json(plain); }, value);
}

Json curves_json(const std::map<std::string, Curve>& curves) {
  constexpr Index kMaxPoints = 1000;
  Json all = Json::object();
  for (const auto& [name, curve] : curves) {
    const Index count = std::ssize(curve.epochs);
    for (Index i = 0; i < count; i += chunk_count(count, kMaxPoints)) {
      all[name]["epochs"].push_back(curve.epochs[i]);
      all[name]["values"].push_back(std::round(curve.values[i] * 1e5) / 1e5);
    }
  }
  return all;
}

/// As short as they can be written.
Json rows_json(const Points& points) {
  Json rows = Json::array();
  for (const auto [x, y] : points) rows.push_back({as_printed(x), as_printed(y)});
  return rows;
}

Json validation_json(const FitScores& scores) {
  Json all = Json::object();
  for (const auto& [task, score] : scores.tasks) {
    const auto baselines = scores.baselines.find(task);
    if (baselines == scores.baselines.end()) continue;
    const auto best =
        std::ranges::max_element(baselines->second, {}, [](auto& each) { return each.second; });
    Json& entry = all[names_of(task).task] = {{"metric", names_of(task).metric},
                                              {"cases", score.cases},
                                              {"score", score.value},
                                              {"baselines", baselines->second},
                                              {"baseline", best->second},
                                              {"baseline_name", best->first}};
    if (scores.earlier.contains(task)) entry["earlier"] = scores.earlier.at(task);
    if (task == ScoredTask::typed_links) {
      for (const auto& [name, cases, own, baseline] : scores.relations) {
        entry["relations"].push_back(
            {{"name", name}, {"cases", cases}, {"score", own}, {"baseline", baseline}});
      }
    }
    if (const auto& rare = scores.rare; rare && task == ScoredTask::labels) {
      entry["rare"] = {{"label", rare->label},
                       {"cases", rare->cases},
                       {"top", rare->top},
                       {"auc", rare->auc},
                       {"average_precision", rare->average_precision},
                       {"precision_at_top", rare->precision_at_top},
                       {"recall_and_precision", rows_json(rare->curve)}};
    }
    if (scores.quantity && task == ScoredTask::labels) {
      entry["metric"] = "R²";
      entry["mean_error"] = scores.quantity->mean_error;
      entry["true_and_predicted"] = rows_json(scores.quantity->points);
    }
  }
  return all;
}

/// Always answering the majority puts the nodes in no order.
void add_rare_rows(const Json& labels, std::vector<std::vector<std::string>>& rows) {
  const Json& rare = labels.at("rare");
  const double share = rare.at("cases").get<double>() / labels.at("cases").get<double>();
  const auto add = [&](std::string cases, std::string metric, const char* key, double baseline) {
    const double score = rare.at(key);
    rows.push_back({"", std::move(cases), std::move(metric), fmt::format("{:.3f}", score),
                    fmt::format("{:.3f} (majority)", baseline)});
  };
  add(fmt::format("{} of them '{}'", with_commas(rare.at("cases")),
                  rare.at("label").get<std::string>()),
      "AUC", "auc", 0.5);
  if (rare.at("auc") <= 0.5) rows.back().emplace_back("<- the model does no better");
  add("", "average precision", "average_precision", share);
  add("", fmt::format("precision of top {}", rare.at("top").get<Index>()), "precision_at_top",
      share);
}

void add_relation_rows(const Json& relations, std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t kShown = 12;
  for (std::size_t k = 0; k < std::min(relations.size(), kShown); ++k) {
    const Json& own = relations.at(k);
    rows.push_back({"",
                    fmt::format("  {} of {}", with_commas(own.at("cases")),
                                excerpt(own.at("name").get<std::string>())),
                    "", fmt::format("{:.3f}", own.at("score").get<double>()),
                    fmt::format("{:.3f}", own.at("baseline").get<double>())});
  }
  if (relations.size() > kShown)
    rows.push_back(
        {"", fmt::format("  and {} in run.json",
                         counted(std::ssize(relations) - Index{kShown}, "more relation"))});
}

std::string cases_of(const std::string& task) {
  static const std::map<std::string, std::string> kCases = {
      {"lists", "lists of new links"},
      {"repeat_lists", "lists with known links"},
      {"typed_links", "ends of links"}};
  return kCases.contains(task) ? kCases.at(task) : task;
}

/// Each score beside that of the model which the fit started from.
std::string describe_changes(const Json& validation) {
  constexpr double kNotableFall = 0.1;
  std::vector<std::vector<std::string>> rows = {{"", "", "", "now", "earlier"}};
  for (const auto& [task, entry] : validation.items()) {
    if (!entry.contains("earlier")) continue;
    const double score = entry.at("score");
    const double earlier = entry.at("earlier");
    rows.push_back(
        {"", cases_of(task), entry.at("metric"), fmt::format("{:.3f}", score),
         fmt::format("{:.3f}", earlier),
         score < earlier - kNotableFall * std::abs(earlier) ? "<- over a tenth lower" : ""});
  }
  if (rows.size() == 1) return "";
  return "Beside the model that it started from, each on its own held-back data:\n" + aligned(rows);
}

/// Of the embedding and its heads.
std::string describe_training(const Json& record) {
  const Json& options = record.at("options");
  std::string text =
      fmt::format("Fitted {}: {} numbers a node, {}, seed {}.\n",
                  options.at("method").get<std::string>(), options.at("dim").get<Index>(),
                  counted(record.at("epochs"), "epoch"), options.at("seed").get<Index>());
  if (record.contains("review")) {
    text += fmt::format("Verdicts confirmed {} and left out {} as false.\n",
                        counted(record.at("review").at("true"), "link"),
                        with_commas(record.at("review").at("false")));
  }
  if (record.contains("best_epoch"))
    text += fmt::format("The model is that of the best epoch, {}.\n",
                        record.at("best_epoch").get<Index>());
  if (record.contains("chosen")) {
    text += fmt::format("Validation chose --{} {}.\n",
                        record.at("chosen").at("option").get<std::string>(),
                        record.at("chosen").at("value").get<std::string>());
  }
  if (record.contains("label_blend")) {
    text += record.at("label_blend").size() > 1
                ? "Labels have a second stage of boosted trees.\n"
                : "Boosted trees gained nothing on the labels, and are left out.\n";
  }
  if (const std::string jobs = options.value("for", ""); !jobs.empty()) {
    text += fmt::format("It is fitted for {} alone.\n", join(split_list(jobs)));
    if (record.at("validation").empty()) return text + "Nothing that it answers was scored.\n";
  }
  if (record.contains("inherited"))
    return text +
           "Nothing was held back, so the model is not validated. It keeps the calibration of the "
           "model that it started from.\n";
  if (record.at("validation").empty() && !options.value("hold-back", true))
    return text +
           "Nothing was held back, so the model is not validated and its scores are not "
           "calibrated.\n";
  if (record.at("validation").empty()) {
    return text +
           "The graph is too small to hold anything back, so the model is not validated and its "
           "scores are not calibrated.\n";
  }
  std::vector<std::vector<std::string>> rows = {{"", "held back", "", "model", "untrained"}};
  for (const auto& [task, entry] : record.at("validation").items()) {
    const double score = entry.at("score");
    const double baseline = entry.at("baseline");
    const bool rare = entry.contains("rare");
    const bool lists = task.ends_with("lists");
    const std::string best = entry.at("baseline_name");
    rows.push_back({"", fmt::format("{} {}", with_commas(entry.at("cases")), cases_of(task)),
                    entry.at("metric"), fmt::format("{:.3f}", score),
                    fmt::format("{:.3f} ({})", baseline, best),
                    score <= baseline && score < 1 && !(rare && best == "majority")
                        ? "<- the model does no better"
                        : ""});
    const Json others = entry.value("baselines", Json::object());
    for (const auto& [name, other] : others.items()) {
      if (name != best && (lists || (rare && name == "majority")))
        rows.push_back({"", "", "", "", fmt::format("{:.3f} ({})", other.get<double>(), name)});
    }
    if (rare) add_rare_rows(entry, rows);
    if (entry.contains("relations")) add_relation_rows(entry.at("relations"), rows);
  }
  return text + aligned(rows) + describe_changes(record.at("validation"));
}

std::string summary_of(Json record) {
  const std::string read = fmt::format("Read {}\n", record.at("summary").get<std::string>());
  if (!record.contains("forecast")) return read + describe_training(record);
  const std::string jobs = record.at("options").value("for", "");
  record.at("validation").erase("labels");
  return read + describe_forecast(record["forecast"].dump()) +
         (split_list(jobs).size() > 1 ? describe_training(record) : "");
}

}  // namespace

bool leaves_result_alone(const std::string& option) {
  return option == "threads" || option == "memory" || option == "scratch" || option == "trace";
}

std::string fit_command(const ModelData& model, const Options& changed) {
  const ReadReport reading = reading_from_json(model.graph->reading);
  const auto schema = std::ranges::find(reading.inputs, kSchemaRole, &InputRecord::role);
  const bool has_schema = schema != reading.inputs.end();
  std::string command = "graphkeel fit";
  const auto add = [&](const std::string& name, const std::string& value) {
    command += value == "true"
                   ? " --" + name
                   : (value == "false" ? " --no-" + name
                                       : fmt::format(" --{} {}", name, shell_word(value)));
  };
  if (has_schema) command += " " + shell_word(schema->name);
  if (has_schema && !reading.labels_flag.empty()) add("labels", reading.labels_flag);
  for (const InputRecord& input : reading.inputs) {
    if (!has_schema)
      command += (input.role == "links" ? " " : " --" + input.role + " ") + shell_word(input.name);
  }
  for (const auto& [name, value] : reading.options) {
    if (!has_schema || (name != "time" && name != "lists" && name != "name-column"))
      add(name, value);
  }
  const Json record = Json::parse(model.record);
  if (record.contains("review")) {
    const std::string file = record["review"].value("file", "");
    add("reviewed", file.empty() ? "verdicts.csv" : file);
  }
  std::map<std::string, Json> values = record["options"];
  for (const auto& [name, value] : changed) values[name] = option_json(value);
  for (const OptionSpec& spec : fit_options(model.method)) {
    const auto value = values.find(spec.name);
    const Json usual =
        spec.name == "batches" ? Json(1) : option_json(spec.fallback);  // as 0 settles
    if (value == values.end() || value->second == usual ||
        value->second == option_json(spec.fallback))
      continue;
    add(spec.name,
        value->second.is_string() ? value->second.get<std::string>() : value->second.dump());
  }
  return command + " -o again";
}

std::string make_record(const GraphData& given, const Settings& settings,
                        const TrainingRecord& training, const FitScores& scores,
                        const Choice& choice) {
  Json options;
  for (const auto& [name, value] : settings.values()) {
    if (!leaves_result_alone(name)) options[name] = option_json(value);
  }
  Json record = {
      {"version", version()},
      {"options", options},
      {"summary", summarise_graph(given)},
      {"input", Json::parse(graph_counts_json(given))},
      {"epochs", training.epochs},
      {"validated_epochs", training.validated_epochs},
      {"validation", validation_json(scores)},
      {"curves",
       {{"loss", curves_json(training.losses)}, {"validation", curves_json(training.validation)}}},
  };
  if (!training.weights.empty()) record["curves"]["weights"] = curves_json(training.weights);
  if (record["validation"].empty() && scores.has_inherited_calibration) record["inherited"] = true;
  for (const auto& [member, weight] : scores.label_blend)
    record["label_blend"][member] = as_printed(weight);
  for (std::size_t r = 0; r < scores.relation_weights.size(); ++r)
    record["relation_weights"][given.schema.relations[r].name] =
        as_printed(scores.relation_weights[r]);
  if (training.best_epoch > 0) record["best_epoch"] = training.best_epoch;
  if (!choice.value.empty())
    record["chosen"] = {{"option", choice.option}, {"value", choice.value}};
  for (const auto& [value, score] : choice.scores) record["chosen"]["scores"][value] = score;
  return record.dump();
}

std::string with_review(const std::string& record, const std::string& file,
                        const Verdicts& verdicts) {
  Json all = Json::parse(record);
  all["review"] = {
      {"file", file}, {"true", verdicts.confirmed.size()}, {"false", verdicts.rejected.size()}};
  return all.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::map<ScoredTask, double> recorded_scores(const std::string& record) {
  if (record.empty()) return {};  // as in a model that is made from an old checkpoint
  const Json validation = Json::parse(record).value("validation", Json::object());
  std::map<ScoredTask, double> scores;
  for (const ScoredTask task : scored_tasks()) {
    const auto entry = validation.find(names_of(task).task);
    if (entry != validation.end() && entry->contains("score") && entry->at("score").is_number())
      scores[task] = entry->at("score");
  }
  return scores;
}

void check_record(const std::string& record) {
  constexpr int kDeepest = 16;
  try {
    summary_of(Json::parse(record, [](int depth, auto, auto&) {
      if (depth > kDeepest) fail("Its run record is nested too deeply.");
      return true;
    }));
  } catch (const Json::exception& error) {
    fail("Its run record is malformed: {}", error.what());
  }
}

std::string Model::describe() const { return summary_of(Json::parse(data_->record)); }

std::string Model::json() const {
  Json record = Json::parse(data_->record);
  if (!data_->timings.empty()) record["seconds"] = data_->timings;
  return record.dump(1);
}

}  // namespace graphkeel
