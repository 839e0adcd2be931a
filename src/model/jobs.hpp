// What a model is fitted for.
#pragma once

#include <set>
#include <string>

#include "core/settings.hpp"

namespace graphkeel {

struct GraphData;
struct ModelData;
struct Traits;

enum class Job : std::uint8_t { vectors, links, labels, attributes, audit };
using Jobs = std::set<Job>;

/// From a list of names with commas. Throws UsageError for an unknown one.
Jobs jobs_from_text(const std::string& list);
std::string jobs_text(const Jobs& jobs);

const Jobs& every_job();

/// Those that --for lists, or else all. Throws UsageError for one that the graph or the method
/// does not allow.
Jobs asked_jobs(const GraphData& graph, const Settings& settings, const Traits& traits);

/// Throws UsageError, with the command to run, unless the model was fitted for the job.
void require_job(const ModelData& model, Job job);

}  // namespace graphkeel
