#include "core/machine.hpp"

#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/text.hpp"

namespace graphkeel {
namespace {

namespace fs = std::filesystem;

/// The positive numbers that a file starts with. "max" and -1 mean no limit.
std::vector<double> limits_in(const fs::path& path) {
  std::ifstream file(path);
  std::vector<double> numbers;
  for (double number = 0; file >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

void tighten(CgroupLimits& limits, const fs::path& group) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    const std::vector<double> bytes = limits_in(group / name);
    if (bytes.empty() || bytes[0] >= 0x1p62) continue;
    limits.bytes = std::min(limits.bytes.value_or(INT64_MAX), static_cast<Index>(bytes[0]));
  }
  std::vector<double> quota;  // and its period
  for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"})
    std::ranges::copy(limits_in(group / name), std::back_inserter(quota));
  if (quota.size() != 2) return;
  const auto cpus = static_cast<int>(std::min(std::ceil(quota[0] / quota[1]), 1e6));
  limits.cpus = std::min(limits.cpus.value_or(cpus), cpus);
}

const CgroupLimits& own_limits() {
  static const CgroupLimits limits = cgroup_limits();
  return limits;
}

}  // namespace

CgroupLimits cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  // Lines are ID:CONTROLLERS:PATH, and version 2 names no controller.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    std::vector<std::string> mounts = split_list(controllers);
    mounts.push_back(controllers);
    for (const std::string& mount : mounts) {
      // A container may see its own group at the top, whatever the path says.
      fs::path group = root / "sys/fs/cgroup" / mount;
      tighten(limits, group);
      for (const fs::path& part : fs::path(path).relative_path()) tighten(limits, group /= part);
    }
  }
  return limits;
}

Index usable_memory() {
  static const Index physical = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  return std::min(physical, own_limits().bytes.value_or(physical));
}

Index anonymous_bytes() {
  Index mapped = 0;
  Index resident = 0;
  Index of_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

int usable_threads() {
  const int cores = tbb::info::default_concurrency();  // follows the affinity mask
  return std::min(cores, own_limits().cpus.value_or(cores));
}

}  // namespace graphkeel
