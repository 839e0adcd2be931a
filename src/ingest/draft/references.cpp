// The columns that hold the ids of other rows.
#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "ingest/draft/table_roles.hpp"
#include "ingest/graph/links/link_columns.hpp"

namespace graphkeel {
namespace {

struct ReferenceConfig {
  double min_share = 0.8;     ///< of a foreign key's values that are ids of its table
  double min_coverage = 0.5;  ///< of a table's ids, for a guess that nothing else supports
};

bool seldom_repeats(const ProfiledColumn& column) {
  return Index{100} * column.values.size() >= 97 * column.filled;
}

bool refers_by(const TableRole& role, const ProfiledColumn& column) {
  return std::ranges::count(role.references, &column, &IdColumn::column) > 0;
}

class ReferenceFinder {
 public:
  explicit ReferenceFinder(std::span<TableRole> roles) : roles_(roles) {}

  void find() {
    for (TableRole& role : roles_) add_declared(role);
    for (const TableRole& role : roles_) {
      if (role.has_key()) add_ids(role.key, subject_of(*role.table));
    }
    for (TableRole& role : roles_) choose_columns(role);
    // The surer come first, since the others are matched with the types that those made or left
    // free.
    for (const auto step : {&ReferenceFinder::by_name_or_values, &ReferenceFinder::as_person,
                            &ReferenceFinder::by_elimination, &ReferenceFinder::as_new_type,
                            &ReferenceFinder::as_part}) {
      for (TableRole& role : roles_) {
        for (IdColumn& reference : role.references) {
          if (reference.type.empty()) (this->*step)(reference, role);
          if (!reference.type.empty()) add_ids(reference);
        }
      }
    }
    for (TableRole& role : roles_) {
      std::erase_if(role.references,
                    [](const IdColumn& reference) { return reference.type.empty(); });
      put_sources_first(role.references);
    }
    name_unnamed_type();
  }

 private:
  struct Type {
    Line names;  // that columns may call it
    Names ids;
    std::vector<const ProfiledColumn*> columns;  // that hold them
    bool has_table = false;
    bool is_referred_to = false;
  };

  /// `subject` is that of its table, if the column is a key.
  void add_ids(const IdColumn& found, const std::string& subject = {}) {
    Type& type = types_[found.type];
    if (std::ranges::count(type.columns, found.column) > 0) return;
    type.columns.push_back(found.column);
    type.is_referred_to |= subject.empty();
    type.names.push_back(found.type);
    if (!subject.empty() && !types_.contains(subject)) type.names.push_back(subject);
    if (type.has_table && subject.empty()) return;
    type.has_table = !subject.empty();
    const Names& values = found.column->values;
    if (type.ids.size() == 0) type.ids = values;
    for (Id k = 0; k < values.size() && type.columns.size() > 1; ++k) type.ids.add(values[k]);
  }

  void add_declared(TableRole& role) const {
    TableProfile& table = *role.table;
    for (const TableRole& other : roles_) {
      if (!other.has_key()) continue;
      for (const DeclaredKeys::Foreign& key : table.source.keys.foreign) {
        if (lower_case(key.table) != lower_case(other.table->title)) continue;
        const ProfiledColumn* column = table.find_or_join(key.columns);
        if (column == nullptr || column->filled == 0 || column->is_time_key) continue;
        if (!key.to.empty() && other.table->find(key.to) != other.key.column) {
          role.remark += fmt::format("{} refers to {} of {}, which is not its id here. ",
                                     column->title(), excerpt(key.to), other.table->title);
        } else if (column == role.key.column) {
          role.key.type = other.key.type;
        } else if (!refers_by(role, *column)) {
          role.references.push_back({column, other.key.type});
        }
      }
      // A key of two columns is known by their names.
      const std::string& name = other.key.column->name;
      if (&other == &role || name.find(',') == std::string::npos ||
          !table.source.keys.foreign.empty())
        continue;
      if (const ProfiledColumn* both = table.find_or_join(name);
          both != nullptr && both != role.key.column && !refers_by(role, *both))
        role.references.push_back({both, other.key.type});
    }
  }

  /// `user`, `buyer_user_id` and `user_to` all name the type "user". The longest name wins.
  std::string type_named(const ProfiledColumn& column, const TableRole& role) const {
    static const Line kEnds =
        split_list("a, b, from, to, source, target, src, dst, no, nr, num, number, code");
    Line words = column.words;
    if (words.size() > 1 && is_among(words.back(), kEnds)) words.pop_back();
    for (std::size_t first = 0; first < words.size(); ++first) {
      const std::string name = join(std::span(words).subspan(first), "_");
      const bool is_whole = first == 0 && words == column.words;
      for (const bool exact : {true, false}) {
        for (const auto& [key, type] : types_) {
          if (exact ? !is_among(name, type.names) : !column.says_id || !abbreviates(name, key))
            continue;
          // Beside a table's own key, its name is that of a second id or of an amount.
          if (role.has_key() && key == role.key.type &&
              (first == 0 || !(column.says_id || names_a_part(column))))
            continue;
          if (is_whole && exact && column.says_id) return key;
          const bool may_be =
              is_whole || column.says_id || names_a_part(column) || (first == 0 && type.has_table);
          if (may_be && column.among(type.ids).share >= (is_whole && !type.has_table ? 1e-9 : 0.5))
            return key;
        }
      }
    }
    // As `ShipVia` has every id of the shippers.
    for (const auto& [key, type] : types_) {
      const auto starts_it = [&, &whole = key](const std::string& word) {
        return word != whole && word.size() > 3 && abbreviates(word, whole);
      };
      if (key == role.key.type || std::ranges::none_of(column.words, starts_it)) continue;
      if (const Containment found = column.among(type.ids);
          found.share == 1 && found.coverage > 0.9)
        return key;
    }
    return "";
  }

  /// The types that have most of its values, the smallest first.
  Line types_holding(const ProfiledColumn& column, bool beyond_chance) const {
    Line found;
    for (const auto& [key, type] : types_) {
      const Containment containment = column.among(type.ids);
      if (containment.share >= (type.has_table ? config_.min_share : 0.5) &&
          (!beyond_chance || containment.is_beyond_chance()))
        found.push_back(key);
    }
    std::ranges::stable_sort(found, {},
                             [&](const std::string& key) { return types_.at(key).ids.size(); });
    return found;
  }

  /// Lists the columns that may be references, without their types.
  void choose_columns(TableRole& role) const {
    const TableProfile& table = *role.table;
    if (!table.source.keys.foreign.empty() && (role.has_key() || role.references.size() > 1))
      return;
    Array<Index> others;
    for (const ProfiledColumn& column : table.columns) {
      if (&column == role.key.column || column.in_key || !column.may_hold_ids() ||
          refers_by(role, column))
        continue;
      if (role.has_key() ? describes_a_node(column)
                         : column.place == table.relation && table.columns.size() > 2)
        continue;
      if (column.says_id && table.columns.size() > 2 && table.uniqueness(column) >= 1 &&
          (column.words.empty() || (roles_.size() == 1 && &column == &table.columns.front())))
        continue;
      // A customer's `orders` are a count.
      if (column.all_whole() && !column.says_id && is_plural(column.name) &&
          (role.has_key() || std::ranges::count(table.columns, true, &ProfiledColumn::says_id) > 1))
        continue;
      const bool is_part =
          (names_a_part(column) && !column.name.empty()) || !people_in(column, role).empty();
      if (column.says_id || is_part || !type_named(column, role).empty() ||
          !types_holding(column, true).empty()) {
        role.references.push_back({&column});
      } else if (!is_weight_or_time(column) && !names_an_amount(column.name) &&
                 !describes_a_node(column)) {
        others.push_back(column.place);
      }
    }
    if (!role.has_key()) complete_ends(role, std::move(others));
  }

  /// Rows without a key are links, whose ends may show by their places alone.
  void complete_ends(TableRole& role, Array<Index> others) const {
    const TableProfile& table = *role.table;
    const auto column_at = [&](Index place) {
      return &*std::ranges::find(table.columns, place, &ProfiledColumn::place);
    };
    // A `source` without a target is a column like the others.
    if (role.references.size() == 1 && role.references[0].type.empty() && others.size() > 1 &&
        is_an_end(*role.references[0].column) && !role.references[0].column->name.empty())
      role.references.clear();
    if (role.references.empty() && others.size() > 1) {
      const LinkEnds ends = find_link_ends(table.source, others);
      role.references = {{column_at(ends.source)}, {column_at(ends.target)}};
    }
    if (role.references.size() != 1) return;
    // Events need only one, so a further column must look like ids.
    const std::string parent = role.references[0].type.empty()
                                   ? type_named(*role.references[0].column, role)
                                   : role.references[0].type;
    const bool is_dated = event_time(table, false) != nullptr ||
                          std::ranges::any_of(roles_, [&](const TableRole& other) {
                            return other.has_key() && other.key.type == parent &&
                                   !names_a_thing(parent) &&
                                   event_time(*other.table, true) != nullptr;
                          });
    std::erase_if(others, [&](Index place) {
      const ProfiledColumn& column = *column_at(place);
      const bool is_called = column.name.empty() || is_named_in(column, table) ||
                             names_a_thing(column.name) || names_an_item(column.name);
      return is_dated && !is_called &&
             (column.all_numbers() || names_a_kind(column.name) || column.values.size() <= 30);
    });
    if (others.empty()) return;
    const Index known = role.references[0].column->place;
    Array<Index> all = others;
    all.insert(std::ranges::upper_bound(all, known), known);
    const LinkEnds ends = find_link_ends(table.source, all);
    role.references.push_back({column_at(ends.source == known   ? ends.target
                                         : ends.target == known ? ends.source
                                                                : others[0])});
  }

  void by_name_or_values(IdColumn& reference, const TableRole& role) {
    const ProfiledColumn& column = *reference.column;
    reference.type = type_named(column, role);
    if (!reference.type.empty()) {
      const Type& type = types_.at(reference.type);
      if (const double share = column.among(type.ids).share;
          type.has_table && share < config_.min_share) {
        reference.doubt = fmt::format("Only {:.0f}% of the values of {} are among the ids of {}.",
                                      100 * share, column.title(), reference.type);
      }
    } else if (column.name.empty() && types_.contains(new_type(column, role)) &&
               new_type(column, role) != "node") {
      reference.type = new_type(column, role);
    } else if (Line certain = types_holding(column, true); !certain.empty()) {
      // A copy of the table's own ids refers to nothing.
      if (role.has_key() && is_among(role.key.type, certain) &&
          role.table->copies(column, *role.key.column))
        std::erase(certain, role.key.type);
      if (!certain.empty()) reference.type = certain[0];
      if (certain.size() > 1)
        reference.doubt =
            fmt::format("The values of {} are ids of {} too.", column.title(), certain[1]);
    }
  }

  /// An assignee or a sales rep is in a table of people, if one has the values. Else "".
  std::string people_in(const ProfiledColumn& column, const TableRole& role) const {
    static const Line kPeople = split_list("user, person, member, employee, staff, worker");
    if (!names_a_job(column, *role.table)) return "";
    for (const std::string& type : types_holding(column, false)) {
      if (types_.at(type).has_table && is_among(type.substr(type.rfind('_') + 1), kPeople))
        return type;
    }
    return "";
  }

  void as_person(IdColumn& reference, const TableRole& role) {
    const std::string type = people_in(*reference.column, role);
    if (!type.empty()) take_for(type, reference);
  }

  static void take_for(const std::string& type, IdColumn& reference) {
    reference.type = type;
    reference.doubt = fmt::format("{} is taken to hold ids of {}, which has its values.",
                                  reference.column->title(), type);
  }

  /// A column of ids that matches no table, and a table that no column refers to, belong together.
  void by_elimination(IdColumn& reference, const TableRole& role) {
    const ProfiledColumn& column = *reference.column;
    if ((!column.says_id && !column.name.empty()) || names_a_kind(column.name) ||
        is_second_name(column, role))
      return;
    double most = config_.min_coverage;
    for (const TableRole& other : roles_) {
      if (!other.has_key() || other.key.type == role.key.type) continue;
      const Type& type = types_.at(other.key.type);
      const bool is_free =
          !type.is_referred_to &&
          std::ranges::none_of(other.references, [](auto& each) { return each.column->says_id; });
      const Containment containment = is_free ? column.among(type.ids) : Containment();
      if (containment.share < 0.95 || containment.coverage < most) continue;
      most = containment.coverage;
      reference.type = other.key.type;
      reference.doubt = fmt::format(
          "{} is guessed to hold ids of {}, which has its values, and which nothing else refers "
          "to.",
          column.title(), reference.type);
    }
  }

  /// As a ref or a uuid beside the key is.
  static bool is_second_name(const ProfiledColumn& column, const TableRole& role) {
    if (!role.has_key() || !seldom_repeats(column)) return false;
    return column.words.empty() || column.stem() == role.key.type || !column.says_id ||
           role.table->copies(column, *role.key.column);
  }

  void as_new_type(IdColumn& reference, const TableRole& role) {
    const ProfiledColumn& column = *reference.column;
    if (names_a_part(column)) return;
    by_name_or_values(reference, role);
    if (!reference.type.empty()) return;
    const auto has_table = [&](const IdColumn& other) {
      return !other.type.empty() && types_.at(other.type).has_table;
    };
    if (column.has_few_values() && std::ranges::count_if(role.references, has_table) > 1) return;
    // A status is a category, and ids that no two rows share would link nothing.
    const bool has_two_more = role.has_key() || role.references.size() > 2;
    if (has_two_more &&
        (names_a_kind(column.name) || is_second_name(column, role) || !column.says_id))
      return;
    const auto has_it = [&](const TableRole& other) {
      return &other != &role && other.table->find(column.name) != nullptr;
    };
    if (role.has_key() && seldom_repeats(column) && std::ranges::none_of(roles_, has_it)) return;
    reference.type = new_type(column, role);
    const Line possible = types_holding(column, false);
    if (!possible.empty() && !types_.contains(reference.type) &&
        !is_named_in(column, *role.table)) {
      reference.doubt =
          fmt::format("{} gets a type of its own, though its values are also ids of {}.",
                      column.title(), possible[0]);
    }
  }

  /// Whether another column is the other end of its links. A customer's `source` and a `target` of
  /// 0 and 1 are no such pair.
  static bool has_partner(const ProfiledColumn& column, const TableRole& role) {
    return std::ranges::any_of(role.references, [&](const IdColumn& each) {
      const ProfiledColumn& other = *each.column;
      const bool are_named = name_two_ends(column.name, other.name) ||
                             name_two_ends(other.name, column.name) ||
                             (&other != &column && is_an_end(column) && is_an_end(other));
      return are_named && (std::min(column.values.size(), other.values.size()) > 2 ||
                           column.says_id || column.among(other.values).share > 0);
    });
  }

  void as_part(IdColumn& reference, const TableRole& role) {
    const ProfiledColumn& column = *reference.column;
    if (!names_a_part(column)) return;
    by_name_or_values(reference, role);
    if (!reference.type.empty()) return;
    Line possible = types_holding(column, false);
    std::ranges::stable_partition(
        possible, [&](const std::string& type) { return types_.at(type).has_table; });
    // A table's own ids often count its rows, and so hold every small number. Two parts such as
    // `payer` and `payee` are played by others.
    const bool is_paired = has_partner(column, role);
    if (role.has_key() && is_paired) std::erase(possible, role.key.type);
    // Alone, a `source` or an `owner` is an attribute, unless a type has its values.
    const auto is_typed = [](const IdColumn& other) { return !other.type.empty(); };
    if (!is_paired && !column.says_id && !column.name.empty() &&
        (role.has_key() || std::ranges::count_if(role.references, is_typed) > 1)) {
      std::erase_if(possible, [&](const std::string& type) {
        return is_an_end(column) &&
               column.among(types_.at(type).ids).coverage < config_.min_coverage;
      });
      if (possible.empty()) return;
    }
    if (!possible.empty() && (new_type(column, role) == "node" || !column.name.empty()))
      return take_for(type_playing(column, role, possible), reference);
    const auto other = std::ranges::find_if(role.references, [&](const IdColumn& each) {
      return !each.type.empty() && names_a_part(*each.column) && !types_.at(each.type).has_table &&
             !column.name.empty();
    });
    reference.type = other != role.references.end() ? other->type : new_type(column, role);
  }

  /// A name for the ids of a column that no other type claims.
  static std::string new_type(const ProfiledColumn& column, const TableRole& role) {
    const Line& words = role.table->words;
    if (column.name.empty() && words.size() == 2 && column.place < 2) return words[column.place];
    if (is_an_end(column) || column.words.empty()) return "node";
    if (starts_with_end_word(column)) return join(std::span(column.words).subspan(1), "_");
    return column.words.size() == 1 && has_partner(column, role) ? "node" : column.stem();
  }

  /// Of the types that have the values of a part, one that the table's other ids or its file name.
  static std::string type_playing(const ProfiledColumn& column, const TableRole& role,
                                  const Line& possible) {
    // An order's parent is an order, but its buyer is not.
    static const Line kOutsiders = split_list(
        "buyer, seller, sender, receiver, recipient, payer, payee, owner, creator, reviewer, "
        "winner, loser");
    const bool outsider = role.has_key() && is_among(column.stem(), kOutsiders);
    const std::string& beside = role.has_key() ? role.key.type : role.references[0].type;
    if (!outsider && is_among(beside, possible)) return beside;
    Line others = possible;
    std::erase(others, role.key.type);
    const auto named = std::ranges::find_first_of(others, role.table->words);
    if (named != others.end()) return *named;
    return others.empty() ? possible[0] : others[0];
  }

  /// The ids of labels.csv have no type by their names, but a column that refers to them may.
  void name_unnamed_type() {
    if (!types_.contains("node") || !types_.at("node").has_table) return;
    const auto& columns = types_.at("node").columns;
    const auto named = std::ranges::find_if(columns, [&](const ProfiledColumn* column) {
      return !column->words.empty() && !names_a_part(*column) &&
             !means(column->name, Meaning::node) && !types_.contains(column->stem());
    });
    if (named == columns.end()) return;
    for (TableRole& role : roles_) {
      if (role.key.type == "node") role.key.type = (*named)->stem();
      for (IdColumn& reference : role.references) {
        if (reference.type == "node") reference.type = (*named)->stem();
      }
    }
  }

  static void put_sources_first(std::vector<IdColumn>& ends) {
    std::ranges::stable_sort(ends, {}, [](const IdColumn& end) { return end.column->place; });
    for (auto first = ends.begin(); first != ends.end(); ++first) {
      for (auto second = first + 1; second != ends.end(); ++second) {
        if (names_target_first(first->column->name, second->column->name))
          std::iter_swap(first, second);
      }
    }
  }

  std::span<TableRole> roles_;
  std::map<std::string, Type> types_;
  ReferenceConfig config_;
};

}  // namespace

void find_references(std::span<TableRole> roles) { ReferenceFinder(roles).find(); }

}  // namespace graphkeel
