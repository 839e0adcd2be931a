// When each phase of a fit ran.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace graphkeel {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The phases of one piece of work. They may nest and overlap, and any thread may add one.
class Trace {
 public:
  /// The seconds since the trace was made.
  double now() const { return clock_.seconds(); }

  /// Adds a phase of the calling thread. Its times are as now() gives them, and may be negative.
  void add(std::string name, double begin, double end);

  /// The total time of the phases of each name.
  std::map<std::string, double> seconds() const;

  /// All phases, in Chrome's trace format.
  std::string json() const;

 private:
  struct Span {
    std::string name;
    double begin;
    double end;
    std::thread::id thread;
  };

  Stopwatch clock_;
  mutable std::mutex mutex_;
  std::vector<Span> spans_;
};

/// Adds its own lifetime to a trace.
class Phase {
 public:
  Phase(Trace& trace, std::string name) : trace_(trace), name_(std::move(name)) {}
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase() { trace_.add(std::move(name_), begin_, trace_.now()); }

 private:
  Trace& trace_;
  std::string name_;
  double begin_ = trace_.now();
};

}  // namespace graphkeel
