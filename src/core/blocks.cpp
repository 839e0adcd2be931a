#include "core/blocks.hpp"

#include <algorithm>
#include <utility>

#include "core/trace.hpp"

namespace graphkeel {
namespace {

/// The thread's block, while it lives.
struct CurrentBlock {
  explicit CurrentBlock(Index items) : total(items), outer(std::exchange(innermost, this)) {}
  CurrentBlock(const CurrentBlock&) = delete;
  CurrentBlock& operator=(const CurrentBlock&) = delete;
  ~CurrentBlock() { innermost = outer; }

  static inline thread_local const CurrentBlock* innermost = nullptr;
  Index first = 0;
  Index count = 0;
  Index total;
  Stopwatch clock;
  const CurrentBlock* outer;
};

}  // namespace

void for_blocks(Index total, const std::function<Index(Index)>& end_of,
                const std::function<void(Index, Index)>& work) {
  for (CurrentBlock block(total); block.first < total; block.first += block.count) {
    block.count = std::min(end_of(block.first), total) - block.first;
    work(block.first, block.count);
  }
}

Progress among_blocks(Progress progress) {
  const CurrentBlock* block = CurrentBlock::innermost;
  if (block == nullptr || block->count == block->total || progress.total == 0) return progress;
  progress.done = block->first + block->count * progress.done / progress.total;
  progress.total = block->total;
  progress.seconds = block->clock.seconds();
  return progress;
}

}  // namespace graphkeel
