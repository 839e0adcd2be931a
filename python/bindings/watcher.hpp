#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <memory>

#include "graphkeel/monitor.hpp"

namespace graphkeel::python {

namespace nb = nanobind;

/// Runs long work without the GIL, and lets Python follow it and stop it.
///
/// An exception in Python, Ctrl-C included, is held back while the work is cancelled in the
/// ordinary way, so that a fit leaves its checkpoint. Then it is raised.
class Watcher {
 public:
  /// `hooks` is a graphkeel._calls.Hooks. It must outlive the watcher.
  explicit Watcher(nb::handle hooks);

  template <class Work>
  auto run(const Work& work) {
    auto result = [&] {
      try {
        const nb::gil_scoped_release released;
        return work(monitor());
      } catch (...) {
        finish();
        throw;
      }
    }();
    finish();
    return result;
  }

 private:
  struct State;
  /// A model may keep it: it does nothing once the watcher is gone.
  Monitor monitor() const;
  void finish();

  std::shared_ptr<State> state_;
};

}  // namespace graphkeel::python
