// A source of link features: their names, the work that is done once, and rows of values.
#pragma once

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <string>

#include "core/tensors.hpp"
#include "links/features/link_history.hpp"

namespace graphkeel {

/// What a graph must have for a feature to apply. They are bits.
enum Requires : std::uint8_t {
  kAnyGraph = 0,
  kWeights = 1,
  kTimes = 2,
  kOneKind = 4,    // of node
  kDirection = 8,  // between nodes of one kind
  kSources = 16,   // a direction, or two sides
};

struct HistoryFeature {
  std::string name;            ///< model files hold it, so it never changes its meaning
  unsigned needs = kAnyGraph;  ///< of Requires
  Index offset = 0;            ///< among the floats that its source computes for a pair
  bool is_count = false;       ///< else it has no natural scale
  float prior = 0;  ///< the weight of its logarithm where a fit starts, and on a tiny graph
};

/// Pairs that all have `anchor` as one end. Each has its source first.
struct PairBatch {
  /// That which the features were prepared on, or one with an overlay on it. The values of a guest
  /// come from its own links there, and from what was prepared for the other nodes.
  const LinkHistory& history;
  Id anchor;
  std::span<const Pair> pairs;
  std::span<const BothWays> links;  ///< between the ends of each, as its source sees them
};

/// The columns of a feature matrix that one source fills.
struct ChosenColumns {
  struct Entry {
    const HistoryFeature* feature;
    Index column;
  };

  /// `values` is a float, or a struct of floats that HistoryFeature::offset indexes.
  template <class Values>
  void put(const Values& values, float* row) const {
    constexpr std::size_t kBytes = sizeof(Values);
    const auto floats = std::bit_cast<std::array<float, kBytes / sizeof(float)>>(values);
    for (const auto [feature, column] : entries) row[column] = floats[feature->offset];
  }

  Array<Entry> entries;
};

/// A source's features on one graph. It is immutable, so any thread may ask.
class PreparedLinkFeatures {
 public:
  virtual ~PreparedLinkFeatures() = default;

  /// Writes `columns` of a row for each pair. No value may depend on which end is the anchor.
  virtual void fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const = 0;
  /// What is too expensive to compute again, for a model file to hold.
  virtual Tensors tensors() const { return {}; }
};

class LinkFeatureSource {
 public:
  virtual ~LinkFeatureSource() = default;

  virtual std::vector<HistoryFeature> features() const = 0;
  /// The names of those that a fit on this graph does without, though it has what they need.
  virtual std::vector<std::string> unused(const GraphData& /*graph*/) const { return {}; }
  /// An estimate of the peak of prepare().
  virtual Index bytes(const GraphData& /*graph*/) const { return 0; }
  /// Does the expensive work for `columns`, from the visible links alone. `saved` is empty, or what
  /// tensors() gave. `history` outlives the result.
  virtual std::unique_ptr<PreparedLinkFeatures> prepare(const LinkHistory& history,
                                                        const ChosenColumns& columns, Tensors saved,
                                                        const Context& context) const = 0;
};

/// The feature "whole.part" for each whole and part. Their offsets and needs add up, and the whole
/// says whether it is a count. Those that `priors` does not name have none.
std::vector<HistoryFeature> crossed(const std::vector<HistoryFeature>& wholes,
                                    const std::vector<HistoryFeature>& parts,
                                    const std::map<std::string, float>& priors);

/// The HistoryFeature::offset of a field at this offset in bytes.
constexpr Index in_floats(std::size_t bytes) { return static_cast<Index>(bytes / sizeof(float)); }

/// A guest's links in this role to the nodes of the base.
std::span<const Id> links_to_base(const GraphView& laid, Id guest, LinkEnd role);
/// The same of any of its neighbours.
std::span<const Id> neighbours_in_base(const GraphView& laid, Id guest);

/// What a source computes for each guest of a batch, once.
template <class Value>
class GuestValues {
 public:
  template <class Make>
  const Value& of(Id guest, const Make& make) {
    const auto found = values_.find(guest);
    return (found != values_.end() ? found : values_.emplace(guest, make()).first)->second;
  }

 private:
  std::map<Id, Value> values_;
};

/// Sources x targets, with a 1 for each link.
Csr link_matrix(const GraphView& graph);

}  // namespace graphkeel
