#include "core/context.hpp"

#include <atomic>
#include <thread>

#include "core/blocks.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(Blocks, ReportTheProgressOfTheWhole) {
  std::vector<Index> done;
  const Context context(1, {.on_progress = [&](const Progress& progress) {
                          EXPECT_EQ(progress.total, 10);
                          done.push_back(progress.done);
                        }});
  for_blocks(
      10, [](Index first) { return first + 4; },
      [&](Index, Index) {
        for (const Index half : {1, 2}) context.report({"ranking", half, 2});
      });
  EXPECT_EQ(done, (std::vector<Index>{2, 4, 6, 8, 9, 10}));
}

TEST(Interruptible, StopsInsideALoopOnceItsGraceIsOver) {
  Index done = 0;
  const Context context(1, {.cancelled = [&] { return done >= 10; }});
  const auto work = [&] {
    done = 0;
    context.silent().for_each(1000, 1, [&](Index) { ++done; });
  };
  {
    const Interruptible patient(context, 3600);
    work();
    EXPECT_EQ(done, 1000);
  }
  {
    const Interruptible at_once(context, 0);
    EXPECT_THROW(work(), Cancelled);
    EXPECT_EQ(done, 10);
  }
  work();
  EXPECT_EQ(done, 1000);
}

TEST(Beside, RunsBothWithTheirLoopsAndKeepsTheFirstOnItsThread) {
  for (const int threads : {1, 2, 5}) {
    const Context context(threads);
    std::vector<int> visits(2000);
    std::thread::id of_main;
    context.beside(
        [&] {
          of_main = std::this_thread::get_id();
          context.for_each(1000, 7, [&](Index i) { ++visits[i]; });
        },
        [&] { context.for_each(1000, 7, [&](Index i) { ++visits[1000 + i]; }); });
    EXPECT_EQ(visits, std::vector(2000, 1));
    EXPECT_EQ(of_main, std::this_thread::get_id());
  }
}

TEST(Beside, AFailureIsPassedOnAndLeavesNoLoopOfTheOtherHalfDone) {
  const Context context(3);
  std::atomic<bool> failed = false;
  std::atomic<Index> done = 0;
  const auto fail = [&] {
    failed = true;
    throw InputError("one side");
  };
  const auto count = [&] {
    while (!failed) std::this_thread::yield();
    context.for_each(100'000, 1, [&](Index) { ++done; });
  };
  EXPECT_THROW(context.beside(fail, count), InputError);
  EXPECT_EQ(done, 100'000);
  failed = false;
  EXPECT_THROW(context.beside(count, fail), InputError);
  EXPECT_EQ(done, 200'000);
}

}  // namespace
}  // namespace graphkeel
