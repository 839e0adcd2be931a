#include "embed/keel/train/encoder.hpp"

#include "learn/nn/propagation.hpp"

namespace graphkeel {
namespace {

/// Both directions of each link are that link's item, and the self loops are one more.
Array<SparsePattern::Entry> link_entries(const LocalGraph& graph) {
  const auto loops = static_cast<Id>(graph.links.size());
  Array<SparsePattern::Entry> entries;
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
      all_in_table_(graph.table_inputs.size() == graph.size()),
      attributes_(backend, coded.sparse),
      dense_(backend, coded, config.dim),
      table_(backend, graph.table_inputs),
      links_(backend, graph.size(), link_entries(graph)),
      table_rows_(backend, table_only_ ? graph.table_inputs.columns : Array<Id>()),
      unit_(backend, graph.size(), config.dim),
      d_unit_(backend, 0, 0),
      rounded_(backend.rounded_kernels(unit_.cols)),
      length_(backend, graph.size()),
      popularity_(backend, graph.size()),
      d_popularity_(backend, graph.size()) {}

void Encoder::keep_only_output() {
  d_unit_ = DeviceMatrix(backend_, 0, 0);
  work_ = {};
}

void Encoder::make_room() {
  if (work_.size() > 0) return;
  d_unit_ = DeviceMatrix(backend_, unit_.rows, unit_.cols);
  const Index for_tasks = unit_.cols + std::max(unit_.cols, config_.shared_negatives);
  const Index for_hops = rounded_ != nullptr ? (1 + config_.hops) * unit_.cols / 2 : 0;
  work_ = Buffer<float>(backend_, unit_.rows * std::max(for_tasks, for_hops));
  h_ = {work_.data(), unit_.rows, unit_.cols};
  spare_ = {work_.data() + h_.size(), unit_.rows, unit_.cols};
}

DropHalf Encoder::table_dropout(bool backward, View table, View rows) const {
  return {backward, dropout_rng_, table_rows_.data(), table, rows};
}

RoundedPropagation Encoder::rounded_propagation() const {
  const RoundedView h{reinterpret_cast<std::uint32_t*>(h_.data), h_.rows, h_.cols / 2};
  return {normalised_adjacency_, parameters_.value("hop_mix"), h, h.data + h.size()};
}

Encoded Encoder::forward(const Buffer<float>& values, const float* message_weights) {
  attributes_.forward(parameters_.view(values, "attribute_vectors"), h_, Write::replace);
  dense_.add_forward(parameters_.view(values, "attribute_vectors"), h_);
  table_.forward(parameters_.view(values, kNodeTable), h_, Write::add);
  select_links(message_weights);
  propagate(backend_, normalised_adjacency_, parameters_.view(values, "hop_mix"), h_, unit_,
            spare_);
  return normalise(values);
}

Encoded Encoder::forward_masked(const float* message_weights, const CounterRng& rng) {
  const View h = rounded_ != nullptr ? d_unit_ : h_;
  if (table_only_) {
    dropout_rng_ = rng.of("dropout");
    backend_.for_cells(h, table_dropout(false, parameters_.value(kNodeTable), h));
  } else {
    attributes_.forward(parameters_.value("attribute_vectors"), h, Write::replace,
                        {config_.attribute_mask, rng.of("attributes")});
    dense_.add_forward(parameters_.value("attribute_vectors"), h,
                       {config_.attribute_mask, rng.of("dense block")});
    table_.forward(parameters_.value(kNodeTable), h, Write::add,
                   {config_.table_mask, rng.of("table")});
  }
  select_links(message_weights);
  if (rounded_ == nullptr) {
    propagate(backend_, normalised_adjacency_, parameters_.value("hop_mix"), h, unit_, spare_);
    return normalise(parameters_.values());
  }
  const RoundedPropagation propagation = rounded_propagation();
  rounded_->round_rows(h, propagation.h);
  rounded_->propagate(propagation, unit_);
  Encoded encoded = normalise(parameters_.values());
  encoded.unit = with_rounded_copy(backend_, unit_, propagation.room);
  return encoded;
}

void Encoder::select_links(const float* message_weights) {
  const SparseSlots visible = links_.select(message_weights);
  backend_.normalise_symmetric(visible);
  normalised_adjacency_ = visible;
}

Encoded Encoder::normalise(const Buffer<float>& values) {
  backend_.unit_rows({unit_, parameters_.view(values, "popularity_direction").data,
                      popularity_.data(), length_.data()});
  return {unit_,
          popularity_.data(),
          attributes_.shown(),
          all_in_table_ ? table_.shown() : nullptr,
          dense_.inputs(),
          dense_.shown(),
          d_unit_,
          d_popularity_.data(),
          spare_.data};
}

void Encoder::backward() {
  backend_.unit_rows_backward({unit_, parameters_.value("popularity_direction").data,
                               length_.data(), d_popularity_.data(), d_unit_,
                               parameters_.gradient("popularity_direction").data});
  const View d_mix = parameters_.gradient("hop_mix");
  const View d_h = rounded_ != nullptr ? d_unit_ : unit_;
  if (rounded_ != nullptr) {
    rounded_->propagate_backward(rounded_propagation(), d_unit_, d_mix, d_h);
  } else {
    propagate_backward(backend_, normalised_adjacency_, parameters_.value("hop_mix"), h_, d_unit_,
                       spare_, d_mix, d_h);
  }
  if (table_only_) {
    backend_.for_cells(d_h, table_dropout(true, parameters_.gradient(kNodeTable), d_h));
    return;
  }
  attributes_.backward(d_h, parameters_.gradient("attribute_vectors"));
  dense_.backward(d_h, parameters_.gradient("attribute_vectors"));
  table_.backward(d_h, parameters_.gradient(kNodeTable));
}

}  // namespace graphkeel
