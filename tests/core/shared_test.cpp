#include "core/shared.hpp"

#include <atomic>

#include "core/context.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(Shared, ADeferredValueIsMadeOnceWhenItIsFirstRead) {
  std::atomic<int> made = 0;
  const auto value = Shared<Array<int>>::deferred([&] {
    ++made;
    return Array{3, 4};
  });
  const std::vector copies(64, value);
  EXPECT_EQ(made, 0);
  std::atomic<int> sum = 0;
  Context(4).for_each(std::ssize(copies), 1, [&](Index k) { sum += copies[k]->back(); });
  EXPECT_EQ(sum, 4 * 64);
  EXPECT_EQ(&*value, &*copies[0]);
  EXPECT_EQ(made, 1);
}

}  // namespace
}  // namespace graphkeel
