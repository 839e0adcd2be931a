#include "links/relations/triple_search.hpp"

#include <algorithm>
#include <cmath>

#include "device/backend.hpp"
#include "links/candidates/shortlist.hpp"

namespace graphkeel {
namespace {

/// The vectors propose among this many of the most popular nodes. It falls with the size of the
/// graph, so that all nodes can be asked, and never depends on how many are.
Index scan_limit(const GraphData& graph) {
  constexpr Index kMaxProducts = 2'500'000'000;  // of all nodes and the scanned ones
  return std::clamp<Index>(kMaxProducts / graph.size(), 5000, 50'000);
}

}  // namespace

TripleSearch::TripleSearch(const TripleFeatures& features, std::span<const Id> columns, Step step,
                           const AnswerRule& rule, bool proposes, const Context& context)
    : features_(features),
      columns_(columns),
      step_(step),
      context_(context),
      history_(features.history(relation_in(step))),
      allowed_(proposes ? rule.allowed_for(features.graph(), step) : Allowed()),
      pool_(features.graph(), end_of(step), allowed_, known_answers(rule.include_known),
            proposes ? features.by_popularity(step, allowed_) : Array<Id>()) {
  constexpr Index kAllNegatives = 4096;
  constexpr Index kSomeNegatives = 512;
  const GraphData& graph = features.graph();
  if (history_ != nullptr && proposes)
    history_pool_.emplace(history_->history(), end_of(step), allowed_,
                          known_answers(rule.include_known));

  const NodeType type = type_after(graph.schema, step);
  for (Id node = 0; node < graph.size(); ++node) {
    if (graph.type_of(node) == type) negatives_.push_back(node);
  }
  const Index size = std::ssize(negatives_);
  if (size > kAllNegatives) {
    for (Index k = 0; k < kSomeNegatives; ++k)
      negatives_[k] = negatives_[k * size / kSomeNegatives];
    negatives_.resize(kSomeNegatives);
    const std::span<const Id> popular = pool_.of(0);  // the same for every anchor
    scanned_.assign(popular.begin(),
                    popular.begin() + std::min(scan_limit(graph), std::ssize(popular)));
  }
  each_negative_ =
      static_cast<float>(size) / static_cast<float>(std::max<std::size_t>(negatives_.size(), 1));
  Array<Id> nodes = negatives_;
  nodes.insert(nodes.end(), scanned_.begin(), scanned_.end());
  vectors_ = gather_rows(features.vectors(), nodes);
  if (size <= kAllNegatives) scanned_ = negatives_;
}

CandidatePool::KnownAnswers TripleSearch::known_answers(bool include_known) const {
  return [this, include_known](Id anchor) {
    return include_known ? std::span<const Id>() : features_.lists().answers({anchor, step_});
  };
}

float TripleSearch::log_sum(Id anchor, std::span<float> negative_scores) const {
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

Array<Id> TripleSearch::shortlist_of(Id anchor, Index size, const TypedWalks& walks,
                                     std::span<const float> scores) const {
  Ranking embedded =
      best_of(scores, size + std::ssize(features_.lists().answers({anchor, step_})) + 1);
  for (Scored& each : embedded) each.id = scanned_[each.id];
  std::erase_if(embedded,
                [accepts = pool_.accepted_by(anchor)](Scored each) { return !accepts(each.id); });
  embedded.resize(std::min(std::ssize(embedded), size));
  return shortlist({pool_,
                    {&anchor, 1},
                    size,
                    history_,
                    {&embedded, 1},
                    &walks,
                    history_pool_ ? &*history_pool_ : nullptr});
}

void TripleSearch::add_history(std::span<const Id> anchors, std::span<const Array<Id>> lists,
                               View rows) const {
  const Index first = shared_feature_count(columns_);
  if (first == std::ssize(columns_)) return;
  const Matrix values = history_->of(listed_pairs(anchors, lists, end_of(step_)), context_);
  for (Index p = 0; p < rows.rows; ++p)
    std::copy_n(values.row(p), std::ssize(columns_) - first, rows.row(p) + first);
}

void TripleSearch::describe(std::span<const Id> anchors, Index listed, const Chooser& choose,
                            const Visitor& visit) const {
  const Index width = chunk_count(std::ssize(columns_), kLaneCount) * kLaneCount;
  const auto backend = make_cpu_backend(context_);
  Matrix turned(std::min(kBlock, std::ssize(anchors)), vectors_.cols());
  Matrix scores(turned.rows(), vectors_.rows());
  Array<float> all;
  for (Index first = 0; first < std::ssize(anchors); first += kBlock) {
    context_.stop_if_cancelled();
    const auto block = anchors.subspan(first, std::min(kBlock, std::ssize(anchors) - first));
    const Index size = std::ssize(block);
    for (Index i = 0; i < size; ++i)
      features_.model().ask(features_.vectors().row(block[i]), step_, turned.row(i));
    backend->gemm(
        {turned.view().slice(0, size), transpose(vectors_), scores.view().slice(0, size)});

    std::vector<Array<Id>> lists(size);
    std::vector<Array<float>> values(size);
    context_.for_each(size, 2, [&](Index i) {
      thread_local TypedWalks walks;
      const LinkQuery query = {block[i], step_};
      walks.start(features_.graph(), features_.lists(), features_.rules(), features_.long_rules(),
                  query);
      const std::span row(scores.row(i), scores.cols());
      lists[i] = choose(
          first + i, listed > 0 ? shortlist_of(block[i], listed, walks, row.last(scanned_.size()))
                                : Array<Id>());
      values[i].resize(lists[i].size() * width);
      features_.fill({query, walks, turned.row(i), log_sum(block[i], row.first(negatives_.size()))},
                     lists[i], columns_, {values[i].data(), std::ssize(lists[i]), width});
    });
    Array<Index> starts = {0};
    for (const Array<float>& part : values) starts.push_back(starts.back() + std::ssize(part));
    all.resize(starts.back());
    context_.for_each(size, 8,
                      [&](Index i) { std::ranges::copy(values[i], all.begin() + starts[i]); });
    const View rows = {all.data(), std::ssize(all) / width, width};
    add_history(block, lists, rows);
    visit(first, lists, rows);
  }
}

}  // namespace graphkeel
