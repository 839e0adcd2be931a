#include "core/paging.hpp"

#include <gmock/gmock.h>

#include "core/context.hpp"
#include "core/machine.hpp"
#include "core/matrix.hpp"
#include "graphkeel/memory.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(Paging, AMatrixLargerThanTheCapKeepsItsValuesAndOutlivesIt) {
  const Scratch scratch;
  const Index before = resident_bytes().of_files;
  Matrix large;
  {
    const MemoryCap cap(0.1, scratch / "");
    large = Matrix(300, 1 << 18);  // 315 MB
    Context(2).for_each(large.rows(), 1, [&](Index i) {
      for (Index j = 0; j < large.cols(); j += 1024) large(i, j) += static_cast<float>(i + j);
    });
    EXPECT_LT(resident_bytes().of_files - before, 100'000'000);
    EXPECT_TRUE(std::filesystem::is_empty(scratch / ""));
  }
  Index wrong = 0;
  for (Index i = 0; i < large.rows(); ++i) {
    for (Index j = 0; j < large.cols(); j += 1024)
      wrong += large(i, j) == static_cast<float>(i + j) ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Paging, CapsNestAndMayEndInAnyOrder) {
  EXPECT_EQ(allocate_paged(1 << 24), nullptr);
  std::optional<MemoryCap> first(std::in_place, 1);
  std::optional<MemoryCap> second(std::in_place, 2);
  EXPECT_EQ(Paging::current().cap, 2'000'000'000);
  first.reset();
  EXPECT_EQ(Paging::current().cap, 2'000'000'000);
  second.reset();
  EXPECT_EQ(Paging::current().cap, 0);
}

TEST(Paging, AFileThatCannotBeMadeIsAnErrorThatNamesItsFolder) {
  const Scratch scratch;
  const MemoryCap cap(0.1, scratch / "");
  EXPECT_THAT([] { allocate_paged(std::size_t{1} << 60); },
              testing::ThrowsMessage<ScratchError>(testing::HasSubstr((scratch / "").string())));
  EXPECT_THROW(MemoryCap(1, scratch / "absent"), UsageError);
}

}  // namespace
}  // namespace graphkeel
