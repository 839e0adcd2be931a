#include "audit/link_columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/link_lists.hpp"
#include "graph/pair_view.hpp"
#include "graph/triples.hpp"

namespace graphkeel {
namespace {

/// Over the neighbours k that the ends a and b of a link share.
struct Triangles {
  float count = 0;
  float allocation = 0;  // the sum of 1 / degree_k
  float as_middle = 0;   // the sum of (1 / degree_k) / (1 / degree_k + 1 / degree_a + 1 / degree_b)
  float top_degree = 1;
  float best_detour = -INFINITY;  // the most that the less trusted of a - k and k - b has
  float blame = 0;  // the sum of the link's share in the doubt about each triangle's three sides
};

/// `trusted` holds the log odds of each pair. The cost follows the end with fewer neighbours.
Triangles triangles_of(Pair ends, float trust, const Csr& trusted) {
  const auto doubt = [&](float side) { return std::exp((trust - side) / 1.5F); };
  auto [few, many] = ends;
  if (trusted.count(few) > trusted.count(many)) std::swap(few, many);
  const auto degree = [&](Id node) { return static_cast<float>(trusted.count(node)); };
  const std::span<const Id> others = trusted.row(many);
  auto next = others.begin();
  Triangles found;
  for (Index at = trusted.offsets[few]; at < trusted.offsets[few + 1]; ++at) {
    const Id shared = trusted.columns[at];
    next = std::lower_bound(next, others.end(), shared);
    if (next == others.end()) break;
    if (*next != shared) continue;
    const float share = 1 / degree(shared);
    found.count += 1;
    found.allocation += share;
    found.as_middle += share / (share + 1 / degree(few) + 1 / degree(many));
    found.top_degree = std::max(found.top_degree, degree(shared));
    const float other_side = trusted.row_values(many)[next - others.begin()];
    found.best_detour = std::max(found.best_detour, std::min(trusted.values[at], other_side));
    found.blame += 1 / (1 + doubt(trusted.values[at]) + doubt(other_side));
  }
  return found;
}

bool starts_pair(const DistinctLinks& links, Id link) {
  return link == 0 || links.pair[link] != links.pair[link - 1];
}

/// For each node, the sum of a column over its pairs.
Array<float> sums_at_nodes(const DistinctLinks& links, const LinkColumn& values) {
  Array<float> sums(links.graph.size());
  for (Id link = 0; link < links.size(); ++link) {
    if (!starts_pair(links, link)) continue;
    for (Id end : {links.ends[link].first, links.ends[link].second}) sums[end] += values[link];
  }
  return sums;
}

/// Calls visit(link, row) for each row that is not hidden.
template <class Visit>
void for_rows_of_links(const DistinctLinks& links, const Visit& visit) {
  Id link = 0;
  for (Id row : links.graph.link_rows()) {
    if (link + 1 < links.size() && links.rows[link + 1] == row) ++link;
    visit(link, row);
  }
}

void add_time_columns(const DistinctLinks& links, std::vector<LinkColumn>& columns) {
  const Array<float> ages = event_ages(links.graph);
  LinkColumn events(links.size());
  LinkColumn first(links.size());
  LinkColumn last(links.size(), 1);
  Array<float> born(links.graph.size());
  for_rows_of_links(links, [&](Id link, Id row) {
    events[link] += 1;
    first[link] = std::max(first[link], ages[row]);
    last[link] = std::min(last[link], ages[row]);
    for (Id end : {links.ends[link].first, links.ends[link].second})
      born[end] = std::max(born[end], ages[row]);
  });
  columns.push_back(links.column([&](Id link) { return std::log(events[link]); }));
  // How long each end had been there when the link began.
  for (const auto end : {&Pair::first, &Pair::second}) {
    columns.push_back(links.column(
        [&](Id link) { return std::sqrt(born[links.ends[link].*end] - first[link]); }));
  }
  columns.push_back(std::move(first));
  columns.push_back(std::move(last));
}

void add_direction_columns(const DistinctLinks& links, std::vector<LinkColumn>& columns) {
  const GraphData& graph = links.graph;
  const auto is_directed = [&](Id link) { return graph.relation_of(links.rows[link]).directed; };
  LinkColumn returned = links.column([&](Id link) {
    const auto [source, target] = links.ends[link];
    return is_directed(link) &&
           !rows_of(graph, {target, graph.links.relation(links.rows[link]), source}).empty();
  });
  Array<float> sent(graph.size());
  Array<float> received(graph.size());
  Array<float> mutual(graph.size());
  for (Id link = 0; link < links.size(); ++link) {
    if (!is_directed(link)) continue;
    sent[links.ends[link].first] += 1;
    received[links.ends[link].second] += 1;
    mutual[links.ends[link].first] += returned[link];
  }
  for (const auto end : {&Pair::first, &Pair::second}) {
    for (const auto* count : {&sent, &received}) {
      columns.push_back(links.column([&](Id link) {
        const Id node = links.ends[link].*end;
        return (mutual[node] + 0.5F) / ((*count)[node] + 1);
      }));
    }
  }
  columns.push_back(std::move(returned));
}

void add_relation_columns(const DistinctLinks& links, std::vector<LinkColumn>& columns) {
  constexpr Index kMaxNamed = 24;
  const auto relation = [&](Id link) { return links.graph.links.relation(links.rows[link]); };
  Array<Index> sizes(links.graph.schema.relations.size());
  Array<Index> of_pair(links.size());
  for (Id link = 0; link < links.size(); ++link) {
    ++sizes[relation(link)];
    ++of_pair[links.pair[link]];
  }
  columns.push_back(links.column([&](Id link) { return std::log(sizes[relation(link)]); }));
  columns.push_back(links.column([&](Id link) { return std::log(of_pair[links.pair[link]]); }));
  Array<Id> common = all_ids(std::ssize(sizes));
  std::ranges::stable_sort(common, std::greater(), [&](Id r) { return sizes[r]; });
  common.resize(std::min(std::ssize(common), kMaxNamed));
  for (Id r : common) columns.push_back(links.column([&](Id link) { return relation(link) == r; }));
}

}  // namespace

DistinctLinks::DistinctLinks(const GraphData& whole)
    : graph(whole), rows(distinct_rows(whole)), degrees(whole.size()) {
  for (Id link = 0; link < size(); ++link) {
    const Pair nodes = graph.links.pair(rows[link]);
    const bool is_new = link == 0 || nodes != graph.links.pair(rows[link - 1]);
    pair.push_back(link == 0 ? 0 : pair.back() + (is_new ? 1 : 0));
    for (Id end : {nodes.first, nodes.second}) degrees[end] += is_new ? 1 : 0;
  }
  for (Id row : rows) {
    const auto [a, relation, b] = triple_at(graph, row);
    const bool turned = !graph.schema.relations[relation].oriented() && degrees[a] > degrees[b];
    ends.push_back(turned ? Pair{b, a} : Pair{a, b});
  }
}

Array<Id> DistinctLinks::triangle_sides(Id link, const Csr& neighbours) const {
  const auto [a, b] = ends[link];
  Array<Id> sides;
  for_shared(neighbours.row(a), neighbours.row(b), [&, a = a, b = b](Id shared, auto...) {
    for (Id end : {a, b}) {
      const Id row = graph.links.rows_between({end, shared}).first;
      sides.push_back(pair[std::ranges::lower_bound(rows, row) - rows.begin()]);
    }
  });
  return sides;
}

LinkColumn log_odds(std::span<const float> chances) {
  LinkColumn odds;
  for (float chance : chances) {
    const float within = std::clamp(chance, 1e-6F, 1 - 1e-6F);
    odds.push_back(std::log(within / (1 - within)));
  }
  return odds;
}

std::vector<LinkColumn> neighbourhood_columns(const DistinctLinks& links, const LinkAudit& audit,
                                              const Context& context) {
  const LinkColumn trust = log_odds(audit.trust);
  Array<float> of_rows(links.graph.links.size());
  for (Id link = 0; link < links.size(); ++link) {
    if (starts_pair(links, link)) of_rows[links.rows[link]] = trust[link];
  }
  const Csr trusted = adjacency(links.graph, of_rows);
  Array<Triangles> triangles(links.size());
  context.for_each(links.size(), 1024, [&](Index link) {
    triangles[link] = triangles_of(links.ends[link], trust[link], trusted);
  });

  std::vector<LinkColumn> columns;
  // From a link's triangles, the other neighbours of its two ends, and the link. 0 without any.
  const auto add = [&](const auto& value_of) {
    columns.push_back(links.column([&](Id link) {
      const auto [few, many] = std::minmax(links.degrees[links.ends[link].first],
                                           links.degrees[links.ends[link].second]);
      const Triangles& own = triangles[link];
      return own.count == 0
                 ? 0
                 : value_of(own, static_cast<float>(few - 1), static_cast<float>(many - 1), link);
    }));
  };
  using Own = const Triangles&;
  add([](Own, auto...) { return 1.0F; });
  add([](Own own, auto...) { return std::log1p(own.count); });
  add([](Own own, auto...) { return std::sqrt(own.allocation); });
  add([](Own own, auto...) { return std::log(own.allocation); });
  add([](Own own, auto...) { return std::log(own.top_degree); });
  add([](Own own, auto...) { return std::sqrt(own.as_middle / own.count); });
  add([](Own own, float few, float many, Id) { return own.count / (few + many - own.count); });
  add([](Own own, float few, float, Id) { return own.count / few; });
  // A false link between friends of a friend tends to be the weakest side of its triangle.
  add([&](Own own, float, float, Id link) { return own.best_detour - trust[link]; });
  add([](Own own, auto...) { return own.blame / own.count; });

  const LinkColumn affinity = log_odds(audit.affinity);
  const auto usual = static_cast<float>(std::accumulate(affinity.begin(), affinity.end(), 0.0) /
                                        static_cast<double>(links.size()));
  const Array<float> affinities = sums_at_nodes(links, affinity);
  const Array<float> closed =
      sums_at_nodes(links, links.column([&](Id link) { return triangles[link].count; }));
  const Array<float> log_degrees = sums_at_nodes(links, links.column([&](Id link) {
    return std::log(links.degrees[links.ends[link].first]) +
           std::log(links.degrees[links.ends[link].second]);
  }));
  for (const auto end : {&Pair::first, &Pair::second}) {
    const auto add_of_end = [&](const auto& value_of) {
      columns.push_back(links.column([&](Id link) {
        const Id node = links.ends[link].*end;
        return value_of(node, static_cast<float>(links.degrees[node]), link);
      }));
    };
    add_of_end([](Id, float degree, Id) { return std::log(degree); });
    add_of_end([](Id, float degree, Id) { return degree == 1; });
    // The mean log degree of its neighbours.
    add_of_end(
        [&](Id node, float degree, Id) { return log_degrees[node] / degree - std::log(degree); });
    add_of_end([&](Id node, float degree, Id) {
      return closed[node] / std::max(degree * (degree - 1), 1.0F);
    });
    add_of_end([&](Id node, float degree, Id link) {
      return (affinities[node] - affinity[link] + usual) / degree;
    });
  }
  return columns;
}

std::vector<LinkColumn> record_columns(const DistinctLinks& links) {
  const GraphData& graph = links.graph;
  std::vector<LinkColumn> columns;
  if (!graph.links.weights.empty()) {
    Array<double> sums(links.size());
    for_rows_of_links(links, [&](Id link, Id row) { sums[link] += graph.links.weight(row); });
    columns.push_back(links.column([&](Id link) { return sums[link] < 0; }));
    columns.push_back(links.column(
        [&](Id link) { return sums[link] == 0 ? 0 : std::log(std::abs(sums[link])); }));
  }
  if (graph.timed()) add_time_columns(links, columns);
  if (std::ranges::any_of(graph.schema.relations, &Relation::directed))
    add_direction_columns(links, columns);
  if (graph.heterogeneous()) add_relation_columns(links, columns);
  return columns;
}

}  // namespace graphkeel
