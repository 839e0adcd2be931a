// The tallies of a pair's own links, and of all those into and out of its ends.
#include <cstddef>

#include "links/features/feature_source.hpp"

namespace graphkeel {
namespace {

class Tallies final : public PreparedLinkFeatures {
 public:
  struct Values {
    BothWays pair;
    BothWays source;
    BothWays target;
  };

  void fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const override {
    for (Index p = 0; p < rows.rows; ++p) {
      const auto [source, target] = batch.pairs[p];
      columns.put(Values{batch.links[p], batch.history.of(source), batch.history.of(target)},
                  rows.row(p));
    }
  }
};

class TallySource final : public LinkFeatureSource {
 public:
  std::vector<HistoryFeature> features() const override {
    using Values = Tallies::Values;
    // Without times, the pair's own tally is what is predicted.
    return crossed({{"pair", kTimes, in_floats(offsetof(Values, pair.out)), true},
                    {"reverse", kDirection, in_floats(offsetof(Values, pair.in)), true},
                    {"source_out", kAnyGraph, in_floats(offsetof(Values, source.out)), true},
                    {"source_in", kDirection, in_floats(offsetof(Values, source.in)), true},
                    {"target_in", kAnyGraph, in_floats(offsetof(Values, target.in)), true},
                    {"target_out", kDirection, in_floats(offsetof(Values, target.out)), true}},
                   {{"links", kAnyGraph, in_floats(offsetof(Tally, links))},
                    {"weight", kWeights, in_floats(offsetof(Tally, weight))},
                    {"high", kWeights, in_floats(offsetof(Tally, high))},
                    {"low", kWeights, in_floats(offsetof(Tally, low))},
                    {"recent", kTimes, in_floats(offsetof(Tally, recent))},
                    {"events", kTimes, in_floats(offsetof(Tally, events))},
                    {"events_4", kTimes, in_floats(offsetof(Tally, events_4))},
                    {"events_16", kTimes, in_floats(offsetof(Tally, events_16))},
                    {"events_64", kTimes, in_floats(offsetof(Tally, events_64))},
                    {"events_256", kTimes, in_floats(offsetof(Tally, events_256))},
                    {"last", kTimes, in_floats(offsetof(Tally, last))},
                    {"first", kTimes, in_floats(offsetof(Tally, first))}},
                   {{"target_in.links", 0.3F},
                    {"reverse.links", 1.5F},
                    {"pair.events_16", 1},
                    {"pair.last", 0.3F},
                    {"reverse.last", 0.2F},
                    {"target_in.events_16", 0.5F},
                    {"source_out.events_16", 0.5F}});
  }

  std::unique_ptr<PreparedLinkFeatures> prepare(const LinkHistory&, const ChosenColumns&, Tensors,
                                                const Context&) const override {
    return std::make_unique<Tallies>();
  }
};

}  // namespace

std::unique_ptr<LinkFeatureSource> tally_features() { return std::make_unique<TallySource>(); }

}  // namespace graphkeel
