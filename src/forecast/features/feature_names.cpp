#include "forecast/features/feature_names.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "forecast/features/factorisation.hpp"
#include "forecast/features/likeness.hpp"
#include "forecast/features/partners.hpp"
#include "forecast/features/triads.hpp"
#include "formats/table/name_words.hpp"

namespace graphkeel {
namespace {

std::string plural_of(std::string noun) {
  if (is_plural(noun)) return noun;
  if (noun.ends_with('s') || noun.ends_with('x') || noun.ends_with("ch")) return noun + "es";
  const bool ends_in_y = noun.size() > 1 && noun.ends_with('y') &&
                         std::string_view("aeou").find(noun.end()[-2]) == std::string_view::npos;
  return ends_in_y ? noun.substr(0, noun.size() - 1) + "ies" : noun + "s";
}

/// "carrier" for the path through `flight` and `carrier_id`.
std::string role_of(const KeyPath& path) {
  const Line words = stem_words(path.back());
  return words.empty() ? path.back() : join(words, " ");
}

/// Names the columns of one block, which is about a row of `table`.
class BlockNamer {
 public:
  BlockNamer(const Database& database, const FeatureBlockSpec& block, const DataTable& table)
      : database_(database), block_(block), table_(table) {
    const double clock = clock_of(database, block);
    span_ = !database.has_calendar() ? "time"
            : clock == 60            ? "minutes"
            : clock == 3600          ? "hours"
                                     : "days";
    if (block.stream.table.empty()) return;
    events_ = &database.table(block.stream.table);
    one_ = events_->noun;
    many_ = plural_of(one_);
    const auto is_alike = [&](const Stream& other) { return other.table == block.stream.table; };
    if (block.partner.empty() && std::ranges::count_if(database.streams_of(table), is_alike) > 1) {
      one_ += " as " + role_of(block.stream.path);
      many_ += " as " + role_of(block.stream.path);
    }
  }

  std::vector<FeatureName> names() {
    using enum FeatureBlockSpec::Kind;
    switch (block_.kind) {
      case own:
        for (const ValueSpec& value : block_.values) {
          const std::string title = spelled(table_, value);
          FeatureName& name = add(title, title.substr(0, title.find(kCategoryMark)));
          name.is_undated = table_.kind == DataTable::Kind::nodes || block_.anchor.empty();
          name.is_flag = value.is_flag();
          name.is_plain = !name.is_flag;
        }
        if (!table_.times.empty() && !table_.timeless)
          add(fmt::format("age of the {} in {}", table_.noun, span_));
        break;
      case calendar:
        add("hour of the day");
        add("day of the week, from Monday");
        break;
      case season:
        add("day of the year");
        break;
      case windows:
        add_windows();
        break;
      case tally:
      case pair:
        for (const TallyColumn& column : tally_columns(block_)) add_tally(column);
        break;
      case latest:
      case met:
        add_other_end();
        break;
      case partners:
        add_all(partner_titles(plural_of(role_of(block_.other)), many_,
                               goes_both_ways(database_, block_)),
                "");
        break;
      case triads:
        add_all(triad_titles(block_.values.empty() ? "" : block_.values[0].name, many_,
                             database_.is_symmetric()),
                "triads");
        break;
      case factors:
        add_all(
            factor_titles(block_.values[0].name, role_of(block_.anchor), role_of(block_.partner)),
            "");
        break;
      case likeness:
        add_all(likeness_titles(block_.values), "");
    }
    add_owner();
    return std::move(names_);
  }

 private:
  static std::string spelled(const DataTable& table, const ValueSpec& value) {
    constexpr const char* kBefore[] = {"", "", "days since ", "negative "};
    return kBefore[static_cast<int>(value.kind)] +
           value.name.substr(table.has_prefixes ? value.name.find(kColumnMark) + 1 : 0);
  }

  FeatureName& add(const std::string& title, const std::string& family = "") {
    return names_.emplace_back(FeatureName{title, family.empty() ? title : family});
  }
  void add_all(const Line& titles, const std::string& family) {
    for (const std::string& title : titles) add(title, family);
  }

  void add_windows() {
    const std::string& rule = database_.labels().rule;
    const std::string span = database_.span_text(block_.unit);
    add(fmt::format("{} in the last {}", rule, span), "windows");
    for (int back = 1; back < kPastWindows; ++back)
      add(fmt::format("{} in the {} that ended {} ago", rule, span,
                      database_.span_text(back * block_.unit)),
          "windows");
  }

  /// "invoices" or "recent invoices (half-life 12 days)".
  std::string events_over(int life) const {
    if (life == kForever) return many_;
    const double span = kHalfLives[life] * block_.unit / clock_of(database_, block_);
    return fmt::format(
        "recent {} (half-life {}{})", many_,
        span < 10 ? fmt::format("{:.2g}", span) : with_commas(std::llround(std::min(span, 1e15))),
        database_.has_calendar() ? " " + span_ : "");
  }

  void add_tally(const TallyColumn& column) {
    using enum Statistic;
    const std::string over = events_over(column.life);
    const std::string each = database_.has_calendar() ? (span_ == "hours" ? "an " : "a ") +
                                                            span_.substr(0, span_.size() - 1)
                                                      : "a unit of time";
    const bool of_labels = events_->kind == DataTable::Kind::labels;
    const bool is_simple = block_.kind == FeatureBlockSpec::Kind::tally &&
                           column.life == kForever && (!of_labels || database_.labels().of_links());
    if (column.value == kNone) {
      const std::pair<std::string, const char*> wordings[] = {
          {fmt::format("{} since the last {}", span_, one_), "recency"},
          {fmt::format("{} since the first {}", span_, one_), "age"},
          {fmt::format("occasions with {}", many_), "count"},
          {fmt::format("{} between the last two {}", span_, many_), "gap"},
          {fmt::format("mean {} between {}", span_, many_), "gap"},
          {fmt::format("time since the last {}, in usual gaps", one_), "recency"},
          {"number of " + over, "count"},
          {fmt::format("{} {}", many_, each), "count"}};
      const auto& [title, family] = wordings[static_cast<int>(column.statistic)];
      const bool is_recent = column.statistic == count && column.life <= kShortLife;
      FeatureName& name = add(title, (is_recent ? "recency" : family) + one_);
      name.is_plain = column.life == kForever && column.statistic != visits;
      name.is_amount = true;
      name.is_simple = is_simple && (column.statistic <= age || column.statistic == count);
      return;
    }
    const ValueSpec& value = block_.values[column.value];
    const bool is_flag = value.is_flag();
    const std::string what = spelled(*events_, value);
    const std::string wordings[] = {
        is_flag ? fmt::format("share of {} with {}", over, what)
                : fmt::format("mean {} of {}", what, over),
        is_flag ? fmt::format("number of {} with {}", over, what)
                : fmt::format("sum of {} over {}", what, over),
        is_flag ? fmt::format("{} with {}, {}", many_, what, each)
                : fmt::format("{} of {}, {}", what, many_, each),
        is_flag ? fmt::format("in the last {}, {}", one_, what)
                : fmt::format("{} of the last {}", what, one_),
        fmt::format("spread of {} among {}", what, many_),
        fmt::format("least {} of any {}", what, one_),
        fmt::format("largest {} of any {}", what, one_),
        is_flag ? fmt::format("recent rise in the share of {} with {}", many_, what)
                : fmt::format("recent rise in the mean {} of {}", what, many_)};
    FeatureName& name =
        add(wordings[static_cast<int>(column.statistic) - static_cast<int>(mean)], what + one_);
    name.is_plain = column.life == kForever;
    name.is_flag = is_flag && column.statistic == last;
    name.is_simple = is_simple && column.statistic <= sum && (!is_flag || of_labels);
  }

  void add_other_end() {
    const std::string role = role_of(block_.other);
    const DataTable& other = database_.target_of(*events_, block_.other);
    for (const FeatureName& inner : feature_names(database_, block_.inner, &other)) {
      if (block_.kind == FeatureBlockSpec::Kind::latest) {
        add(fmt::format("for the {} of the last {}, {}", role, one_, inner.title),
            "latest" + role + inner.family);
      } else {
        add(fmt::format("averaged over the {} of {}, {}{}", plural_of(role), many_,
                        inner.is_amount ? "log(1 + x) of " : "", inner.title),
            "met" + role + inner.family);
      }
    }
  }

  void add_owner() {
    std::string owner;
    if (block_.kind == FeatureBlockSpec::Kind::pair) {
      const bool is_back = block_.other.back() == block_.anchor.back();
      owner = is_back ? fmt::format("from the {} to the {}, ", role_of(block_.partner),
                                    role_of(block_.anchor))
                      : fmt::format("for this {} and {}, ", role_of(block_.anchor),
                                    role_of(block_.partner));
    } else if (block_.partner.empty() && !block_.anchor.empty()) {
      owner = fmt::format("for the {}, ", role_of(block_.anchor));
    }
    for (FeatureName& name : names_) {
      name.title.insert(0, owner);
      name.family.insert(0, owner);
      name.is_simple &= owner.empty() || database_.subject().kind != DataTable::Kind::nodes;
    }
  }

  const Database& database_;
  const FeatureBlockSpec& block_;
  const DataTable& table_;
  const DataTable* events_ = nullptr;
  std::string span_, one_, many_;
  std::vector<FeatureName> names_;
};

}  // namespace

double clock_of(const Database& database, const FeatureBlockSpec& block) {
  if (!database.has_calendar()) return 1;
  if (block.stream.table.empty() || block.unit >= 4 * 3600) return 86'400;
  return block.unit >= 20 * 60 ? 3600 : 60;
}

std::vector<FeatureName> feature_names(const Database& database,
                                       std::span<const FeatureBlockSpec> blocks,
                                       const DataTable* table) {
  std::vector<FeatureName> all;
  for (const FeatureBlockSpec& block : blocks) {
    const DataTable& about =
        database.target_of(table != nullptr ? *table : database.subject(), block.anchor);
    std::ranges::move(BlockNamer(database, block, about).names(), std::back_inserter(all));
  }
  return all;
}

}  // namespace graphkeel
