#include "core/machine.hpp"

#include <fstream>
#include <map>

#include "support/helpers.hpp"

namespace graphkeel {
namespace {

/// The limits in a file system that has these files.
CgroupLimits limits_with(const std::map<std::string, std::string>& files) {
  const Scratch root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  return cgroup_limits(root / "");
}

TEST(Cgroups, TheTightestOfAGroupAndItsParentsCounts) {
  const CgroupLimits limits = limits_with({{"proc/self/cgroup", "0::/slurm/job/step\n"},
                                           {"sys/fs/cgroup/slurm/memory.max", "9000\n"},
                                           {"sys/fs/cgroup/slurm/job/memory.max", "4000\n"},
                                           {"sys/fs/cgroup/slurm/job/cpu.max", "250000 100000\n"},
                                           {"sys/fs/cgroup/slurm/job/step/memory.max", "max\n"},
                                           {"sys/fs/cgroup/slurm/job/step/cpu.max", "max 100000\n"},
                                           {"sys/fs/cgroup/slurm/other/memory.max", "10\n"}});
  EXPECT_EQ(limits.bytes, 4000);
  EXPECT_EQ(limits.cpus, 3);
}

TEST(Cgroups, AContainerOfVersionOneSeesItsGroupAtTheTop) {
  const CgroupLimits limits =
      limits_with({{"proc/self/cgroup", "5:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(limits.bytes, 536870912);
  EXPECT_EQ(limits.cpus, 1);
}

TEST(Cgroups, NoLimitIsNone) {
  const CgroupLimits limits =
      limits_with({{"proc/self/cgroup", "5:memory:/\n3:cpu:/\n"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                   {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                   {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  EXPECT_FALSE(limits.bytes || limits.cpus);
  EXPECT_FALSE(limits_with({}).bytes);
}

}  // namespace
}  // namespace graphkeel
