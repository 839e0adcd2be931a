#include "links/rerank/fit_reranker.hpp"

#include <algorithm>
#include <cmath>

#include "graph/link_lists.hpp"

namespace graphkeel {
namespace {

/// A query as pairs: its right answers, then a sample of the wrong ones.
struct QueryPairs {
  Index right = 0;
  std::vector<Pair> pairs;
  std::vector<double> counts;  // that each stands for
};

/// Queries that the hidden links of one cut answer.
class QueryDrawer {
 public:
  /// With a first stage, it proposes too, and nodes without links take part if it can know them.
  QueryDrawer(const HistoryFeatures& features, const LinkSplit& hidden,
              const Predictor* first_stage, Random random, const RerankerFitConfig& config,
              const Context& context)
      : features_(features),
        graph_(features.graph()),
        hidden_(hidden),
        first_stage_(first_stage),
        random_(random),
        config_(config),
        context_(context),
        allowed_(first_stage != nullptr ? predictable_nodes(graph_) : linked_nodes(graph_)) {}

  /// About `count`, of each kind of question in its share.
  std::vector<QueryPairs> draw(Index count) {
    std::vector<QueryPairs> queries;
    const double incoming = graph_.oriented() ? config_.incoming_share : 0;
    // Even where nothing repeats, a few queries must show that.
    const double repeats =
        !graph_.timed() ? 0 : config_.repeat_share / (hidden_.repeats.empty() ? 4 : 1);
    for (const LinkEnd role : {LinkEnd::source, LinkEnd::target}) {
      for (const bool with_known : {false, true}) {
        const double share = (role == LinkEnd::target ? incoming : 1 - incoming) *
                             (with_known ? repeats : 1 - repeats);
        if (share > 0) add_queries(role, with_known, std::llround(share * count), queries);
      }
    }
    return queries;
  }

 private:
  void add_queries(LinkEnd role, bool with_known, Index count, std::vector<QueryPairs>& queries) {
    std::vector<Pair> links = with_known ? hidden_.all_pairs() : hidden_.pairs;
    std::erase_if(links,
                  [&](Pair link) { return !allowed_[link.first] || !allowed_[link.second]; });
    const Csr answers = links_by_node(graph_, links, role);
    const std::vector<Id> anchors = sample(answers.filled_rows(), count, random_);
    const Csr known = with_known ? no_links(graph_) : known_links(graph_, role);
    const Retriever retriever(features_, {role, known, allowed_});
    std::vector<Ranking> embedded;
    if (first_stage_ != nullptr) {
      embedded = embedded_proposals(*first_stage_, features_.history(), anchors,
                                    RerankConfig().embedded, allowed_, context_);
    }
    const auto lists = retriever.shortlists(anchors, config_.shortlist, embedded, context_);
    const std::uint64_t seed = random_.word();
    const std::size_t first = queries.size();
    queries.resize(first + anchors.size());
    context_.for_each(std::ssize(anchors), 8, [&](Index i) {
      const Id anchor = anchors[i];
      QueryPairs& query = queries[first + i];
      Random random(seed, "reranker query", i);
      const std::span<const Id> right = answers.row(anchor);
      for (Id other : sample(std::vector(right.begin(), right.end()), config_.max_right, random))
        query.pairs.push_back(retriever.pair_of(anchor, other));
      query.right = std::ssize(query.pairs);
      query.counts.assign(query.right, 1);
      for (const SampledCandidate& wrong : retriever.sample(anchor, lists[i], random)) {
        if (answers.has({anchor, wrong.id})) continue;
        query.pairs.push_back(retriever.pair_of(anchor, wrong.id));
        query.counts.push_back(wrong.weight);
      }
    });
  }

  const HistoryFeatures& features_;
  const GraphData& graph_;
  const LinkSplit& hidden_;
  const Predictor* first_stage_;
  Random random_;
  const RerankerFitConfig& config_;
  const Context& context_;
  Allowed allowed_;
};

/// Calls visit(the queries of a batch, their pairs in a row).
template <class Visit>
void for_batches(std::span<const QueryPairs> queries, const Visit& visit) {
  constexpr std::size_t kBatch = 128;
  for (std::size_t first = 0; first < queries.size(); first += kBatch) {
    const auto batch = queries.subspan(first, std::min(kBatch, queries.size() - first));
    std::vector<Pair> pairs;
    for (const QueryPairs& query : batch)
      pairs.insert(pairs.end(), query.pairs.begin(), query.pairs.end());
    visit(batch, pairs);
  }
}

void add_examples(const HistoryFeatures& features, std::span<const QueryPairs> queries,
                  const Context& context, std::vector<RankingExample>& examples) {
  for_batches(queries, [&](std::span<const QueryPairs> batch, std::span<const Pair> pairs) {
    const Matrix values = features.of(pairs, context);
    Index next = 0;
    for (const QueryPairs& query : batch) {
      examples.emplace_back(query.right, query.counts,
                            values.view().slice(next, std::ssize(query.pairs)));
      next += std::ssize(query.pairs);
    }
  });
}

/// Hides a fold of `graph`, or the last window of the share `kept` of its events.
LinkSplit cut_links(GraphData& graph, double kept, Random& random,
                    const RerankerFitConfig& config) {
  const auto hide_share = [&](double share) {
    const std::vector<Id> rows = graph.link_rows();
    LinkSplit split = split_links(graph, rows, std::llround(share * std::ssize(rows)), random,
                                  ValidationConfig().one_way_share);
    hide_links(graph, split.rows);
    return split;
  };
  if (!graph.timed()) return hide_share(config.fold_share);
  hide_share(1 - kept);
  return hide_share(ValidationConfig().window_share);
}

std::vector<MixExample> mix_examples(const RankingNetwork& network, const Predictor& first_stage,
                                     const HistoryFeatures& features,
                                     std::span<const QueryPairs> queries, const Context& context) {
  std::vector<MixExample> examples;
  for_batches(queries, [&](std::span<const QueryPairs> batch, std::span<const Pair> pairs) {
    const std::vector<float> first = first_stage.link_scores(pairs, 1, context);
    const std::vector<float> own = network.scores(features.of(pairs, context), context);
    std::size_t p = 0;
    for (const QueryPairs& query : batch) {
      MixExample& example = examples.emplace_back(MixExample{query.right, {}, query.counts});
      for (; example.scores.size() < query.pairs.size(); ++p)
        example.scores.push_back({first[p], own[p], is_cold(features.history(), pairs[p])});
    }
  });
  return examples;
}

Index cut_count(const GraphData& graph, const RerankerFitConfig& config) {
  const Index cuts =
      std::clamp<Index>(config.max_cut_links / std::max<Index>(graph.link_count(), 1), 2,
                        graph.timed() ? config.max_windows : config.max_folds);
  const double each = std::max(std::pow(Ease::affordable_side(graph), 3), 1.0);
  return static_cast<Index>(
      std::min<double>(cuts, std::max(config.max_ease_work / each, graph.timed() ? 2.0 : 1.0)));
}

Index query_count(const GraphData& graph, const RerankerFitConfig& config) {
  if (graph.oriented() || graph.timed()) return config.queries;
  return std::clamp(graph.link_count() / 4, config.min_plain_queries, config.max_plain_queries);
}

}  // namespace

RerankerFitConfig RerankerFitConfig::at(Effort effort) {
  if (effort == Effort::quick)
    return {.max_windows = 3, .max_folds = 2, .queries = 1500, .mix_queries = 200};
  if (effort == Effort::best)
    return {.queries = 20000,
            .min_plain_queries = 2000,
            .max_plain_queries = 6000,
            .max_ease_work = 1e13};
  return {};
}

Index bytes_to_fit_reranker(const GraphData& graph, const RerankerFitConfig& config) {
  constexpr Index kRowsPerQuery = 90;
  const std::vector<Id> features = history_features_for(graph);
  const Index queries = std::min(query_count(graph, config), graph.link_count());
  return queries * kRowsPerQuery * (2 * std::ssize(features) + 4) + HistoryFeatures::bytes(graph);
}

FittedReranker fit_reranker(const Stage& stage, const Predictor& first_stage,
                            const std::vector<std::string>& left_out, std::uint64_t seed,
                            const Context& context, const RerankerFitConfig& config) {
  const GraphData& graph = *stage.graph;
  RankingNetwork network(history_features_for(graph, left_out));
  const Index cuts = cut_count(graph, config);
  const Index wanted = query_count(graph, config);
  const bool validated = !stage.held.links.empty();
  // The held-back window is the likest to the future, so it is one of the cuts.
  const bool shares_window = graph.timed() && validated;

  std::vector<RankingExample> examples;
  for (Index cut = shares_window ? 1 : 0; cut < cuts; ++cut) {
    // Folds are alike, so a few large ones do.
    const Index count = graph.timed() ? wanted / cuts : wanted - std::ssize(examples);
    if (!graph.timed() && 3 * count < wanted) break;
    auto past = std::make_shared<GraphData>(graph);
    Random random(seed, "reranker cuts", cut);
    const double kept = std::pow(config.window_step, shares_window ? cut - 1 : cut);
    const LinkSplit hidden = cut_links(*past, kept, random, config);
    if (hidden.rows.empty()) break;
    const HistoryFeatures features(past, network.features, context);
    add_examples(features,
                 QueryDrawer(features, hidden, nullptr, random, config, context).draw(count),
                 context, examples);
  }

  FittedReranker fitted;
  StageMix mix;
  const LinkSplit held = stage.held_links();
  const auto prepare = [&] {
    if (validated)
      fitted.features = std::make_shared<HistoryFeatures>(stage.graph, network.features, context);
  };
  const auto train = [&] { train_network(network, examples, seed, context, config.network); };
  const auto held_queries = [&](const Predictor* proposer, Index count) {
    return QueryDrawer(*fitted.features, held, proposer, Random(seed, "reranker mix"), config,
                       context)
        .draw(count);
  };
  if (shares_window) {
    prepare();
    add_examples(*fitted.features, held_queries(nullptr, wanted / cuts), context, examples);
    train();
  } else {
    context.beside(prepare, train);
  }
  if (validated) {
    const std::vector<QueryPairs> queries = held_queries(&first_stage, config.mix_queries);
    mix = StageMix::fit(mix_examples(network, first_stage, *fitted.features, queries, context),
                        {.hinged = graph.plain() && !graph.bipartite(),
                         .with_cold_offset = std::ranges::count(left_out, "unlinked") == 0});
  }
  fitted.tensors = Reranker::tensors_of(network, mix);
  return fitted;
}

}  // namespace graphkeel
