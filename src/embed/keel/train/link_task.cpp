#include "embed/keel/train/link_task.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/functors/batch_items.hpp"
#include "device/functors/keel/ranking_items.hpp"

namespace graphkeel {
namespace {

float mean_of(std::span<const float> values) {
  return static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0) /
                            static_cast<double>(values.size()));
}

Index source_count(const LocalGraph& graph) { return std::ranges::count(graph.sides, 0); }

Index negative_count(const LocalGraph& graph, Index wanted) {
  if (graph.sides.empty()) return std::min<Index>(wanted, graph.size());
  return 2 * std::min({wanted / 2, source_count(graph), graph.size() - source_count(graph)});
}

}  // namespace

LinkState LinkState::untrained(Index links) {
  return {Array<float>(links, 1), Array<float>(links), Array<float>(links)};
}

LinkState LinkState::from(const Tensors& saved, Index links) {
  return {saved.vector<float>("trust", links), saved.vector<float>("score_sum", links),
          saved.vector<float>("score_mass", links)};
}

Tensors LinkState::tensors() const {
  Tensors saved;
  saved.set("trust", trust);
  saved.set("score_sum", score_sum);
  saved.set("score_mass", score_mass);
  return saved;
}

LinkTask::LinkTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
                   const LocalGraph& graph)
    : backend_(backend),
      parameters_(parameters),
      config_(config),
      link_count_(std::ssize(graph.links)),
      hidden_count_(config.link_mask * static_cast<float>(link_count_)),
      random_count_(std::min<Index>(std::lround(std::ceil(hidden_count_)),
                                    config.random_pairs * graph.size())),
      mean_strength_(mean_of(graph.strengths)),
      pool_(backend, sources_then_targets(graph.size(), graph.sides)),
      pools_{pool_.data(), graph.size(), source_count(graph)},
      side_(backend, graph.sides),
      links_(backend, graph.links),
      strength_(backend, graph.strengths),
      loss_weights_(backend, graph.strengths),
      message_weights_(backend, Array<float>(link_count_ + 1, 1)),
      trust_(backend, Array<float>(link_count_, 1)),
      is_fixed_(backend, link_count_),
      score_sum_(backend, link_count_),
      score_mass_(backend, link_count_),
      popularity_sum_(backend, 1),
      pairs_(backend, link_count_ + random_count_),
      cosines_(backend, pairs_.size()),
      d_cosines_(backend, pairs_.size()),
      d_first_(backend, pairs_.size()),
      d_second_(backend, pairs_.size()),
      d_top_first_(backend, link_count_),
      d_top_second_(backend, link_count_),
      negatives_(backend, negative_count(graph, config.shared_negatives)),
      negative_weights_(backend, negatives_.size(), parameters.value("hop_mix").cols),
      d_negative_weights_(backend, negatives_.size(), parameters.value("hop_mix").cols),
      negative_biases_(backend, negatives_.size()),
      d_negative_biases_(backend, negatives_.size()),
      negative_top_(backend, graph.size()),
      d_negative_top_(backend, graph.size()) {}

const float* LinkTask::hide(float rate, const CounterRng& rng) {
  // A link stays if both its ends do and then it does itself: 1 - rate in all.
  const float with_nodes = rate * config_.isolation;
  const float node_rate = 1 - std::sqrt(1 - with_nodes);
  const float link_rate = 1 - (1 - rate) / (1 - with_nodes);
  backend_.for_row(link_count_, HideLinks{rng.of("links"), link_rate, rng.of("nodes"), node_rate,
                                          links_.data(), strength_.data(), trust_.data(),
                                          pairs_.data(), message_weights_.data()});
  return message_weights_.data();
}

PairScore LinkTask::score(const Encoded& encoded) const {
  return {parameters_.value("link_scale").data, parameters_.value("link_bias").data,
          encoded.popularity};
}

Scores LinkTask::losses(const TaskStep& step, const TaskTotals& totals) const {
  Scores all = Task::losses(step, totals);
  if (step.ranking) all["ranking"] = totals.rank_loss / step.weight;
  return all;
}

void LinkTask::add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) {
  const PairList all{pairs_.data(), pairs_.size()};
  Pair* random_pairs = pairs_.data() + link_count_;
  backend_.for_items(random_count_,
                     DrawPairs{step.rng.of("random pairs"), pools_, random_count_, random_pairs});
  backend_.pair_dots(all, encoded.unit, encoded.unit, cosines_.data());

  const Gamma<VectorMath> gamma{config_.gamma};
  const SumTargets sums{&totals->loss, parameters_.gradient("link_scale").data,
                        parameters_.gradient("link_bias").data};
  const auto grads_from = [&](Index first) {
    return PairGrads{d_cosines_.data() + first, d_first_.data() + first, d_second_.data() + first};
  };
  HiddenLinkLoss hidden{gamma,           step.weight / hidden_count_ / mean_strength_,
                        score(encoded),  pairs_.data(),
                        cosines_.data(), loss_weights_.data(),
                        grads_from(0)};
  backend_.for_row(link_count_, hidden, sums);
  backend_.for_row(
      random_count_,
      RandomPairLoss{gamma, step.weight / static_cast<float>(random_count_), score(encoded),
                     random_pairs, cosines_.data() + link_count_, grads_from(link_count_)},
      sums);

  backend_.zero({encoded.d_popularity, pools_.count, 1});
  if (step.ranking) {
    score_shared_negatives(encoded, step.rng);
    hidden.weight *= config_.rank_weight;
    backend_.for_row(
        link_count_,
        RankLoss{hidden, negative_top_.data(), d_top_first_.data(), d_top_second_.data()},
        {&totals->rank_loss, sums.d_scale});
    shared_negatives_backward(encoded);
  } else {
    backend_.zero(encoded.d_unit);
  }
  backend_.add_pair_rows(all, End::both, d_cosines_.data(), encoded.unit, encoded.d_unit);
  backend_.add_pair_values(all, d_first_.data(), d_second_.data(),
                           {encoded.d_popularity, pools_.count, 1});
}

void LinkTask::score_shared_negatives(const Encoded& encoded, const CounterRng& rng) {
  backend_.for_items(
      negatives_.size(),
      DrawSharedNegatives{rng.of("rivals"), pools_, score(encoded), encoded.unit, negatives_.data(),
                          negative_weights_, negative_biases_.data()});
  negative_shares_ = {encoded.scratch, encoded.unit.rows, negatives_.size()};
  backend_.gemm({.a = encoded.unit,
                 .b = transpose(negative_weights_),
                 .out = negative_shares_,
                 .bias = negative_biases_.data()});
  backend_.for_items(pools_.count, MaskSharedNegatives{negatives_.data(),
                                                       side_.size() > 0 ? side_.data() : nullptr,
                                                       negative_shares_});
  backend_.softmax_rows(negative_shares_, negative_top_.data());
}

void LinkTask::shared_negatives_backward(const Encoded& encoded) {
  backend_.zero(d_negative_top_.column());
  backend_.add_pair_values({pairs_.data(), link_count_}, d_top_first_.data(), d_top_second_.data(),
                           d_negative_top_.column());
  backend_.for_items(pools_.count, ScaleRows{d_negative_top_.data(), negative_shares_});
  const ConstView d_logits = negative_shares_;
  backend_.gemm({d_logits, negative_weights_, encoded.d_unit, Write::replace});
  backend_.gemm({transpose(d_logits), encoded.unit, d_negative_weights_});
  backend_.zero(d_negative_biases_.column());
  backend_.add_column_sums(d_logits, d_negative_biases_.data());
  backend_.for_items(negatives_.size(),
                     SharedNegativesBackward{negatives_.data(), score(encoded).scale, encoded.unit,
                                             d_negative_weights_, d_negative_biases_.data(),
                                             encoded.d_unit, encoded.d_popularity},
                     {.d_scale = parameters_.gradient("link_scale").data});
}

void LinkTask::update_trust(const Encoded& encoded, bool apply) {
  backend_.zero(popularity_sum_.column());
  backend_.add_column_sums({encoded.popularity, pools_.count, 1}, popularity_sum_.data());
  backend_.for_row(link_count_, UpdateTrust{score(encoded), popularity_sum_.data(),
                                            static_cast<float>(pools_.count), apply ? 1.0F : 0,
                                            pairs_.data(), cosines_.data(), score_sum_.data(),
                                            score_mass_.data(), is_fixed_.data(), trust_.data()});
}

void LinkTask::fix_trust(std::span<const float> given) {
  Array<float> trust = trust_.download();
  Array<float> weights = strength_.download();
  Array<float> is_fixed(link_count_);
  for (Index link = 0; link < link_count_; ++link) {
    if (std::isnan(given[link])) continue;
    trust[link] = given[link];
    weights[link] *= given[link];
    is_fixed[link] = 1;
  }
  trust_.upload(trust);
  is_fixed_.upload(is_fixed);
  loss_weights_.upload(weights);
  mean_strength_ = mean_of(weights);
}

LinkState LinkTask::state() const {
  return {trust_.download(), score_sum_.download(), score_mass_.download()};
}

void LinkTask::restore(const LinkState& state) {
  trust_.upload(state.trust);
  score_sum_.upload(state.score_sum);
  score_mass_.upload(state.score_mass);
}

}  // namespace graphkeel
