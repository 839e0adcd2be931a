#include "formats/tree/tree.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/list_cells.hpp"

namespace graphkeel {
namespace {

/// Receives nlohmann's events. Its own tree would sort the keys and round long numbers.
class TreeBuilder {
 public:
  explicit TreeBuilder(const std::string& name) : name_(name) {}

  bool null() { return add(Tree::Kind::null, ""); }
  bool boolean(bool value) { return add(Tree::Kind::plain, value ? "True" : "False"); }
  bool number_integer(std::int64_t value) { return add(Tree::Kind::plain, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) {
    return add(Tree::Kind::plain, std::to_string(value));
  }
  bool number_float(double /*value*/, const std::string& text) {
    return add(Tree::Kind::plain, text.ends_with(".0") ? text.substr(0, text.size() - 2) : text);
  }
  bool string(std::string& text) { return add(Tree::Kind::text, std::move(text)); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(std::string& text) {
    key_ = std::move(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Tree::Kind::record); }
  bool start_array(std::size_t /*size*/) { return open(Tree::Kind::list); }
  bool end_object() { return end_array(); }
  bool end_array() {
    Tree ended = std::move(open_.back());
    open_.pop_back();
    open_.back().items.push_back(std::move(ended));
    return true;
  }
  bool parse_error(std::size_t position, const std::string& token,
                   const std::exception& /*error*/) {
    error_at = position;
    error_token = token.substr(token.size() - std::min<std::size_t>(token.size(), 20));
    return false;
  }

  std::vector<Tree> values() && { return std::move(open_[0].items); }

  std::size_t error_at = 0;
  std::string error_token;

 private:
  bool add(Tree::Kind kind, std::string value) {
    open_.back().items.push_back({kind, std::exchange(key_, {}), std::move(value)});
    return true;
  }
  bool open(Tree::Kind kind) {
    if (std::ssize(open_) > kMaxNesting)
      fail("{} nests deeper than the limit of {} levels.", name_, kMaxNesting);
    open_.push_back({kind, std::exchange(key_, {})});
    return true;
  }

  const std::string& name_;
  std::vector<Tree> open_ = {{Tree::Kind::list}};
  std::string key_;
};

/// Python's json module writes NaN and Infinity, which JSON lacks. They are missing values.
std::string with_nan_as_null(std::string_view text) {
  constexpr std::string_view kWords[] = {"NaN", "Infinity", "-Infinity"};
  std::string mended;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto is_next = [&](std::string_view word) {
      return word[0] == text[at] && text.compare(at, word.size(), word) == 0;
    };
    const auto* word = in_string ? std::end(kWords) : std::ranges::find_if(kWords, is_next);
    if (word != std::end(kWords)) {
      mended += "null";
      at += word->size() - 1;
      continue;
    }
    mended += text[at];
    if (text[at] == '"') in_string = !in_string;
    if (text[at] == '\\' && at + 1 < text.size()) mended += text[++at];
  }
  return mended;
}

}  // namespace

const Tree* Tree::find(std::string_view wanted) const {
  const auto found = std::ranges::find(items, wanted, &Tree::key);
  return found == items.end() || !is_record() ? nullptr : &*found;
}

std::string Tree::cell() const {
  if (!is_list() && !is_record()) return value;
  Line parts;
  for (const Tree& item : items) {
    parts.push_back(item.kind == Kind::text   ? quoted_item(item.value)
                    : item.kind == Kind::null ? "nan"
                                              : item.cell());
  }
  return "[" + join(parts) + "]";
}

void set_from_tree(RecordTable& table, const std::string& key, const Tree& value) {
  if (std::ssize(key) > kMaxNameBytes) table.refuse_long_key(key);
  if (value.is_record()) {
    for (const Tree& inner : value.items) set_from_tree(table, key + "." + inner.key, inner);
    return;
  }
  const Index column = table.column(key);
  if (value.kind != Tree::Kind::null)
    table.set(column, value.cell(), value.kind == Tree::Kind::text);
}

std::vector<Tree> parse_json(const Bytes& text, const std::string& name) {
  require_memory(kTreeBytesPerByte * static_cast<double>(text.size()), name);
  const std::string mended = with_nan_as_null(text);
  const std::string_view all = mended;
  constexpr std::string_view kBlanks = " \t\r\n";
  const auto line_end = [&](std::size_t at) {
    return std::min(all.find_first_of("\r\n", at), all.size());
  };
  const bool by_lines =
      nlohmann::json::accept(all.substr(0, line_end(all.find_first_not_of(kBlanks))));

  TreeBuilder builder(name);
  for (std::size_t at = 0; (at = all.find_first_not_of(kBlanks, at)) < all.size();) {
    const std::size_t end = by_lines ? line_end(at) : all.size();
    if (!nlohmann::json::sax_parse(all.substr(at, end - at), &builder)) {
      fail("{}, line {}: this is not valid JSON, near {}.", name,
           1 + std::ranges::count(all.substr(0, std::min(at + builder.error_at, end) - 1), '\n'),
           excerpt(builder.error_token));
    }
    at = end;
  }
  return std::move(builder).values();
}

}  // namespace graphkeel
