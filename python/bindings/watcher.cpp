#include "watcher.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include <optional>

#include "progress.hpp"

namespace graphkeel::python {

struct Watcher::State {
  /// Taking the GIL can cost 5 ms when another thread is busy.
  static constexpr double kSecondsBetweenSignalChecks = 0.05;

  template <class Body>
  void in_python(const Body& body) {
    if (raised) return;
    const nb::gil_scoped_acquire held;
    try {
      body();
    } catch (...) {
      raised = std::current_exception();
    }
  }

  void report(const Progress& progress) {
    if (display) display->show(progress);
    if (!has_callback) return;
    in_python([&] {
      hooks.attr("report")(progress.stage, progress.done, progress.total, progress.seconds,
                           progress.scores);
    });
  }

  void warn(const std::string& text) {
    if (display) display->clear();
    in_python([&] { hooks.attr("warn")(nb::bytes(text.data(), text.size())); });
  }

  bool cancelled() {
    if (since_check.seconds() >= kSecondsBetweenSignalChecks) {
      in_python([] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
      });
      since_check = {};
    }
    return raised != nullptr;
  }

  nb::handle hooks;
  bool has_callback = false;
  std::optional<cli::ProgressDisplay> display;
  Stopwatch since_check;
  std::exception_ptr raised;
};

Watcher::Watcher(nb::handle hooks) : state_(std::make_shared<State>()) {
  state_->hooks = hooks;
  state_->has_callback = !hooks.attr("callback").is_none();
  if (nb::bool_(hooks.attr("quiet"))) return;
  const auto write = [state = state_.get()](const std::string& text) {
    state->in_python([&] { state->hooks.attr("write")(nb::bytes(text.data(), text.size())); });
  };
  state_->display.emplace(write, nb::cast<int>(hooks.attr("columns")()));
}

Monitor Watcher::monitor() const {
  const std::weak_ptr<State> weak = state_;
  return {.on_progress =
              [weak](const Progress& progress) {
                if (const auto state = weak.lock()) state->report(progress);
              },
          .on_note =
              [weak](const std::string& text) {
                const auto state = weak.lock();
                if (state && state->display) state->display->note(text);
              },
          .cancelled =
              [weak] {
                const auto state = weak.lock();
                return state && state->cancelled();
              },
          .on_warning =
              [weak](const std::string& text) {
                if (const auto state = weak.lock()) state->warn(text);
              }};
}

void Watcher::finish() {
  const std::exception_ptr raised = std::exchange(state_->raised, nullptr);
  if (state_->display) state_->display->clear();
  if (raised) std::rethrow_exception(raised);
  if (state_->raised) std::rethrow_exception(state_->raised);
}

}  // namespace graphkeel::python
