// How good each node's list of answers is.
#pragma once

#include "learn/search/link_predictor.hpp"

namespace graphkeel {

constexpr Index kListLength = 20;

using NodeFilter = std::function<bool(Id)>;

struct ListScores {
  double ndcg = 0;
  double recall = 0;
};

/// The lists that `predict links --per-node 20` gives, judged on hidden links.
class ListTest {
 public:
  /// `hidden` are distinct, and `known`, which must outlive it, is what may not be an answer. It
  /// asks up to `max_queries` of the nodes that are the source of a hidden link and, if it is
  /// given, pass `asks`.
  ListTest(const GraphData& graph, std::span<const Pair> hidden, const Csr& known, Allowed allowed,
           Index max_queries, const NodeFilter& asks = {});

  Index queries() const { return std::ssize(sources_); }

  /// Means over the queries. With `asks`, what the queries that pass it add to those means.
  ListScores of(const LinkPredictor& predictor, const Context& context,
                const NodeFilter& asks = {}) const;

 private:
  Csr answers_;
  const Csr& known_;
  Array<Id> sources_;
  Allowed allowed_;
};

}  // namespace graphkeel
