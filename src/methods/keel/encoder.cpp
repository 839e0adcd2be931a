#include "methods/keel/encoder.hpp"

#include "nn/propagation.hpp"

namespace graphkeel {
namespace {

/// Both directions of each link are that link's item, and the self loops are one more.
std::vector<SparsePattern::Entry> link_entries(const GraphData& graph) {
  const auto loops = static_cast<Id>(graph.link_count());
  std::vector<SparsePattern::Entry> entries;
  entries.reserve(2 * graph.links.size() + graph.size());
  for (Id node = 0; node < graph.size(); ++node) entries.push_back({{node, node}, loops});
  for (Id link = 0; link < loops; ++link) {
    const auto [a, b] = graph.links[link];
    entries.push_back({{a, b}, link});
    entries.push_back({{b, a}, link});
  }
  return entries;
}

}  // namespace

Encoder::Encoder(Backend& backend, Parameters& parameters, const Recipe& recipe,
                 const GraphData& graph, const Csr& attribute_inputs, const Csr& table_inputs)
    : backend_(backend),
      parameters_(parameters),
      recipe_(recipe),
      table_only_(graph.attributes.count() == 0),
      attributes_(backend, attribute_inputs),
      table_(backend, table_inputs),
      links_(backend, graph.size(), link_entries(graph)),
      h_(backend, graph.size(), recipe.dim),
      unit_(backend, graph.size(), recipe.dim),
      d_unit_(backend, graph.size(), recipe.dim),
      spare_(backend, graph.size(), recipe.dim),
      length_(backend, graph.size()),
      popularity_(backend, graph.size()),
      d_popularity_(backend, graph.size()) {}

Encoded Encoder::forward(const Buffer<float>& values, const float* carry) {
  attributes_.forward(parameters_.view(values, "attribute_vectors"), h_, Write::replace);
  table_.forward(parameters_.view(values, "node_table"), h_, Write::add);
  return spread(values, carry);
}

Encoded Encoder::forward_masked(const float* carry, const Draws& draws) {
  if (table_only_) {
    table_.forward(parameters_.value("node_table"), h_, Write::replace);
    dropout_ = {draws.of("dropout"), recipe_.table_dropout, h_.size(), h_.data, h_.data};
    backend_.for_items(dropout_.items(), dropout_);
  } else {
    attributes_.forward(parameters_.value("attribute_vectors"), h_, Write::replace,
                        {recipe_.attribute_mask, draws.of("attributes")});
    table_.forward(parameters_.value("node_table"), h_, Write::add,
                   {recipe_.table_mask, draws.of("table")});
  }
  return spread(parameters_.values(), carry);
}

Encoded Encoder::spread(const Buffer<float>& values, const float* carry) {
  const SparseSlots visible = links_.select(carry);
  backend_.normalise_symmetric(visible);
  spreading_ = visible;
  propagate(backend_, spreading_, parameters_.view(values, "hop_mix"), h_, unit_, spare_);
  backend_.unit_rows({unit_, parameters_.view(values, "popularity_direction").data,
                      popularity_.data(), length_.data()});
  return {unit_, popularity_.data(), d_unit_, d_popularity_.data()};
}

void Encoder::backward() {
  backend_.unit_rows_backward({unit_, parameters_.value("popularity_direction").data,
                               length_.data(), d_popularity_.data(), d_unit_,
                               parameters_.gradient("popularity_direction").data});
  const View d_h = unit_;
  propagate_backward(backend_, spreading_, parameters_.value("hop_mix"), h_, d_unit_, spare_,
                     parameters_.gradient("hop_mix"), d_h);
  if (table_only_) {
    dropout_.in = dropout_.out = d_h.data;
    backend_.for_items(dropout_.items(), dropout_);
  }
  attributes_.backward(d_h, parameters_.gradient("attribute_vectors"));
  table_.backward(d_h, parameters_.gradient("node_table"));
}

}  // namespace graphkeel
