#include "core/context.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <exception>
#include <optional>
#include <thread>
#include <vector>

#include "core/blocks.hpp"
#include "core/machine.hpp"
#include "core/out_of_step.hpp"
#include "graphkeel/error.hpp"

namespace graphkeel {

struct Context::Pool {
  explicit Pool(int count) : threads(count), arena(count) {
    // TBB starts no more threads than there are cores unless it is told to.
    if (count > tbb::info::default_concurrency()) {
      allowance.emplace(tbb::global_control::max_allowed_parallelism, count);
    }
  }
  int threads;
  std::optional<tbb::global_control> allowance;
  tbb::task_arena arena;
  Trace trace;

  // Set by an Interruptible. Only its thread calls the hook.
  std::atomic<std::thread::id> listener;
  std::function<bool()> must_stop;
};

Context::Context(int threads, Monitor monitor)
    : pool_(std::make_shared<Pool>(threads > 0 ? threads : usable_threads())),
      monitor_(std::move(monitor)) {}

int Context::threads() const { return pool_->threads; }

Trace& Context::trace() const { return pool_->trace; }

void Context::run_chunks(Index count, Index grain, const void* body,
                         void (*call)(const void*, Index, Index)) const {
  const Index chunks = chunk_count(count, grain);
  std::atomic<bool> stopped = false;
  const auto run = [&](Index chunk) {
    if (pool_->listener == std::this_thread::get_id() && pool_->must_stop()) stopped = true;
    if (stopped) throw Cancelled("Stopped on request.");
    call(body, chunk * grain, std::min(count, (chunk + 1) * grain));
  };
  if (chunks <= 1 || pool_->threads == 1) {
    const OutOfStep inside;
    for (Index chunk = 0; chunk < chunks; ++chunk) run(chunk);
    return;
  }
  // Each thread starts on its own stretch of the chunks, the same in every loop, so that rows stay
  // in the cache of the core that wrote them. Only then does it help the others.
  struct alignas(64) Stretch {
    std::atomic<Index> taken = 0;
  };
  const int threads = pool_->threads;

  std::vector<Stretch> stretches(threads);
  const Storage storage = Storage::current();
  const auto work = [&](int) {
    const StorageScope scope(storage);
    const OutOfStep inside;
    const int own = tbb::this_task_arena::current_thread_index();
    for (int k = 0; k < threads; ++k) {
      const int owner = (own + k) % threads;
      const Index first = chunks * owner / threads;
      const Index size = chunks * (owner + 1) / threads - first;
      for (Index next = 0; (next = stretches[owner].taken++) < size;) run(first + next);
    }
  };
  // Bound to an outer loop, this one would end half done and in silence when that one fails.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  pool_->arena.execute(
      [&] { tbb::parallel_for(0, threads, work, tbb::simple_partitioner(), own); });
}

void Context::beside(const std::function<void()>& main, const std::function<void()>& side) const {
  if (pool_->threads == 1 || ranks() != nullptr) {
    main();
    side();
    return;
  }
  tbb::task_group group;
  const auto scoped_side = [&side, storage = Storage::current()] {
    const StorageScope scope(storage);
    const OutOfStep inside;
    side();
  };
  pool_->arena.execute([&] { group.run(scoped_side); });
  std::exception_ptr failure;
  try {
    main();
  } catch (...) {
    failure = std::current_exception();
  }
  pool_->arena.execute([&] { group.wait(); });
  if (failure) std::rethrow_exception(failure);
}

void Context::note(const std::string& text) const {
  if (monitor_.on_note) monitor_.on_note(text);
}

void Context::warn(const std::string& text) const {
  if (monitor_.on_warning) return monitor_.on_warning(text);
  if (monitor_.on_note) return monitor_.on_note("Warning: " + text);
  std::fprintf(stderr, "Warning: %s\n", text.c_str());
}

void Context::report(const Progress& progress) const {
  if (monitor_.on_progress) monitor_.on_progress(among_blocks(progress));
}

bool Context::cancelled() const { return monitor_.cancelled && monitor_.cancelled(); }

void Context::stop_if_cancelled() const {
  if (cancelled()) throw Cancelled("Stopped on request.");
}

void Context::stop_interrupting() const { pool_->listener = std::thread::id(); }

Interruptible::Interruptible(const Context& context, double grace_seconds)
    : context_(context.silent()) {
  context_.pool_->must_stop = [cancelled = context.monitor_.cancelled, grace_seconds,
                               since = std::optional<Stopwatch>()]() mutable {
    if (!since && cancelled()) since.emplace();
    return since && since->seconds() >= grace_seconds;
  };
  if (context.monitor_.cancelled) context_.pool_->listener = std::this_thread::get_id();
}

Interruptible::~Interruptible() {
  context_.stop_interrupting();
  context_.pool_->must_stop = {};
}

Context Context::silent() const {
  Context copy = quiet();
  copy.monitor_.cancelled = {};
  return copy;
}

Context Context::with_storage(Storage storage) const {
  Context copy = *this;
  copy.storage_ = std::move(storage);
  return copy;
}

Context Context::with_device(std::shared_ptr<SharedDevice> device) const {
  Context copy = *this;
  copy.device_ = std::move(device);
  return copy;
}

Context Context::with_journal(Journal* journal) const {
  Context copy = *this;
  copy.journal_ = journal;
  return copy;
}

Context Context::with_ranks(Communicator* ranks) const {
  Context copy = *this;
  copy.ranks_ = ranks;
  return copy;
}

Communicator* Context::ranks() const { return OutOfStep::is_now() ? nullptr : ranks_; }

Context Context::quiet() const {
  Context copy = *this;
  copy.monitor_ = {{}, {}, monitor_.cancelled, [](const std::string&) {}};
  return copy;
}

}  // namespace graphkeel
