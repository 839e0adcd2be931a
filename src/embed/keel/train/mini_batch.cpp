// An epoch deals the parts of the graph out into batches at random, and takes a few steps on the
// subgraph of each (as Cluster-GCN does). The links that leave it carry no messages, and
// are a CutTask.
//
// Ranks take a batch each and sum the gradients of the shared parameters. What is learned of a
// part's nodes and links stays with one rank, and visits the rank that trains on it.
#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "device/mpi/sharded_rows.hpp"
#include "embed/features/propagated.hpp"
#include "embed/keel/host_encoder.hpp"
#include "embed/keel/train/partition.hpp"
#include "embed/keel/train/trainer.hpp"
#include "learn/nn/optimiser.hpp"

namespace graphkeel {
namespace {

constexpr std::array kLinkFields = {std::pair("trust", &LinkState::trust),
                                    std::pair("score_sum", &LinkState::score_sum),
                                    std::pair("score_mass", &LinkState::score_mass)};

using Parts = Array<Id>;

/// Means over the steps in which each task had a turn.
class ReportMeans {
 public:
  void add(const Network::Report& report) {
    for (Index k = 0; k < std::ssize(kNames); ++k) {
      const auto add_from = [&](const Scores& scores, Index row) {
        if (!scores.contains(kNames[k]) || scores.at(kNames[k]) == 0) return;
        sums_(row, k) += static_cast<float>(scores.at(kNames[k]));
        sums_(row + 1, k) += 1;
      };
      add_from(report.losses, 0);
      add_from(report.grad_norms_squared, 2);
    }
  }

  Network::Report over(Communicator& comm) {
    comm.sum(sums_);
    Network::Report report;
    for (Index k = 0; k < std::ssize(kNames); ++k) {
      if (sums_(1, k) > 0) report.losses[kNames[k]] = sums_(0, k) / sums_(1, k);
      if (sums_(3, k) > 0) report.grad_norms_squared[kNames[k]] = sums_(2, k) / sums_(3, k);
    }
    return report;
  }

 private:
  static constexpr std::array kNames = {"links", "ranking", "cut", "attributes", "labels"};
  Matrix sums_ = Matrix(4, kNames.size());  // the losses, their counts, the norms, their counts
};

class MiniBatchTrainer final : public KeelTrainer {
 public:
  MiniBatchTrainer(GraphPtr graph, const KeelConfig& config, const KeelInputs& inputs,
                   const Resources& resources)
      : backend_(resources.backend),
        comm_(resources.comm),
        context_(resources.context),
        host_(make_cpu_backend(context_)),
        config_(config),
        inputs_(inputs),
        graph_(std::move(graph)),
        partition_(*graph_, inputs, config.batches * config.parts_of_a_batch, resources.context),
        last_vectors_(partition_.node_offsets(), config.dim, comm_) {
    make_room(0);
    for (std::size_t k = 0; k < Optimiser::kRowStates.size(); ++k)
      table_.emplace_back(partition_.table_offsets(), config.dim, comm_);
    for (std::size_t k = 0; k < kLinkFields.size(); ++k)
      links_.emplace_back(partition_.link_offsets(), 1, comm_);
    const float spread = std::ranges::find(parameters_->blocks(), kNodeTable, &Block::name)->spread;
    context_.for_each(partition_.parts(), 1, [&](Index part) {
      const View trust = links_[0].own(part);
      std::fill_n(trust.data, trust.size(), 1.0F);
      Random random(config.seed, kNodeTable, part);
      const View vectors = table_[0].own(part);
      std::generate_n(vectors.data, vectors.size(),
                      [&] { return spread * (2 * to_unit(random.word()) - 1); });
    });
  }

  Parameters& parameters() override { return *parameters_; }

  void set_free_vectors(ConstView from, std::span<const Id> rows) override {
    const Array<Id> stored = picked(rows, inverse_of(partition_.table_places()));
    for (Index part = 0; part < partition_.parts(); ++part) {
      const View vectors = table_[0].own(part);
      for (Index i = 0; i < vectors.rows; ++i) {
        const Id row = stored[partition_.table_offsets()[part] + i];
        if (row != kNone) std::copy_n(from.row(row), from.cols, vectors.row(i));
      }
    }
  }

  void use(const GraphPtr& graph) override {
    graph_ = graph;
    partition_is_stale_ = true;  // the last graph is only encoded
  }
  void fix_trust(std::span<const float> of_rows) override { fixed_trust_ = of_rows; }
  void set_pseudo_labels(std::span<const Id> of_nodes) override { pseudo_labels_ = of_nodes; }

  Network::Report run_epoch(Index epoch, const Scores& weights, bool with_norms) override {
    if (std::exchange(partition_is_stale_, false)) partition_.use(*graph_, inputs_);
    const StorageScope hot(context_.storage().in_memory());
    make_room(most_table_rows_of_a_batch());
    Parts shuffled = all_ids(partition_.parts());
    Random(config_.seed, "batches", epoch).shuffle(shuffled);
    ReportMeans means;
    for (Index first = 0; first < config_.batches; first += comm_.size()) {
      std::vector<Parts> round(comm_.size());  // a batch for each rank, as far as they last
      for (Index k = first; k < std::min(first + comm_.size(), config_.batches); ++k) {
        const auto dealt = shuffled.begin() + k * config_.parts_of_a_batch;
        round[k - first].assign(dealt, dealt + config_.parts_of_a_batch);
        std::ranges::sort(round[k - first]);
      }
      run_round(round, {(epoch - 1) * config_.steps_on_a_batch, first + comm_.rank()}, weights,
                with_norms, means);
    }
    return means.over(comm_);
  }

  LinkState link_state() const override {
    LinkState state;
    for (std::size_t k = 0; k < kLinkFields.size(); ++k) {
      const Tensor stored = links_[k].whole();
      Array<float>& of_rows = state.*kLinkFields[k].second;
      of_rows.resize(stored.size());
      for (Index at = 0; at < stored.size(); ++at)
        of_rows[partition_.link_rows()[at]] = static_cast<const float*>(stored.data.get())[at];
    }
    return state;
  }

  Tensors model(std::span<const float> trust) override {
    make_room(0);
    Tensors tensors = parameters_->tensors(adam_->average());
    tensors.set(kNodeTable, table_.back().whole());
    if (!comm_.is_root()) return {};
    Csr propagation;
    {
      const StorageScope cold(context_.storage().on_disk());
      tensors.set(kNodeTable, gather_rows(tensors.matrix(kNodeTable), partition_.table_places()));
      Array<float> weights = inputs_.link_strengths(*graph_);
      std::ranges::transform(weights, trust, weights.begin(), std::multiplies());
      propagation = normalised_adjacency(*graph_, weights, graph_->size(), context_);
    }
    Encoding encoding =
        encode_on_host(graph_->attributes, inputs_,
                       {tensors.matrix("attribute_vectors"), tensors.matrix(kNodeTable),
                        tensors.matrix("hop_mix"), tensors.matrix("popularity_direction")},
                       propagation, context_);
    tensors.set("embeddings", std::move(encoding.unit));
    tensors.set("popularity", Matrix({encoding.popularity.data(), graph_->size(), 1}));
    return tensors;
  }

  Tensors state() const override {
    Tensors state;
    state.merge(adam_->state(), "adam/");
    state.set("last_vectors", last_vectors_.whole());
    state.set("order", partition_.order());
    for (std::size_t k = 0; k < table_.size(); ++k)
      state.set(std::string("table/") + Optimiser::kRowStates[k], table_[k].whole());
    for (std::size_t k = 0; k < links_.size(); ++k)
      state.set(std::string("links/") + kLinkFields[k].first, links_[k].whole());
    return state;
  }

  void restore(const Tensors& state) override {
    if (!std::ranges::equal(state.span<Id>("order"), partition_.order()))
      fail("The checkpoint cuts the graph into other parts. Start again with --force.");
    adam_->restore(state.under("adam/"));
    last_vectors_.assign(state.matrix("last_vectors", graph_->size(), config_.dim));
    for (std::size_t k = 0; k < table_.size(); ++k) {
      table_[k].assign(state.under("table/").matrix(Optimiser::kRowStates[k],
                                                    std::ssize(inputs_.table), config_.dim));
    }
    for (std::size_t k = 0; k < links_.size(); ++k)
      links_[k].assign(state.under("links/").matrix(kLinkFields[k].first, graph_->links.size(), 1));
  }

 private:
  /// Keeps the shared parameters and their state, beside a node table of this many rows.
  void make_room(Index table_rows) {
    if (parameters_ && parameters_->value(kNodeTable).rows == table_rows) return;
    std::vector<Block> blocks = keel_blocks(*graph_, inputs_, config_);
    Block& table = *std::ranges::find(blocks, kNodeTable, &Block::name);
    table.rows = table_rows;
    table.visiting = true;
    // At the full rate, these would fit the batches' subgraphs before free vectors have moved.
    for (Block& block : blocks) {
      block.paced = 2 * std::ssize(inputs_.table) > graph_->size() &&
                    block.row_axis == Axis::units && block.col_axis == Axis::units;
    }
    const Tensors state = adam_ ? adam_->state() : Tensors();
    adam_.reset();
    parameters_.emplace(backend_, std::move(blocks), config_.seed, comm_);
    adam_.emplace(backend_, *parameters_, config_.averaged_epochs);
    if (!state.all().empty()) adam_->restore(state);
  }

  Index most_table_rows_of_a_batch() const {
    const Array<Index>& offsets = partition_.table_offsets();
    Array<Index> sizes(offsets.size());
    std::adjacent_difference(offsets.begin(), offsets.end(), sizes.begin());
    return std::min(offsets.back(), std::ranges::max(sizes) * config_.parts_of_a_batch);
  }

  /// `step` is the last that the batch's nodes took.
  void run_round(const std::vector<Parts>& round, Network::Step step, const Scores& weights,
                 bool with_norms, ReportMeans& means) {
    const Parts& own = round[comm_.rank()];
    LocalGraph batch = partition_.batch(
        own, config_.cut_links,
        Random(config_.seed, "cut links", step.number * config_.batches + step.batch));
    const Array<Id> outside = batch.links.empty() ? Parts() : batch.cut.outside;
    const Index nodes = batch.size();
    LinkState links = LinkState::untrained(batch.table_rows);
    exchange(round, links, &ShardedRows::fetch);
    std::optional<Network> network;
    if (!batch.links.empty()) {
      network.emplace(backend_, *parameters_, config_, std::move(batch), inputs_);
      network->set_link_state(links);
      network->fix_trust(fixed_trust_of(own));
      network->set_pseudo_labels(pseudo_labels_);
    }
    last_vectors_.fetch_rows(outside, backend_, network ? network->outside().data : nullptr);
    for (Index k = 0; k < config_.steps_on_a_batch; ++k) {
      ++step.number;
      // Each task has a turn in two steps.
      if (network) means.add(network->add_gradient(step, weights, with_norms && k < 2));
      parameters_->sum_gradients();
      adam_->step(config_.rate, {step.number, chunk_count(config_.batches, comm_.size())});
    }
    if (network) network->read_link_state(links, context_);
    exchange(round, links, &ShardedRows::put_back);
    const DeviceMatrix zeros(backend_, network ? 0 : nodes, config_.dim);
    keep_vectors(round, network ? network->encode(parameters_->values()) : View(zeros));
  }

  void keep_vectors(const std::vector<Parts>& round, View vectors) {
    for (int taker = 0; taker < comm_.size(); ++taker) {
      Index row = 0;
      for (Id part : round[taker]) {
        last_vectors_.put_back(part, taker, backend_, vectors.row(row));
        if (taker == comm_.rank())
          row += partition_.node_offsets()[part + 1] - partition_.node_offsets()[part];
      }
    }
  }

  /// Between the ranks that keep the parts and those that train on them.
  void exchange(const std::vector<Parts>& round, LinkState& links,
                decltype(&ShardedRows::fetch) move) {
    const auto rows = adam_->row_states(kNodeTable);
    for (int taker = 0; taker < comm_.size(); ++taker) {
      Index row = 0;
      Index link = 0;
      for (Id part : round[taker]) {
        for (std::size_t k = 0; k < table_.size(); ++k)
          (table_[k].*move)(part, taker, backend_, rows[k].row(row));
        for (std::size_t k = 0; k < links_.size(); ++k)
          (links_[k].*move)(part, taker, *host_, (links.*kLinkFields[k].second).data() + link);
        if (taker != comm_.rank()) continue;
        row += partition_.table_offsets()[part + 1] - partition_.table_offsets()[part];
        link += partition_.link_offsets()[part + 1] - partition_.link_offsets()[part];
      }
    }
  }

  Array<float> fixed_trust_of(const Parts& parts) const {
    Array<float> trust;
    if (fixed_trust_.empty()) return trust;
    for (Id part : parts) {
      for (Index k = partition_.link_offsets()[part]; k < partition_.link_offsets()[part + 1]; ++k)
        trust.push_back(fixed_trust_[partition_.link_rows()[k]]);
    }
    return trust;
  }

  Backend& backend_;
  Communicator& comm_;
  Context context_;
  std::unique_ptr<Backend> host_;
  const KeelConfig& config_;
  const KeelInputs& inputs_;
  GraphPtr graph_;
  Partition partition_;
  bool partition_is_stale_ = false;
  ShardedRows last_vectors_;  // of each node, when it was last in a batch
  std::optional<Parameters> parameters_;
  std::optional<Optimiser> adam_;
  std::vector<ShardedRows> table_;  // for each of Optimiser::kRowStates
  std::vector<ShardedRows> links_;  // for each of kLinkFields
  std::span<const float> fixed_trust_;
  std::span<const Id> pseudo_labels_;
};

}  // namespace

std::unique_ptr<KeelTrainer> make_mini_batch_trainer(const GraphPtr& graph,
                                                     const KeelConfig& config,
                                                     const KeelInputs& inputs,
                                                     const Resources& resources) {
  return std::make_unique<MiniBatchTrainer>(graph, config, inputs, resources);
}

}  // namespace graphkeel
