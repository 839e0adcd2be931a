#include "embed/dane/dane.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "device/functors/dane/autoencoder_items.hpp"
#include "device/functors/dropout_item.hpp"
#include "device/functors/matrix_cells.hpp"
#include "embed/walks/walker.hpp"

namespace graphkeel {
namespace {

constexpr Index kDenoisingBatch = 256;
constexpr Id kMaxDaneNodes = 50000;

OptionSpecs dane_options() {
  return {{"hidden", 200, "Units in a hidden layer", 1, 65536},
          {"batch", 100, "Nodes in a step", 1, 8192},
          {"rate", 1e-3, "The learning rate", 1e-6, 1},
          {"pretrain-epochs", 3, "Passes over the nodes for each pair of layers, before training",
           0, 1e6},
          {"pretrain-rate", 1e-3, "Their learning rate, which falls to a tenth every 20,000 steps",
           1e-6, 1},
          {"reconstruction-weight", 100.0, "The weight of the autoencoders' errors", 0},
          {"proximity-weight", 500.0, "The weight of linked nodes having similar codes", 0},
          {"agreement-weight", 50.0, "The weight of a node's two codes being similar", 0},
          {"walks", 10, "Walks from each node", 1, 10000},
          {"walk-length", 80, "Nodes in a walk", 2, 10000},
          {"window", 10, "How far apart on a walk two nodes are still paired", 1, 1000}};
}

std::vector<Block> dane_blocks(const GraphData& graph, const Settings& settings) {
  std::vector<Block> blocks;
  const Index hidden = settings.integer("hidden");
  const Index code = settings.integer("dim") / 2;
  Tower::add_blocks(blocks, "structure", graph.size(), Axis::nodes, hidden, code);
  Tower::add_blocks(blocks, "attribute", graph.attributes.count(), Axis::attributes, hidden, code);
  return blocks;
}

Index tower_rows(const Settings& settings) {
  return std::max(kDenoisingBatch, 2 * settings.integer("batch"));
}

/// n x n, with a 1 for two nodes that some walk has within a window of each other.
Csr walk_neighbourhoods(const GraphData& graph, const Settings& settings, const Context& context) {
  const Index n = graph.size();
  const Index length = settings.integer("walk-length");
  const Index window = settings.integer("window");
  const auto backend = make_cpu_backend(context);
  const Walker walker(*backend, graph, {length});
  Array<Id> walks(walker.starts().size() * length);
  Array<bool> met(n * n);
  for (std::uint32_t round = 0; round < settings.integer("walks"); ++round) {
    walker.walk(walker.starts().data(), std::ssize(walker.starts()),
                {static_cast<std::uint64_t>(settings.integer("seed")), stream_key("walks"), round},
                walks.data());
    for (Index at = 0; at < std::ssize(walks); ++at) {
      for (Index before = at - std::min(window, at % length); before < at; ++before)
        met[walks[at] * n + walks[before]] = met[walks[before] * n + walks[at]] = true;
    }
  }
  Csr matrix{.cols = n};
  for (Id i = 0; i < n; ++i) {
    for (Id j = 0; j < n; ++j) {
      if (met[i * n + j] && i != j) matrix.add(j, 1);
    }
    matrix.end_row();
  }
  return matrix;
}

Matrix unit_codes(Backend& backend, Tower& tower, const Array<Id>& nodes) {
  return encode_in_blocks(backend, nodes, kDenoisingBatch, tower.code_grads().cols,
                          [&](const Id* rows, Index, Index count) {
                            const View codes = tower.encode(rows, count);
                            backend.unit_rows({codes});
                            return codes;
                          });
}

Traits dane_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  if (settings.integer("dim") % 2 != 0)
    fail<UsageError>("dane joins two codes of one size, so --dim must be even, not {}.",
                     settings.integer("dim"));
  const Index n = graph.size();
  if (n > kMaxDaneNodes) {
    fail(
        "An epoch of dane takes time in the square of the nodes: about {:.0f} trillion operations "
        "for these {}. It takes at most {}. "
        "Use --method keel or jame.",
        2e-11 * static_cast<double>(settings.integer("hidden") * n) * static_cast<double>(n),
        with_commas(n), with_commas(kMaxDaneNodes));
  }
  const Index met = std::min(
      n, settings.integer("walks") * settings.integer("walk-length") * settings.integer("window"));
  return {.bytes = bytes_to_train(dane_blocks(graph, settings)) + n * n / 8 + 16 * n * met +
                   20 * tower_rows(settings) * (n + graph.attributes.count()),
          .embeds_from_attributes = true};
}

/// A new node gets the attribute half alone.
Matrix encode_dane_new_nodes(const NewNodeBatch& added) {
  const auto backend = make_cpu_backend(added.context);
  Parameters parameters(*backend, added.model.under("parameters/attribute"));
  const Attributes& attributes = added.grown.attributes;
  Tower tower(*backend, parameters, "", added.coding.flags_and_numbers(attributes),
              Activation::identity, kDenoisingBatch);
  const Matrix codes = unit_codes(*backend, tower, added.nodes());
  const Matrix none(codes.rows(), codes.cols());
  Matrix vectors = side_by_side({none, codes});
  added.forget_unknown(vectors, [&](Id node) { return attributes.values->count(node) > 0; });
  return vectors;
}

}  // namespace

Method dane_method() {
  return {"dane",
          dane_options,
          require_attributes_and_positive_weights,
          dane_traits,
          make_learner<DaneLearner>,
          open_with<encode_dane_new_nodes>};
}

DaneLearner::DaneLearner(GraphPtr graph, const Settings& settings, const Resources& resources)
    : SteppedLearner(graph, settings, resources, dane_blocks(*graph, settings)),
      batch_(settings.integer("batch")),
      order_(backend_, graph_->size()),
      negatives_(backend_, graph_->size()),
      batch_codes_(backend_, batch_, settings.integer("dim") / 2),
      products_(backend_, batch_, std::max<Index>(batch_, graph_->size())),
      losses_(backend_, 3) {
  use(graph_);
}

Schedule DaneLearner::schedule() const {
  // An epoch's steps grow with the nodes, so a larger graph needs fewer.
  return {.epochs = std::clamp<Index>(25000 / graph_->size(), 3, 30),
          .preparation = 2 * settings_.integer("pretrain-epochs")};
}

void DaneLearner::use(GraphPtr graph) {
  if (std::exchange(graph_, graph) == graph && links_) return;
  const Index rows = tower_rows(settings_);
  structure_.emplace(backend_, parameters_, "structure",
                     walk_neighbourhoods(*graph_, settings_, context_), Activation::sigmoid, rows);
  attributes_.emplace(backend_, parameters_, "attribute",
                      coding_.flags_and_numbers(graph_->attributes), Activation::identity, rows);
  links_.emplace(backend_, adjacency(*graph_));
}

void DaneLearner::prepare(Index round) {
  const Index rounds = settings_.integer("pretrain-epochs");
  const Index steps = chunk_count(graph_->size(), kDenoisingBatch);
  order_.upload(shuffled(all_ids(graph_->size()), -round));
  for (Index k = 0; k < steps; ++k) {
    const Index count = std::min(kDenoisingBatch, graph_->size() - k * kDenoisingBatch);
    const Index drops = ((round - 1) % rounds * steps + k) / 20000;
    const CounterRng rng = rng_at(round * steps + k);
    take_step(settings_.real("pretrain-rate") * std::pow(0.1F, static_cast<float>(drops)), [&] {
      const Id* batch = order_.data() + k * kDenoisingBatch;
      const Share own = comm_.share_of(count, Dropout::kGroup);
      structure_->denoise(round <= rounds, batch, count, own, rng.of("structure"), nullptr);
      attributes_->denoise(round <= rounds, batch, count, own, rng.of("attributes"), nullptr);
    });
  }
  if (round % rounds == 0) optimiser_.restart();
}

void DaneLearner::start_epoch(Index epoch) {
  const Index n = graph_->size();
  order_.upload(shuffled(all_ids(n), epoch));
  const DeviceMatrix all(backend_, n, batch_codes_.cols);
  upload(backend_, unit_codes(backend_, *attributes_, all_ids(n)), all);
  for (Index first = 0; first < n; first += batch_) {
    const View codes = structure_->encode(order_.data() + first, std::min(batch_, n - first));
    const View products{products_.data, codes.rows, n};
    backend_.gemm({codes, transpose(all), products});
    backend_.for_items(codes.rows, LeastInRow{products, negatives_.data() + first});
  }
}

void DaneLearner::add_proximity(const Id* nodes, Index count, Share own, ConstView codes,
                                View grads, float* loss) {
  const View all = batch_codes_.slice(0, count);
  backend_.zero(all);
  backend_.for_cells(codes, Axpby{1, codes, 0, all.slice(own.first, own.count)});
  comm_.sum(all);
  const View products{products_.data, own.count, count};
  backend_.gemm({codes, transpose(all), products});
  backend_.for_items(
      products.size(),
      ProximityLoss{settings_.real("proximity-weight") / static_cast<float>(count * count),
                    links_->view(), nodes + own.first, nodes, products},
      {loss});
  backend_.gemm({products, all, grads, Write::add, 2});  // each pair comes in both orders
}

void DaneLearner::add_gradient(Share batch, float* losses) {
  const Share own = comm_.share_of(batch.count);
  const auto count = static_cast<float>(batch.count);
  const Id* halves[] = {order_.data() + batch.first, negatives_.data() + batch.first};
  const auto forward = [&](Tower& tower) {
    const View codes = tower.encode(halves[0] + own.first, own.count, halves[1] + own.first);
    tower.reconstruct(settings_.real("reconstruction-weight") / count, losses);
    for (Index half = 0; half < 2; ++half) {
      add_proximity(halves[half], batch.count, own, codes.slice(half * own.count, own.count),
                    tower.code_grads().slice(half * own.count, own.count), losses + 1);
    }
    return codes;
  };
  const View p = forward(*structure_);
  const View q = forward(*attributes_);
  backend_.for_items(own.count,
                     AgreementLoss{settings_.real("agreement-weight") / count, p, q,
                                   structure_->code_grads(), attributes_->code_grads()},
                     {losses + 2});
  structure_->backward();
  attributes_->backward();
}

Scores DaneLearner::run_epoch(Index epoch) {
  start_epoch(epoch);
  const Index n = graph_->size();
  for (Index first = 0; first < n; first += batch_)
    take_step(settings_.real("rate"), [&] {
      add_gradient({first, std::min(batch_, n - first)}, losses_.data());
    });
  comm_.sum(losses_.column());
  return take_means(losses_, {"reconstruction", "proximity", "agreement"}, chunk_count(n, batch_));
}

Matrix DaneLearner::embed() {
  const Array<Id> nodes = all_ids(graph_->size());
  const Matrix p = unit_codes(backend_, *structure_, nodes);
  const Matrix q = unit_codes(backend_, *attributes_, nodes);
  return side_by_side({p, q});
}

}  // namespace graphkeel
