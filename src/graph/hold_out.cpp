#include "graph/hold_out.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/errors.hpp"
#include "graph/hub_weights.hpp"
#include "graph/windows.hpp"

namespace graphkeel {
namespace {

Index share_of(std::size_t count, double share) {
  return static_cast<Index>(share * static_cast<double>(count));
}

/// Draws each kind of case from what no earlier model has trained on.
class CaseDrawer {
 public:
  CaseDrawer(const GraphView& graph, std::uint64_t seed, const std::optional<SeenData>& seen,
             const ValidationConfig& config)
      : graph_(graph), seed_(seed), seen_(seen), config_(config), hubs_(graph.hubs()) {
    if (seen) old_node_ = numbers_among(graph.nodes, seen->graph.nodes);
  }

  /// The latest events. Their new links validate, or their repeats too if those are too few.
  void draw_window(ValidationSet& held) const {
    Array<Id> rows = graph_.link_rows();
    std::erase_if(rows, [&](Id row) { return !graph_.is_event(row); });
    const Index usual = share_of(rows.size(), window_share(graph_, config_.min_window));
    if (seen_ && seen_->has_own_window) return;
    if (seen_) {
      const GraphData& old = seen_->graph;
      // The window must follow all that the earlier model saw.
      double last_seen = old.timed() ? std::ranges::max(old.links.times) : -INFINITY;
      for (Id row : rows) {
        if (!old.timed() && was_seen(row)) last_seen = std::max(last_seen, graph_.links.time(row));
      }
      std::erase_if(rows, [&](Id row) { return graph_.links.time(row) <= last_seen; });
    }
    Random random(seed_, "held-back links");
    HiddenLinks split = split_links(graph_, rows, usual, random);
    for (Array<Pair>* pairs : {&split.pairs, &split.repeats})
      std::erase_if(*pairs, [&](Pair link) { return !hubs_.draws(link, random); });
    Array<Pair> links =
        std::ssize(split.pairs) >= config_.min_cases ? split.pairs : split.all_pairs();
    links.resize(std::min(std::ssize(links), config_.max_scorer_links));
    if (!enough(std::ssize(split.rows), usual) || std::ssize(links) < config_.min_cases) return;
    GraphData before = graph_;
    hide_links(before, split.rows);
    Array<Pair> negatives = hubs_.non_links(before, std::ssize(links), random);
    std::erase_if(negatives, [&](Pair pair) { return graph_.has_link(pair); });
    if (std::ssize(negatives) < config_.min_cases) return;
    held.link_rows = std::move(split.rows);
    held.links = {std::move(links), std::move(negatives)};
  }

  void draw_links(double share, ValidationSet& held) const {
    if (graph_.timed()) return draw_window(held);
    Array<Id> rows = graph_.link_rows();
    Random thinning(seed_, "links of hubs");
    std::erase_if(rows, [&](Id row) { return !hubs_.draws(graph_.links.ends[row], thinning); });
    const Index usual = std::min(share_of(rows.size(), share), config_.max_cases);
    Array<Pair> reused;
    if (seen_) {
      std::erase_if(rows, [&](Id row) { return was_seen(row); });
      // With the same share of the new links, these are a random sample of all.
      reused = still_untrained();
      if (!reused.empty())
        share = static_cast<double>(seen_->untrained_links.size()) /
                static_cast<double>(seen_->graph.link_count());
    }
    Random random(seed_, "held-back links");
    HiddenLinks split =
        split_links(graph_, rows, std::min(share_of(rows.size(), share), config_.max_cases), random,
                    config_.one_way_share);
    if (!reused.empty()) {
      std::ranges::copy(rows_of(graph_, reused), std::back_inserter(split.rows));
      std::ranges::copy(reused, std::back_inserter(split.pairs));
      random.shuffle(split.pairs);
    }
    Array<Pair> negatives = hubs_.non_links(graph_, std::ssize(split.pairs), random);
    if (!enough(std::ssize(split.pairs), usual) || std::ssize(negatives) < config_.min_cases)
      return;
    held.link_rows = std::move(split.rows);
    held.links = {std::move(split.pairs), std::move(negatives)};
  }

  LabelledPairs draw_attributes(double share) const {
    Array<Pair> cells = flag_cells(graph_.attributes);
    const Index usual = std::min(share_of(cells.size(), share), config_.max_cases);
    if (seen_) {
      const Attributes& old = seen_->graph.attributes;
      const Array<Id> old_attribute = numbers_among(graph_.attributes.names, old.names);
      std::erase_if(cells, [&](Pair cell) {
        return old_node_[cell.first] != kNone &&
               old.values->has({old_node_[cell.first], old_attribute[cell.second]});
      });
    }
    Random random(seed_, "held-back attributes");
    const Index count = std::min(share_of(cells.size(), share), usual);
    const LabelledPairs cases = draw_attribute_cases(graph_.attributes, std::move(cells), count,
                                                     config_.attribute_negatives, random);
    return enough(std::ssize(cases.positives), usual) ? cases : LabelledPairs();
  }

  /// A random share, but never the last example of a label.
  Array<Id> draw_labels() const {
    Array<Id> nodes = labelled_nodes(graph_.labels);
    const Index usual = std::min(share_of(nodes.size(), config_.label_share), config_.max_labels);
    if (seen_) {
      std::erase_if(nodes, [&](Id node) {
        return old_node_[node] != kNone && seen_->graph.labels.of_node.count(old_node_[node]) > 0;
      });
    }
    const Index wanted = std::min(share_of(nodes.size(), config_.label_share), usual);
    if (!enough(wanted, usual)) return {};
    Random(seed_, "held-back labels").shuffle(nodes);
    Array<Index> left(graph_.labels.count());
    for (Id label : graph_.labels.of_node.columns) ++left[label];
    Array<Id> held;
    for (Id node : nodes) {
      const auto labels = graph_.labels.of_node.row(node);
      if (std::ssize(held) == wanted) break;
      if (std::ranges::any_of(labels, [&](Id label) { return left[label] == 1; })) continue;
      for (Id label : labels) --left[label];
      held.push_back(node);
    }
    return held;
  }

 private:
  bool enough(Index count, Index usual) const {
    return count >= config_.min_cases && count >= std::min(usual / 4, config_.min_unseen_cases);
  }

  bool was_seen(Id row) const {
    const auto [a, b] = graph_.links.ends[row];
    return old_node_[a] != kNone && old_node_[b] != kNone &&
           seen_->graph.linked({old_node_[a], old_node_[b]});
  }

  /// The links that the earlier model held back to the end, as far as they are still there.
  Array<Pair> still_untrained() const {
    Array<Pair> links;
    for (const auto [a, b] : seen_->untrained_links) {
      const Pair link = {graph_.nodes.find(seen_->graph.nodes[a]),
                         graph_.nodes.find(seen_->graph.nodes[b])};
      if (link.first != kNone && link.second != kNone && graph_.has_link(link))
        links.push_back(link);
    }
    return links;
  }

  const GraphData& graph_;
  std::uint64_t seed_;
  const std::optional<SeenData>& seen_;
  const ValidationConfig& config_;
  const HubWeights& hubs_;
  Array<Id> old_node_;
};

/// The user's links in two parts, by their sources: those that validate, in random order, and those
/// that train a head's members. Few all validate.
std::pair<Array<Triple>, GivenLinks> dealt(const GivenLinks& given) {
  constexpr Index kFew = 1000;
  const HashRng draws(CounterRng{0, stream_key("given links")});
  Array<Triple> held = given.links;
  std::ranges::stable_sort(held, {}, [&](Triple link) { return draws(link.source); });
  const Index count = std::clamp(std::ssize(held) / 2, kFew, ValidationConfig().max_scorer_links);
  GivenLinks taught{{}, given.span};
  if (std::ssize(held) >= 2 * kFew) {
    const auto rest = std::find_if(held.begin() + count, held.end(),
                                   [&](Triple link) { return link.source != held[count].source; });
    taught.links.assign(rest, held.end());
    held.erase(rest, held.end());
    std::ranges::sort(taught.links);
  }
  Random(0, "given links").shuffle(held);
  return {std::move(held), std::move(taught)};
}

LabelledPairs cases_of(const GivenLinks& given, const GraphData& graph) {
  LabelledPairs cases;
  for (const Triple link : dealt(given).first)
    cases.positives.push_back(graph.as_given({link.source, link.target}));
  std::set<Pair> all;
  for (const Triple link : given.links) all.insert(ordered({link.source, link.target}));
  Random random(0, "given non-links");
  cases.negatives = draw_non_links(graph, std::ssize(cases.positives), random);
  std::erase_if(cases.negatives, [&](Pair pair) { return all.contains(ordered(pair)); });
  return cases;
}

Fold fold_without(const GraphPtr& graph, ValidationSet held) {
  if (held.empty()) return {graph, {}};
  GraphData rest = *graph;
  hide_links(rest, held.link_rows);
  if (!held.attributes.empty()) remove_attribute_cells(rest, held.attributes.positives);
  held.labels = remove_labels(rest, held.labels.nodes);
  return {view_of(std::move(rest)), std::move(held)};
}

}  // namespace

ValidationConfig ValidationConfig::at(Effort effort) {
  return {.max_cases = effort == Effort::quick ? 1000 : ValidationConfig().max_cases};
}

Tensors ValidationSet::tensors() const {
  Tensors saved;
  saved.set("link_rows", link_rows);
  saved.set_pairs("links", links.positives);
  saved.set_pairs("non_links", links.negatives);
  saved.set_pairs("entries", attributes.positives);
  saved.set_pairs("empty_cells", attributes.negatives);
  saved.set("labelled_nodes", labels.nodes);
  return saved;
}

ValidationSet ValidationSet::from(const Tensors& saved, const GraphData& graph) {
  const auto pairs = [&](const char* name, Id columns) {
    return saved.pairs(name, graph.size(), columns).copy();
  };
  const auto ids = [&](const char* name, Index count) {
    Array<Id> all = saved.vector<Id>(name);
    if (std::ranges::any_of(all, [&](Id id) { return id < 0 || id >= count; }))
      fail("The tensor '{}' is out of range.", name);
    return all;
  };
  return {
      ids("link_rows", graph.links.size()),
      {pairs("links", graph.size()), pairs("non_links", graph.size())},
      {pairs("entries", graph.attributes.count()), pairs("empty_cells", graph.attributes.count())},
      {ids("labelled_nodes", graph.size())}};
}

SharedArray<Pair> untrained_links_of(const Tensors& model, const GraphData& graph) {
  if (!model.has(kUntrainedLinks)) return {};
  return model.pairs(kUntrainedLinks, graph.size(), graph.size());
}

ValidationSet given_validation_set(const GraphData& graph, const Reserve& reserve) {
  ValidationSet given;
  if (!reserve.val_links.links.empty()) given.links = cases_of(reserve.val_links, graph);
  if (!graph.has_quantity()) given.labels.nodes = labelled_nodes(graph, SplitPart::val);
  return given;
}

ValidationSet draw_validation_set(const GraphView& graph, const Reserve& reserve,
                                  std::uint64_t seed, const std::optional<SeenData>& seen,
                                  const ValidationConfig& config) {
  const CaseDrawer drawer(graph, seed, seen, config);
  ValidationSet held = given_validation_set(graph, reserve);
  if (held.links.empty()) held.links = reserve.given_links;
  if (held.links.empty())
    drawer.draw_links(reserve.links ? config.reserved_share : config.share, held);
  held.attributes =
      drawer.draw_attributes(reserve.attributes ? config.reserved_share : config.share);
  if (held.labels.nodes.empty()) held.labels.nodes = drawer.draw_labels();
  return held;
}

HoldOut hold_out_window(const GraphPtr& graph, std::uint64_t seed, const ValidationConfig& config) {
  ValidationSet held;
  CaseDrawer(*graph, seed, std::nullopt, config).draw_window(held);
  const Fold fold = fold_without(graph, std::move(held));
  return {fold, fold, fold.graph};
}

double Fold::span() const {
  if (!graph->timed() || taught.span > 0) return taught.span;
  const double shown = last_shown_time(*graph);
  return std::isinf(shown) ? 0 : std::ranges::max(graph->links.times) - shown;
}

LabelledPairs half_of_cells(const LabelledPairs& cells, int half) {
  LabelledPairs own;
  const std::size_t entries = cells.positives.size();
  for (std::size_t k = half; k < entries; k += 2) own.positives.push_back(cells.positives[k]);
  for (std::size_t k = 0; k < cells.negatives.size(); ++k) {
    if (static_cast<int>(k % entries % 2) == half) own.negatives.push_back(cells.negatives[k]);
  }
  return own;
}

Fold HoldOut::ending_first() const {
  Fold ending = first;
  if (!last.held.links.empty()) ending.held.links = {};
  if (!last.held.attributes.empty()) ending.held.attributes = {};
  if (!last.held.labels.nodes.empty()) ending.held.labels = {};
  return ending;
}

HoldOut plan_hold_out(const GraphPtr& graph, ValidationSet held, const Reserve& reserve,
                      bool to_the_end, const ValidationConfig& config) {
  ValidationSet kept = given_validation_set(*graph);
  if (reserve.attributes) kept.attributes = held.attributes;
  if (reserve.links) std::tie(kept.link_rows, kept.links) = std::tie(held.link_rows, held.links);
  HoldOut folds{fold_without(graph, held), fold_without(graph, kept)};
  folds.shipped = folds.last.graph;
  folds.first.taught = folds.last.taught = dealt(reserve.val_links).second;
  if (reserve.links || !to_the_end || (graph->timed() && held.attributes.empty())) return folds;

  const auto negligible = [&](std::size_t count, Index all) {
    return static_cast<double>(count) <= config.negligible_share * static_cast<double>(all);
  };
  if (!graph->timed()) {
    if (held.labels.nodes.empty() && negligible(held.link_rows.size(), graph->link_count()) &&
        negligible(held.attributes.positives.size(), graph->attributes.entry_count())) {
      folds.last = folds.first;
      return folds;
    }
    kept.links = held.links;
    for (auto* pairs : {&kept.links.positives, &kept.links.negatives})
      pairs->resize(std::min(std::ssize(*pairs), config.max_scorer_links));
    kept.link_rows = rows_of(*graph, kept.links.positives);
  }
  // Training goes on to learn that a missing entry is absent, so a score from before its end would
  // be too high. Both folds share the entries that are left.
  GraphData rest = *graph;
  rest.attributes = folds.first.graph->attributes;
  kept.attributes = {};
  folds.last = fold_without(view_of(std::move(rest)), std::move(kept));
  folds.last.held.attributes = std::move(held.attributes);
  return folds;
}

}  // namespace graphkeel
