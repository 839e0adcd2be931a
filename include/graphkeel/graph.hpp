#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "graphkeel/monitor.hpp"
#include "graphkeel/options.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

class GraphView;

/// The inputs of a graph. They are joined by id, and the nodes are the union over all of them.
struct GraphSources {
  Source links;
  std::optional<Source> attributes = {};
  std::optional<Source> labels = {};
  std::optional<Source> split = {};
  std::optional<Source> nodes = {};  ///< ids in the first column, for nodes in no other input
};

const OptionSpecs& read_options();

/// A graph with its attributes and labels. It never changes, and copies are cheap.
///
/// Links are undirected unless the option `directed` is set. With `time`, each row is an event.
class Graph {
 public:
  explicit Graph(const GraphSources& sources, const Options& options = {},
                 const Monitor& monitor = {});

  std::int64_t node_count() const;
  std::int64_t link_count() const;

  /// What was read, decided, merged and dropped: for a person, and as JSON.
  std::string describe() const;
  std::string json() const;

 private:
  friend struct GraphAccess;
  explicit Graph(std::shared_ptr<const GraphView> data) : data_(std::move(data)) {}
  std::shared_ptr<const GraphView> data_;
};

}  // namespace graphkeel
