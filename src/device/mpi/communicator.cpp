#include "device/mpi/communicator.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/errors.hpp"
#include "core/plugin.hpp"

namespace graphkeel {
namespace {

/// A plug-in, and the names under which its MPI's library may be installed. Only a site's own is
/// linked to one, so that the others can be shipped to machines without.
struct MpiKind {
  const char* plugin;
  std::vector<const char*> libraries;
};

std::vector<MpiKind> kinds_by_launcher() {
  std::vector<MpiKind> kinds = {{"libgraphkeel-mpi.so"},
                                {"libgraphkeel-openmpi.so", {"libmpi.so.40"}},
                                {"libgraphkeel-mpich.so", {"libmpi.so.12", "libmpich.so.12"}}};
  if (std::getenv("PMI_RANK") != nullptr) std::swap(kinds[1], kinds[2]);
  return kinds;
}

/// Under another MPI's launcher, each rank would be a job of its own.
Communicator& checked(Communicator& world) {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* started = std::getenv(name);
    if (world.size() > 1 || started == nullptr || std::string_view(started) == "1") continue;
    fail<Error>("{} ranks were started, but by another MPI than the one whose library was found.",
                started);
  }
  return world;
}

Communicator& load_mpi() {
  std::string problem = "this build has no plug-in for either";
  for (const MpiKind& kind : kinds_by_launcher()) {
    const std::filesystem::path plugin = find_plugin(kind.plugin);
    if (plugin.empty()) continue;
    const auto loads = [](const char* name) { return dlopen(name, RTLD_NOW | RTLD_GLOBAL); };
    if (kind.libraries.empty() || std::ranges::any_of(kind.libraries, loads)) {
      if (void* world = plugin_symbol(plugin, "graphkeel_mpi_world"))
        return checked(*reinterpret_cast<Communicator* (*)()>(world)());
    }
    problem = dlerror();
  }
  fail<Error>("--distributed needs Open MPI or MPICH (on Debian: openmpi-bin or mpich): {}.",
              problem);
}

}  // namespace

Communicator& single_process() {
  static Communicator alone;
  return alone;
}

Communicator& mpi_world() {
  static Communicator& world = load_mpi();
  return world;
}

}  // namespace graphkeel
