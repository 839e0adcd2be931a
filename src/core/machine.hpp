// What this process may use of the machine: Docker, Kubernetes and Slurm set limits by cgroup.
#pragma once

#include <filesystem>
#include <optional>

#include "core/types.hpp"

namespace graphkeel {

struct CgroupLimits {
  std::optional<Index> bytes;
  std::optional<int> cpus;  ///< a quota, rounded up
};

/// The tightest of the process's groups and their ancestors, in either version of cgroups.
/// `root` holds proc/ and sys/.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

Index usable_memory();
int usable_threads();

/// What the process has in memory now, but for mapped files.
Index anonymous_bytes();

}  // namespace graphkeel
