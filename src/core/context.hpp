#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "core/storage.hpp"
#include "core/trace.hpp"
#include "core/types.hpp"
#include "graphkeel/monitor.hpp"

namespace graphkeel {

constexpr int kMaxThreads = 1024;

class Communicator;
class Journal;
class SharedDevice;

/// The threads, the storage, the hooks and any GPU of one piece of work. Copies share them.
class Context {
 public:
  /// 0 threads means all that the process may use. Its storage is the calling thread's.
  explicit Context(int threads = 0, Monitor monitor = {});

  int threads() const;

  /// Calls body(begin, end) on [0, grain), [grain, 2 grain), ... in parallel. The chunks do not
  /// depend on the thread count, so sums taken chunk by chunk are reproducible.
  template <class Body>
  void for_chunks(Index count, Index grain, const Body& body) const {
    run_chunks(count, grain, &body, [](const void* erased, Index begin, Index end) {
      (*static_cast<const Body*>(erased))(begin, end);
    });
  }

  /// Calls body(i) for every i below `count`, in parallel.
  template <class Body>
  void for_each(Index count, Index grain, const Body& body) const {
    for_chunks(count, grain, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) body(i);
    });
  }

  /// Calls `main` on this thread while another calls `side`, so that the serial parts of one leave
  /// no core idle. Both may run loops, but must share no Lazy, and `side` may call no hook.
  void beside(const std::function<void()>& main, const std::function<void()>& side) const;

  // The hooks: never call them from inside a parallel loop.
  void note(const std::string& text) const;
  void warn(const std::string& text) const;
  void report(const Progress& progress) const;
  bool cancelled() const;
  void stop_if_cancelled() const;
  /// Ends what an Interruptible began.
  void stop_interrupting() const;

  /// The phases of the work, which copies share.
  Trace& trace() const;

  /// Times a phase of a fit, until the result goes out of scope.
  Phase phase(std::string name) const { return {trace(), std::move(name)}; }

  /// The same threads, with no notes, warnings or progress.
  Context quiet() const;
  /// The same threads with no hooks at all, which may outlive whoever gave them.
  Context silent() const;

  /// Work that begins on the context opens a StorageScope on this, which its loops pass on.
  const Storage& storage() const { return storage_; }
  Context with_storage(Storage storage) const;

  /// The same, with a GPU for the large dense products of its host backends.
  Context with_device(std::shared_ptr<SharedDevice> device) const;
  /// Null if it has none.
  SharedDevice* device() const { return device_.get(); }

  /// The same, for a fit whose finished steps go into checkpoints. It must outlive the work.
  Context with_journal(Journal* journal) const;
  /// Null if it has none.
  Journal* journal() const { return journal_; }

  /// The same, for work that these ranks all do in step, and of which they share what they can.
  /// Then beside() runs its two pieces in turn.
  Context with_ranks(Communicator* ranks) const;
  /// Null if it has none, and in work that is OutOfStep.
  Communicator* ranks() const;

 private:
  friend class Interruptible;
  struct Pool;
  void run_chunks(Index count, Index grain, const void* body,
                  void (*call)(const void*, Index, Index)) const;

  std::shared_ptr<Pool> pool_;
  Monitor monitor_;
  Storage storage_ = Storage::current();
  std::shared_ptr<SharedDevice> device_;
  Journal* journal_ = nullptr;
  Communicator* ranks_ = nullptr;
};

/// While it lives, a cancellation that is `grace_seconds` old ends any loop on the context's
/// threads with Cancelled, and leaves the loop's work half done. That holds for silent() copies
/// too.
class Interruptible {
 public:
  explicit Interruptible(const Context& context, double grace_seconds = 0);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

 private:
  Context context_;
};

constexpr Index chunk_count(Index count, Index grain) { return (count + grain - 1) / grain; }

}  // namespace graphkeel
