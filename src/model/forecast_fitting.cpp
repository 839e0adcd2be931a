#include "model/forecast_fitting.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "device/mpi/shared_work.hpp"
#include "forecast/fit_forecast.hpp"
#include "formats/table/row_source.hpp"
#include "model/fit_limits.hpp"
#include "model/fit_scores.hpp"
#include "model/forecast_record.hpp"
#include "model/run_record.hpp"

namespace graphkeel {
namespace {

void note_unread_tables(const Database& database, const Context& context) {
  Line names;
  for (const DataTable& table : database.tables()) {
    if (table.kind == DataTable::Kind::links && table.times.empty()) names.push_back(table.name);
  }
  if (!names.empty())
    context.note(
        fmt::format("The links of {} have no times and may hold the future, so the forecast does "
                    "not read them.",
                    excerpts(names, 8)));
  if (database.is_symmetric())
    context.note(
        "The links have no direction, so a pair has one answer. If their two ends play "
        "different parts, add --directed or --bipartite.");
}

void note_columns_of_the_future(const Database& database, const FittedForecast& fitted,
                                const Context& context) {
  Line names;
  for (const auto& [table, column] : fitted.left_out)
    names.push_back(database.table(table).kind == DataTable::Kind::nodes
                        ? column
                        : table + kColumnMark + column);
  if (!names.empty())
    context.note(fmt::format(
        "The forecast does not read {}. A date that is later than its row, a total of all of a "
        "node's events, or a state that tells when they ended would show it the future.",
        excerpts(names, 8)));
  if (!fitted.decisive_column.empty() && !database.subject().timeless)
    context.warn(
        fmt::format("The forecast rests on {}. If that column was filled in or changed after the "
                    "labels' times, it shows the future, and the scores are too high. Then list it "
                    "under `ignore`, or for an event under `outcomes`.",
                    excerpt(fitted.decisive_column)));
}

}  // namespace

bool trains_vectors(const GraphData& graph, const Settings& settings) {
  Jobs jobs = jobs_from_text(settings.text("for"));
  jobs.erase(Job::labels);
  return !graph.dated || !jobs.empty();
}

ModelData fit_dated(const GraphPtr& graph, const Settings& settings, FitPlan plan,
                    const OtherJobs& fit_others, const Context& context) {
  Jobs others = jobs_from_text(settings.text("for"));
  const bool forecasts = others.empty() || others.erase(Job::labels) > 0;
  const bool is_root = plan.training.comm->is_root();
  std::shared_ptr<const ForecastHead> head;
  std::string backtest;
  const Context of_heads =
      in_step(*plan.training.comm, context.silent().with_journal(plan.journal));
  if (forecasts && (is_root || of_heads.ranks() != nullptr)) {
    const Phase phase = context.phase("labels");
    const Database database(*graph);
    note_unread_tables(database, context);
    Timelines timelines(database);
    const Examples examples = examples_of(timelines);
    FittedForecast fitted = fit_forecast(timelines, examples, forecast_options(settings), of_heads);
    note_columns_of_the_future(database, fitted, context);
    backtest = forecast_json(timelines, examples, fitted);
    head = std::make_shared<const ForecastHead>(std::move(fitted.head));
  }

  ModelData model{.method = settings.text("method"), .context = context.silent()};
  GraphData kept = *graph;
  if (others.empty()) {
    if (plan.start != nullptr)
      context.note("A forecast is fitted anew, so --from changes nothing.");
    if (model.method != fit_settings({}).text("method"))
      context.note("A forecast reads no vectors, so --method changes nothing.");
    model.record = make_record(*graph, settings, {}, {}, {});
    kept.links = kept.loops = {};  // only the links' jobs read them
  } else {
    if (graph->links.empty())
      fail<UsageError>("No row of the tables leads to two nodes, so --for takes only labels.");
    kept.dated.reset();
    Options options = settings.values();
    options["for"] = jobs_text(others);
    plan.jobs = asked_jobs(kept, fit_settings(options), traits_of(kept, settings, 1));
    model = fit_others(view_of(kept), std::move(plan));
    kept = *model.graph;
  }
  if (!head || !is_root) return model;
  kept.dated = graph->dated;
  model.graph = view_of(std::move(kept));
  model.forecast = std::move(head);
  model.jobs.insert(Job::labels);
  model.record = with_forecast(model.record, backtest);
  return model;
}

ForecastOptions forecast_options(const Settings& settings) {
  return {static_cast<std::uint64_t>(settings.integer("seed")), effort_of(settings),
          !settings.values().contains("trees") || settings.flag("trees")};
}

}  // namespace graphkeel
