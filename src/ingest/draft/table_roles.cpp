#include "ingest/draft/table_roles.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/time_reader.hpp"
#include "ingest/graph/links/time_columns.hpp"

namespace graphkeel {
namespace {

constexpr std::string_view kDatedLabels =
    "Its labels have dates. Give each node one, in a table of nodes.";

double seconds_in(const Cell& cell) {
  std::string buffer;
  const std::string_view text = cell.spelled(buffer);
  const double seconds = calendar_seconds(text, /*month_first=*/false);
  return std::isnan(seconds) ? calendar_seconds(text, /*month_first=*/true) : seconds;
}

/// From the first time of a column to its last.
double span_of(const TableProfile& table, const ProfiledColumn& column) {
  double first = INFINITY;
  double last = -INFINITY;
  table.source.scan([&](const Row& row) {
    const double time = seconds_in(row[column.place]);
    first = std::min(first, time);
    last = std::max(last, time);
  });
  return last - first;
}

/// Whether the rows were all written at once, as by an import.
bool is_import_stamp(const TableProfile& table, const ProfiledColumn& column, bool is_update) {
  const bool has_few = Index{3} * column.values.size() <= table.rows && column.values.size() > 0;
  if (!is_update && !has_few) return false;
  const double span = span_of(table, column);
  return is_update ? span < 86'400 || (has_few && column.values.size() < 5) : span < 600;
}

/// Whether it says when something that lasts began.
bool names_a_start(const ProfiledColumn& column) {
  static const Line kStarts = split_list(
      "birth, birthday, birthdate, dob, born, join, joined, signup, registered, registration, "
      "hire, hired, release, released, founded, since, launch, launched");
  return std::ranges::find_first_of(column.words, kStarts) != column.words.end();
}

class KindFinder {
 public:
  KindFinder(std::span<TableRole> roles, const std::string& label) : roles_(roles), label_(label) {}

  void find() {
    find_times();
    for (TableRole& role : roles_) role.kind = kind_alone(role);
    // A row about an event is one too.
    for (bool grew = true; std::exchange(grew, false);) {
      for (TableRole& role : roles_) grew |= joins_the_events(role);
    }
    for (TableRole& role : roles_) {
      if (role.has_key() && holds_label(role)) make_nodes(role.key.type);
    }
    if (!gives_links()) {
      for (const TableRole& role : roles_) {
        if (role.has_key()) make_nodes(role.key.type);
      }
    }
    for (TableRole& role : roles_) settle(role);
    for (TableRole& role : roles_) {
      if (role.kind == TableKind::nodes && !is_linked(role.key.type)) place_lone_table(role);
    }
  }

 private:
  /// Plain numbers are times only where no table has dates, with which they could not be ordered.
  void find_times() const {
    for (TableRole& role : roles_) role.time = event_time(*role.table, true);
    const bool has_dates = std::ranges::any_of(roles_, [](const TableRole& role) {
      return role.time != nullptr && !role.references.empty() && !names_a_thing(role.key.type) &&
             !names_a_start(*role.time);
    });
    for (TableRole& role : roles_) {
      const ProfiledColumn* numbers =
          role.time != nullptr ? nullptr : event_time(*role.table, false);
      if (numbers == nullptr) continue;
      // Beside a key, a year more often describes a thing.
      if (role.has_key() && (role.references.size() < 2 || is_among("year", numbers->words)))
        continue;
      if (!has_dates) {
        role.time = numbers;
      } else if (!role.has_key()) {
        role.remark +=
            fmt::format("{} is no time here, since other tables have dates. ", numbers->title());
      }
    }
  }

  /// The table that has the rows of a type, of which others may say more; or null.
  TableRole* owner_of(const std::string& type) const {
    TableRole* owner = nullptr;
    const auto rank = [&](const TableRole& role) {
      return std::pair(join(role.table->words, "_") == type, role.table->rows);
    };
    for (TableRole& role : roles_) {
      if (role.has_key() && role.key.type == type &&
          (owner == nullptr || rank(role) > rank(*owner)))
        owner = &role;
    }
    return owner;
  }

  bool names_events(const std::string& type) const {
    const TableRole* owner = owner_of(type);
    return owner != nullptr && owner->kind == TableKind::events;
  }

  bool holds_label(const TableRole& role) const {
    return label_column(*role.table, label_) != nullptr;
  }

  bool is_referred_to(const std::string& type) const {
    return std::ranges::any_of(roles_, [&](const TableRole& role) {
      return role.kind != TableKind::left_out &&
             std::ranges::count(role.references, type, &IdColumn::type) > 0;
    });
  }

  bool is_linked(const std::string& type) const {
    return is_referred_to(type) || std::ranges::any_of(roles_, [&](const TableRole& role) {
             return role.has_key() && role.key.type == type && !role.references.empty();
           });
  }

  /// Whether the rows that refer to one of its own come long after that, as a customer's orders do.
  bool lives_on(const TableRole& role) const {
    const TableProfile& table = *role.table;
    const Names& ids = role.key.column->values;
    for (const TableRole& other : roles_) {
      const auto reference = std::ranges::find(other.references, role.key.type, &IdColumn::type);
      if (&other == &role || other.time == nullptr || reference == other.references.end()) continue;
      Array<double> starts(ids.size(), NAN);
      std::string buffer;
      table.source.scan([&](const Row& row) {
        const Id own = ids.find(row[role.key.column->place].spelled(buffer));
        if (own != kNone) starts[own] = seconds_in(row[role.time->place]);
      });
      const double long_after = std::max(span_of(table, *role.time) / 10, 30.0 * 86'400);
      Index late = 0;
      other.table->source.scan([&](const Row& row) {
        const Id own = ids.find(row[reference->column->place].spelled(buffer));
        if (own != kNone)
          late += seconds_in(row[other.time->place]) - starts[own] > long_after ? 1 : -1;
      });
      if (late > 0) return true;
    }
    return false;
  }

  TableKind kind_alone(TableRole& role) const {
    if (!role.has_key()) {
      const bool has_relations = role.table->relation && role.references.size() == 2;
      return role.time != nullptr && !role.references.empty() && !has_relations ? TableKind::events
                                                                                : TableKind::links;
    }
    if (role.time != nullptr && !role.references.empty() && owner_of(role.key.type) == &role &&
        !names_a_thing(role.key.type) && !names_a_start(*role.time) && !lives_on(role))
      return TableKind::events;
    return TableKind::nodes;
  }

  bool joins_the_events(TableRole& role) const {
    const auto is_event = [&](const IdColumn& ids) {
      return ids.column != nullptr && names_events(ids.type);
    };
    if (role.kind == TableKind::events || (role.has_key() && names_a_thing(role.key.type)))
      return false;
    if (!is_event(role.key) && std::ranges::none_of(role.references, is_event)) return false;
    if (role.has_key() && !is_event(role.key) &&
        (owner_of(role.key.type) != &role || role.time != nullptr))
      return false;
    role.kind = TableKind::events;
    return true;
  }

  /// Labels are asked of nodes, and nodes can refer only to nodes.
  void make_nodes(const std::string& type) const {
    for (TableRole& role : roles_) {
      if (!role.has_key() || role.key.type != type || role.kind != TableKind::events) continue;
      role.kind = TableKind::nodes;
      role.is_dated = role.time != nullptr && owner_of(type) == &role;
      for (const IdColumn& reference : role.references) make_nodes(reference.type);
    }
  }

  /// The nodes that a row leads to, directly or through events.
  Index count_ends(const TableRole& role, int depth = 0) const {
    Index ends = 0;
    for (const IdColumn& reference : role.references) {
      const TableRole* owner = owner_of(reference.type);
      ends += !names_events(reference.type) ? 1
              : owner != &role && depth < 4 ? count_ends(*owner, depth + 1)
                                            : 0;
    }
    return ends;
  }

  bool gives_links() const {
    return std::ranges::any_of(roles_, [&](const TableRole& role) {
      const auto is_node = [&](const IdColumn& ids) { return !names_events(ids.type); };
      return std::ranges::any_of(role.references, is_node) &&
             (role.kind == TableKind::nodes || count_ends(role) > 1);
    });
  }

  bool leads_to(const std::string& type, const TableRole& role, Line& seen) const {
    if (!names_events(type) || is_among(type, seen)) return false;
    seen.push_back(type);
    const TableRole& owner = *owner_of(type);
    return &owner == &role || std::ranges::any_of(owner.references, [&](const IdColumn& next) {
      return leads_to(next.type, role, seen);
    });
  }

  /// As `id,user_id,film_id,rating` does.
  bool only_numbers_its_links(const TableRole& role) const {
    const bool has_ends =
        std::ranges::all_of(role.references, [](auto& each) { return is_an_end(*each.column); });
    return role.references.size() == 2 && role.key.column->words.empty() &&
           !is_referred_to(role.key.type) && !holds_label(role) &&
           (has_ends || std::ranges::count_if(role.table->columns, is_weight_or_time) + 3 ==
                            std::ssize(role.table->columns));
  }

  void settle(TableRole& role) const {
    std::erase_if(role.references, [&](const IdColumn& reference) {
      Line seen;
      const bool is_circle =
          reference.type != role.key.type && leads_to(reference.type, role, seen);
      const bool goes =
          names_events(reference.type) && (role.kind != TableKind::events || is_circle);
      if (goes)
        role.remark += fmt::format("{} is not followed, as it may name a later {}. ",
                                   reference.column->title(), reference.type);
      return goes;
    });
    // A further table about the same events refers to them.
    if (role.kind == TableKind::events && role.has_key() && owner_of(role.key.type) != &role) {
      role.references.insert(role.references.begin(), {role.key.column, role.key.type});
      role.key = {};
    }
    const auto is_event = [&](const IdColumn& ids) {
      return names_events(ids.type) && ids.type != role.key.type;
    };
    if (role.kind == TableKind::events && !role.has_key() && role.time == nullptr &&
        std::ranges::none_of(role.references, is_event))
      role.kind = TableKind::links;
    if (role.kind == TableKind::nodes && only_numbers_its_links(role)) role.kind = TableKind::links;
    if (role.kind == TableKind::links) {
      std::ranges::stable_partition(role.references, [&](const IdColumn& ids) {
        return role.references.size() == 2 || owner_of(ids.type) != nullptr ||
               is_an_end(*ids.column);
      });
    }
    if (role.kind == TableKind::nodes && !role.is_dated) role.time = nullptr;
    if (role.kind != TableKind::nodes && role.references.size() < 2 && !role.has_key()) {
      if (role.time != nullptr && holds_label(role)) return leave_out(role, kDatedLabels);
      if (role.kind == TableKind::links)
        leave_out(role,
                  "It has neither a column of distinct ids, as nodes have, nor two columns of ids, "
                  "as links have.");
    }
  }

  /// A table is about the one type of node that has its ids, whatever the file is called, if chance
  /// cannot explain that or it holds labels or a split.
  void place_lone_table(TableRole& role) const {
    const bool describes =
        holds_label(role) || std::ranges::any_of(role.table->columns, describes_a_node);
    if (describes && event_time(*role.table, true) != nullptr) return leave_out(role, kDatedLabels);
    std::set<std::string> types;
    for (const TableRole& other : roles_) {
      const auto consider = [&](const IdColumn& ids) {
        if (names_events(ids.type) || !is_linked(ids.type)) return;
        const Containment found = role.key.column->among(ids.column->values);
        if (found.share >= 0.5 && (describes || found.is_beyond_chance())) types.insert(ids.type);
      };
      if (other.kind == TableKind::nodes) consider(other.key);
      if (other.kind != TableKind::left_out) std::ranges::for_each(other.references, consider);
    }
    if (types.size() != 1) {
      return leave_out(
          role, types.empty()
                    ? "No other table refers to it, and it refers to none."
                    : "Its ids could be those of several types. Call their column after one.");
    }
    role.key.type = *types.begin();
    role.key.doubt =
        fmt::format("These are taken for ids of {}, which has their values.", role.key.type);
  }

  static void leave_out(TableRole& role, std::string_view reason) {
    role.kind = TableKind::left_out;
    role.remark += reason;
  }

  std::span<TableRole> roles_;
  const std::string& label_;
};

}  // namespace

const ProfiledColumn* event_time(const TableProfile& table, bool calendar_only) {
  for (const TimeColumn& time : time_columns(table.source)) {
    const auto found = std::ranges::find(table.columns, time.column, &ProfiledColumn::place);
    if (found == table.columns.end()) continue;
    const ProfiledColumn& column = *found;
    const bool is_full = column.dates == table.rows || column.numbers == table.rows;
    const bool is_sure = column.dates > 0 || time.is_named || column.name.empty();
    if (is_full && is_sure && !time.is_deadline &&
        (time.is_calendar ? !is_import_stamp(table, column, time.is_update) : !calendar_only))
      return &column;
  }
  return nullptr;
}

std::vector<TableRole> table_roles(std::span<TableProfile> tables, const std::string& label) {
  std::vector<TableRole> roles;
  for (TableProfile& table : tables) roles.push_back({&table});
  find_own_keys(roles);
  find_references(roles);
  // A table that is alone and refers to nothing can only be links, whose first column numbers them.
  if (roles.size() == 1 && roles[0].references.empty() && roles[0].has_key()) {
    roles[0].key = {};
    find_references(roles);
  }
  KindFinder(roles, label).find();
  return roles;
}

}  // namespace graphkeel
