#include "core/trace.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace graphkeel {

void Trace::add(std::string name, double begin, double end) {
  const std::scoped_lock lock(mutex_);
  spans_.push_back({std::move(name), begin, end, std::this_thread::get_id()});
}

std::map<std::string, double> Trace::seconds() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, double> totals;
  for (const Span& span : spans_) totals[span.name] += span.end - span.begin;
  return totals;
}

std::string Trace::json() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Span> spans = spans_;
  std::ranges::stable_sort(spans, {}, &Span::begin);
  const auto microseconds = [&](double time) {
    return std::llround(1e6 * (time - spans[0].begin));
  };
  std::map<std::thread::id, std::size_t> threads;
  nlohmann::json events = nlohmann::json::array();
  for (const Span& span : spans) {
    events.push_back({{"name", span.name},
                      {"ph", "X"},
                      {"ts", microseconds(span.begin)},
                      {"dur", microseconds(span.end) - microseconds(span.begin)},
                      {"pid", 0},
                      {"tid", threads.try_emplace(span.thread, threads.size()).first->second}});
  }
  return nlohmann::json{{"traceEvents", events}, {"displayTimeUnit", "ms"}}.dump() + "\n";
}

}  // namespace graphkeel
