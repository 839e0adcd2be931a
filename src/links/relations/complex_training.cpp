#include "links/relations/complex_training.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/lanes.hpp"

namespace graphkeel {
namespace {

/// Sparse graphs overfit sooner. Between the two ends, it is linear in the logarithms.
float penalty_for(const GraphData& graph, const ComplexConfig& config) {
  const double links = static_cast<double>(graph.link_count()) / graph.size();
  const double density =
      std::log(links / config.sparse_links) / std::log(config.dense_links / config.sparse_links);
  return config.sparse_penalty * std::pow(config.dense_penalty / config.sparse_penalty,
                                          static_cast<float>(std::clamp(density, 0.0, 1.0)));
}

/// to += from * conj(by)
void add_turned_back(const float* from, const float* by, Index rank, float* to) {
  for (Index k = 0; k < rank; k += kLaneCount) {
    const Lanes real = load_lanes(from + k);
    const Lanes imaginary = load_lanes(from + rank + k);
    const Lanes cos = load_lanes(by + k);
    const Lanes sin = load_lanes(by + rank + k);
    store_lanes(load_lanes(to + k) + real * cos + imaginary * sin, to + k);
    store_lanes(load_lanes(to + rank + k) + imaginary * cos - real * sin, to + rank + k);
  }
}

}  // namespace

ComplexTrainer::ComplexTrainer(ComplexModel& model, const GraphData& graph, std::uint64_t seed,
                               const Context& context, Id first_new, const ComplexConfig& config)
    : model_(model),
      graph_(graph),
      config_(config),
      first_new_(first_new),
      context_(context),
      backend_(make_cpu_backend(context)),
      random_(seed, "complex batches"),
      coded_(model.coding.coded(graph.attributes)),
      penalty_(penalty_for(graph, config)),
      own_squares_(graph.size() - first_new, model.width()),
      attribute_squares_(model.attributes.rows(), model.width()),
      step_squares_(model.steps.rows(), model.width()),
      slot_(graph.size(), kNone) {}

std::vector<ComplexTrainer::Group> ComplexTrainer::groups_of(const AnswerLists& lists) const {
  std::vector<Group> groups(graph_.schema.node_types.size());
  // A node without links is nobody's negative, or its own vector would undo what its attributes
  // say.
  for (Id node = 0; node < graph_.size(); ++node) {
    if (lists.degree(node) > 0) groups[graph_.type_of(node)].negatives.push_back(node);
  }
  for (Group& group : groups) group.sampled = std::ssize(group.negatives) > config_.max_negatives;
  for (Id list = 0; list < lists.size(); ++list) {
    const LinkQuery query = lists.query(list);
    Group& group = groups[type_after(graph_.schema, query.step)];
    std::span<const Id> answers = lists.answers(list);
    if (query.node < first_new_)
      answers = {std::ranges::lower_bound(answers, first_new_), answers.end()};
    while (!answers.empty()) {
      const Index count = group.sampled ? std::min(std::ssize(answers), config_.answers_at_once)
                                        : std::ssize(answers);
      group.pieces.push_back({query, answers.first(count)});
      answers = answers.subspan(count);
    }
  }
  return groups;
}

Index ComplexTrainer::epochs_for(std::span<const Group> groups) const {
  double products = 1;
  double batches = 0;
  for (const Group& group : groups) {
    const Index negatives =
        group.sampled ? config_.drawn_negatives + 3 * config_.batch : std::ssize(group.negatives);
    products += static_cast<double>(std::ssize(group.pieces) * negatives * model_.width());
    batches += static_cast<double>(chunk_count(std::ssize(group.pieces), config_.batch));
  }
  const double needed =
      std::max(config_.links_to_meet * graph_.size() / static_cast<double>(graph_.link_count()),
               config_.min_batches / std::max(batches, 1.0));
  return std::clamp<Index>(std::llround(std::min(needed, config_.max_products / products)),
                           config_.min_epochs, config_.max_epochs);
}

void ComplexTrainer::train(const AnswerLists& lists, double share) {
  std::vector<Group> groups = groups_of(lists);
  const auto epochs =
      static_cast<Index>(std::ceil(share * static_cast<double>(epochs_for(groups))));
  const Stopwatch clock;
  for (Index epoch = 0; epoch < epochs; ++epoch) {
    std::vector<std::pair<const Group*, std::span<const Piece>>> batches;
    for (Group& group : groups) {
      random_.shuffle(group.pieces);
      const Index size = std::ssize(group.pieces);
      const Index count = chunk_count(size, config_.batch);
      for (Index k = 0; k < count; ++k) {
        const Index first = k * size / count;
        batches.emplace_back(
            &group, std::span(group.pieces).subspan(first, (k + 1) * size / count - first));
      }
    }
    random_.shuffle(batches);
    for (const auto& [group, batch] : batches) {
      context_.stop_if_cancelled();
      step(*group, batch);
    }
    context_.report({"relations", epoch + 1, epochs, clock.seconds()});
  }
}

Index ComplexTrainer::choose_nodes(const Group& group, std::span<const Piece> batch) {
  for (Id node : used_) slot_[node] = kNone;
  used_.clear();
  const auto use = [&](Id node) {
    if (slot_[node] != kNone) return;
    slot_[node] = static_cast<Id>(used_.size());
    used_.push_back(node);
  };
  if (group.sampled) {
    for (Index k = 0; k < config_.drawn_negatives; ++k)
      use(group.negatives[random_.below(std::ssize(group.negatives))]);
    for (const Piece& piece : batch) {
      std::ranges::for_each(piece.answers, use);
      if (graph_.type_of(piece.query.node) == graph_.type_of(piece.answers[0]))
        use(piece.query.node);
    }
  } else {
    std::ranges::for_each(group.negatives, use);
  }
  const Index negatives = std::ssize(used_);
  for (const Piece& piece : batch) use(piece.query.node);
  return negatives;
}

void ComplexTrainer::step(const Group& group, std::span<const Piece> batch) {
  const Index negatives = choose_nodes(group, batch);
  const Index used = std::ssize(used_);
  const Index size = std::ssize(batch);
  const Index width = model_.width();
  scratch_.resize(std::max(std::ssize(scratch_), 2 * (used + size) * width + size * negatives));
  const View nodes = {scratch_.data(), used, width};
  const View d_nodes = {nodes.row(used), used, width};
  const View turned = {d_nodes.row(used), size, width};
  const View d_turned = {turned.row(size), size, width};
  const View scores = {d_turned.row(size), size, negatives};

  const Csr inputs = coded_.rows_at(used_);
  Array<bool> dropped(used);
  for (Index u = 0; u < used; ++u)
    dropped[u] = first_new_ == 0 && inputs.count(u) > 0 && random_.uniform() < config_.own_dropout;
  context_.for_each(used, 256, [&](Index u) {
    if (dropped[u])
      std::fill_n(nodes.row(u), width, 0.0F);
    else
      std::copy_n(model_.own.row(used_[u]), width, nodes.row(u));
  });
  if (inputs.size() > 0)
    backend_->sparse_product({inputs.view(), model_.attributes, nodes, Write::add});

  Array<float> uses(used);
  for (Index b = 0; b < size; ++b) {
    const auto [anchor, step] = batch[b].query;
    model_.ask(nodes.row(slot_[anchor]), step, turned.row(b));
    uses[slot_[anchor]] += static_cast<float>(batch[b].answers.size());
    for (Id answer : batch[b].answers) ++uses[slot_[answer]];
  }
  backend_->gemm({turned, transpose(nodes.slice(0, negatives)), scores});
  for (Index b = 0; b < size; ++b) {
    if (const Id self = slot_[batch[b].query.node]; self < negatives) scores(b, self) = -1e4F;
  }
  backend_->softmax_rows(scores, nullptr);
  // The gradient by a row of scores is k p - y for k answers. The k is applied to narrower rows.
  for (Index b = 0; b < size; ++b) {
    const auto count = static_cast<float>(batch[b].answers.size());
    for (Id answer : batch[b].answers) scores(b, slot_[answer]) -= 1 / count;
    for (float& value : std::span(turned.row(b), width)) value *= count;
  }
  backend_->gemm({transpose(scores), turned, d_nodes.slice(0, negatives)});
  std::fill(d_nodes.row(negatives), d_nodes.row(used), 0.0F);
  backend_->gemm({scores, nodes.slice(0, negatives), d_turned});
  for (Index b = 0; b < size; ++b) {
    for (float& value : std::span(d_turned.row(b), width))
      value *= static_cast<float>(batch[b].answers.size());
  }

  update_steps(batch, nodes, d_turned, d_nodes);
  context_.for_each(used, 128, [&](Index u) {
    if (uses[u] > 0) add_penalty(nodes.row(u), uses[u], d_nodes.row(u));
    if (!dropped[u] && used_[u] >= first_new_)
      descend(d_nodes.row(u), own_squares_.row(used_[u] - first_new_), model_.own.row(used_[u]));
  });
  if (first_new_ == 0 && inputs.size() > 0) update_attributes(inputs, d_nodes);
}

void ComplexTrainer::update_steps(std::span<const Piece> batch, ConstView nodes, ConstView d_turned,
                                  View d_nodes) {
  struct Gradient {
    Array<float> values;
    float uses = 0;
  };
  const Index rank = model_.width() / 2;
  std::map<Step, Gradient> gradients;
  for (Index b = 0; b < std::ssize(batch); ++b) {
    const Id anchor = slot_[batch[b].query.node];
    const Step row = model_.row_of(batch[b].query.step);
    Gradient& gradient = gradients[row];
    gradient.values.resize(2 * rank);
    gradient.uses += static_cast<float>(batch[b].answers.size());
    add_turned_back(d_turned.row(b), nodes.row(anchor), rank, gradient.values.data());
    add_turned_back(d_turned.row(b), model_.steps.row(row), rank, d_nodes.row(anchor));
  }
  if (first_new_ > 0) return;
  for (auto& [row, gradient] : gradients) {
    add_penalty(model_.steps.row(row), gradient.uses, gradient.values.data());
    if (model_.symmetric[relation_in(row)] != 0) std::fill_n(&gradient.values[rank], rank, 0.0F);
    descend(gradient.values.data(), step_squares_.row(row), model_.steps.row(row));
  }
}

void ComplexTrainer::update_attributes(const Csr& inputs, ConstView d_nodes) {
  const Csr holders = inputs.transposed();
  const Array<Id> held = holders.filled_rows();
  Matrix gradient(std::ssize(held), model_.width());
  backend_->sparse_product({holders.rows_at(held).view(), d_nodes, gradient});
  context_.for_each(gradient.rows(), 128, [&](Index k) {
    descend(gradient.row(k), attribute_squares_.row(held[k]), model_.attributes.row(held[k]));
  });
}

/// Each use costs the sum of |z|^3 over the row's complex numbers.
void ComplexTrainer::add_penalty(const float* row, float uses, float* gradient) const {
  const Index rank = model_.width() / 2;
  for (Index k = 0; k < rank; k += kLaneCount) {
    const Lanes real = load_lanes(row + k);
    const Lanes imaginary = load_lanes(row + rank + k);
    const Lanes factor = 3 * penalty_ * uses * sqrt_lanes(real * real + imaginary * imaginary);
    store_lanes(load_lanes(gradient + k) + factor * real, gradient + k);
    store_lanes(load_lanes(gradient + rank + k) + factor * imaginary, gradient + rank + k);
  }
}

void ComplexTrainer::descend(const float* gradient, float* squares, float* row) const {
  const float rate = config_.rate;
  for (Index k = 0, width = model_.width(); k < width; k += kLaneCount) {
    const Lanes slope = load_lanes(gradient + k);
    const Lanes sum = load_lanes(squares + k) + slope * slope;
    store_lanes(sum, squares + k);
    store_lanes(load_lanes(row + k) - rate * slope / sqrt_lanes(sum + 1e-20F), row + k);
  }
}

Tensors ComplexTrainer::state() const {
  Tensors state;
  state.merge(model_.tensors(), "model/");
  state.set("own", Matrix(own_squares_.view()));
  state.set("attributes", Matrix(attribute_squares_.view()));
  state.set("steps", Matrix(step_squares_.view()));
  state.set("draws", Array{random_.position()});
  return state;
}

void ComplexTrainer::restore(const Tensors& state) {
  model_ = ComplexModel(state.under("model/"), graph_);
  for (const auto& [name, squares] : {std::pair("own", &own_squares_),
                                      {"attributes", &attribute_squares_},
                                      {"steps", &step_squares_}})
    *squares = Matrix(state.matrix(name, squares->rows(), squares->cols()));
  random_.seek(state.span<Index>("draws", 1)[0]);
}

}  // namespace graphkeel
