#include "ingest/graph/outcome_columns.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "graph/hiding.hpp"
#include "ingest/graph/attribute_columns.hpp"

namespace graphkeel {
namespace {

/// Fewer open nodes may lack a value, or share one, by accident.
constexpr Index kMinOpen = 10;

/// The columns that the attributes were read from. The dense block counts as one, and so do very
/// many flags, such as a bag of words: a node that lacks one of those has it filled in with 0.
struct SourceColumns {
  explicit SourceColumns(const Attributes& attributes) {
    const auto is_flag = [&](Id j) {
      return attributes.kinds[j] == AttributeKind::presence &&
             attributes.names[j].find(kCategoryMark) == std::string_view::npos;
    };
    const Index flags = std::ranges::count_if(all_ids(attributes.count()), is_flag);
    const std::string block = attributes.dense.width() > 0 ? attributes.dense_title() : "";
    Id bag = kNone;
    for (Id j = 0; j < attributes.count(); ++j) {
      if (flags >= kFewColumns && is_flag(j)) {
        if (bag == kNone) bag = names.add(counted(flags, "flag"));
        of_attribute.push_back(bag);
      } else {
        of_attribute.push_back(
            names.add(attributes.dense.has(j) ? block : source_column_of(attributes, j)));
      }
    }
  }

  Names names;
  Array<Id> of_attribute;
};

/// For each attribute, the value that most of `nodes` have, or NaN. In open cases that is a
/// placeholder, such as "pending" or 0, and counts as empty.
Array<float> placeholders(const Attributes& attributes, std::span<const Id> nodes) {
  // Boyer and Moore's vote finds the only value that can have a majority.
  Array<float> values(attributes.count(), NAN);
  Array<Index> votes(attributes.count());
  for (Id node : nodes) {
    attributes.for_entries(node, [&](Id j, float value) {
      if (votes[j] == 0) values[j] = value;
      votes[j] += value == values[j] ? 1 : -1;
    });
  }
  std::ranges::fill(votes, 0);
  for (Id node : nodes)
    attributes.for_entries(node,
                           [&](Id j, float value) { votes[j] += value == values[j] ? 1 : 0; });
  for (Id j = 0; j < attributes.count(); ++j) {
    if (2 * votes[j] <= std::ssize(nodes)) values[j] = NAN;
  }
  return values;
}

/// How many of some nodes have a column filled in.
struct Filled {
  double share() const { return count / of; }

  double count;
  double of;
};

/// The likelihood-ratio statistic against both groups having the same share.
double g_statistic(Filled a, Filled b) {
  const double share = (a.count + b.count) / (a.of + b.of);
  const auto term = [](double seen, double expected) {
    return seen > 0 ? 2 * seen * std::log(seen / expected) : 0;
  };
  return term(a.count, a.of * share) + term(a.of - a.count, a.of * (1 - share)) +
         term(b.count, b.of * share) + term(b.of - b.count, b.of * (1 - share));
}

/// Whether it is far rarer among open nodes, by more than chance could give any of `columns`.
bool is_missing_when_open(Filled labelled, Filled open, Index columns) {
  const double most = std::max(labelled.share() / 20, std::min(labelled.share() / 10, 0.01));
  return open.share() <= most &&
         g_statistic(labelled, open) > 2 * std::log(100 * static_cast<double>(columns));
}

/// Compares the labelled nodes of one type with the open ones.
class OutcomeSearch {
 public:
  OutcomeSearch(const GraphData& graph, const SourceColumns& columns, NodeType type)
      : graph_(graph), columns_(columns) {
    Array<Id> bare;  // open, and without any attribute
    for (Id node = 0; node < graph.size(); ++node) {
      if (graph.type_of(node) != type) continue;
      if (!graph.has_label(node)) {
        (graph.attributes.describes(node) ? open_ : bare).push_back(node);
      } else if (graph.split.empty() || graph.split[node] != SplitPart::test) {
        labelled_.push_back(node);
      }
    }
    // Nodes that no table describes lack every column, so they only stand in for want of others.
    only_bare_ = std::ssize(open_) < kMinOpen && 5 * bare.size() >= labelled_.size();
    if (only_bare_) open_.insert(open_.end(), bare.begin(), bare.end());
    for (Array<Id>* nodes : {&labelled_, &open_}) thin_out(*nodes);
  }

  /// Adds a note for each column that it finds.
  void run(Array<bool>& found, ReadReport& reading) const {
    if (labelled_.empty() || std::ssize(open_) < kMinOpen) return;
    const Array<float> empty = placeholders(graph_.attributes, open_);
    const Csr labelled = holders(labelled_, empty);
    const Csr open = holders(open_, empty);
    // A whole table about the labelled nodes alone is there for new nodes that come with it.
    constexpr Index kFew = 2;
    const bool is_whole_table = only_bare_ && std::ssize(labelled.filled_rows()) > kFew;
    for (Id column = 0; column < columns_.names.size(); ++column) {
      const Filled known = {static_cast<double>(labelled.count(column)),
                            static_cast<double>(labelled_.size())};
      const Filled unknown = {static_cast<double>(open.count(column)),
                              static_cast<double>(open_.size())};
      if (found[column] || !is_missing_when_open(known, unknown, columns_.names.size())) continue;
      const bool of_one_class = marks_a_class(labelled.row(column));
      if (!of_one_class && (is_whole_table || known.share() < 0.1)) continue;
      found[column] = true;
      reading.remarks.push_back(fmt::format(
          "Column {} is left out, as it would give the labels away: it is filled in for {:.0f}% of "
          "the labelled nodes, and {:.0f}% of the others.",
          excerpt(columns_.names[column]), 100 * known.share(), 100 * unknown.share()));
    }
  }

 private:
  static void thin_out(Array<Id>& nodes) {
    constexpr Index kMaxNodes = 20000;
    if (std::ssize(nodes) <= kMaxNodes) return;
    Random random(0, "outcome columns");
    nodes = sample(std::move(nodes), kMaxNodes, random);
  }

  /// columns x nodes: those of `nodes` that have each filled in, by their places.
  Csr holders(std::span<const Id> nodes, std::span<const float> empty) const {
    Array<Pair> cells;
    Array<Id> last(columns_.names.size(), kNone);
    for (Id i = 0; i < std::ssize(nodes); ++i) {
      graph_.attributes.for_entries(nodes[i], [&](Id j, float value) {
        const Id column = columns_.of_attribute[j];
        if (value != empty[j] && std::exchange(last[column], i) != i) cells.push_back({column, i});
      });
    }
    return Csr::from_cells(columns_.names.size(), std::ssize(nodes), cells);
  }

  /// Whether these labelled nodes are most of one class, and few of the rest.
  bool marks_a_class(std::span<const Id> places) const {
    const Csr& labels = graph_.labels.of_node;
    Array<Index> all(graph_.labels.count());
    Array<Index> filled(all.size());
    for (Id node : labelled_) {
      for (Id label : labels.row(node)) ++all[label];
    }
    for (Id place : places) {
      for (Id label : labels.row(labelled_[place])) ++filled[label];
    }
    return std::ranges::any_of(all_ids(std::ssize(all)), [&](Id label) {
      return 2 * filled[label] > all[label] &&
             10 * (std::ssize(places) - filled[label]) < std::ssize(labelled_) - all[label];
    });
  }

  const GraphData& graph_;
  const SourceColumns& columns_;
  Array<Id> labelled_;
  Array<Id> open_;
  bool only_bare_;
};

Attributes without_columns(const Attributes& all, const SourceColumns& columns,
                           const Array<bool>& left_out) {
  Attributes kept;
  Array<Id> number(all.count(), kNone);
  for (Id j = 0; j < all.count(); ++j) {
    if (left_out[columns.of_attribute[j]]) continue;
    number[j] = kept.names.add(all.names[j]);
    kept.kinds.push_back(all.kinds[j]);
  }
  Csr values = all.values->filtered([&](Pair cell, Index) { return number[cell.second] != kNone; });
  for (Id& j : values.columns) j = number[j];
  values.cols = kept.count();
  kept.values = std::move(values);
  if (all.dense.width() > 0 && number[all.dense.attributes[0]] != kNone)
    kept.dense = {picked(number, all.dense.attributes), all.dense.values};
  return kept;
}

}  // namespace

std::string_view source_column_of(const Attributes& attributes, Id attribute) {
  const std::string_view name = attributes.names[attribute];
  if (attributes.is_numeric(attribute)) return name;
  return attributes.is_text(attribute) ? text_column_of(name)
                                       : name.substr(0, name.find(kCategoryMark));
}

void leave_out_outcome_columns(GraphData& graph, ReadReport& reading) {
  if (graph.attributes.count() == 0 || (graph.labels.count() == 0 && !graph.has_quantity())) return;
  const SourceColumns columns(graph.attributes);
  Array<bool> found(columns.names.size());
  const Array<bool> labelled = labelled_types(graph);
  for (std::size_t type = 0; type < labelled.size(); ++type) {
    if (labelled[type])
      OutcomeSearch(graph, columns, static_cast<NodeType>(type)).run(found, reading);
  }
  if (std::ranges::count(found, true) > 0)
    graph.attributes = without_columns(graph.attributes, columns, found);
}

}  // namespace graphkeel
