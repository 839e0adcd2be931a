#include "forecast/features/label_rule.hpp"

#include <algorithm>
#include <filesystem>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "ingest/graph/outcome_columns.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {
namespace {

std::string without_blanks_around(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(' ') + 1 - first));
}

/// Removes the first `mark` and what follows it, and returns the latter.
std::string cut_after(std::string& text, std::string_view mark) {
  const std::size_t at = lower_case(text).find(mark);
  if (at == std::string::npos) return "";
  std::string rest = without_blanks_around(text.substr(at + mark.size()));
  text = without_blanks_around(text.substr(0, at));
  return rest;
}

[[noreturn]] void refuse_name(std::string_view kind, const std::string& typed,
                              const Line& choices) {
  fail<UsageError>("--predict names the {} {}, but there is none.{} {}", kind, excerpt(typed),
                   suggestion(typed, Array<std::string_view>(choices.begin(), choices.end())),
                   choices.empty() ? "There are none to choose from."
                                   : "Choose from: " + excerpts(choices, 20) + ".");
}

Id attribute_called(const DataTable& table, const std::string& name) {
  Id found = kNone;
  for (Id j = 0; j < table.columns.count(); ++j) {
    if (table.own_name(j) == name) return j;
    if (lower_case(table.own_name(j)) == lower_case(name)) found = j;
  }
  return found;
}

Line own_names_of(const DataTable& table, bool numeric) {
  Line names;
  for (Id j = 0; j < table.columns.count(); ++j) {
    if (table.columns.is_numeric(j) == numeric && !table.own_name(j).empty())
      names.emplace_back(table.own_name(j));
  }
  return names;
}

/// The type that a user's word stands for: a type in the singular or plural, the one file of links,
/// or a category that only one column has. The last also sets `filter`.
std::string type_called(const Database& database, const std::string& typed, std::string& filter) {
  Line types;
  std::vector<std::pair<std::string, std::string>> categories;
  for (const DataTable& table : database.tables()) {
    if (table.times.empty()) continue;
    if (table.type == typed) return typed;
    if (!is_among(table.type, types)) types.push_back(table.type);
    for (const std::string& name : own_names_of(table, false)) {
      if (name.ends_with(kCategoryMark + typed)) categories.emplace_back(table.type, name);
    }
  }
  const auto is_typed = [&](const std::string& name) {
    return !typed.empty() && words_of_name(name) == words_of_name(typed);
  };
  if (std::ranges::count_if(types, is_typed) == 1) return *std::ranges::find_if(types, is_typed);
  if (categories.size() == 1 && filter.empty()) {
    filter = categories[0].second;
    return categories[0].first;
  }
  const std::string file =
      std::filesystem::path(reading_from_json(database.graph().reading).inputs.at(0).name)
          .filename();
  if (types.size() == 1 &&
      (is_typed("link") || is_typed("event") || is_typed(file.substr(0, file.find('.')))))
    return types[0];
  refuse_name("type of events", typed, types);
}

/// The rows' values of `column`, or 1 without one, and NaN where `filter` does not hold.
Array<float> counted_values(const DataTable& table, const std::string& column, std::string filter) {
  if (column.empty() && filter.empty()) return {};
  const Id summed = column.empty() ? kNone : attribute_called(table, column);
  if (!column.empty() && (summed == kNone || !table.columns.is_numeric(summed)))
    refuse_name("column of numbers", column, own_names_of(table, true));
  const std::string wanted = cut_after(filter, "=");
  Id filtered = filter.empty() ? kNone : attribute_called(table, filter + kCategoryMark + wanted);
  std::optional<double> number = 1;
  if (filtered == kNone && !filter.empty()) {
    filtered = attribute_called(table, filter);
    number = flag_value(wanted) ? double{*flag_value(wanted) ? 1.0 : 0.0} : plain_number(wanted);
    if (filtered == kNone || !number)
      refuse_name("category", filter + kCategoryMark + wanted, own_names_of(table, false));
  }
  Array<float> values(table.rows, NAN);
  for (Id row = 0; row < table.rows; ++row) {
    if (filtered != kNone && table.columns.value_of({row, filtered}) != static_cast<float>(*number))
      continue;
    values[row] = summed == kNone ? 1 : table.columns.value_of({row, summed}).value_or(NAN);
  }
  return values;
}

/// The ways from the table to the labels' nodes that count. Of several, the first does, unless one
/// is named or the links have no direction.
std::vector<KeyPath> counted_paths(const Database& database, const DataTable& table,
                                   const std::string& role, std::string& title) {
  std::vector<KeyPath> paths;
  Line roles;
  for (const auto& [path, target] : database.paths_from(table)) {
    if (target != &database.subject()) continue;
    paths.push_back(path);
    roles.push_back(path.back());
  }
  if (paths.empty())
    fail<UsageError>("No reference leads from {} to {}, so --predict cannot count them for it.",
                     excerpt(table.type), excerpt(database.subject().type));
  if (role.empty() && table.undirected) return paths;
  const auto named = role.empty() ? roles.begin() : std::ranges::find(roles, role);
  if (named == roles.end()) refuse_name("reference", role, roles);
  if (paths.size() > 1) title = " as " + *named;
  return {paths[named - roles.begin()]};
}

}  // namespace

LabelRule::LabelRule(Timelines& timelines) {
  static const Line kVerbs = split_list("no, any, count, sum, mean");
  const Database& database = timelines.database();
  std::string verb = without_blanks_around(database.labels().rule);
  std::string filter = cut_after(verb, " where ");
  std::string role = cut_after(verb, " as ");
  std::string typed = cut_after(verb, " ");
  std::string column = cut_after(typed, ".");
  verb = lower_case(verb);
  verb_ = static_cast<Verb>(std::ranges::find(kVerbs, verb) - kVerbs.begin());
  const bool of_column = verb_ == Verb::sum || verb_ == Verb::mean;
  if (!is_among(verb, kVerbs) || typed.empty() || of_column == column.empty())
    fail<UsageError>(
        "--predict is `no TYPE`, `any TYPE`, `count TYPE`, `sum TYPE.COLUMN` or `mean "
        "TYPE.COLUMN`, and not '{}'.",
        database.labels().rule);
  if (database.labels().numbers && !gives_numbers())
    fail<UsageError>("--predict `{}` gives two classes, so it takes no --label-kind number.", verb);
  const std::string type = type_called(database, typed, filter);
  std::string played;
  for (const DataTable& table : database.tables()) {
    if (table.type != type || table.times.empty()) continue;
    const Array<float> values = counted_values(table, column, filter);
    for (KeyPath& path :
         counted_paths(database, table, role.empty() ? database.role() : role, played)) {
      const Stream stream{table.name, std::move(path)};
      parts_.push_back({stream, &timelines.of(stream), values});
    }
  }
  title_ = fmt::format(
      "{} {}{}{}{}", verb, type == Schema().relations[0].name && filter.empty() ? typed : type,
      of_column ? kColumnMark + column : "", played, filter.empty() ? "" : " where " + filter);
}

std::vector<Stream> LabelRule::streams() const {
  std::vector<Stream> all;
  for (const Part& part : parts_) all.push_back(part.stream);
  return all;
}

float LabelRule::label(Id node, double from, double to) const {
  double count = 0;
  double sum = 0;
  for (const Part& part : parts_) {
    const std::span<const Id> rows = part.events->between(node, from, to);
    if (part.values.empty()) count += static_cast<double>(rows.size());
    for (std::size_t k = 0; k < rows.size() && !part.values.empty(); ++k) {
      if (std::isnan(part.values[rows[k]])) continue;
      ++count;
      sum += part.values[rows[k]];
    }
  }
  const double by_verb[] = {count == 0 ? 1.0 : 0.0, count > 0 ? 1.0 : 0.0, count, sum,
                            count > 0 ? sum / count : NAN};
  return static_cast<float>(by_verb[static_cast<int>(verb_)]);
}

}  // namespace graphkeel
