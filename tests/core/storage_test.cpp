#include "core/storage.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "graphkeel/memory.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

constexpr Index kMegabyte = 1'000'000;

Storage storage_of(Index megabytes) {
  return Storage().capped(megabytes * kMegabyte, testing::TempDir());
}

TEST(Storage, WhatExceedsTheCapIsInFilesKeepsItsValuesAndOutlivesIt) {
  Matrix matrix;
  Array<Id> numbers;
  {
    const Storage storage = storage_of(100);
    const StorageScope scope(storage);
    const Matrix small(1000, 1000);
    EXPECT_EQ(storage.peak_scratch_bytes(), 0);
    matrix = Matrix(10'000, 1000);
    numbers.resize(10'000'000);
    EXPECT_EQ(storage.peak_scratch_bytes(), 80 * kMegabyte);
  }
  std::iota(numbers.begin(), numbers.end(), 0);
  matrix(9999, 999) = 7;
  numbers.push_back(-1);
  EXPECT_EQ(numbers[9'999'999], 9'999'999);
  EXPECT_EQ(matrix(9999, 999), 7);
  EXPECT_EQ(matrix(5000, 0), 0);
}

TEST(Storage, ManySmallBlocksCountToo) {
  const Storage storage = storage_of(20);
  const StorageScope scope(storage);
  std::vector<Array<Id>> blocks;
  blocks.reserve(400);
  for (Id k = 0; k < 400; ++k) blocks.emplace_back(25'000, k);
  EXPECT_GT(storage.peak_scratch_bytes(), 20 * kMegabyte);
  for (Id k = 0; k < 400; ++k) EXPECT_EQ(std::ranges::count(blocks[k], k), 25'000);
}

TEST(Storage, WhatIsFreedMakesRoom) {
  const Storage storage = storage_of(100);
  const StorageScope scope(storage);
  for (int k = 0; k < 20; ++k) EXPECT_EQ(Array<char>(10 * kMegabyte, 1).back(), 1);
  EXPECT_EQ(storage.peak_scratch_bytes(), 0);
}

TEST(Storage, ACapHoldsForItsThreadAndItsLoopsAlone) {
  const MemoryCap cap(2);
  const Context context(3);
  std::atomic<Index> capped = 0;
  const auto count = [&] { capped += Storage::current().cap() == 2000 * kMegabyte ? 1 : 0; };
  context.for_each(300, 1, [&](Index) { count(); });
  context.beside(count, count);
  std::thread(count).join();
  EXPECT_EQ(capped, 302);
  EXPECT_EQ(context.storage().cap(), 2000 * kMegabyte);
}

TEST(Storage, CapsNestAndMayEndInAnyOrder) {
  auto outer = std::make_unique<MemoryCap>(1);
  auto inner = std::make_unique<MemoryCap>(2);
  EXPECT_EQ(Storage::current().cap(), 2000 * kMegabyte);
  outer.reset();
  EXPECT_EQ(Storage::current().cap(), 2000 * kMegabyte);
  std::thread([&] { inner.reset(); }).join();
  EXPECT_EQ(Storage::current().cap(), 0);
}

TEST(Storage, AForkedChildCutsNoBlockFromItsParentsFile) {
  const StorageScope scope(storage_of(1));
  const Array<Id> before(200'000, 1);
  const pid_t child = fork();
  if (child == 0) _exit(Array<Id>(200'000, 2).back() + before.back());
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 3);
  EXPECT_EQ(Matrix(200'000, 1)(1000, 0), 0);
}

TEST(Storage, LoansThatExceedTheCapTogetherTakeTurns) {
  const Storage storage = storage_of(200);
  std::atomic<int> at_once = 0;
  std::atomic<bool> overlapped = false;
  Context(4).for_each(8, 1, [&](Index) {
    const auto loan = storage.lend(100 * kMegabyte);
    if (++at_once > 1) overlapped = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    --at_once;
  });
  EXPECT_FALSE(overlapped);
}

TEST(Storage, AFileThatCannotBeMadeIsAnErrorThatNamesItsFolder) {
  const StorageScope scope(Storage().capped(kMegabyte, "/proc"));
  EXPECT_THAT([] { return Matrix(1000, 1000); },
              testing::ThrowsMessage<ScratchError>(testing::HasSubstr("/proc")));
}

}  // namespace
}  // namespace graphkeel
