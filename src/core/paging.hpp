// Keeping the process within a cap on its memory. Large blocks beyond a share of the cap are mapped
// from scratch files, and a thread unmaps pages of files whenever the resident size nears the cap.
// Such a page loses nothing: the next access brings it back from the system's cache, or from disk.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <new>
#include <string>

#include "core/types.hpp"

namespace graphkeel {

/// Smaller blocks never go to a file.
constexpr std::size_t kMinPagedBytes = 256 << 10;

/// The program's code, libraries and small blocks.
constexpr Index kProgramBytes = 70'000'000;

/// A scratch file could not be made. It is a bad_alloc because operator new may throw it.
class ScratchError : public std::bad_alloc {
 public:
  explicit ScratchError(const std::string& message)
      : message_(std::make_shared<const std::string>(message)) {}
  const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;  // whose copies do not throw
};

struct PagingConfig {
  Index cap = 0;  ///< in bytes
  std::filesystem::path folder;
  double memory_share = 0.3;  ///< of the cap: large blocks beyond it go to files
  bool has_room = false;      ///< all is expected to fit, so even on_disk() blocks stay in memory
  /// Otherwise what the process held before, beyond kProgramBytes, is extra. The first cap decides.
  bool counts_everything = false;
};

/// While it lives, the whole process keeps to its config, or to that of a later one. Blocks may
/// outlive it. Scratch files have no name, so they end with their block or with the process.
class Paging {
 public:
  explicit Paging(PagingConfig config);
  Paging(const Paging&) = delete;
  Paging& operator=(const Paging&) = delete;
  ~Paging();

  /// The one in force. Its cap is 0 if there is none.
  static PagingConfig current();

  /// For what is large and seldom read: if there is a cap, all large blocks go to files.
  static Paging on_disk();
  /// For what is written at random, and soon freed: most of the cap may go to it.
  static Paging in_memory();

 private:
  PagingConfig config_;
};

/// TMPDIR, or else /var/tmp, which unlike /tmp is seldom kept in memory.
std::filesystem::path default_scratch_folder();

/// Zeroed and on a page. Null if there is no cap, or the block is small for it.
void* allocate_paged(std::size_t bytes);

/// Lets a cap unmap the pages of a read-only mapping of a file. free_paged() then ends it.
void adopt_mapping(void* start, std::size_t bytes);

/// False, and nothing happens, for any other block.
bool free_paged(void* start) noexcept;

/// For loops that read large arrays at random, which can map pages faster than another thread
/// unmaps them: near the cap, the caller waits, or unmaps some itself. Context's loops call it.
void pace_paging();
bool is_paging();

/// The most that the scratch files have held at once, under this cap or the last.
Index peak_scratch_bytes();

}  // namespace graphkeel
