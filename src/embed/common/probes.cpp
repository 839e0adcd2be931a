#include "embed/common/probes.hpp"

#include <algorithm>

#include "core/permutation.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxExamples = 20000;

}  // namespace

PairHead probe_links(const GraphData& graph, ConstView embeddings, const Context& context) {
  Random random(0, "link probe");
  LabelledPairs cases{
      picked(graph.links.ends, sample(graph.link_rows(), kMaxExamples / 2, random))};
  cases.negatives = draw_non_links(graph, std::ssize(cases.positives), random);
  return PairHead::probe(embeddings, cases, context);
}

LinearHead probe_attributes(const Attributes& attributes, const AttributeCoding& coding,
                            ConstView embeddings, const Context& context) {
  constexpr Index kMaxCells = 20'000'000;
  Array<Id> nodes = all_ids(attributes.values->rows());
  std::erase_if(nodes, [&](Id node) { return attributes.values->count(node) == 0; });
  Random random(0, "attribute probe");
  const Index affordable = kMaxCells / std::max<Index>(attributes.count(), 1);
  nodes = sample(std::move(nodes), std::clamp(affordable, kMaxExamples / 10, kMaxExamples), random);
  // Most attributes have few examples, so the ridge is strong.
  const ProbeTask task{.truth = coding.flags_and_numbers(attributes).rows_at(nodes),
                       .numeric = numeric_columns(attributes),
                       .ridge = 100,
                       .iterations = 12};
  return fit_probe(gather_rows(embeddings, nodes), task, context);
}

LinearHead probe_labels(const Labels& labels, Array<Id> nodes, ConstView embeddings, float ridge,
                        const Context& context) {
  std::erase_if(nodes, [&](Id node) { return labels.of_node.count(node) == 0; });
  Random random(0, "label probe");
  nodes = sample(std::move(nodes), 5 * kMaxExamples, random);
  return fit_probe(
      gather_rows(embeddings, nodes),
      {.truth = labels.of_node.rows_at(nodes), .exclusive = !labels.multi, .ridge = ridge},
      context);
}

}  // namespace graphkeel
