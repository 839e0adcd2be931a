// Where large arrays come from: memory, or under a cap also mapped scratch files. The system writes
// the pages of such a file out when it needs their room, and reads them back on the next access.
#pragma once

#include <filesystem>
#include <memory>
#include <new>
#include <string>

#include "core/types.hpp"

namespace graphkeel {

/// The program's code, libraries and small blocks.
constexpr Index kProgramBytes = 70'000'000;

/// A scratch file could not be made.
class ScratchError : public std::bad_alloc {
 public:
  explicit ScratchError(const std::string& message)
      : message_(std::make_shared<const std::string>(message)) {}
  const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;  // whose copies do not throw
};

/// A cap, and the count of what is held under it. Copies and derived storages share that count, and
/// other storages know nothing of it. Any thread may allocate, and blocks may outlive it.
///
/// A forked child shares its parent's scratch files. So what changes in place after a fit, such as
/// a thread's workspace, belongs in a std::vector.
class Storage {
 public:
  /// Memory alone, with no cap.
  Storage() = default;

  /// The one that the calling thread's Arrays and Matrices come from: that of its innermost
  /// StorageScope, or else of its latest MemoryCap.
  static Storage current();

  /// In bytes; 0 if there is none.
  Index cap() const { return cap_; }
  /// For the scratch files. Empty if none was chosen.
  const std::filesystem::path& folder() const;

  /// The same count under another cap and folder. If there was no cap, it starts from `held`.
  Storage capped(Index cap, std::filesystem::path folder, Index held = 0) const;
  /// For work that is expected to fit in memory. Files only make up for a low estimate.
  Storage with_room() const;
  /// For what is large and seldom read: large blocks go to files.
  Storage on_disk() const;
  /// For what is written at random, and soon freed: most of the cap may go to it.
  Storage in_memory() const;

  /// Counts `bytes` that another library takes from the heap, until the result is freed. It first
  /// waits for the earlier loans, if the cap has no room beside them. So no loop may run under one.
  std::shared_ptr<void> lend(Index bytes) const;

  /// Zeroed, and on a cache line. From `least_huge` bytes on, memory is on huge pages.
  std::shared_ptr<void> allocate(Index bytes, Index least_huge) const;

  /// The most that the scratch files have held at once.
  Index peak_scratch_bytes() const;

 private:
  class Ledger;
  /// The bytes of that share of the cap, once the program has its own.
  Index limit(double share) const;

  std::shared_ptr<Ledger> ledger_;
  std::shared_ptr<const std::filesystem::path> folder_;
  Index cap_ = 0;
  double memory_share_ = 0;  // of the cap: large blocks beyond it go to files
  bool has_room_ = false;
};

/// While it lives, the calling thread allocates from a storage, and so do the loops that it starts.
class StorageScope {
 public:
  explicit StorageScope(Storage storage);
  StorageScope(const StorageScope&) = delete;
  StorageScope& operator=(const StorageScope&) = delete;
  ~StorageScope();

 private:
  Storage storage_;
  const Storage* outer_;
};

/// Makes it the calling thread's storage outside any scope, for as long as it lives.
void use_on_this_thread(const std::shared_ptr<const Storage>& storage);

/// TMPDIR, or else /var/tmp, which unlike /tmp is seldom kept in memory.
std::filesystem::path default_scratch_folder();

}  // namespace graphkeel
