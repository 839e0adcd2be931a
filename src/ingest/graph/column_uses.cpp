#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "ingest/graph/attribute_columns.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {
namespace {

class UseFinder : ColumnUses {
 public:
  UseFinder(RowSource& table, AttributeCells& cells, ReadContext& reader)
      : table_(table), cells_(cells), reader_(reader), options_(reader.options) {}

  ColumnUses find(NumberReader& numbers, const Attributes* old) && {
    profile(numbers);
    if (old != nullptr) {
      follow_old_columns(*old);
    } else {
      decide_columns();
      review_categories();
    }
    for (Id column = 0; column < cells_.column_count(); ++column) {
      if (uses[column] == ColumnUse::list) reader_.reading.cells[cells_.stem_of(column)] = "list";
      if (uses[column] == ColumnUse::date)
        reader_.reading.cells[cells_.stem_of(column)] = require_date_order(column);
    }
    return std::move(*this);
  }

 private:
  struct Choice {
    const Line& columns;
    std::string_view flag;
    ColumnUse use;
  };
  std::array<Choice, 6> choices() const {
    return {{{options_.ignore, "ignore", ColumnUse::ignored},
             {options_.text, "text", ColumnUse::words},
             {options_.categories, "categories", ColumnUse::category},
             {options_.lists, "lists", ColumnUse::list},
             {options_.numeric, "numeric", ColumnUse::numeric},
             {options_.dates, "dates", ColumnUse::date}}};
  }

  /// The use that an option gives a column, which for triplets may not have been met yet.
  std::optional<ColumnUse> chosen_use(Id column) const {
    const auto names_it = [&](const std::string& wanted) {
      return cells_.is_named(column, wanted);
    };
    for (const Choice& choice : choices()) {
      if (std::ranges::any_of(choice.columns, names_it)) return choice.use;
    }
    if (std::ranges::any_of(options_.known_lists, names_it)) return ColumnUse::list;
    return {};
  }

  bool holds_names(Id column) const {
    return !options_.name_column.empty() && cells_.is_named(column, options_.name_column);
  }

  void profile(NumberReader& numbers) {
    Array<bool> seen;
    Array<bool> described;
    rows = cells_.each([&](Id node, Id column, const Row& row, Index at) {
      if (node >= std::ssize(seen)) {
        seen.resize(std::max<std::size_t>(cells_.node_count(), 2 * seen.size()));
        described.resize(seen.size());
      }
      if (!seen[node]) nodes.push_back(node);
      seen[node] = true;
      if (column == std::ssize(profiles)) {
        profiles.emplace_back();
        chosen_.push_back(chosen_use(column));
      }
      if (chosen_[column] && chosen_[column] != ColumnUse::numeric &&
          chosen_[column] != ColumnUse::date)
        return;
      // 05.03.2024 is no number, and NaT is how pandas writes a missing date.
      const std::optional<double> number = row[at].text == "NaT" ? kMissing : numbers.peek(row, at);
      if (number) {
        profiles[column].add_number(static_cast<float>(*number), row[at].text);
      } else {
        profiles[column].add_text(row[at].text, row.line);
      }
      if (!number || std::abs(*number) > 0) described[node] = true;
    });
    described_ = std::count(described.begin(), described.end(), true);
    profiles.resize(cells_.column_count());
    chosen_.resize(cells_.column_count());
  }

  [[noreturn]] void refuse_text(Id column, std::string_view remedy) const {
    const ColumnProfile& profile = profiles[column];
    table_.fail_at(Row{{}, profile.first_text_line},
                   "{} is not a number, as other values of {} are. Correct it or leave it empty{}.",
                   excerpt(profile.first_text), cells_.title_of(column), remedy);
  }

  void require_columns(const Line& list, std::string_view flag) const {
    for (const std::string& wanted : list) {
      if (std::ranges::any_of(all_ids(cells_.column_count()),
                              [&](Id column) { return cells_.is_named(column, wanted); }))
        continue;
      fail("{} has no attribute {}, which --{} names. It has {}.", table_.name, excerpt(wanted),
           flag, cells_.titles_of(all_ids(cells_.column_count()), 12));
    }
  }

  /// Empty if nothing settles it.
  std::string date_order(Id column) const {
    const ColumnProfile& profile = profiles[column];
    if (options_.date_order != "auto") return options_.date_order;
    if (profile.day_first != profile.month_first)
      return profile.day_first ? "day-first" : "month-first";
    if (const auto known = options_.known_cells.find(cells_.stem_of(column));
        known != options_.known_cells.end())
      return known->second;
    return profile.either_order || profile.day_first ? "" : "date";
  }

  std::string order_question(Id column) const {
    return fmt::format(
        "the dates of {}, such as {}, could be day-first or month-first. Give --date-order "
        "day-first or --date-order month-first",
        cells_.title_of(column), excerpt(profiles[column].first_text));
  }

  std::string require_date_order(Id column) const {
    std::string order = date_order(column);
    if (order.empty() || (order == "date" && profiles[column].either_order))
      fail("{}: {}.", table_.name, order_question(column));
    return order;
  }

  ColumnUse use_of(Id column, bool own_name) {
    const ColumnProfile& profile = profiles[column];
    const Declared type = cells_.type_of(column);
    if (chosen_[column] == ColumnUse::numeric && profile.texts > 0) refuse_text(column, "");
    if (chosen_[column]) return *chosen_[column];
    if (holds_names(column)) return ColumnUse::ignored;
    if (type == Declared::drawing) {
      drawn_.push_back(column);
      return ColumnUse::ignored;
    }
    if (type == Declared::tokens) return ColumnUse::list;
    if (profile.holds_dates() && type != Declared::category && !date_order(column).empty())
      return ColumnUse::date;
    if (type == Declared::category || profile.is_mostly_text()) return ColumnUse::category;
    if (profile.holds_codes(type == Declared::text)) {
      codes_.push_back(column);
      return ColumnUse::category;
    }
    if (profile.texts > 0) refuse_text(column, ", or name the column in --categories");
    if (profile.numbers == 0 && cells_.is_unnamed(column)) return ColumnUse::ignored;
    // Later rows must not decide what an empty cell means in earlier ones.
    if (options_.request.is_dated() && cells_.column_count() < kFewColumns && cells_.is_wide())
      return ColumnUse::numeric;
    const ColumnUse use = profile.use_of_numbers(described_, cells_.column_count(), own_name);
    if (use == ColumnUse::presence && profile.largest > 1 && cells_.column_count() < kFewColumns)
      counts_.push_back(column);
    return use;
  }

  void decide_columns() {
    for (const Choice& choice : choices()) {
      if (choice.use != ColumnUse::ignored || !options_.in_schema)
        require_columns(choice.columns, choice.flag);
    }
    const Array<bool> own = own_names(cells_.columns());
    for (Id column = 0; column < cells_.column_count(); ++column)
      uses.push_back(use_of(column, own[column]));
    const auto remark = [&](std::span<const Id> columns, std::string_view before,
                            std::string_view after) {
      if (!columns.empty())
        table_.remark(fmt::format("{} {}{}", before, cells_.titles_of(columns), after));
    };
    remark(drawn_,
           "left out what only draws the graph:", ". --numeric or --categories keeps a column");
    remark(codes_, "took the digits of",
           " for codes, as they are declared text or have leading zeros. --numeric reads them as "
           "numbers");
    remark(counts_, "took",
           " for counts, which are absent at 0. --numeric reads them as measurements");
  }

  /// Text may hold lists; and names, addresses and prose would each become an attribute of one
  /// node.
  void review_categories() {
    std::map<Id, Names> values;
    for (Id column = 0; column < cells_.column_count(); ++column) {
      if (uses[column] == ColumnUse::category && !chosen_[column]) values[column];
    }
    if (values.empty()) return;
    std::string buffer;
    cells_.each([&](Id, Id column, const Row& row, Index at) {
      const auto found = uses[column] == ColumnUse::category ? values.find(column) : values.end();
      if (found != values.end() && !is_missing_text(row[at]))
        found->second.add(row[at].spelled(buffer));
    });
    for (const auto& [column, distinct] : values) review_category(column, distinct);
  }

  void review_category(Id column, const Names& distinct) {
    const ColumnProfile& profile = profiles[column];
    const std::string name = cells_.title_of(column);
    const Listed listed =
        profile.texts == 0 || profile.holds_dates() ? Listed::no : lists_among(distinct);
    if (listed == Listed::yes) {
      uses[column] = ColumnUse::list;
      return;
    }
    const bool too_many = too_many_values(distinct.size(), profile.texts + profile.numbers);
    if (too_many) uses[column] = ColumnUse::ignored;
    const bool titles = profile.texts_differ &&
                        2 * distinct.size() > profile.texts + profile.numbers &&
                        profile.first_text.find(' ') != std::string::npos;
    if (profile.holds_dates() && cells_.type_of(column) != Declared::category) {
      table_.warn(order_question(column));
    } else if (listed == Listed::maybe) {
      table_.warn(fmt::format(
          "the cells of {} may list several values, and are {}. Name it in --lists or --categories",
          name, too_many ? "left out" : "read whole"));
    } else if (too_many) {
      table_.warn(fmt::format(
          "left out {}, whose {} values, such as {}, are text and mostly differ. Name it in "
          "{}, --categories or --ignore",
          name, with_commas(profile.texts + profile.numbers), excerpt(distinct[0]),
          profile.texts == 0 ? "--numeric" : "--text"));
    } else if (const std::string twins = near_twins(distinct); !twins.empty()) {
      table_.warn(fmt::format("in {}, {}", name, twins));
    } else if (profile.texts > 0 && cells_.type_of(column) != Declared::category &&
               ((profile.numbers > 0 && !titles) || has_unit(profile.first_text))) {
      table_.warn(fmt::format(
          "{} is read as categories, since {} is not a number. Write plain numbers, or name it "
          "in --categories",
          name, excerpt(profile.first_text)));
    }
  }

  /// As in "$12", "12%", "(12)" and "12 kg".
  static bool has_unit(std::string_view text) {
    const std::size_t first = text.find_first_of("0123456789");
    if (first == std::string_view::npos) return false;
    const std::size_t end = text.find_last_of("0123456789") + 1;
    const bool lettered = first > 0 && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
    return !lettered && first <= 4 && text.size() - end <= 4 &&
           looks_numeric(text.substr(first, end - first));
  }

  /// The old attributes' names tell how each column was read.
  void follow_old_columns(const Attributes& old) {
    std::set<std::string_view> stems;  // "column=" and "column:"
    for (Id attribute = 0; attribute < old.count(); ++attribute) {
      const std::string_view name = old.names[attribute];
      for (std::size_t at = 0; at < name.size(); ++at) {
        if (name[at] == kCategoryMark || name[at] == kWordMark)
          stems.insert(name.substr(0, at + 1));
      }
    }
    for (Id column = 0; column < cells_.column_count(); ++column) {
      const std::string name = cells_.stem_of(column);
      const Id attribute = old.names.find(name);
      const bool special = options_.known_cells.contains(name);
      if (chosen_[column] == ColumnUse::ignored) {
        uses.push_back(ColumnUse::ignored);
      } else if (attribute != kNone && special) {
        uses.push_back(ColumnUse::date);
      } else if (attribute != kNone) {
        if (profiles[column].texts > 0) refuse_text(column, "");
        uses.push_back(old.is_numeric(attribute) ? ColumnUse::numeric : ColumnUse::presence);
      } else if (stems.contains(name + kCategoryMark)) {
        uses.push_back(special || chosen_[column] == ColumnUse::list ? ColumnUse::list
                                                                     : ColumnUse::category);
      } else if (stems.contains(name + kWordMark)) {
        uses.push_back(ColumnUse::words);
      } else {
        uses.push_back(ColumnUse::ignored);
        if (profiles[column].nonzero + profiles[column].texts > 0 &&
            cells_.type_of(column) != Declared::drawing && !holds_names(column))
          unknown.add(name);
      }
    }
  }

  RowSource& table_;
  AttributeCells& cells_;
  ReadContext& reader_;
  const ReadOptions& options_;
  std::vector<std::optional<ColumnUse>> chosen_;  // a column each
  Index described_ = 0;
  Array<Id> drawn_, codes_, counts_;  // the columns that get a remark
};

}  // namespace

ColumnUses find_column_uses(RowSource& table, AttributeCells& cells, NumberReader& numbers,
                            ReadContext& reader, const Attributes* old) {
  return UseFinder(table, cells, reader).find(numbers, old);
}

}  // namespace graphkeel
