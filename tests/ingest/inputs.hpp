// Graphs from text, and graphs as text, for the readers' tests.
#pragma once

#include <fmt/format.h>

#include "core/text.hpp"
#include "formats/file/tensor_file.hpp"
#include "ingest/graph/read_graph.hpp"
#include "ingest/graph/read_query.hpp"
#include "model/graph_tensors.hpp"
#include "support/helpers.hpp"

namespace graphkeel {

using Texts = std::vector<std::string>;

/// The contents of the input files. Those that are empty, but for the links, are not given.
struct InputTexts {
  std::string links = "source,target\na,b\nb,c\nc,d\n";
  std::string attributes = {};
  std::string labels = {};
  std::string split = {};
};

inline GraphData with_new_nodes(const GraphData& old, const NewNodes& sources,
                                const Options& options, const Context& context) {
  return grown(old, read_new_nodes(GraphView(old), sources, options, context));
}

class ReadingTest : public testing::Test {
 protected:
  GraphData read(const InputTexts& texts, const Options& options = {}) {
    GraphSources sources{scratch_.write("links.csv", texts.links)};
    if (!texts.attributes.empty())
      sources.attributes = scratch_.write("attributes.csv", texts.attributes);
    if (!texts.labels.empty()) sources.labels = scratch_.write("labels.csv", texts.labels);
    if (!texts.split.empty()) sources.split = scratch_.write("split.csv", texts.split);
    return read_sources(sources, options);
  }

  GraphData read_sources(const GraphSources& sources, const Options& options = {}) {
    notes_.clear();
    return read_graph(sources, options, context_);
  }

  /// The message with which the input is refused.
  std::string refusal(const InputTexts& texts, const Options& options = {}) {
    try {
      read(texts, options);
    } catch (const InputError& error) {
      return error.what();
    }
    return "(accepted)";
  }

  Scratch scratch_;
  std::string notes_;
  Context context_{1, {.on_note = [this](const std::string& note) { notes_ += note + "\n"; }}};
};

inline Texts names_text(const Names& names) { return names.text_of(all_ids(names.size())); }

/// "a-b b-c" or, with weights, "a-b:2 b-c:1".
inline std::string links_text(const GraphData& graph) {
  Texts links;
  for (Index i = 0; i < graph.link_count(); ++i) {
    links.push_back(fmt::format("{}-{}", graph.nodes[graph.links.ends[i].first],
                                graph.nodes[graph.links.ends[i].second]));
    if (!graph.links.weights.empty()) links.back() += fmt::format(":{}", graph.links.weights[i]);
  }
  return join(links, " ");
}

/// "a/age~41 a/team=red:1", where ~ marks a numeric attribute.
inline std::string attributes_text(const GraphData& graph) {
  Texts entries;
  const Attributes& attributes = graph.attributes;
  for (const auto [node, attribute] : attributes.values->cells()) {
    entries.push_back(fmt::format("{}/{}{}{}", graph.nodes[node], attributes.names[attribute],
                                  attributes.is_numeric(attribute) ? '~' : ':',
                                  attributes.values->values[entries.size()]));
  }
  return join(entries, " ");
}

/// "a/red b/blue".
inline std::string labels_text(const GraphData& graph) {
  Texts entries;
  for (const auto [node, label] : graph.labels.of_node.cells()) {
    entries.push_back(fmt::format("{}/{}", graph.nodes[node], graph.labels.names[label]));
  }
  return join(entries, " ");
}

inline std::string graph_print(const GraphData& graph) {
  return fingerprint(graph_to_tensors(graph));
}

}  // namespace graphkeel
