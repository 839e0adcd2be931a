#include "links/relations/step_search.hpp"

#include <algorithm>
#include <cmath>

#include "device/backend.hpp"
#include "graph/link_lists.hpp"

namespace graphkeel {
namespace {

/// The vectors propose among this many of the most popular nodes. It falls with the size of the
/// graph, so that all nodes can be asked, and never depends on how many are.
Index scan_limit(const GraphData& graph) {
  constexpr Index kMaxProducts = 2'500'000'000;  // of all nodes and the scanned ones
  return std::clamp<Index>(kMaxProducts / graph.size(), 5000, 50'000);
}

}  // namespace

StepSearch::StepSearch(const TripleFeatures& features, Step step, const AnswerRule& rule,
                       bool proposes, const Context& context)
    : features_(features),
      step_(step),
      rule_(rule),
      context_(context),
      allowed_(features.graph().size()) {
  constexpr Index kAllNegatives = 4096;
  constexpr Index kSomeNegatives = 512;
  const GraphData& graph = features.graph();
  const Step back = step_back(graph.schema, step);
  const NodeType type = type_after(graph.schema, step);
  Ranking by_popularity;
  for (Id node = 0; node < graph.size(); ++node) {
    if (graph.type_of(node) != type) continue;
    negatives_.push_back(node);
    if (!proposes || (!rule.allowed.empty() && rule.allowed[node] == 0)) continue;
    allowed_[node] = 1;
    const auto links = static_cast<float>(features.lists().answers({node, back}).size());
    const auto degree = static_cast<float>(features.lists().degree(node));
    by_popularity.push_back(
        {node, links + 16 * features.recent({node, back}) + degree / (degree + 16)});
  }
  std::ranges::sort(by_popularity, ranks_before);
  for (const Scored& each : by_popularity) pool_.push_back(each.id);

  const Index size = std::ssize(negatives_);
  if (size > kAllNegatives) {
    for (Index k = 0; k < kSomeNegatives; ++k)
      negatives_[k] = negatives_[k * size / kSomeNegatives];
    negatives_.resize(kSomeNegatives);
    scanned_.assign(pool_.begin(), pool_.begin() + std::min(scan_limit(graph), std::ssize(pool_)));
  }
  each_negative_ =
      static_cast<float>(size) / static_cast<float>(std::max<std::size_t>(negatives_.size(), 1));
  std::vector<Id> nodes = negatives_;
  nodes.insert(nodes.end(), scanned_.begin(), scanned_.end());
  columns_ = gather_rows(features.vectors(), nodes);
  if (size <= kAllNegatives) scanned_ = negatives_;

  if (const HistoryFeatures* history = features.history(relation_in(step));
      history != nullptr && proposes) {
    known_ = rule.include_known ? no_links(graph) : features.lists().of_step(step);
    retriever_.emplace(*history, Eligibility{is_incoming(step) ? LinkEnd::target : LinkEnd::source,
                                             known_, allowed_});
  }
}

bool StepSearch::accepts(Id anchor, Id other) const {
  return allowed_[other] != 0 && other != anchor &&
         (rule_.include_known || !features_.lists().has({anchor, step_}, other));
}

float StepSearch::log_sum(Id anchor, std::span<float> negative_scores) const {
  const auto leave_out = [&](Id node) {
    const auto found = std::ranges::lower_bound(negatives_, node);
    if (found != negatives_.end() && *found == node)
      negative_scores[found - negatives_.begin()] = kExcluded;
  };
  leave_out(anchor);
  std::ranges::for_each(features_.lists().answers({anchor, step_}), leave_out);
  const float top = std::ranges::max(negative_scores);
  if (top == kExcluded) return 0;
  float sum = 0;
  for (float score : negative_scores) sum += score > top - 12 ? std::exp(score - top) : 0;
  return top + std::log(each_negative_ * sum);
}

std::vector<Id> StepSearch::shortlist(Id anchor, Index size, const TypedWalks& walks,
                                      std::span<const float> scores) const {
  const auto accepted = [&](Id other) {
    return allowed_[other] != 0 && other != anchor &&
           (rule_.include_known || walks.to(other).known == 0);
  };
  RankFusion votes;
  TopK by_vector(size);
  for (std::size_t k = 0; k < scanned_.size(); ++k) {
    if (by_vector.would_keep(scores[k]) && accepted(scanned_[k]))
      by_vector.offer(scanned_[k], scores[k]);
  }
  votes.add(std::move(by_vector).ranking(), 2);
  const auto by_rules = [](const Reach& reach) {
    return reach.known + reach.best_rule + reach.best_path + reach.narrow_paths;
  };
  votes.add(walks.best(size, by_rules, accepted), 1);
  votes.add(
      walks.best(
          size, [](const Reach& reach) { return reach.two_links + reach.three_links; }, accepted),
      1);
  votes.add(walks.best(
                size, [](const Reach& reach) { return reach.votes + reach.rare_votes; }, accepted),
            1);
  Ranking listed;
  for (auto other = pool_.begin(); other != pool_.end() && std::ssize(listed) < size; ++other) {
    if (accepted(*other)) listed.push_back({*other, 0});
  }
  votes.add(listed, 0.3F);
  if (retriever_) {
    listed.clear();
    for (Id other : retriever_->shortlist(anchor, size)) listed.push_back({other, 0});
    votes.add(listed, 4);
  }
  return std::move(votes).best(size);
}

void StepSearch::add_history(std::span<const Id> anchors, std::span<const std::vector<Id>> lists,
                             std::span<const Id> features, View rows) const {
  const Index first = shared_feature_count(features);
  if (first == std::ssize(features)) return;
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    for (Id other : lists[i])
      pairs.push_back(is_incoming(step_) ? Pair{other, anchors[i]} : Pair{anchors[i], other});
  }
  const Matrix values = features_.history(relation_in(step_))->of(pairs, context_);
  for (Index p = 0; p < rows.rows; ++p)
    std::copy_n(values.row(p), std::ssize(features) - first, rows.row(p) + first);
}

void StepSearch::describe(std::span<const Id> anchors, Index listed, std::span<const Id> features,
                          const Chooser& choose, const Visitor& visit) const {
  constexpr Index kBlock = 128;
  const Index width = chunk_count(std::ssize(features), kLaneCount) * kLaneCount;
  const auto backend = make_cpu_backend(context_);
  Matrix turned(std::min(kBlock, std::ssize(anchors)), columns_.cols());
  Matrix scores(turned.rows(), columns_.rows());
  for (Index first = 0; first < std::ssize(anchors); first += kBlock) {
    context_.stop_if_cancelled();
    const auto block = anchors.subspan(first, std::min(kBlock, std::ssize(anchors) - first));
    const Index size = std::ssize(block);
    for (Index i = 0; i < size; ++i)
      features_.model().ask(features_.vectors().row(block[i]), step_, turned.row(i));
    backend->gemm(
        {turned.view().slice(0, size), transpose(columns_), scores.view().slice(0, size)});

    std::vector<std::vector<Id>> lists(size);
    std::vector<std::vector<float>> values(size);
    context_.for_each(size, 2, [&](Index i) {
      thread_local TypedWalks walks;
      const LinkQuery query = {block[i], step_};
      walks.start(features_.graph(), features_.lists(), features_.rules(), query);
      const std::span row(scores.row(i), scores.cols());
      lists[i] = choose(first + i,
                        listed > 0 ? shortlist(block[i], listed, walks, row.last(scanned_.size()))
                                   : std::vector<Id>());
      values[i].resize(lists[i].size() * width);
      features_.fill({query, walks, turned.row(i), log_sum(block[i], row.first(negatives_.size()))},
                     lists[i], features, {values[i].data(), std::ssize(lists[i]), width});
    });
    std::vector<float> all;
    for (const std::vector<float>& part : values) all.insert(all.end(), part.begin(), part.end());
    const View rows = {all.data(), std::ssize(all) / width, width};
    add_history(block, lists, features, rows);
    visit(first, lists, rows);
  }
}

}  // namespace graphkeel
