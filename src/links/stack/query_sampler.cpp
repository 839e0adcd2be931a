#include "links/stack/query_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "device/mpi/shared_work.hpp"
#include "graph/facts.hpp"

namespace graphkeel {
namespace {

/// The first `count` of these shuffled queries, of which at most `incoming` are asked by targets.
/// Targets often outnumber their sources, and are asked about less.
void keep_queries(Array<LinkQuery>& queries, Index count, std::optional<double> incoming) {
  if (incoming) {
    const auto is_outgoing = [](LinkQuery query) { return !is_incoming(query.step); };
    const std::span of_targets(std::stable_partition(queries.begin(), queries.end(), is_outgoing),
                               queries.end());
    const Index kept = std::min<Index>(std::ssize(of_targets),
                                       std::llround(*incoming * static_cast<double>(count)));
    std::rotate(queries.data(), of_targets.data(), of_targets.data() + kept);
    queries.resize(queries.size() - of_targets.size() + kept);
  }
  queries.resize(std::min(std::ssize(queries), count));
}

/// Some queries with their rows and features, on their way to other ranks.
class DescribedQueries {
 public:
  DescribedQueries() = default;
  explicit DescribedQueries(const Tensors& sent) {
    unpack_lists(sent.under("rows/"), rows_);
    unpack_lists(sent.under("values/"), values_);
    heads_ = sent.vector<Index>("heads");
  }

  void add(Index position, const Rows& rows, ConstView values) {
    heads_.insert(heads_.end(), {position, rows.positives, values.cols});
    Array<Row>& own = rows_.emplace_back();
    for (Index r = 0; r < rows.size(); ++r)
      own.push_back({rows.nodes[r], rows.listed[r], rows.weights[r]});
    values_.emplace_back(values.data, values.data + values.size());
  }

  Tensors tensors() const {
    Tensors sent;
    sent.merge(packed_lists(rows_), "rows/");
    sent.merge(packed_lists(values_), "values/");
    sent.set("heads", heads_);
    return sent;
  }

  void visit(std::span<const LinkQuery> queries, const QuerySampler::Visitor& visitor) {
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      const Index* head = &heads_[3 * k];
      Rows rows{queries[head[0]], head[1]};
      for (const Row& row : rows_[k]) rows.add(row.node, row.weight, row.listed);
      visitor(head[0], rows, {values_[k].data(), rows.size(), head[2]});
    }
  }

 private:
  struct Row {
    Id node;
    bool listed;
    double weight;
  };

  Array<Index> heads_;  // of each: its position, its positives and the width of its features
  std::vector<Array<Row>> rows_;
  std::vector<Array<float>> values_;
};

}  // namespace

QuerySampler::QuerySampler(const Fold& fold, Allowed allowed, SearchMaker search, Random random,
                           const Context& context)
    : context_(context),
      graph_(*fold.graph),
      hidden_links_(std::ssize(fold.links)),
      hidden_(graph_, fold.links),
      allowed_(std::move(allowed)),
      search_(std::move(search)),
      random_(random) {}

void QuerySampler::sample(Array<Triple> links, Index count, std::optional<double> incoming_share,
                          const Visitor& visit) {
  constexpr double kRepeatShare = 0.4;
  const auto draw = [&](std::span<const Triple> answers, double share, bool repeats) {
    std::optional<AnswerLists> fewer;
    const AnswerLists& positives =
        std::ssize(answers) == hidden_links_ ? hidden_ : fewer.emplace(graph_, answers);
    Array<LinkQuery> queries = positives.queries();
    random_.shuffle(queries);
    keep_queries(queries, std::llround(share * static_cast<double>(count)), incoming_share);
    describe(queries, positives, repeats, visit);
  };
  std::erase_if(links,
                [&](Triple link) { return !allowed_[link.source] || !allowed_[link.target]; });
  if (!graph_.timed()) return draw(links, 1, false);

  const Array<Triple> first_events = absent_from(graph_, links);
  // Even where nothing repeats, a few queries must show that.
  const double repeat_share = kRepeatShare / (first_events.size() == links.size() ? 4 : 1);
  draw(first_events, 1 - repeat_share, false);
  std::erase_if(links, [&](Triple link) { return !is_timed(graph_, link.relation); });
  draw(links, repeat_share, true);
}

void QuerySampler::describe(std::span<const LinkQuery> queries, const AnswerLists& positives,
                            bool repeats, const Visitor& visit) {
  const std::uint64_t seed = random_.word();
  for (const auto& of_step : queries_by_step(queries)) {
    const AnswerRule rule = {allowed_, repeats && is_timed(graph_, relation_in(of_step.first))};
    const std::unique_ptr<StepSearch> search = search_(of_step.first, rule);
    const auto describe_share = [&](Share share, const Visitor& take) {
      describe_step(*search, queries, share.of(of_step.second.positions), positives, seed, take);
    };
    const Index count = std::ssize(of_step.second.positions);
    if (context_.ranks() == nullptr) {
      describe_share({0, count}, visit);
      continue;
    }
    share_results(
        context_, count,
        [&](Share share) {
          DescribedQueries own;
          describe_share(share,
                         [&](Index k, const Rows& rows, View values) { own.add(k, rows, values); });
          return own.tensors();
        },
        [&](Share, const Tensors& sent) { DescribedQueries(sent).visit(queries, visit); });
  }
}

void QuerySampler::describe_step(const StepSearch& search, std::span<const LinkQuery> queries,
                                 std::span<const Id> positions, const AnswerLists& positives,
                                 std::uint64_t seed, const Visitor& visit) const {
  constexpr Index kShortlist = 150;
  constexpr Index kMaxPositives = 24;  // of a query
  Array<Id> anchors;
  for (Id k : positions) anchors.push_back(queries[k].node);
  std::vector<Rows> rows;
  for (Id k : positions) rows.push_back({queries[k]});
  const auto choose = [&](Index i, const Array<Id>& shortlist) {
    Rows& own = rows[i];
    Random random(seed, "relation question", positions[i]);
    const std::span<const Id> right = positives.answers(own.query);
    const auto is_listed = [&](Id node) {
      return std::ranges::find(shortlist, node) != shortlist.end();
    };
    for (Id node : graphkeel::sample(Array(right.begin(), right.end()), kMaxPositives, random))
      own.add(node, 1, is_listed(node));
    own.positives = own.size();
    for (const SampledCandidate& negative : search.pool().sample(anchors[i], shortlist, random)) {
      if (!positives.has(own.query, negative.id) && !hidden_.has(own.query, negative.id))
        own.add(negative.id, negative.weight, is_listed(negative.id));
    }
    return own.nodes;
  };
  search.describe(anchors, kShortlist, choose, [&](Index first, auto lists, View features) {
    for (Index i = first, row = 0; i < first + std::ssize(lists); row += rows[i++].size())
      visit(positions[i], rows[i], features.slice(row, rows[i].size()));
  });
}

}  // namespace graphkeel
