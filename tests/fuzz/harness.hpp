// What the fuzz targets share. graphkeel::Error is a refusal; anything else is a finding.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "graph/graph_view.hpp"
#include "graphkeel/graphkeel.hpp"
#include "ingest/graph/read_graph.hpp"
#include "ingest/graph/read_query.hpp"
#include "model/graph_tensors.hpp"

namespace graphkeel {

inline std::filesystem::path scratch_file(const std::string& name, std::string_view contents) {
  struct Folder {
    // In memory where that is possible, since model files are synced to disk.
    std::filesystem::path path =
        (std::filesystem::exists("/dev/shm") ? "/dev/shm"
                                             : std::filesystem::temp_directory_path()) /
        ("graphkeel-fuzz-" + std::to_string(getpid()));
    Folder() { std::filesystem::create_directories(path); }
    ~Folder() { std::filesystem::remove_all(path); }
  };
  static const Folder folder;
  std::ofstream(folder.path / name, std::ios::binary) << contents;
  return folder.path / name;
}

/// Takes @@PART off the front of `rest`.
inline std::string_view take_part(std::string_view& rest) {
  rest.remove_prefix(std::min<std::size_t>(2, rest.size()));
  const std::string_view part = rest.substr(0, rest.find("@@"));
  rest.remove_prefix(part.size());
  return part;
}

template <class Work>
void attempt(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

inline void require_sound_graph(GraphData graph) {
  graph_from_tensors(graph_to_tensors(graph));
  const Graph whole = GraphAccess::wrap(std::move(graph));
  whole.describe();
  whole.json();
}

/// Reads `file` in the role that `choice` picks. A graph that is accepted must be a sound one.
inline void read_in_role(const std::filesystem::path& file, std::uint8_t choice) {
  static const Context context = Context(1).quiet();
  static const auto links = scratch_file("links.csv", "source,target\n0,1\n1,2\na,b\n2,a\n");
  static const GraphData old = read_graph(
      {links, scratch_file("old.csv", "node,x,team,flag\n0,-1,red,1\na,2,blue,0\n")}, {}, context);
  static const Options variants[] = {{},
                                     {{"bipartite", true}, {"drop-missing-ends", true}},
                                     {{"prefix-sides", true}},
                                     {{"header", true}, {"repeats", "max"}},
                                     {{"no-header", true}, {"decimal", "comma"}},
                                     {{"text", "2"}, {"encoding", "latin1"}},
                                     {{"label-column", "2"}, {"id-column", "1"}},
                                     {{"columns", "2,1,3"}, {"drop-negative", true}}};
  const Options& options = variants[choice / 8 % 8];
  static const Options events = {{"directed", true}, {"time", "3"}};
  static const GraphData timed = read_graph(
      {scratch_file("events.csv", "source,target,time\n0,1,2024-03-05\n1,a,2024-03-06\n")}, events,
      context);
  const bool with_times = choice >= 128;
  GraphData graph = old;
  attempt([&] {
    switch (choice % 8) {
      case 0:
        graph = read_graph({file}, with_times ? events : options, context);
        break;
      case 1:
        graph = read_graph({.links = links, .attributes = file}, options, context);
        break;
      case 2:
        graph = read_graph({.links = links, .labels = file}, options, context);
        break;
      case 3:
        graph = read_graph({.links = links, .split = file, .nodes = file}, options, context);
        break;
      case 4:
        graph = grown(old, read_new_nodes(GraphView(old), {.attributes = file}, options, context));
        break;
      case 5:
        graph = grown(with_times ? timed : old, read_new_nodes(GraphView(with_times ? timed : old),
                                                               {.links = file}, options, context));
        break;
      case 6:
        read_pairs(file, old, choice < 128 ? NameKind::node : NameKind::attribute);
        break;
      default:
        if (with_times) {
          read_test_links(file, timed);
        } else {
          read_ids(file, old, NameKind::node);
        }
    }
  });
  require_sound_graph(std::move(graph));
}

}  // namespace graphkeel
