#include "method_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "core/text.hpp"

namespace graphkeel::cli {
namespace {

/// Of an option that not all methods have: who has it, and with which default.
std::string takers_of(const std::string& name) {
  std::vector<std::pair<std::string, std::vector<std::string>>> by_default;
  std::size_t count = 0;
  for (const std::string& method : methods()) {
    for (const OptionSpec& spec : fit_options(method)) {
      if (spec.name != name) continue;
      auto same = std::find_if(by_default.begin(), by_default.end(), [&](const auto& each) {
        return each.first == to_text(spec.fallback);
      });
      if (same == by_default.end()) same = by_default.insert(same, {to_text(spec.fallback), {}});
      same->second.push_back(method);
      ++count;
    }
  }
  if (count == methods().size()) return "";
  std::string text = ". For " + join(by_default[0].second);
  for (std::size_t k = 1; k < by_default.size(); ++k)
    text += fmt::format("; {} (default {})", join(by_default[k].second), by_default[k].first);
  return text;
}

bool is_usual(const OptionSpec& spec) {
  static const std::set<std::string> usual = {
      "output",   "resume",     "force",        "json",         "attributes", "labels",   "split",
      "task",     "seeds",      "test-links",   "noise",        "reviewed",   "method",   "effort",
      "dim",      "seed",       "threads",      "memory",       "columns",    "directed", "time",
      "relation", "bipartite",  "prefix-sides", "label-column", "label-kind", "text",     "ignore",
      "for",      "label-type", "predict",      "horizon"};
  return usual.contains(spec.name);
}

}  // namespace

const OptionSpecs& options_of_every_method() {
  static const OptionSpecs all = [] {
    OptionSpecs specs;
    for (const std::string& method : methods()) {
      for (OptionSpec spec : fit_options(method)) {
        if (std::ranges::count(specs, spec.name, &OptionSpec::name) > 0) continue;
        spec.help += takers_of(spec.name);
        specs.push_back(spec);
      }
    }
    return specs;
  }();
  return all;
}

std::vector<FlagGroup> usual_flags(const std::vector<FlagGroup>& all, const Options& typed) {
  std::vector<FlagGroup> groups = all;
  for (FlagGroup& group : groups) std::erase_if(group.specs, std::not_fn(is_usual));
  if (!typed.contains("method")) return groups;
  for (const std::string& method : split_list(to_text(typed.at("method")))) {
    OptionSpecs own = fit_options(method);
    std::erase_if(own, [](const OptionSpec& spec) {
      return takers_of(spec.name).empty() && spec.name != "epochs";
    });
    groups.push_back({"For " + method, std::move(own)});
  }
  return groups;
}

std::vector<FlagGroup> usual_evaluate_flags(const std::vector<FlagGroup>& all,
                                            const Options& typed) {
  std::vector<FlagGroup> groups = usual_flags(all, typed);
  for (FlagGroup& group : groups) {
    std::erase_if(group.specs, [](const OptionSpec& spec) {
      return spec.name == "for" || spec.name == "label-type";
    });
  }
  return groups;
}

}  // namespace graphkeel::cli
