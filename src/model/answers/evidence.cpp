#include "model/answers/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "ingest/graph/event_times.hpp"
#include "model/answers/answer_cache.hpp"

namespace graphkeel {
namespace {

template <class Name>
std::string first_few(std::span<const Id> ids, const Name& name_of) {
  constexpr std::size_t kShown = 5;
  std::vector<std::string> parts;
  for (Id id : ids.first(std::min(ids.size(), kShown))) parts.emplace_back(name_of(id));
  if (ids.size() > kShown) parts.push_back(fmt::format("{} more", ids.size() - kShown));
  return join(parts, "; ");
}

/// Those of one or two letters, such as "of", which no list of stop words has.
bool is_function_word(std::string_view word) {
  return word.size() <= 2 &&
         std::ranges::all_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

/// Adds the number of rows of each link, or of its reverse, and the time of the last.
void add_history(AnswerTable& table, const GraphView& graph, std::span<const Pair> pairs,
                 bool reverse) {
  Array<Index> counts;
  Array<double> latest;
  for (const Pair pair : pairs) {
    const Pair link = graph.as_given(reverse ? reversed(pair) : pair);
    Index& count = counts.emplace_back(0);
    double& last = latest.emplace_back(std::nan(""));
    const LinkTable& links = graph.links_of(link);
    for (auto [row, end] = links.rows_between(link); row < end; ++row) {
      if (!graph.shows(row) || graph.as_given(links.ends[row]) != link) continue;
      if (graph.timed() && graph.schema.relations[links.relation(row)].untimed) continue;
      ++count;
      last = std::fmax(last, links.time(row));
    }
  }
  if (!graph.timed()) {
    table.columns.push_back({"reverse_link", std::move(counts)});
    return;
  }
  table.columns.push_back({reverse ? "reverse_events" : "events", std::move(counts)});
  table.columns.push_back(
      {reverse ? "last_reverse_event" : "last_event", time_texts(graph, latest)});
}

}  // namespace

Evidence::Evidence(const ModelData& model)
    : graph_(*model.graph),
      neighbours_(graph_.neighbour_rows()),
      holders_(model.cache->attribute_holders.get([&] {
        Array<Index> holders(graph_.attributes.count());
        for (Id attribute : graph_.attributes.values->columns) ++holders[attribute];
        return holders;
      })) {}

Array<Id> Evidence::shared_neighbours(Pair pair) const {
  Array<Id> shared;
  std::ranges::set_intersection(neighbours_.row(pair.first), neighbours_.row(pair.second),
                                std::back_inserter(shared));
  std::ranges::stable_sort(shared, {}, [&](Id node) { return neighbours_.count(node); });
  return shared;
}

Array<Id> Evidence::shared_attributes(Pair pair) const {
  constexpr Index kNodesForEachHolder = 100;
  constexpr Index kFewHolders = 5;
  const auto entries_of = [&](Id node) {
    const auto [attributes, row] = graph_.attributes_of(node);
    return attributes.values->row(row);
  };
  Array<Id> shared;
  std::ranges::set_intersection(entries_of(pair.first), entries_of(pair.second),
                                std::back_inserter(shared));
  const Attributes& attributes = graph_.attributes;
  const Index most = std::max(graph_.base().size() / kNodesForEachHolder, kFewHolders);
  std::erase_if(shared, [&](Id attribute) {
    if (attributes.kinds[attribute] != AttributeKind::word)
      return attributes.is_numeric(attribute) || attributes.is_piece(attribute);
    const std::string word(word_of(attributes.names[attribute]));
    return holders_[attribute] > most || is_stop_word(word) || is_function_word(word);
  });
  std::ranges::stable_sort(shared, {}, [&](Id attribute) { return holders_[attribute]; });
  return shared;
}

void add_evidence(AnswerTable& table, const ModelData& model, std::span<const Pair> pairs) {
  const GraphView& graph = *model.graph;
  const Evidence evidence(model);
  std::vector<std::string> neighbours;
  std::vector<std::string> attributes;
  for (Pair pair : pairs) {
    neighbours.push_back(
        first_few(evidence.shared_neighbours(pair), [&](Id node) { return graph.title(node); }));
    attributes.push_back(first_few(evidence.shared_attributes(pair), [&](Id attribute) {
      return graph.attributes.names[attribute];
    }));
  }
  table.columns.push_back({"shared_neighbours", std::move(neighbours)});
  table.columns.push_back({"shared_attributes", std::move(attributes)});
  if (graph.timed()) add_history(table, graph, pairs, false);
  if (graph.one_way()) add_history(table, graph, pairs, true);
}

}  // namespace graphkeel
