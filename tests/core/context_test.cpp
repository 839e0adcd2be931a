#include "core/context.hpp"

#include "support/helpers.hpp"

namespace graphkeel {
namespace {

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

}  // namespace
}  // namespace graphkeel
