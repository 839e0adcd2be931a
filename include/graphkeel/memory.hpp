#pragma once

#include <filesystem>
#include <memory>

namespace graphkeel {

class Storage;

/// While it lives, the work that its thread asks for keeps within `gigabytes` of memory, and the
/// rest is in nameless files in the folder `scratch` (by default TMPDIR, or /var/tmp). A fit takes
/// it for its `memory`. A model that is fitted or loaded under it keeps the cap, whichever thread
/// asks. 0 sets no cap.
class MemoryCap {
 public:
  explicit MemoryCap(double gigabytes, const std::filesystem::path& scratch = {});

 private:
  std::shared_ptr<const Storage> storage_;
};

}  // namespace graphkeel
