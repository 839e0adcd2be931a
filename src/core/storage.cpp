#include "core/storage.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/array.hpp"
#include "core/huge_pages.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

// Shares of a cap. What they leave is for the heap, the stacks and other libraries.
constexpr double kUsualShare = 0.3;
constexpr double kHotShare = 0.7;
constexpr double kSmallBlocksShare = 0.1;  // beyond those, so that a loop's own stay in memory

constexpr Index kCacheLine = 64;
constexpr Index kSmallBlock = kHugePage / 2;  // smaller ones share a scratch file
constexpr Index kSharedFileBytes = 8 * kSmallBlock;

thread_local const Storage* scoped_storage = nullptr;
thread_local std::vector<std::weak_ptr<const Storage>> thread_caps;

/// Guards the owners below and every ledger's shared file. It is held across a fork, so that no
/// child finds it locked.
std::mutex& blocks_mutex() {
  static std::mutex* const mutex = [] {
    const auto unlock = [] { blocks_mutex().unlock(); };
    pthread_atfork([] { blocks_mutex().lock(); }, unlock, unlock);
    return new std::mutex;
  }();
  return *mutex;
}

/// Of the Arrays that were allocated under a cap. Never destroyed, since some outlive main().
auto& owners() {
  static auto* const all = new std::unordered_map<void*, std::shared_ptr<void>>;
  return *all;
}
std::atomic<Index> owner_count = 0;

std::shared_ptr<void> zeroed_memory(Index bytes, Index least_huge) {
  if (bytes >= least_huge) {
    const Index whole_pages = (bytes + kHugePage - 1) / kHugePage * kHugePage;
    return {map_huge(whole_pages), [whole_pages](void* freed) { munmap(freed, whole_pages); }};
  }
  constexpr std::align_val_t kAlignment{kCacheLine};
  void* block = std::memset(::operator new(bytes, kAlignment), 0, bytes);
  return {block, [](void* freed) { ::operator delete(freed, kAlignment); }};
}

/// A fit's folder may not have been made yet, or may be gone.
std::filesystem::path nearest_folder(std::filesystem::path folder) {
  for (std::error_code unknown; folder.has_relative_path() && !exists(folder, unknown);)
    folder = folder.parent_path();
  return folder;
}

/// The file has no name, so it ends with its last mapping.
void* map_scratch_file(Index bytes, const std::filesystem::path& folder) {
  std::string name = nearest_folder(folder) / ".graphkeel-scratch-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  int problem = errno;
  void* start = MAP_FAILED;
  if (file >= 0) {
    unlink(name.c_str());
    // Its room is taken now, since a full disk under a mapping is a SIGBUS.
    do {
      problem = posix_fallocate(file, 0, bytes);
    } while (problem == EINTR);
    if (problem == 0) start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (problem == 0) problem = errno;
    close(file);
  }
  if (start != MAP_FAILED) return start;
  throw ScratchError(fmt::format(
      "Cannot keep a scratch file of {} in {}: {}. Make room, name another folder "
      "with --scratch, or raise --memory.",
      describe_bytes(bytes), folder.string(), std::generic_category().message(problem)));
}

}  // namespace

class Storage::Ledger : public std::enable_shared_from_this<Ledger> {
 public:
  explicit Ledger(Index held) : in_memory_(held) {}

  /// Null if more than `limit` would then be in memory.
  std::shared_ptr<void> memory_block(Index bytes, Index limit) {
    const Index taken = bytes < kHugePage ? bytes : (bytes + kHugePage - 1) / kHugePage * kHugePage;
    const auto give_back = [self = shared_from_this(), taken] { self->in_memory_ -= taken; };
    try {
      if ((in_memory_ += taken) <= limit) {
        std::shared_ptr<void> block = zeroed_memory(bytes, kHugePage);
        return {block.get(), [give_back, block](void*) mutable {
                  block.reset();
                  give_back();
                }};
      }
    } catch (const std::bad_alloc&) {  // the system's own limit came first
    }
    give_back();
    return {};
  }

  std::shared_ptr<void> scratch_block(Index bytes, const std::filesystem::path& folder) {
    if (bytes >= kSmallBlock) return scratch_file(bytes, folder);
    const std::scoped_lock lock(blocks_mutex());
    std::shared_ptr<void> file = shared_file_.lock();
    if (!file || shared_used_ + bytes > kSharedFileBytes || shared_by_ != getpid()) {
      shared_file_ = file = scratch_file(kSharedFileBytes, folder);
      shared_used_ = 0;
      shared_by_ = getpid();
    }
    void* start = static_cast<char*>(file.get()) + shared_used_;
    shared_used_ += (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
    return {file, start};
  }

  std::shared_ptr<void> loan(Index bytes, Index limit) {
    std::unique_lock lock(loans_mutex_);
    repaid_.wait(lock, [&] { return loans_ == 0 || in_memory_ + bytes <= limit; });
    ++loans_;
    in_memory_ += bytes;
    return {this, [self = shared_from_this(), bytes](void*) {
              const std::scoped_lock repaying(self->loans_mutex_);
              --self->loans_;
              self->in_memory_ -= bytes;
              self->repaid_.notify_all();
            }};
  }

  Index peak_in_files() const { return peak_in_files_; }

 private:
  std::shared_ptr<void> scratch_file(Index bytes, const std::filesystem::path& folder) {
    void* start = map_scratch_file(bytes, folder);
    const Index held = in_files_ += bytes;
    for (Index peak = peak_in_files_; peak < held;)
      peak_in_files_.compare_exchange_weak(peak, held);
    // A weak pointer keeps a deleter alive, so this one lets go of the ledger that holds such a
    // one.
    return {start, [self = shared_from_this(), bytes](void* freed) mutable {
              munmap(freed, bytes);
              std::exchange(self, nullptr)->in_files_ -= bytes;
            }};
  }

  std::atomic<Index> in_memory_;
  std::atomic<Index> in_files_ = 0;
  std::atomic<Index> peak_in_files_ = 0;
  std::mutex loans_mutex_;
  std::condition_variable repaid_;
  int loans_ = 0;
  // The file that small blocks are cut from. No part is used twice, and no child goes on with it.
  std::weak_ptr<void> shared_file_;
  Index shared_used_ = 0;
  pid_t shared_by_ = 0;
};

Storage Storage::current() {
  if (scoped_storage != nullptr) return *scoped_storage;
  for (; !thread_caps.empty(); thread_caps.pop_back()) {
    if (const auto latest = thread_caps.back().lock()) return *latest;
  }
  return {};
}

const std::filesystem::path& Storage::folder() const {
  static const std::filesystem::path none;
  return folder_ ? *folder_ : none;
}

Storage Storage::capped(Index cap, std::filesystem::path folder, Index held) const {
  Storage storage;
  if (cap > 0) storage.ledger_ = ledger_ ? ledger_ : std::make_shared<Ledger>(held);
  if (!folder.empty()) storage.folder_ = std::make_shared<std::filesystem::path>(std::move(folder));
  storage.cap_ = cap;
  storage.memory_share_ = kUsualShare;
  return storage;
}

Storage Storage::with_room() const {
  Storage storage = in_memory();
  storage.has_room_ = true;
  return storage;
}

Storage Storage::on_disk() const {
  Storage storage = *this;
  if (!has_room_) storage.memory_share_ = 0;
  return storage;
}

Storage Storage::in_memory() const {
  Storage storage = *this;
  storage.memory_share_ = kHotShare;
  return storage;
}

Index Storage::limit(double share) const {
  const Index room = cap_ - std::min(kProgramBytes, cap_) / 2;  // half of the program is files
  return static_cast<Index>(share * static_cast<double>(room));
}

std::shared_ptr<void> Storage::lend(Index bytes) const {
  return cap_ == 0 ? nullptr : ledger_->loan(bytes, limit(kHotShare));
}

std::shared_ptr<void> Storage::allocate(Index bytes, Index least_huge) const {
  if (cap_ == 0 || bytes < Index{kMinStoredBytes}) return zeroed_memory(bytes, least_huge);
  const bool is_small = bytes < std::max(kSmallBlock, cap_ / 200);
  const double share = is_small ? kHotShare + kSmallBlocksShare : memory_share_;
  std::shared_ptr<void> block = ledger_->memory_block(bytes, limit(share));
  return block ? block
               : ledger_->scratch_block(bytes, folder_ ? *folder_ : default_scratch_folder());
}

Index Storage::peak_scratch_bytes() const { return ledger_ ? ledger_->peak_in_files() : 0; }

StorageScope::StorageScope(Storage storage)
    : storage_(std::move(storage)), outer_(std::exchange(scoped_storage, &storage_)) {}

StorageScope::~StorageScope() { scoped_storage = outer_; }

void use_on_this_thread(const std::shared_ptr<const Storage>& storage) {
  std::erase_if(thread_caps, [](const auto& cap) { return cap.expired(); });
  thread_caps.push_back(storage);
}

std::filesystem::path default_scratch_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != 0 ? named : "/var/tmp";
}

void* allocate_stored(std::size_t bytes) {
  const Storage storage = Storage::current();
  if (storage.cap() == 0) return on_huge_pages(::operator new(bytes), bytes);
  const std::shared_ptr<void> block = storage.allocate(static_cast<Index>(bytes), kHugePage);
  const std::scoped_lock lock(blocks_mutex());
  owners().emplace(block.get(), block);
  ++owner_count;
  return block.get();
}

void free_stored(void* start) noexcept {
  if (owner_count > 0) {
    std::unique_lock lock(blocks_mutex());
    const auto owner = owners().extract(start);
    lock.unlock();
    if (!owner.empty()) {
      --owner_count;
      return;
    }
  }
  ::operator delete(start);
}

}  // namespace graphkeel
