#include "core/journal.hpp"

namespace graphkeel {
namespace {

constexpr const char* kSteps = "steps/";

}  // namespace

Journal::Journal(const Tensors& saved, double seconds, std::function<void(const Tensors&)> write)
    : seconds_(seconds), write_(std::move(write)), steps_(saved.under(kSteps)) {
  Tensors state = saved;
  state.erase_under(kSteps);
  state_ = [state] { return state; };
}

void Journal::write(const Tensors& state) {
  const std::scoped_lock lock(mutex_);
  state_ = nullptr;
  write_with_steps(state);
}

void Journal::reach(State state, const std::string& finished) {
  const std::scoped_lock lock(mutex_);
  state_ = std::move(state);
  if (!finished.empty()) steps_.erase_under(finished);
  changed();
}

void Journal::flush(bool again) {
  const std::scoped_lock lock(mutex_);
  if (state_ && (again || !is_written_)) write_with_steps(state_());
}

std::optional<Tensors> Journal::saved_step(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  Tensors result = steps_.under(name + "/");
  return result.all().empty() ? std::nullopt : std::optional(std::move(result));
}

void Journal::keep_step(const std::string& name, const Tensors& result) {
  const std::scoped_lock lock(mutex_);
  steps_.merge(result, name + "/");
  changed();
}

void Journal::changed() {
  is_written_ = false;
  if (state_ && since_write_.seconds() >= seconds_) write_with_steps(state_());
}

void Journal::write_with_steps(Tensors state) {
  state.merge(steps_, kSteps);
  write_(state);
  is_written_ = true;
  since_write_ = Stopwatch();
}

void resumable(const Context& context, const std::string& name, const std::function<void()>& work,
               const std::function<Tensors()>& result,
               const std::function<void(const Tensors&)>& restore) {
  Journal* journal = context.journal();
  if (journal == nullptr) return work();
  if (const std::optional<Tensors> saved = journal->saved_step(name)) return restore(*saved);
  work();
  journal->keep_step(name, result());
}

bool has_finished(const Context& context, const std::string& name) {
  return context.journal() != nullptr && context.journal()->saved_step(name).has_value();
}

Tensors resumable(const Context& context, const std::string& name,
                  const std::function<Tensors()>& work) {
  Tensors result;
  resumable(
      context, name, [&] { result = work(); }, [&] { return result; },
      [&](const Tensors& saved) { result = saved; });
  return result;
}

}  // namespace graphkeel
