#include "model/reviewed_fit.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "embed/registry.hpp"
#include "graph/pair_view.hpp"
#include "ingest/graph/read_verdicts.hpp"
#include "model/answers/link_trust.hpp"
#include "model/fit_clock.hpp"
#include "model/forecast_fitting.hpp"
#include "model/memory_budget.hpp"
#include "model/run_record.hpp"
#include "model/val_links.hpp"

namespace graphkeel {
namespace {

/// For each pair that `rest` keeps, the trust in its most trusted link; NaN where nothing is known.
Array<float> trust_by_pair(const GraphData& rest, std::span<const Triple> links,
                           std::span<const float> trust) {
  const Array<Id> places = pair_places(rest);
  Array<float> of_pair(places.back() + 1, NAN);
  for (std::size_t k = 0; k < links.size(); ++k) {
    const Array<Id> rows = rows_of(rest, links[k]);
    if (!rows.empty()) of_pair[places[rows[0]]] = std::fmax(of_pair[places[rows[0]]], trust[k]);
  }
  return of_pair;
}

Array<float> confirmed_only(const GraphData& rest, const Verdicts& verdicts) {
  return trust_by_pair(rest, verdicts.confirmed, Array<float>(verdicts.confirmed.size(), 1));
}

Array<float> learn_trust(const GraphPtr& graph, const GraphData& rest, const Settings& settings,
                         const Verdicts& verdicts, Communicator& comm, const Context& context) {
  constexpr float kLeastTrust = 1e-3F;  // as in training: a link of weight 0 would be absent
  context.note("Fitting once with all the links, to learn from the verdicts.");
  const Phase phase = context.phase("review");
  FitPlan plan{.record = false, .jobs = Jobs{Job::audit}};
  plan.training.comm = &comm;
  ModelData pilot = fit_model(graph, settings, plan, context);
  Array<float> of_pair;
  if (comm.is_root()) {
    pilot.context = context;
    const LinkTrust learned(pilot, verdicts);
    Array<Triple> links;
    for (Id row : learned.rows()) links.push_back(triple_at(*pilot.graph, row));
    of_pair = learned.learned() ? trust_by_pair(rest, links, learned.audit().trust)
                                : confirmed_only(rest, verdicts);
    for (float& trust : of_pair) trust = std::max(trust, kLeastTrust);
  }
  comm.broadcast_values(of_pair);
  return of_pair;
}

constexpr const char* kCheckpointVerdicts = "verdicts/";

/// Those of the model that the fit starts from. A resumed fit has them in its checkpoint.
Verdicts earlier_verdicts(const GraphData& graph, const FitPlan& plan) {
  if (plan.training.resume != nullptr)
    return Verdicts::from(plan.training.resume->under(kCheckpointVerdicts), graph);
  return plan.start != nullptr ? plan.start->verdicts.carried_to(graph, *plan.start->graph)
                               : Verdicts();
}

}  // namespace

const OptionSpecs& review_options() {
  static const OptionSpecs specs = {
      {"reviewed", "",
       "Verdicts on links, as `audit` takes them: false links are left out, true ones are trusted, "
       "and the rest are weighed by what the verdicts teach"}};
  return specs;
}

std::optional<Source> take_reviewed(Options& options) {
  const Settings asked(take_options(options, review_options()), review_options());
  if (asked.text("reviewed").empty()) return std::nullopt;
  return std::filesystem::path(asked.text("reviewed"));
}

std::optional<Review> read_review(const std::optional<Source>& reviewed, const GraphData& graph,
                                  const Context& context) {
  if (!reviewed) return std::nullopt;
  const auto* path = std::get_if<std::filesystem::path>(&*reviewed);
  return Review{path != nullptr ? path->string() : "",
                read_verdicts(*reviewed, graph, {}, context)};
}

ModelData fit_reviewed(const GraphPtr& graph, const Settings& settings,
                       const std::optional<Review>& review, FitPlan plan, const Context& context) {
  if (graph->dated) {
    if (review && !trains_vectors(*graph, settings))
      fail<UsageError>(
          "A forecast reads no verdicts on links. Drop --reviewed, or add links to --for.");
    const auto others = [&](const GraphPtr& undated, FitPlan own) {
      return fit_reviewed(undated, settings, review, std::move(own), context);
    };
    return fit_dated(graph, settings, std::move(plan), others, context);
  }
  const Verdicts kept =
      earlier_verdicts(*graph, plan).updated_by(review ? review->verdicts : Verdicts());
  if (!review && kept.size() == 0 && kept.unmatched.empty())
    return fit_model(graph, settings, std::move(plan), context);
  plan.carried.merge(kept.tensors(), kCheckpointVerdicts);
  const Verdicts verdicts = kept.within(*graph);
  const auto rest = view_of(without_links(*graph, verdicts.rejected));
  if (rest->links.empty()) fail("Every link is judged false, so there is nothing to fit.");
  // Once the input has been cleaned of the false links, the verdicts that remain would mislead.
  const bool is_fair_sample = 2 * verdicts.rejected.size() > kept.rejected.size();
  Communicator& comm = *plan.training.comm;
  if (!check_fit(*rest, settings, context.storage(), comm.size()).audits) {
    context.note(fmt::format("{} weighs no link by trust, so it only leaves the false ones out.",
                             settings.text("method")));
  } else if (LinkReview::may_learn_from(verdicts) && is_fair_sample) {
    plan.link_trust =
        resumable(context.with_journal(plan.journal), "review", [&] {
          Tensors learned;
          learned.set("trust", learn_trust(graph, *rest, settings, verdicts, comm, context));
          return learned;
        }).vector<float>("trust");
  } else {
    if (review) context.note(LinkReview::why_not_learned(verdicts));
    plan.link_trust = confirmed_only(*rest, verdicts);
  }
  ModelData model = fit_model(rest, settings, std::move(plan), context);
  if (!comm.is_root()) return model;
  model.verdicts = kept;
  model.record = with_review(model.record, review ? review->name : "", verdicts);
  return model;
}

Model fit(const Graph& graph, const std::optional<Source>& reviewed, const Options& asked,
          const Monitor& monitor) {
  Options options = asked;
  const std::filesystem::path val_file = take_val_links(options);
  const Context context(static_cast<int>(fit_settings(options).integer("threads")), monitor);
  const Interruptible interruptible(context);
  const GivenLinks val_links = read_val_links(val_file, *GraphAccess::data(graph), context);
  const GraphPtr data = without_val_links(GraphAccess::data(graph), val_links, context);
  const std::optional<Review> review = read_review(reviewed, *data, context);
  FitClock clock(*data, fit_settings(options), context);
  MemoryBudget budget(fit_settings(options));
  const Settings settings = budget.settle(*data, options, 1, context);
  ModelData model = fit_reviewed(data, settings, review, {.val_links = val_links},
                                 context.with_storage(budget.storage()));
  clock.lap(model);
  clock.write_trace();
  return ModelAccess::wrap(std::move(model));
}

Model fit(const Graph& graph, const Options& options, const Monitor& monitor) {
  Options rest = options;
  const std::optional<Source> reviewed = take_reviewed(rest);
  return fit(graph, reviewed, rest, monitor);
}

}  // namespace graphkeel
