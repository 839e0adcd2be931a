#pragma once

#include <filesystem>
#include <memory>

namespace graphkeel {

class Paging;

/// While it lives, what graphkeel takes of the process's memory stays within `gigabytes`, and the
/// rest is in nameless files in the folder `scratch` (by default TMPDIR, or /var/tmp). A fit takes
/// it for its `memory`. 0 sets no cap.
class MemoryCap {
 public:
  explicit MemoryCap(double gigabytes, const std::filesystem::path& scratch = {});

 private:
  std::shared_ptr<const Paging> paging_;
};

}  // namespace graphkeel
