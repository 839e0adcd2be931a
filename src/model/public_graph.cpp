// The public Graph.
#include "model/public_graph.hpp"

#include "ingest/graph/read_graph.hpp"
#include "ingest/inspect/describe_graph.hpp"
#include "model/fit_limits.hpp"
#include "model/fitting.hpp"

namespace graphkeel {

namespace {

FitEstimate default_fit(const GraphData& graph) {
  const Settings defaults = fit_settings({});
  return {peak_bytes(graph, defaults), defaults.integer("dim")};
}

}  // namespace

Graph read_timed(const GraphSources& sources, const Options& options, const Context& context) {
  const Stopwatch clock;
  GraphData graph = read_graph(sources, options, context);
  graph.read_seconds = clock.seconds();
  return GraphAccess::wrap(std::move(graph));
}

Graph::Graph(const GraphSources& sources, const Options& options, const Monitor& monitor)
    : Graph(read_timed(sources, options, Context(0, monitor))) {}

std::int64_t Graph::node_count() const { return data_->size(); }
std::int64_t Graph::link_count() const { return data_->link_count(); }
std::string Graph::describe() const { return describe_graph(*data_, default_fit(*data_)); }
std::string Graph::json() const { return graph_json(*data_, default_fit(*data_)); }

}  // namespace graphkeel
