#include "model/jobs.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "embed/registry.hpp"
#include "model/model_data.hpp"
#include "model/run_record.hpp"

namespace graphkeel {

namespace {

const std::vector<std::string> kJobNames = {"vectors", "links", "labels", "attributes", "audit"};

const std::string& name_of(Job job) { return kJobNames[static_cast<std::size_t>(job)]; }

}  // namespace

Jobs jobs_from_text(const std::string& list) {
  const OptionSpec spec{.name = "for", .fallback = "", .choices = kJobNames};
  Jobs jobs;
  for (const std::string& item : split_list(list)) {
    const std::string name = std::get<std::string>(checked(item, spec));
    jobs.insert(static_cast<Job>(std::ranges::find(kJobNames, name) - kJobNames.begin()));
  }
  return jobs;
}

std::string jobs_text(const Jobs& jobs) {
  std::vector<std::string> names;
  for (Job job : jobs) names.push_back(name_of(job));
  return join(names, ",");
}

const Jobs& every_job() {
  static const Jobs all = jobs_from_text(join(kJobNames, ","));
  return all;
}

Jobs asked_jobs(const GraphData& graph, const Settings& settings, const Traits& traits) {
  Jobs jobs = jobs_from_text(settings.text("for"));
  if (jobs.empty()) return every_job();
  if (jobs.contains(Job::labels) && graph.labels.count() == 0 && !graph.has_quantity())
    fail<UsageError>("--for labels needs a graph with labels. Give them with --labels.");
  if (jobs.contains(Job::attributes) && graph.attributes.count() == 0)
    fail<UsageError>(
        "--for attributes needs a graph with attributes. Give them with --attributes.");
  if (jobs.contains(Job::audit) && !traits.audits)
    fail<UsageError>("{} learns no trust in its links, so --for audit needs --method keel.",
                     settings.text("method"));
  return jobs;
}

void require_job(const ModelData& model, Job job) {
  if (model.jobs.contains(job)) return;
  Jobs more = model.jobs;
  more.insert(job);
  fail<UsageError>("The model was fitted for {} alone. Fit it again with --for {}.\n  {}",
                   jobs_text(model.jobs), jobs_text(more),
                   fit_command(model, {{"for", jobs_text(more)}}));
}

}  // namespace graphkeel
