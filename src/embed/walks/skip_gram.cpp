#include "embed/walks/skip_gram.hpp"

#include <algorithm>
#include <numeric>

#include "device/functors/matrix_cells.hpp"
#include "device/functors/walks/walk_items.hpp"

namespace graphkeel {
namespace {

bool is_attri2vec(const Settings& settings) { return settings.text("method") == "attri2vec"; }

Mapping mapping_of(const Settings& settings) {
  if (!is_attri2vec(settings)) return Mapping::identity;
  return static_cast<Mapping>(std::ranges::find(mapping_names(), settings.text("mapping")) -
                              mapping_names().begin());
}

Activation activation_of(Mapping mapping) {
  if (mapping == Mapping::relu) return Activation::relu;
  return mapping == Mapping::sigmoid ? Activation::sigmoid : Activation::identity;
}

/// Noise is drawn in proportion to visits^0.75.
Array<Index> noise_ends(Array<double> visits) {
  for (double& each : visits) each = std::pow(each, 0.75);
  std::partial_sum(visits.begin(), visits.end(), visits.begin());
  Array<Index> ends;
  for (double sum : visits) ends.push_back(std::llround(sum / visits.back() * 0x1p32));
  return ends;
}

}  // namespace

const std::vector<std::string>& mapping_names() {
  static const std::vector<std::string> names = {"identity", "relu", "sigmoid", "fourier"};
  return names;
}

std::vector<Block> skip_gram_blocks(const GraphData& graph, const Settings& settings) {
  const Index d = settings.integer("dim");
  const bool own = is_attri2vec(settings);
  // Gradients are sums over pairs. Adagrad's epsilon is the size of a typical one, so that the
  // first, tiny ones move a row as plain descent would.
  constexpr float kEpsilon = 1;
  return {{.name = "inputs",
           .rows = own ? graph.attributes.count() : graph.size(),
           .cols = mapping_of(settings) == Mapping::fourier ? d / 2 : d,
           .spread = 0.5F / static_cast<float>(d),
           .epsilon = kEpsilon,
           .update = Update::adagrad_on_used_rows,
           .row_axis = own ? Axis::attributes : Axis::nodes},
          {.name = "contexts",
           .rows = graph.size(),
           .cols = d,
           .epsilon = kEpsilon,
           .update = Update::adagrad_on_used_rows,
           .row_axis = Axis::nodes}};
}

MappedInputs::MappedInputs(Backend& backend, Parameters& parameters, const DeviceCsr& inputs,
                           Mapping mapping, Index max_rows)
    : backend_(backend),
      waves_(mapping == Mapping::fourier),
      layer_(backend, parameters, "inputs", inputs, max_rows, activation_of(mapping)),
      out_(backend, waves_ ? max_rows : 0, (waves_ ? 2 : 1) * layer_.width()),
      d_out_(backend, out_.rows, out_.cols) {}

View MappedInputs::forward(const Id* nodes, Index count) {
  const View u = layer_.forward(nodes, count);
  if (!waves_) return u;
  backend_.for_cells(u, Waves{u, out_});
  return out_.slice(0, count);
}

View MappedInputs::grads() const {
  return waves_ ? d_out_.slice(0, layer_.grads().rows) : layer_.grads();
}

void MappedInputs::backward() {
  if (waves_) backend_.for_cells(layer_.grads(), WavesBackward{out_, d_out_, layer_.grads()});
  layer_.backward();
}

Matrix MappedInputs::encode(Backend& backend, Parameters& parameters, const DeviceCsr& inputs,
                            Mapping mapping, const Array<Id>& nodes) {
  constexpr Index kBlock = 2048;
  MappedInputs encoder(backend, parameters, inputs, mapping, kBlock);
  return encode_in_blocks(
      backend, nodes, kBlock, encoder.out_.cols,
      [&](const Id* rows, Index, Index count) { return encoder.forward(rows, count); });
}

SkipGramLearner::SkipGramLearner(GraphPtr graph, const Settings& settings,
                                 const Resources& resources)
    : SteppedLearner(graph, settings, resources, skip_gram_blocks(*graph, settings)),
      on_attributes_(is_attri2vec(settings)),
      mapping_(mapping_of(settings)),
      length_(settings.integer("walk-length")),
      batch_(settings.integer("batch")),
      starts_(backend_, graph_->size()),
      walks_(backend_, batch_ * length_),
      noise_(backend_, walks_.size()),
      contexts_(backend_, walks_.size(),
                2 * settings.integer("window") + settings.integer("negatives")),
      loss_(backend_, 1) {
  use(graph_);
}

void SkipGramLearner::use(GraphPtr graph) {
  graph_ = std::move(graph);
  inputs_.emplace(backend_, on_attributes_ ? coding_.flags_and_numbers(graph_->attributes)
                                           : Csr::one_hot(all_ids(graph_->size()), graph_->size()));
  encoder_.emplace(backend_, parameters_, *inputs_, mapping_, walks_.size());
  walker_.emplace(backend_, *graph_,
                  on_attributes_
                      ? WalkRule{length_}
                      : WalkRule{length_, true, settings_.real("p"), settings_.real("q")});
  noise_ends_ = Buffer(backend_, noise_ends(walker_->visits()));
}

void SkipGramLearner::add_gradient(const Id* starts, Index count, const CounterRng& rng,
                                   float* loss) {
  const Index positions = count * length_;
  walker_->walk(starts, count, rng.of("walks"), walks_.data());
  backend_.for_items(positions, DrawNoise{rng.of("noise"), noise_ends_.data(), noise_ends_.size(),
                                          walks_.data(), length_, noise_.data()});
  backend_.for_items(positions, ListContexts{rng.of("windows"), walks_.data(), noise_.data(),
                                             length_, settings_.integer("window"), !on_attributes_,
                                             settings_.integer("negatives"), contexts_.slots()});
  const TargetVectors targets{parameters_.value("contexts"), parameters_.gradient("contexts"),
                              parameters_.used("contexts")};
  const View vectors = encoder_->forward(walks_.data(), positions);
  const View scores = contexts_.score(vectors, targets);
  const View flat{scores.data, 1, scores.size()};
  backend_.for_cells(flat, SlotLoss{contexts_.slots().masses, flat}, {loss});
  contexts_.backward(vectors, targets, encoder_->grads(), Write::replace);
  encoder_->backward();
}

Scores SkipGramLearner::run_epoch(Index epoch) {
  const Index count = std::ssize(walker_->starts());
  const Index epochs = settings_.integer_or("epochs", schedule().epochs);
  starts_.upload(shuffled(walker_->starts(), epoch));
  for (Index first = 0; first < count; first += batch_) {
    const Share own = comm_.share_of(std::min(batch_, count - first));
    const float done =
        static_cast<float>((epoch - 1) * count + first) / static_cast<float>(epochs * count);
    take_step(settings_.real("rate") * (1 - done), [&] {
      add_gradient(starts_.data() + first + own.first, own.count, rng_at(epoch), loss_.data());
    });
  }
  comm_.sum(loss_.column());
  return take_means(loss_, {"links"}, count * length_);
}

Matrix SkipGramLearner::embed() {
  return MappedInputs::encode(backend_, parameters_, *inputs_, mapping_, all_ids(graph_->size()));
}

Tensors SkipGramLearner::extras() {
  Tensors tensors;
  tensors.set("mapping", Array{static_cast<std::uint8_t>(mapping_)});
  return tensors;
}

}  // namespace graphkeel
