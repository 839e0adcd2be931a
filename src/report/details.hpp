// What the page can say about each node of the map, as compact JSON for page/node_panel.js.
//
//   node:     [degree, [label], [[label, probability]], attribute count, [attribute],
//              [link], [nearest node], [predicted link]], the last three being relations;
//              then, if links have directions, [1 out, 2 in or 3 both] for each link, and
//              [1 if it is a reply] for each predicted one; or, if they have relations, two empty
//              lists and the number of each predicted one's
//   relation: [other node, value, shared neighbour count, [node], shared attribute count,
//              [attribute]], without the last two or four when nothing is shared. A predicted link
//              that has a reason has all six, and then the reason's [node] and [step]
//
// Values are in thousandths. Nodes, attributes and labels are positions in lists of names.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/answers/evidence.hpp"
#include "model/answers/reasons.hpp"
#include "report/node_map.hpp"

namespace graphkeel {

/// The names that a page mentions, numbered in the order of their first mention.
class PageNames {
 public:
  explicit PageNames(const Names& names) : names_(&names) {}

  Id number(Id id);
  const std::vector<std::string>& list() const { return list_; }
  /// Their own numbers, in that order.
  const Array<Id>& ids() const { return ids_; }
  Index bytes() const { return bytes_; }

 private:
  const Names* names_;
  std::unordered_map<Id, Id> numbers_;
  std::vector<std::string> list_;
  Array<Id> ids_;
  Index bytes_ = 0;
};

struct PredictedLink {
  Id target;
  float score;  // gives the order, as in `predict links`
  double probability;
  Id relation = 0;
  Reason reason = {};
};

/// The model's answers that the page shows. The lists have an entry for each node of the map.
struct MapAnswers {
  std::vector<Ranking> labels;  // the likeliest few
  std::vector<std::vector<PredictedLink>> predicted_links;
  std::optional<Array<float>> trust;  // a link each; absent if the method cannot audit
  ConstView all_labels =
      {};  // their label_answers(), if the model has labels; NaN for a type without
};

/// How long the lists about one node may be.
struct DetailLimits {
  Index links;
  Index suggestions;  // nearest nodes, and predicted links
  Index reasons;      // shared neighbours, and shared attributes
};

constexpr Index kMaxSuggestions = 5;

class NodeDetails {
 public:
  /// Lists get shorter until the whole is small enough for a page. The model must outlive it.
  NodeDetails(const ModelData& model, const NodeMap& map, const MapAnswers& answers);

  /// An array with an entry for each node of the map.
  const std::string& json() const { return json_; }
  /// A relation of the first node to the second.
  std::string relation(Pair pair, std::optional<double> value, const Reason& reason = {});

  PageNames nodes;  // those of the map come first, in its order
  PageNames attributes;
  PageNames labels;

 private:
  bool write_within(Index bytes, const NodeMap& map, const MapAnswers& answers);
  std::string node_json(Id position, const NodeMap& map, const MapAnswers& answers);
  /// Places in its row of `trust_`.
  Array<Id> least_trusted(Id node) const;

  const ModelData& model_;
  Evidence evidence_;
  Csr trust_;  // n x n
  DetailLimits limits_ = {};
  std::string json_;
};

}  // namespace graphkeel
