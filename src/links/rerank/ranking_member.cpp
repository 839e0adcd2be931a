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
    : graph_(std::move(graph)), embedding_(link_matrix(*graph_), saved, context) {}

void RankingMember::describe(std::span<const Pair> pairs, float popularity,
                             std::span<BlendInputs> inputs, const Context& context) const {
  const GraphView& graph = *graph_;
  std::vector<Pair> links(pairs.size());
  std::ranges::transform(pairs, links.begin(), [&](Pair pair) { return graph.as_given(pair); });
  const std::vector<float> affinities = embedding_.affinities(links, context);
  const Csr& out = graph.known(LinkEnd::source);
  const Csr& in = graph.known(LinkEnd::target);
  const float usual = 1 + static_cast<float>(out.size()) / static_cast<float>(graph.size());
  const auto popularity_of = [&](Index degree) {
    return popularity * std::log(static_cast<float>(1 + degree) / usual);
  };
  context.for_each(std::ssize(links), 2048, [&](Index p) {
    inputs[p].affinity = affinities[p];
    inputs[p].source_popularity = popularity_of(out.count(links[p].first));
    inputs[p].target_popularity = popularity_of(in.count(links[p].second));
    inputs[p].high_popularity = std::max(inputs[p].target_popularity, 0.0F);
  });
}

std::vector<Ranking> RankingMember::proposals(std::span<const Id> anchors, LinkEnd role,
                                              Index count, const Allowed& allowed,
                                              const Context& context) const {
  const GraphView& graph = *graph_;
  std::vector<Ranking> best(anchors.size());
  for (const LinkEnd each : {LinkEnd::source, LinkEnd::target}) {
    const bool of_sources = each == LinkEnd::source;
    std::vector<Id> places = all_ids(std::ssize(anchors));
    std::erase_if(places, [&](Id k) {
      return graph.bipartite() ? (graph.side_of(anchors[k]) == 0) != of_sources : each != role;
    });
    if (places.empty()) continue;
    std::vector<Ranking> found = embedding_.proposals(picked(anchors, places), of_sources, count,
                                                      graph.known(each), allowed, context);
    for (std::size_t k = 0; k < places.size(); ++k) best[places[k]] = std::move(found[k]);
  }
  return best;
}

}  // namespace graphkeel
