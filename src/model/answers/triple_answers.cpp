#include "model/answers/triple_answers.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/blocks.hpp"
#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "ingest/graph/typed_rows.hpp"
#include "model/answers/link_output.hpp"

namespace graphkeel {
namespace {

bool has_types_of_relation(const GraphData& graph, Triple triple) {
  return triple.source != triple.target &&
         graph.type_of(triple.source) == graph.schema.relations[triple.relation].source_type &&
         graph.type_of(triple.target) == graph.schema.relations[triple.relation].target_type;
}

class TripleAnswers {
 public:
  TripleAnswers(const ModelData& model, const Request& request)
      : model_(model),
        graph_(*model.graph),
        request_(request),
        query_(request.query),
        head_(model.links()),
        relation_(query_.relation ? require_relation(graph_, *query_.relation) : kNone),
        rule_{request.allowed, query_.include_known, static_cast<float>(query_.popularity), true},
        excluded_(request.excluded) {
    if (query_.include_known) return;
    if (!graph_.heterogeneous()) {
      exclude_settled(model, excluded_);
    } else if (!model.verdicts.rejected.empty()) {
      rejected_.emplace(graph_, model.verdicts.rejected);
    }
  }

  Array<ScoredTriple> of_rows(std::span<const Triple> rows) const {
    constexpr Index kUsualAnswers = 10;
    Array<Triple> whole;
    Array<LinkQuery> open;
    const auto is_open = [](Triple row) { return row.source == kNone || row.target == kNone; };
    for (const Triple row : rows) {
      if (relation_ != kNone && row.relation != relation_) {
        fail<UsageError>("--pairs names the relation '{}', so it does not go with --relation {}.",
                         graph_.schema.relations[row.relation].name, *query_.relation);
      }
      if (is_open(row)) {
        const LinkEnd given = row.target == kNone ? LinkEnd::source : LinkEnd::target;
        open.push_back(
            {std::max(row.source, row.target), step_from(graph_.schema, row.relation, given)});
      } else if (has_types_of_relation(graph_, from_source(graph_, row))) {
        whole.push_back(from_source(graph_, row));
      }
    }
    const Array<float> scores = head_.scores(whole, rule_.popularity, model_.context);
    const auto lists = best_answers(open, query_.top > 0 ? query_.top : kUsualAnswers, false);
    auto score = scores.begin();
    auto list = lists.begin();
    Array<ScoredTriple> answers;
    for (const Triple row : rows) {
      if (!is_open(row)) {
        answers.push_back(
            {row, has_types_of_relation(graph_, from_source(graph_, row)) ? *score++ : kExcluded});
        continue;
      }
      for (const Answer& found : *list++) {
        answers.push_back({row, found.score});
        (row.source == kNone ? answers.back().triple.source : answers.back().triple.target) =
            found.node;
      }
    }
    return answers;
  }

  Array<ScoredTriple> of_each_node(Array<LinkQuery> asked, Index count, Index max_queries) const {
    std::erase_if(asked, [&](LinkQuery each) { return !request_.part.has(each.node); });
    asked = likeliest_of_each_node(std::move(asked), max_queries);
    const bool reorders = is_worth_reordering(asked);
    if (reorders) {
      const Array<Id> places = inverse_of(model_.predictor->local_order(model_.context));
      std::ranges::stable_sort(asked, {}, [&](LinkQuery each) { return places[each.node]; });
    }
    const Index total = std::ssize(asked);
    const Index block =
        lists_at_once(proposals_for(std::min<Index>(count, graph_.size())), graph_.size());
    Array<Answer> found;
    const auto block_end = [&](Index first) {
      Index end = first + block;
      while (end < total && asked[end].node == asked[end - 1].node) ++end;
      return end;
    };
    for_blocks(total, block_end, [&](Index first, Index size) {
      for (const Array<Answer>& list :
           best_answers(std::span(asked).subspan(first, size), count, true))
        found.insert(found.end(), list.begin(), list.end());
    });
    if (reorders) found = by_asking_node(found);
    Array<ScoredTriple> answers;
    answers.reserve(found.size());
    for (const Answer& each : found) answers.push_back({each.triple(), each.score});
    return answers;
  }

  Array<ScoredTriple> of_all_nodes(Index count) const {
    Array<LinkQuery> asked = queries();
    count = std::min(count, std::ssize(asked) * graph_.size());
    const std::vector<Ranking> first = search_while_it_pays(asked, count);
    const auto ranker = [&](std::span<const Id> positions, Index each) {
      return each == kFirstAnswers ? picked(first, positions)
                                   : search(picked(asked, positions), each);
    };
    // A link without a direction may be found from both its ends.
    constexpr Index kSpare = 500;
    Array<Answer> found;
    for (const auto [pair, score] :
         best_overall(all_ids(std::ssize(first)), 2 * proposals_for(count) + kSpare, ranker, false))
      found.push_back({asked[pair.first], pair.second, score});
    head_.rescore(found, rule_.popularity, model_.context);
    keep_best(found, std::ssize(found));
    Array<ScoredTriple> answers;
    std::set<Triple> listed;
    for (auto next = found.begin(); next != found.end() && std::ssize(answers) < count; ++next) {
      const Triple triple = next->triple();
      const Pair ends = ordered({triple.source, triple.target});
      const bool oriented = graph_.schema.relations[triple.relation].oriented();
      if (listed.insert(oriented ? triple : Triple{ends.first, triple.relation, ends.second})
              .second)
        answers.push_back({triple, next->score});
    }
    return answers;
  }

  /// Of each node in turn, by each relation that has its type at this end.
  Array<LinkQuery> queries_of(std::span<const Id> nodes, LinkEnd end) const {
    std::vector<Array<Step>> by_type(graph_.schema.node_types.size());
    for (Id r = 0; r < std::ssize(graph_.schema.relations); ++r) {
      const Step step = step_from(graph_.schema, r, end);
      if (relation_ == kNone || r == relation_)
        by_type[type_before(graph_.schema, step)].push_back(step);
    }
    Array<LinkQuery> all;
    for (Id node : nodes) {
      for (Step step : by_type[graph_.type_of(node)]) all.push_back({node, step});
    }
    return all;
  }

  /// Those of the query. If no relation starts from its nodes, they ask for their sources.
  Array<LinkQuery> queries() const {
    const Array<Id>& nodes = request_.nodes;
    if (!request_.names_nodes) return queries_of_some(nodes);
    Array<LinkQuery> all;
    for (const Id& node : nodes)
      std::ranges::copy(queries_of_some({&node, 1}), std::back_inserter(all));
    return all;
  }

 private:
  static constexpr Index kFirstAnswers = 20;

  Array<LinkQuery> queries_of_some(std::span<const Id> nodes) const {
    Array<LinkQuery> all = queries_of(nodes, query_.incoming ? LinkEnd::target : LinkEnd::source);
    if (all.empty() && !query_.incoming) all = queries_of(nodes, LinkEnd::target);
    if (!all.empty()) return all;
    fail<UsageError>("No {} {} a node of the type '{}'.",
                     relation_ == kNone ? "relation" : fmt::format("'{}' link", *query_.relation),
                     query_.incoming ? "ends at" : "has",
                     graph_.schema.node_types[graph_.type_of(nodes[0])]);
  }

  /// Nodes that ask one after another then read the same parts of the graph, from the cache.
  bool is_worth_reordering(std::span<const LinkQuery> asked) const {
    constexpr Index kFewest = 20'000;
    return std::ssize(asked) >= std::max<Index>(kFewest, graph_.size() / 10) &&
           graph_.size() >= kFewest && model_.graph->overlay() == nullptr &&
           std::ranges::is_sorted(asked, {}, &LinkQuery::node);
  }

  /// A stable counting sort.
  Array<Answer> by_asking_node(const Array<Answer>& answers) const {
    Array<Index> next(graph_.size() + 1);
    for (const Answer& each : answers) ++next[each.query.node + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    Array<Answer> sorted(answers.size());
    for (const Answer& each : answers) sorted[next[each.query.node]++] = each;
    return sorted;
  }

  static void keep_best(Array<Answer>& answers, Index count) {
    std::ranges::stable_sort(answers, std::greater(), &Answer::score);
    answers.resize(std::min(std::ssize(answers), count));
  }

  Array<Id> excluded_for(LinkQuery asked) const {
    Array<Id> nodes;
    const auto add = [&](std::span<const Id> more) {
      nodes.insert(nodes.end(), more.begin(), more.end());
    };
    add(excluded_.of(asked.node, end_of(asked.step)));
    if (graph_.heterogeneous() && !graph_.schema.relations[relation_in(asked.step)].directed)
      add(excluded_.of(asked.node, is_incoming(asked.step) ? LinkEnd::source : LinkEnd::target));
    if (rejected_) add(rejected_->answers(asked));
    return nodes;
  }

  /// Without what is excluded, and the links that the fit left out as false.
  std::vector<Ranking> search(std::span<const LinkQuery> asked, Index count) const {
    if (!rejected_ && excluded_.empty()) return head_.search(asked, count, rule_, model_.context);
    return without_excluded(
        std::ssize(asked), count, [&](Id q) { return excluded_for(asked[q]); },
        [&](std::span<const Id> positions, Index each) {
          return head_.search(picked(asked, positions), each, rule_, model_.context);
        });
  }

  /// The `count` best answers to each query, or `by_node` to each run of queries of one node.
  std::vector<Array<Answer>> best_answers(std::span<const LinkQuery> asked, Index count,
                                          bool by_node) const {
    count = std::min(count, graph_.size() * std::ssize(graph_.schema.relations));
    const std::vector<Ranking> lists = search(asked, proposals_for(count));
    Array<Answer> all;
    Array<Index> ends;
    Array<Answer> run;
    for (std::size_t q = 0; q < asked.size(); ++q) {
      for (const auto [node, score] : lists[q]) run.push_back({asked[q], node, score});
      if (by_node && q + 1 < asked.size() && asked[q + 1].node == asked[q].node) continue;
      keep_best(run, proposals_for(count));
      all.insert(all.end(), run.begin(), run.end());
      ends.push_back(std::ssize(all));
      run.clear();
    }
    head_.rescore(all, rule_.popularity, model_.context);
    std::vector<Array<Answer>> best;
    for (std::size_t k = 0; k < ends.size(); ++k)
      keep_best(best.emplace_back(all.begin() + (k > 0 ? ends[k - 1] : 0), all.begin() + ends[k]),
                count);
    return best;
  }

  /// Sorts the queries by their promise, and finds their first answers in rounds, until a round
  /// adds next to nothing to the best `count`. The later queries get no list.
  std::vector<Ranking> search_while_it_pays(Array<LinkQuery>& asked, Index count) const {
    constexpr Index kLeastRound = 10'000;
    constexpr Index kNegligible = 200;  // one in this many of the best
    const Index round = std::max(kLeastRound, 2 * count);
    const auto promise =
        std::ssize(asked) > 2 * round ? head_.promise(asked, model_.context) : Array<float>();
    if (promise.empty()) return search(asked, kFirstAnswers);
    Array<Id> order;
    for (const Scored& each : best_of(promise, std::ssize(asked))) order.push_back(each.id);
    asked = picked(asked, order);
    std::vector<Ranking> lists;
    Ranking best;  // by the position of the query
    for (Index first = 0; first < std::ssize(asked); first += round) {
      const Index size = std::min(round, std::ssize(asked) - first);
      for (Ranking& list : search(std::span(asked).subspan(first, size), kFirstAnswers)) {
        for (const Scored& each : list) best.push_back({static_cast<Id>(lists.size()), each.score});
        lists.push_back(std::move(list));
      }
      std::ranges::sort(best, ranks_before);
      best.resize(std::min(std::ssize(best), count));
      const Index added =
          std::ranges::count_if(best, [&](Scored each) { return each.id >= first; });
      if (std::ssize(best) == count && added * kNegligible <= count) break;
    }
    return lists;
  }

  /// A node keeps its share of `max_queries` for all nodes, and any more queries that are likely to
  /// have an answer. So its list does not depend on which other nodes are asked.
  Array<LinkQuery> likeliest_of_each_node(Array<LinkQuery> asked, Index max_queries) const {
    constexpr Index kFewest = 2;
    constexpr float kLikely = -1;  // a promise
    const Index share = std::max(kFewest, max_queries / graph_.size());
    const Array<float> promise = head_.promise(asked, model_.context);
    if (promise.empty()) return asked;
    Array<LinkQuery> kept;
    for (Index first = 0, last = 0; first < std::ssize(asked); first = last) {
      while (last < std::ssize(asked) && asked[last].node == asked[first].node) ++last;
      const auto own = std::span(promise).subspan(first, last - first);
      const Index likely = std::ranges::count_if(own, [](float each) { return each > kLikely; });
      for (const Scored& each : best_of(own, std::max(share, likely)))
        kept.push_back(asked[first + each.id]);
    }
    return kept;
  }

  const ModelData& model_;
  const GraphData& graph_;
  const Request& request_;
  const Query& query_;
  const LinkHead& head_;
  Id relation_;
  AnswerRule rule_;
  Exclusions excluded_;
  std::optional<AnswerLists> rejected_;  // among several relations
};

}  // namespace

Array<ScoredTriple> answer_triples(const ModelData& model, const Request& request) {
  const TripleAnswers answers(model, request);
  if (request.query.pairs) return answers.of_rows(request.rows);
  if (request.query.top > 0 && !request.names_nodes) return answers.of_all_nodes(request.query.top);
  constexpr Index kMaxQueries = 200'000;
  return answers.of_each_node(answers.queries(), request.length(), kMaxQueries);
}

Array<ScoredTriple> best_triples(const ModelData& model, std::span<const Id> nodes, Index count,
                                 Index max_queries) {
  const Query usual{.per_node = count};
  const Request request(usual, model, Request::Subject::links);
  const TripleAnswers answers(model, request);
  return answers.of_each_node(answers.queries_of(nodes, LinkEnd::source), count, max_queries);
}

}  // namespace graphkeel
