// The column that gives each row of a table its id, and the type of those ids.
#include <algorithm>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "ingest/draft/table_roles.hpp"

namespace graphkeel {
namespace {

/// A column that is named as a key is one in spite of a few slips, which reading it then shows.
constexpr double kNearlyUnique = 0.97;

class KeyFinder {
 public:
  explicit KeyFinder(std::span<TableRole> roles) : roles_(roles) {}

  IdColumn key_of(TableProfile& table) const {
    const std::string referred = referred_columns(table);
    const std::string& primary = table.source.keys.primary;
    if (!referred.empty() || (!primary.empty() && primary.find(',') == std::string::npos)) {
      const ProfiledColumn* key = table.find_or_join(referred.empty() ? primary : referred);
      if (key != nullptr) return {key, type_of(*key, table, /*is_declared=*/true)};
    }
    if (const ProfiledColumn* shared = shared_key(table)) return {shared, type_of(*shared, table)};
    if (const ProfiledColumn* named = named_key(table)) return {named, type_of(*named, table)};
    if (const ProfiledColumn* joined = two_column_key(table))
      return {joined, table.words.back(),
              "Neither column tells the rows apart alone, so they are one key."};
    const auto& columns = table.columns;
    const ProfiledColumn& first = columns[0];
    if (has_ends(table)) return {};
    const bool is_long = columns.size() == 2 || (columns.size() == 3 && !columns[1].is_time());
    if (columns.size() == 1 || (is_long && describes_a_node(columns[1])))
      return {&first, type_of(first, table)};
    if (table.uniqueness(first) < 1) return {};
    // Each paper has one venue, yet paper_venue.csv holds links.
    const ProfiledColumn& second = columns[1];
    const bool second_names_nodes =
        second.may_hold_ids() &&
        (second.says_id || is_named_in(second, table) ||
         (names_a_part(second) &&
          (!second.name.empty() || (columns.size() == 2 && second.phrases == 0))));
    if (second_names_nodes && std::all_of(columns.begin() + 2, columns.end(), is_weight_or_time))
      return {};
    return {&first, type_of(first, table),
            first.says_id
                ? ""
                : "The first column is taken for the ids, since no two rows share a value."};
  }

 private:
  static bool has_ends(const TableProfile& table) {
    return std::ranges::count_if(table.columns, [](auto& column) {
             return !column.name.empty() && is_an_end(column);
           }) >= 2;
  }

  bool is_elsewhere(const ProfiledColumn& column, const TableProfile& own) const {
    return std::ranges::any_of(roles_, [&](const TableRole& role) {
      return role.table != &own &&
             std::ranges::count(role.table->columns, column.words, &ProfiledColumn::words) > 0;
    });
  }

  /// What the first declared foreign key to this table names, or "".
  std::string referred_columns(const TableProfile& table) const {
    for (const TableRole& role : roles_) {
      for (const DeclaredKeys::Foreign& key : role.table->source.keys.foreign) {
        if (lower_case(key.table) == lower_case(table.title))
          return key.to.empty() ? table.source.keys.primary : key.to;
      }
    }
    return "";
  }

  /// Beside an `id` or a `row_id` that only numbers its rows, the column by which others refer to
  /// them: it has no repeats here, more of them elsewhere, and no table of its own.
  const ProfiledColumn* shared_key(const TableProfile& table) const {
    const ProfiledColumn& first = table.columns[0];
    if (!first.says_id || !first.words.empty()) return nullptr;
    const auto any_other = [&](const auto& test) {
      return std::ranges::any_of(
          roles_, [&](const TableRole& role) { return role.table != &table && test(*role.table); });
    };
    const auto names_this_table = [&](const TableProfile& other) {
      return std::ranges::any_of(other.columns, [&](const ProfiledColumn& column) {
        return column.says_id && !column.words.empty() && is_named_in(column, table) &&
               table.find(column.name) == nullptr;
      });
    };
    if (any_other(names_this_table)) return nullptr;
    for (const ProfiledColumn& column : table.columns) {
      if (&column == &first || column.words.empty() || table.uniqueness(column) < 1 ||
          !(column.says_id || column.words.back() == "code"))
        continue;
      const auto refers_by_it = [&](const TableProfile& other) {
        const ProfiledColumn* theirs = other.find(column.name);
        return theirs != nullptr && other.uniqueness(*theirs) < 1 &&
               theirs->among(column.values).share > 0.9;
      };
      const auto is_its_table = [&](const TableProfile& other) {
        return subject_of(other) == column.words.back() || subject_of(other) == column.stem();
      };
      if (any_other(refers_by_it) && !any_other(is_its_table)) return &column;
    }
    return nullptr;
  }

  /// One that is called as the table is, or `id`. Of several, the one that other tables have too.
  const ProfiledColumn* named_key(const TableProfile& table) const {
    const std::string subject = subject_of(table);
    const auto rank = [&](const ProfiledColumn& column) {
      const bool is_own =
          !column.words.empty() && (column.stem() == subject || column.words == table.words);
      if (table.uniqueness(column) < kNearlyUnique ||
          !(is_own || means(column.name, Meaning::node)))
        return 0;
      const auto has_it = [&](const TableRole& role) {
        return role.table != &table && role.table->find(column.name) != nullptr;
      };
      if (is_own && std::ranges::any_of(roles_, has_it)) return 3;
      // `id` goes before a column of names such as `country` in countries.csv.
      return column.says_id || !is_own ? 2 : 1;
    };
    const auto best = std::ranges::max_element(table.columns, {}, rank);
    return rank(*best) > 0 ? &*best : nullptr;
  }

  /// As `room_no` counts the rooms of each building, where another table has both columns too.
  const ProfiledColumn* two_column_key(TableProfile& table) const {
    if (table.columns.size() < 2 || table.words.empty() || table.uniqueness(table.columns[0]) >= 1)
      return nullptr;
    const ProfiledColumn& outer = table.columns[0];
    const ProfiledColumn& inner = table.columns[1];
    const std::string both = outer.name + "," + inner.name;
    const auto has_both = [&](const TableRole& role) {
      return role.table != &table && role.table->find(outer.name) != nullptr &&
             role.table->find(inner.name) != nullptr;
    };
    const bool counts_within = is_among(table.words.back(), inner.words) &&
                               (inner.words.size() > 1 || table.words.size() == 1);
    if (!counts_within || !outer.may_hold_ids() || !inner.may_hold_ids() ||
        std::ranges::none_of(roles_, has_both))
      return nullptr;
    TableProfile trial = table;
    const ProfiledColumn* joined = trial.find_or_join(both);
    return joined != nullptr && trial.uniqueness(*joined) >= 1 ? table.find_or_join(both) : nullptr;
  }

  std::string type_of(const ProfiledColumn& key, const TableProfile& table,
                      bool is_declared = false) const {
    static const Line kGeneral = split_list("name, row, record, object, code");
    const std::string subject = subject_of(table);
    const bool named = !key.words.empty() && !means(key.name, Meaning::node) &&
                       !is_among(key.stem(), kGeneral) && !abbreviates(key.stem(), subject) &&
                       (key.says_id || is_named_in(key, table) || is_elsewhere(key, table));
    if (named) return key.stem();
    // The rows of order_details.csv are no orders if it has a column for those.
    const auto names_subject = [&](const ProfiledColumn& column) {
      return &column != &key && column.says_id && column.stem() == subject;
    };
    const bool is_own =
        key.stem() != subject && (is_declared || std::ranges::any_of(table.columns, names_subject));
    return is_own && !table.words.empty() ? join(table.words, "_") : subject;
  }

  std::span<TableRole> roles_;
};

}  // namespace

void find_own_keys(std::span<TableRole> roles) {
  const KeyFinder finder(roles);
  for (TableRole& role : roles) role.key = finder.key_of(*role.table);
}

}  // namespace graphkeel
