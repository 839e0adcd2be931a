#include "methods/keel/train/encoder.hpp"

#include "distributed/column_split.hpp"
#include "nn/propagation.hpp"

namespace graphkeel {
namespace {

/// Both directions of each link are that link's item, and the self loops are one more.
std::vector<SparsePattern::Entry> link_entries(const LocalGraph& graph) {
  const auto loops = static_cast<Id>(graph.links.size());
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

Encoder::Encoder(Backend& backend, Parameters& parameters, const KeelConfig& config,
                 const LocalGraph& graph, const KeelInputs& inputs)
    : Encoder(backend, parameters, config, graph, inputs.coding.coded(graph.attributes)) {}

Encoder::Encoder(Backend& backend, Parameters& parameters, const KeelConfig& config,
                 const LocalGraph& graph, const CodedAttributes& coded)
    : backend_(backend),
      parameters_(parameters),
      config_(config),
      table_only_(graph.attributes.count() == 0),
      attributes_(backend, coded.sparse),
      dense_(backend, coded, column_share(config.dim, *config.comm).count),
      table_(backend, graph.table_inputs),
      links_(backend, graph.size(), link_entries(graph)),
      h_(backend, 0, 0),
      unit_(backend, graph.size(), column_share(config.dim, *config.comm).count),
      d_unit_(backend, 0, 0),
      length_(backend, graph.size()),
      popularity_(backend, graph.size()),
      d_popularity_(backend, graph.size()) {}

void Encoder::keep_only_output() {
  h_ = d_unit_ = DeviceMatrix(backend_, 0, 0);
  scratch_ = {};
}

void Encoder::make_room() {
  if (h_.rows > 0) return;
  h_ = DeviceMatrix(backend_, unit_.rows, unit_.cols);
  d_unit_ = DeviceMatrix(backend_, unit_.rows, unit_.cols);
  scratch_ = Buffer<float>(backend_, unit_.rows * std::max(unit_.cols, config_.shared_negatives));
  spare_ = {scratch_.data(), unit_.rows, unit_.cols};
}

Encoded Encoder::forward(const Buffer<float>& values, const float* message_weights) {
  attributes_.forward(parameters_.view(values, "attribute_vectors"), h_, Write::replace);
  dense_.add_forward(parameters_.view(values, "attribute_vectors"), h_);
  table_.forward(parameters_.view(values, "node_table"), h_, Write::add);
  return spread(values, message_weights);
}

Encoded Encoder::forward_masked(const float* message_weights, const CounterRng& rng) {
  if (table_only_) {
    table_.forward(parameters_.value("node_table"), h_, Write::replace);
    const Share own = column_share(config_.dim, *config_.comm);
    dropout_ = {rng.of("dropout"),
                config_.table_dropout,
                h_.size(),
                h_.data,
                h_.data,
                own.first / Dropout::kGroup,
                own.count / Dropout::kGroup,
                (config_.dim - own.count) / Dropout::kGroup};
    backend_.for_items(dropout_.items(), dropout_);
  } else {
    attributes_.forward(parameters_.value("attribute_vectors"), h_, Write::replace,
                        {config_.attribute_mask, rng.of("attributes")});
    dense_.add_forward(parameters_.value("attribute_vectors"), h_,
                       {config_.attribute_mask, rng.of("dense block")});
    table_.forward(parameters_.value("node_table"), h_, Write::add,
                   {config_.table_mask, rng.of("table")});
  }
  return spread(parameters_.values(), message_weights);
}

Encoded Encoder::spread(const Buffer<float>& values, const float* message_weights) {
  const SparseSlots visible = links_.select(message_weights);
  backend_.normalise_symmetric(visible);
  normalised_adjacency_ = visible;
  propagate(backend_, normalised_adjacency_, parameters_.view(values, "hop_mix"), h_, unit_,
            spare_);
  unit_rows(backend_, *config_.comm,
            {unit_, parameters_.view(values, "popularity_direction").data, popularity_.data(),
             length_.data()});
  return {unit_,
          popularity_.data(),
          attributes_.shown(),
          parameters_.value("node_table").rows == unit_.rows ? table_.shown() : nullptr,
          dense_.inputs(),
          dense_.shown(),
          d_unit_,
          d_popularity_.data(),
          scratch_.data()};
}

void Encoder::backward() {
  unit_rows_backward(
      backend_, *config_.comm,
      {unit_, parameters_.value("popularity_direction").data, length_.data(), d_popularity_.data(),
       d_unit_, parameters_.gradient("popularity_direction").data});
  const View d_h = unit_;
  propagate_backward(backend_, normalised_adjacency_, parameters_.value("hop_mix"), h_, d_unit_,
                     spare_, parameters_.gradient("hop_mix"), d_h);
  if (table_only_) {
    dropout_.in = dropout_.out = d_h.data;
    backend_.for_items(dropout_.items(), dropout_);
  }
  attributes_.backward(d_h, parameters_.gradient("attribute_vectors"));
  dense_.backward(d_h, parameters_.gradient("attribute_vectors"));
  table_.backward(d_h, parameters_.gradient("node_table"));
}

}  // namespace graphkeel
