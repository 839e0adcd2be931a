// What a fit has finished, and when that is written as a checkpoint.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "core/context.hpp"
#include "core/tensors.hpp"

namespace graphkeel {

/// A checkpoint is the fit's latest state, and the results of the steps that it has finished since.
/// A step's result only saves work: a fit that lacks it does the step again. Any thread may call.
class Journal {
 public:
  using State = std::function<Tensors()>;

  /// `saved` is the checkpoint to go on from, if there is one. `write` is called at most every so
  /// many `seconds`, unless it is asked for.
  Journal(const Tensors& saved, double seconds, std::function<void(const Tensors&)> write);

  /// Writes a state that is about to change, such as that of training. It is not kept.
  void write(const Tensors& state);
  /// Replaces the state, and drops the steps whose names start with `finished`. The function is
  /// called whenever a checkpoint is written, until another replaces it. Without one, none is.
  void reach(State state, const std::string& finished);
  /// Writes what is not yet on disk, or with `again` all that it has.
  void flush(bool again = false);

  std::optional<Tensors> saved_step(const std::string& name) const;
  void keep_step(const std::string& name, const Tensors& result);

 private:
  void changed();
  void write_with_steps(Tensors state);

  mutable std::mutex mutex_;
  double seconds_;
  std::function<void(const Tensors&)> write_;
  State state_;
  Tensors steps_;
  bool is_written_ = true;
  Stopwatch since_write_;
};

/// Calls work(), unless the context's journal has the result of the step: then restore(result).
/// `result` gives it, and is called only if there is a journal.
void resumable(const Context& context, const std::string& name, const std::function<void()>& work,
               const std::function<Tensors()>& result,
               const std::function<void(const Tensors&)>& restore);

/// Whether that would restore.
bool has_finished(const Context& context, const std::string& name);

/// resumable(), for work whose result is its tensors.
Tensors resumable(const Context& context, const std::string& name,
                  const std::function<Tensors()>& work);

}  // namespace graphkeel
