#include "core/paging.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/context.hpp"
#include "core/huge_pages.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

constexpr std::uintptr_t kSmallestPage = 4096;

// Shares of the cap. Threads that read at random map pages faster than one can unmap them, so that
// starts early, and stale pages are cleared away before they are in the way.
constexpr double kHotShare = 0.7;
constexpr double kUnmapFrom = 0.85;
constexpr double kUnmapTo = 0.75;
constexpr double kTidyFrom = 0.4;
constexpr double kLeastMapped = 0.1;    // with less, the work would stall
constexpr double kTidyingShare = 0.03;  // of the time
constexpr Index kSlicesOfCap = 256;  // the smallest paged block is one; four are unmapped at once

// Whether there is a cap, and any file whose pages could be unmapped.
std::atomic<bool> paging_files = false;

/// A fit's folder may not have been made yet.
std::filesystem::path nearest_folder(std::filesystem::path folder) {
  for (std::error_code unknown; folder.has_relative_path() && !exists(folder, unknown);)
    folder = folder.parent_path();
  return folder;
}

void* map_scratch_file(std::size_t bytes, const std::filesystem::path& folder) {
  std::string name = nearest_folder(folder) / ".graphkeel-scratch-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  int problem = errno;
  void* start = MAP_FAILED;
  if (file >= 0) {
    unlink(name.c_str());
    // Its room is taken now, since a full disk under a mapping is a SIGBUS.
    do {
      problem = posix_fallocate(file, 0, static_cast<off_t>(bytes));
    } while (problem == EINTR);
    if (problem == 0) start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (problem == 0) problem = errno;
    close(file);
  }
  if (start != MAP_FAILED) return start;
  throw ScratchError(
      fmt::format("Cannot keep a scratch file of {} in {}: {}. Make room, name another folder "
                  "with --scratch, or raise --memory.",
                  describe_bytes(static_cast<Index>(bytes)), folder.string(),
                  std::generic_category().message(problem)));
}

class Pager {
 public:
  enum class Backing : std::uint8_t { memory, scratch, file };

  /// Never destroyed: blocks are freed until the process ends.
  static Pager& only() {
    static auto* pager = new Pager;
    return *pager;
  }

  void enter(const PagingConfig* config) {
    const std::scoped_lock lock(scopes_mutex_, mutex_);
    if (configs_.empty()) {
      const ResidentBytes now = resident_bytes();
      foreign_ = std::max<Index>(now.anonymous + now.of_files - kProgramBytes, 0);
      if (config->counts_everything) foreign_ = 0;
      peak_scratch_ = held(Backing::scratch);
      small_blocks_ = std::max<Index>(now.anonymous - held(Backing::memory) - foreign_, 0);
      watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    }
    configs_.push_back(config);
    publish();
  }

  void leave(const PagingConfig* config) {
    const std::scoped_lock scopes(scopes_mutex_);
    {
      const std::scoped_lock lock(mutex_);
      std::erase(configs_, config);
      publish();
    }
    if (configs_.empty()) watcher_ = {};
  }

  PagingConfig current() {
    const std::scoped_lock lock(mutex_);
    return configs_.empty() ? PagingConfig() : *configs_.back();
  }

  void* allocate(std::size_t bytes) {
    const PagingConfig config = current();
    const auto size = static_cast<Index>(bytes);
    if (config.cap == 0 || size < config.cap / kSlicesOfCap) return nullptr;
    const bool fits = static_cast<double>(in_memory() + size) <=
                      config.memory_share * static_cast<double>(config.cap);
    void* start = fits ? map_huge(size) : map_scratch_file(bytes, config.folder);
    add(start, {size, fits ? Backing::memory : Backing::scratch});
    return start;
  }

  struct Mapping {
    Index bytes;
    Backing backing;
  };

  void add(void* start, Mapping mapping) {
    const std::scoped_lock lock(mutex_);
    mappings_.emplace(static_cast<char*>(start), mapping);
    held(mapping.backing) += mapping.bytes;
    peak_scratch_ = std::max(peak_scratch_, held(Backing::scratch));
    publish();
  }

  bool remove(void* start) {
    decltype(mappings_)::node_type found;  // freed outside the lock, as that may call back here
    {
      const std::scoped_lock lock(mutex_);
      found = mappings_.extract(static_cast<char*>(start));
      if (found.empty()) return false;
      held(found.mapped().backing) -= found.mapped().bytes;
    }
    munmap(start, found.mapped().bytes);
    return true;
  }

  void pace() {
    constexpr double kInterval = 2e-4;  // seconds, in which a thread may map 20 MB
    if (clock_.seconds() < next_look_) return;
    const std::scoped_lock lock(mutex_);
    if (clock_.seconds() < next_look_) return;
    if (is_above(kUnmapFrom)) unmap_pages(kUnmapTo);
    next_look_ = clock_.seconds() + kInterval;
  }

  Index peak_scratch() {
    const std::scoped_lock lock(mutex_);
    return peak_scratch_;
  }

 private:
  Pager() {
    // A child has only the thread that forked, so it gets new locks and no watcher.
    pthread_atfork([] { only().mutex_.lock(); }, [] { only().mutex_.unlock(); },
                   [] {
                     std::construct_at(&only().mutex_);
                     std::construct_at(&only().scopes_mutex_);
                     std::construct_at(&only().watcher_);
                   });
  }

  Index& held(Backing backing) { return held_[static_cast<int>(backing)]; }

  void publish() {
    paging_files = !configs_.empty() && held(Backing::scratch) + held(Backing::file) > 0;
  }

  /// A block counts before its pages are touched.
  Index in_memory() {
    const std::scoped_lock lock(mutex_);
    return std::max(small_blocks_ + held(Backing::memory), resident_bytes().anonymous - foreign_);
  }

  bool is_above(double share) const {
    if (configs_.empty()) return false;
    const auto cap = static_cast<double>(configs_.back()->cap);
    const ResidentBytes now = resident_bytes();
    return static_cast<double>(now.anonymous + now.of_files - foreign_) > share * cap &&
           static_cast<double>(now.of_files) > kLeastMapped * cap;
  }

  void watch(const std::stop_token& stop) {
    double next_tidying = 0;
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::microseconds(500))) {
      const std::scoped_lock lock(mutex_);  // a stale address would wipe another block
      if (is_above(kUnmapFrom)) unmap_pages(kUnmapTo);
      if (const double start = clock_.seconds(); start >= next_tidying && is_above(kTidyFrom)) {
        unmap_pages(0);
        next_tidying = start + (clock_.seconds() - start) / kTidyingShare;
      }
    }
  }

  /// Down to that share of the cap. A hand goes round the mappings of files, at most once.
  void unmap_pages(double share) {
    const Index stride = (4 * configs_.back()->cap / kSlicesOfCap / kHugePage + 1) * kHugePage;
    for (Index left = held(Backing::scratch) + held(Backing::file); left > 0 && is_above(share);) {
      auto at = mappings_.lower_bound(hand_);
      if (at == mappings_.end()) at = mappings_.begin();
      const auto& [start, mapping] = *at;
      if (std::exchange(hand_, start) != start) hand_offset_ = 0;
      if (mapping.backing == Backing::memory || hand_offset_ >= mapping.bytes) {
        ++hand_;
        continue;
      }
      const Index bytes = std::min(stride, mapping.bytes - hand_offset_);
      madvise(start + hand_offset_, bytes, MADV_DONTNEED);
      hand_offset_ += bytes;
      left -= bytes;
    }
  }

  std::mutex scopes_mutex_;     // for the watcher's start and end
  std::recursive_mutex mutex_;  // any operator delete under it may come back for it
  std::vector<const PagingConfig*> configs_;
  std::map<char*, Mapping> mappings_;
  Index held_[3] = {};
  Index peak_scratch_ = 0;
  Index foreign_ = 0;       // resident before the first cap, and not counted
  Index small_blocks_ = 0;  // likewise, and counted
  char* hand_ = nullptr;
  Index hand_offset_ = 0;
  Stopwatch clock_;
  std::atomic<double> next_look_ = 0;
  std::jthread watcher_;
};

}  // namespace

Paging::Paging(PagingConfig config) : config_(std::move(config)) {
  if (config_.cap > 0) Pager::only().enter(&config_);
}

Paging::~Paging() {
  if (config_.cap > 0) Pager::only().leave(&config_);
}

PagingConfig Paging::current() { return Pager::only().current(); }

Paging Paging::on_disk() {
  PagingConfig config = current();
  if (!config.has_room) config.memory_share = 0;
  return Paging(std::move(config));
}

Paging Paging::in_memory() {
  PagingConfig config = current();
  config.memory_share = std::max(config.memory_share, kHotShare);
  return Paging(std::move(config));
}

std::filesystem::path default_scratch_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != 0 ? named : "/var/tmp";
}

void* allocate_paged(std::size_t bytes) {
  return bytes < kMinPagedBytes ? nullptr : Pager::only().allocate(bytes);
}

void adopt_mapping(void* start, std::size_t bytes) {
  Pager::only().add(start, {static_cast<Index>(bytes), Pager::Backing::file});
}

bool free_paged(void* start) noexcept {
  return start != nullptr && reinterpret_cast<std::uintptr_t>(start) % kSmallestPage == 0 &&
         Pager::only().remove(start);
}

void pace_paging() {
  if (is_paging()) Pager::only().pace();
}

bool is_paging() { return paging_files.load(std::memory_order_relaxed); }

Index peak_scratch_bytes() { return Pager::only().peak_scratch(); }

}  // namespace graphkeel
