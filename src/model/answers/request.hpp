// A Query, with its files read.
#pragma once

#include "ingest/graph/read_query.hpp"
#include "learn/search/best_pairs.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// For each node that asks, the nodes that may not answer it.
class Exclusions {
 public:
  /// Unless a link is `oriented`, either of its ends may ask in either role.
  void add(Pair link, bool oriented);
  void add_for(Id asker, LinkEnd role, Id answer);

  bool empty() const { return of_[0].empty() && of_[1].empty(); }
  Array<Id> of(Id asker, LinkEnd role) const;

 private:
  std::map<Id, Array<Id>> of_[2];  // by role
};

/// Adds the settled links that are not among the graph's known_rows(): those that the fit left out
/// as false, and a guest's as its other end asks.
void exclude_settled(const ModelData& model, Exclusions& excluded);

struct Request {
  enum class Subject { links, attributes, similar };

  /// Throws UsageError unless the query asks for exactly one thing. It must outlive the request.
  Request(const Query& asked, const ModelData& model, Subject subject);

  /// Whether `top` is of all its nodes together. Otherwise each has a list of length().
  bool is_overall() const { return query.top > 0 && !names_nodes && nodes.size() > 1; }
  Index length() const { return std::max(query.top, query.per_node); }

  const Query& query;
  AnswerPart part;  ///< of the `nodes`; the `rows` are only those of the part
  /// The ids that the model lacks, and that are answered as nodes without a history. The numbers
  /// below are those of the model with_unknown() ids.
  UnknownIds unknown;
  Array<Triple> rows;  ///< of `pairs`; the relation is 0 unless the graph is typed
  Array<Id> nodes;     ///< that ask, if there are no `pairs`
  bool names_nodes = false;
  Array<Id> candidates;
  Allowed allowed;  ///< by the candidates and the exclusions
  Exclusions excluded;
};

/// The ids that a query names, in their order. With Unknown::skip, those that the graph lacks are
/// left out, and with Unknown::popular they join `unknown`.
Array<Id> named_nodes(const std::optional<std::string>& node, const std::optional<Source>& nodes,
                      const GraphData& graph, Id type, Unknown rule, UnknownIds& unknown);

}  // namespace graphkeel
