#include "forecast/features/feature_plan.hpp"

#include <algorithm>

#include "forecast/features/feature_names.hpp"
#include "forecast/features/likeness.hpp"

namespace graphkeel {
namespace {

using BlockKind = FeatureBlockSpec::Kind;
using Blocks = std::vector<FeatureBlockSpec>;

/// Adds the blocks in the order of their worth.
class Planner {
 public:
  Planner(Timelines& timelines, double end, const TableColumns& late,
          const FeaturePlanConfig& config)
      : timelines_(timelines),
        database_(timelines.database()),
        end_(end),
        late_(late),
        config_(config) {
    const DataTable& subject = database_.subject();
    const bool of_links = database_.labels().of_links();
    asks_later_ = database_.asks_after_events();
    if (!of_links) anchors_.emplace_back(KeyPath(), &subject);
    for (const auto& [path, target] : database_.paths_from(subject)) {
      const auto is_first = [&, &column = path[0]](const ForeignKey* end) {
        return end->column == column;
      };
      if (path.size() <= 2 && (!of_links || std::ranges::any_of(database_.link_ends(), is_first)))
        anchors_.emplace_back(path, target);
    }
  }

  FeaturePlan plan(double span) && {
    constexpr double kWeek = 7 * 86'400;
    const DatedLabels& labels = database_.labels();
    if (!labels.rule.empty()) add({.kind = BlockKind::windows, .unit = labels.horizon});
    if (database_.has_calendar() && !database_.subject().timeless) {
      if (labels.horizon < kWeek && span > 2 * kWeek) add({BlockKind::calendar});
      if (span > 104 * kWeek) add({BlockKind::season});
    }
    for (const auto& [path, table] : anchors_) add(own(path, *table, kOwnValueLimits));
    add_streams(labels.of_links());
    for (const auto& [path, table] : anchors_) {
      if (path.size() == (labels.of_links() ? 1 : 0)) add_other_ends(path, *table);
    }
    const Index first_of_labels = std::ssize(blocks_);
    if (!labels.of_links()) {
      columns_ = config_.max_columns * 4 / 5;
      reads_only_labels_ = true;
      add_streams(true);
    }
    return {std::move(blocks_), first_of_labels, end_};
  }

 private:
  void add(FeatureBlockSpec block) {
    const Index width = std::ssize(feature_names(database_, {&block, 1}));
    if (width == 0 || columns_ + width > config_.max_columns) return;
    columns_ += width;
    blocks_.push_back(std::move(block));
  }

  std::vector<ValueSpec> values_of(const DataTable& table, ValueLimits limits,
                                   bool without_outcomes) const {
    std::vector<ValueSpec> values = choose_values(table, end_, limits, without_outcomes);
    std::erase_if(values, [&](const ValueSpec& value) {
      return is_late(table, table.columns.names.find(value.name), late_);
    });
    return values;
  }

  FeatureBlockSpec own(KeyPath anchor, const DataTable& table, ValueLimits limits) const {
    const bool is_asked = anchor.empty() && &table == &database_.subject();
    return {.kind = BlockKind::own,
            .anchor = std::move(anchor),
            .values = values_of(table, limits, is_asked)};
  }

  Index rows_before_end(const DataTable& table) {
    const Array<Id>& order = timelines_.order_of(table);
    return std::ranges::lower_bound(order, end_, {}, [&](Id row) { return table.times[row]; }) -
           order.begin();
  }

  bool is_read(const DataTable& table, bool with_labels) {
    return !table.times.empty() && rows_before_end(table) > 0 &&
           (table.kind == DataTable::Kind::labels ? with_labels : !reads_only_labels_);
  }

  std::vector<Stream> streams(const DataTable& target, bool with_labels) {
    std::vector<Stream> all = database_.streams_of(target);
    std::erase_if(all, [&](const Stream& stream) {
      return !is_read(database_.table(stream.table), with_labels);
    });
    std::ranges::stable_partition(all, [&](const Stream& stream) {
      return database_.table(stream.table).kind == DataTable::Kind::labels;
    });
    return all;
  }

  FeatureBlockSpec tally(KeyPath anchor, const Stream& stream, TallyDetail detail) {
    const DataTable& table = database_.table(stream.table);
    if (!values_.contains(table.name))
      values_[table.name] =
          values_of(table, config_.of_events, asks_later_ && &table == &database_.subject());
    if (!units_.contains(stream)) {
      const double gap = table.timeless ? 0 : timelines_.of(stream).median_gap(end_);
      units_[stream] = gap > 0 ? gap : database_.has_calendar() ? 86'400 : 1;
    }
    return {.kind = BlockKind::tally,
            .anchor = std::move(anchor),
            .stream = stream,
            .detail = table.timeless ? TallyDetail::timeless : detail,
            .unit = units_[stream],
            .values = values_[table.name]};
  }

  void add_streams(bool with_labels) {
    // Brief tallies stand in where there is no room for all in full.
    for (const auto& [path, table] : anchors_) {
      const bool is_near =
          path.size() < 2 ||
          database_.target_of(database_.subject(), {path[0]}).kind != DataTable::Kind::nodes;
      for (const Stream& stream : streams(*table, with_labels)) {
        const bool has_room = columns_ < config_.max_columns * 2 / 3 || reads_only_labels_;
        add(tally(path, stream, is_near && has_room ? TallyDetail::full : TallyDetail::brief));
      }
    }
    for (auto a = anchors_.begin(); a != anchors_.end(); ++a) {
      for (auto b = a + 1; b != anchors_.end() && a->first.size() == 1; ++b) {
        if (b->first.size() == 1) add_pairs(*a, *b, with_labels);
      }
    }
  }

  using Anchor = std::pair<KeyPath, const DataTable*>;

  /// The paths from a table to an anchor's: the one that ends in the anchor's column, or else all.
  std::vector<KeyPath> paths_to(const DataTable& table, const Anchor& anchor) const {
    std::vector<KeyPath> paths;
    for (const auto& [path, target] : database_.paths_from(table)) {
      if (target != anchor.second) continue;
      if (path.back() == anchor.first.back()) return {path};
      paths.push_back(path);
    }
    return paths;
  }

  void add_pairs(const Anchor& a, const Anchor& b, bool with_labels) {
    const bool of_links = database_.labels().of_links();
    const bool has_two_ends = database_.subject().keys.size() == 2;
    if (of_links && !reads_only_labels_)
      add({.kind = BlockKind::likeness,
           .anchor = a.first,
           .partner = b.first,
           .values = shared_columns(*a.second, *b.second, end_, late_)});
    for (const DataTable& table : database_.tables()) {
      if (!is_read(table, with_labels)) continue;
      for (const KeyPath& to_a : paths_to(table, a)) {
        for (const KeyPath& to_b : paths_to(table, b)) {
          if (to_a == to_b) continue;
          FeatureBlockSpec block = tally(a.first, {table.name, to_a}, TallyDetail::brief);
          block.kind = BlockKind::pair;
          block.partner = b.first;
          block.other = to_b;
          block.unit = 4 * std::max(block.unit, tally({}, {table.name, to_b}, block.detail).unit);
          add(block);
          const bool is_named = to_a.back() == a.first.back() && to_b.back() == b.first.back();
          if (a.second == b.second && is_named && !database_.is_symmetric()) {
            FeatureBlockSpec back = block;
            std::swap(back.stream.path, back.other);
            add(back);
          }
          if (!is_named || !has_two_ends) continue;
          block.values.resize(std::min<std::size_t>(block.values.size(), 1));
          block.kind = BlockKind::triads;
          if (a.second == b.second) add(block);
          block.kind = BlockKind::factors;
          if (table.kind == DataTable::Kind::labels && !block.values.empty()) add(block);
        }
      }
    }
  }

  void add_other_ends(const KeyPath& anchor, const DataTable& target) {
    const bool with_labels = database_.labels().of_links();
    for (const Stream& stream : streams(target, with_labels)) {
      const DataTable& table = database_.table(stream.table);
      for (const ForeignKey& key : table.keys) {
        if (key.column == stream.path[0]) continue;
        const DataTable& other = database_.tables()[key.table];
        FeatureBlockSpec block = tally(anchor, stream, TallyDetail::means);
        block.detail = TallyDetail::means;
        block.other = {key.column};
        block.values.clear();
        block.kind = BlockKind::partners;
        if (other.kind == DataTable::Kind::nodes && table.kind != DataTable::Kind::labels)
          add(block);
        for (const Stream& theirs : streams(other, with_labels))
          block.inner.push_back(tally({}, theirs, TallyDetail::brief));
        block.kind = BlockKind::latest;
        if (!table.timeless) add(block);
        if (other.kind != DataTable::Kind::nodes) block.inner.clear();
        block.inner.push_back(own({}, other, config_.of_events));
        block.kind = BlockKind::met;
        if (rows_before_end(table) <= config_.max_met_rows) add(block);
      }
    }
  }

  Timelines& timelines_;
  const Database& database_;
  double end_;
  const TableColumns& late_;
  const FeaturePlanConfig& config_;
  std::vector<Anchor> anchors_;
  std::map<std::string, std::vector<ValueSpec>> values_;
  std::map<Stream, double> units_;
  Blocks blocks_;
  Index columns_ = 0;
  bool reads_only_labels_ = false;
  bool asks_later_;  // so that a row's own outcome would be among its parents' events
};

}  // namespace

std::vector<TallyColumn> tally_columns(const FeatureBlockSpec& block) {
  Array<bool> is_flag;
  for (const ValueSpec& value : block.values) is_flag.push_back(value.is_flag());
  return tally_columns(block.detail, is_flag);
}

bool goes_both_ways(const Database& database, const FeatureBlockSpec& block) {
  const DataTable& table = database.table(block.stream.table);
  return &database.target_of(table, block.stream.path) == &database.target_of(table, block.other) &&
         !(table.undirected && database.is_symmetric());
}

FeaturePlan plan_features(Timelines& timelines, std::span<const double> asked,
                          const TableColumns& late, const FeaturePlanConfig& config) {
  return Planner(timelines, asked.back(), late, config).plan(asked.back() - asked.front());
}

}  // namespace graphkeel
