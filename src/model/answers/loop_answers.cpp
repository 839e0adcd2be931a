#include "model/answers/loop_answers.hpp"

#include <algorithm>
#include <unordered_map>

#include "links/self_loops.hpp"
#include "model/answers/ranking.hpp"

namespace graphkeel {
namespace {

bool is_loop(const ScoredTriple& answer) { return answer.triple.source == answer.triple.target; }

/// Calls put(position, chance) for each loop among the answers.
template <class Put>
void for_loop_chances(const ModelData& model, std::span<const ScoredTriple> answers,
                      const Put& put) {
  Array<Triple> loops;
  for (const ScoredTriple& answer : answers) {
    if (is_loop(answer)) loops.push_back(answer.triple);
  }
  if (loops.empty()) return;
  const Array<double> chances = model.loops->probabilities(*model.graph, loops);
  for (std::size_t k = 0, next = 0; k < answers.size(); ++k) {
    if (is_loop(answers[k])) put(k, chances[next++]);
  }
}

void score_loops(const ModelData& model, std::span<ScoredTriple> answers) {
  for_loop_chances(model, answers, [&](std::size_t k, double chance) {
    answers[k].score = model.loops->score_of(chance);
  });
}

/// For each node that asks, its loops that could be answers.
Array<ScoredTriple> possible_loops(const ModelData& model, const Request& request) {
  const GraphData& graph = *model.graph;
  const Query& query = request.query;
  const Allowed& allowed = request.allowed;
  Array<bool> asked(graph.schema.relations.size());
  for (Index row = 0; row < graph.loops.size(); ++row) {
    const Id relation = graph.loops.relation(row);
    asked[relation] = !query.relation || *query.relation == graph.schema.relations[relation].name;
  }
  Array<ScoredTriple> loops;
  for (Id node : request.nodes) {
    if (!request.part.has(node)) continue;
    if (std::ranges::count(request.excluded.of(node, LinkEnd::source), node) > 0) continue;
    for (Id relation = 0; relation < std::ssize(asked); ++relation) {
      if (asked[relation] && (allowed.empty() || allowed[node] != 0))
        loops.push_back({{node, relation, node}, 0});
    }
  }
  score_loops(model, loops);
  std::erase_if(loops, [](const ScoredTriple& loop) { return loop.score == kExcluded; });
  return loops;
}

}  // namespace

void add_self_loops(const ModelData& model, const Request& request, Array<ScoredTriple>& answers) {
  const Query& query = request.query;
  if (!model.loops) return;
  if (query.pairs) return score_loops(model, answers);
  if (!query.include_known) return;
  const Array<ScoredTriple> loops = possible_loops(model, request);
  if (loops.empty()) return;
  answers.insert(answers.end(), loops.begin(), loops.end());
  std::unordered_map<Id, Id> places;  // of the lists
  for (Id node : request.is_overall() ? Array<Id>() : request.nodes)
    places.emplace(node, places.size());
  const auto list_of = [&](const ScoredTriple& answer) {
    const auto found = places.find(query.incoming ? answer.triple.target : answer.triple.source);
    return found == places.end() ? kNone : found->second;
  };
  std::ranges::stable_sort(answers, {}, [&](const ScoredTriple& answer) {
    return std::pair(list_of(answer), -answer.score);
  });
  Array<ScoredTriple> kept;
  Index length = 0;
  for (const ScoredTriple& answer : answers) {
    if (kept.empty() || list_of(kept.back()) != list_of(answer)) length = 0;
    if (length++ < request.length()) kept.push_back(answer);
  }
  answers = std::move(kept);
}

void set_loop_probabilities(const ModelData& model, std::span<const ScoredTriple> answers,
                            std::span<double> chances) {
  if (model.loops)
    for_loop_chances(model, answers, [&](std::size_t k, double chance) { chances[k] = chance; });
}

}  // namespace graphkeel
