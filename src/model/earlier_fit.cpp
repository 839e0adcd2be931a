#include "model/earlier_fit.hpp"

#include <algorithm>

#include "graph/windows.hpp"
#include "model/run_record.hpp"

namespace graphkeel {

bool are_alike(const GraphData& a, const GraphData& b) {
  return a.heterogeneous() == b.heterogeneous() && a.directed() == b.directed() &&
         a.timed() == b.timed() && a.bipartite() == b.bipartite();
}

EarlierFit::EarlierFit(const ModelData& model, const GraphData& graph, bool alike)
    : scores(recorded_scores(model.record)) {
  if (!alike || !graph.timed()) return;
  const double last = std::ranges::max(model.graph->links.times);
  new_share = share_of_events_after(graph, last);
  horizon = model.graph->horizon > 0 ? model.graph->horizon : model.links().span();
  if (graph.horizon > 0 && graph.horizon != horizon) return;  // its network has learnt another
  reranker = model.tensors.under(kReranker);
  reranker.erase_under(kRankingVectors);
}

EarlierFit::EarlierFit(const Tensors& saved) : reranker(saved.under(kReranker)) {
  for (const ScoredTask task : scored_tasks()) {
    const std::string name = std::string("scores/") + names_of(task).task;
    if (saved.has(name)) scores[task] = saved.span<double>(name, 1)[0];
  }
  if (!saved.has("events")) return;
  const auto events = saved.span<double>("events", 2);
  new_share = events[0];
  horizon = events[1];
}

Tensors EarlierFit::tensors() const {
  Tensors saved;
  for (const auto& [task, score] : scores)
    saved.set(std::string("scores/") + names_of(task).task, Array{score});
  if (has_events()) saved.set("events", Array{new_share, horizon});
  saved.merge(reranker, kReranker);
  return saved;
}

GraphPtr EarlierFit::with_horizon(const GraphPtr& graph) const {
  if (horizon == 0 || graph->horizon > 0) return graph;
  GraphData kept = *graph;
  kept.horizon = horizon;
  return view_of(std::move(kept));
}

}  // namespace graphkeel
