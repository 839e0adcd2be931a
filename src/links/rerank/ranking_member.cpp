#include "links/rerank/ranking_member.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "device/shared_device.hpp"
#include "embed/ranking/ranking_training.hpp"
#include "links/features/ease.hpp"

namespace graphkeel {
namespace {

/// Those of a RoleGraph, at most.
Index role_count(const GraphData& graph) {
  return Index{graph.size()} * (graph.bipartite() ? 1 : 2);
}

RankingTrainingConfig ranking_config(const GraphData& graph, const Settings& settings) {
  RankingTrainingConfig config = RankingTrainingConfig::at(
      effort_of(settings), settings.integer("dim"), graph.link_count(), role_count(graph));
  // Against all targets, most margins are far below 0, where the full gamma would let go of
  // true links too.
  config.gamma = static_cast<float>(settings.real("gamma") / 5);
  return config;
}

}  // namespace

bool RankingMember::suits(const GraphData& graph, const Settings& settings) {
  constexpr Index kMinLinks = 10'000;
  // They are blind to time, so on events they add nothing to an exact EASE.
  return graph.oriented() && graph.link_count() >= kMinLinks &&
         !(graph.timed() && Ease::is_exact(graph)) &&
         std::ranges::count(split_list(settings.text("without-features")),
                            kRankingVectorsFeature) == 0;
}

Tensors RankingMember::train(const GraphView& graph, const Settings& settings,
                             const Context& context) {
  const Phase phase = context.phase("links/vectors");
  const Csr links = link_matrix(graph);
  Tensors trained;
  on_device(context, [&](Backend& backend) {
    trained = train_ranking_embedding(links, settings.integer("seed"), backend, context,
                                      ranking_config(graph, settings));
  });
  return trained;
}

Index RankingMember::bytes(const GraphData& graph, const Settings& settings) {
  return bytes_to_train_ranking(graph.link_count(), role_count(graph),
                                ranking_config(graph, settings));
}

RankingMember::RankingMember(GraphPtr graph, const Tensors& saved, const Context& context)
    : graph_(std::move(graph)),
      embedding_(std::make_shared<const RankingEmbedding>(
          [links = graph_] { return link_matrix(*links); }, saved, context)) {}

RankingMember::RankingMember(const RankingMember& base, GraphPtr laid, const Context& context)
    : graph_(std::move(laid)), embedding_(base.embedding_) {
  const Array<Id>& guests = graph_->overlay()->neighbours.numbers;
  guests_ = Matrix(2 * std::ssize(guests), embedding_->vectors().cols);
  for (Index row = 0; row < guests_.rows(); ++row) {
    const Id guest = guests[row / 2];
    const bool as_source = row % 2 == 1;
    if (graph_->bipartite() && (graph_->side_of(guest) == 0) != as_source) continue;
    embedding_->fold_in(
        guest, as_source,
        links_to_base(*graph_, guest, as_source ? LinkEnd::source : LinkEnd::target),
        guests_.row(row), context);
  }
}

RankingMember::Place RankingMember::place_of(Id node, bool as_source) const {
  if (!graph_->is_guest(node)) return {false, embedding_->row_of(node, as_source)};
  const Id row = 2 * graph_->overlay()->guest(node) + (as_source ? 1 : 0);
  const bool is_zero =
      std::all_of(guests_.row(row), guests_.row(row + 1), [](float value) { return value == 0; });
  return {true, is_zero ? kNone : row};
}

void RankingMember::describe(std::span<const Pair> pairs, float popularity,
                             std::span<BlendInputs> inputs, const Context& context) const {
  const GraphView& graph = *graph_;
  Array<Pair> links(pairs.size());
  std::ranges::transform(pairs, links.begin(), [&](Pair pair) { return graph.as_given(pair); });
  // By whether the source is a guest, and whether the target is. A pair without both vectors has 0.
  Array<Id> places[2][2];
  Array<Pair> rows[2][2];
  for (Id p = 0; p < std::ssize(links); ++p) {
    const Place source = place_of(links[p].first, true);
    const Place target = place_of(links[p].second, false);
    inputs[p].affinity = 0;
    if (source.row == kNone || target.row == kNone) continue;
    places[int{source.of_guest}][int{target.of_guest}].push_back(p);
    rows[int{source.of_guest}][int{target.of_guest}].push_back({source.row, target.row});
  }
  for (const int a : {0, 1}) {
    for (const int b : {0, 1}) {
      if (rows[a][b].empty()) continue;
      const Array<float> cosines =
          pair_products(rows[a][b], vectors(a == 1), vectors(b == 1), context);
      for (std::size_t k = 0; k < cosines.size(); ++k)
        inputs[places[a][b][k]].affinity = RankingEmbedding::kSharpness * cosines[k];
    }
  }

  const PatchedRows out = graph.known_rows(LinkEnd::source);
  const PatchedRows in = graph.known_rows(LinkEnd::target);
  const float usual =
      1 + static_cast<float>(out.base().size()) / static_cast<float>(out.base().rows());
  const auto popularity_of = [&](Index degree) {
    return popularity * std::log(static_cast<float>(1 + degree) / usual);
  };
  context.for_each(std::ssize(links), 2048, [&](Index p) {
    inputs[p].source_popularity = popularity_of(out.count(links[p].first));
    inputs[p].target_popularity = popularity_of(in.count(links[p].second));
    inputs[p].high_popularity = std::max(inputs[p].target_popularity, 0.0F);
  });
}

std::vector<Ranking> RankingMember::proposals(std::span<const Id> anchors, LinkEnd role,
                                              Index count, const Allowed& allowed,
                                              const Context& context,
                                              const IvfConfig& config) const {
  const GraphView& graph = *graph_;
  std::vector<Ranking> best(anchors.size());
  for (const LinkEnd each : {LinkEnd::source, LinkEnd::target}) {
    const bool of_sources = each == LinkEnd::source;
    if (!graph.bipartite() && each != role) continue;
    const PatchedRows known = graph.known_rows(each);
    // Of the old nodes, and of the guests.
    Array<Id> places[2];
    std::vector<RankingEmbedding::Proposal> asked[2];
    for (Id k = 0; k < std::ssize(anchors); ++k) {
      const auto [of_guest, row] = place_of(anchors[k], of_sources);
      if (row == kNone) continue;
      places[int{of_guest}].push_back(k);
      asked[int{of_guest}].push_back({row, count + known.count(anchors[k]) + 1});
    }
    const Index depth = count + std::min(count, known.base().size() / known.base().rows());
    for (const int kind : {0, 1}) {
      if (asked[kind].empty()) continue;
      std::vector<Ranking> found = embedding_->proposals(
          vectors(kind == 1), asked[kind], of_sources, depth, allowed, context, config);
      context.for_each(std::ssize(found), 256, [&](Index k) {
        const Id anchor = anchors[places[kind][k]];
        std::erase_if(found[k], [&](Scored near) {
          return near.id == anchor || known.has({anchor, near.id});
        });
        found[k].resize(std::min(std::ssize(found[k]), count));
        best[places[kind][k]] = std::move(found[k]);
      });
    }
  }
  return best;
}

}  // namespace graphkeel
