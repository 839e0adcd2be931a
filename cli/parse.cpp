#include "parse.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <sstream>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace graphkeel::cli {
namespace {

constexpr std::size_t kFlagColumns = 30;
constexpr std::size_t kHelpColumns = 68;

std::string overview(const std::vector<Command>& commands) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(commands.size());
  for (const Command& command : commands) rows.push_back({"  " + command.name, command.summary});
  return fmt::format(
      "graphkeel turns a graph with noisy links, attributes and a few labels into embeddings and "
      "answers.\n\n"
      "Usage: graphkeel COMMAND ...\n\n{}\n"
      "Examples:\n"
      "  graphkeel dataset planted -o data\n"
      "  graphkeel fit data/edges.csv --attributes data/features.csv --labels data/labels.csv "
      "-o out\n"
      "  graphkeel predict links out --top 20\n\n"
      "`graphkeel COMMAND --help` lists a command's options; `graphkeel --version` the version.",
      aligned(rows));
}

std::string wrapped(const std::string& text) {
  std::istringstream words(text);
  std::string lines;
  std::size_t width = 0;
  for (std::string word; words >> word;) {
    if (width > 0 && width + word.size() >= kHelpColumns) width = 0;
    if (!lines.empty()) lines += width == 0 ? '\n' : ' ';
    lines += word;
    width += word.size() + 1;
  }
  return lines;
}

std::string placeholder(const OptionSpec& spec) {
  static const std::map<std::string, std::string> special = {
      {"attributes", "FILE"}, {"candidates", "FILE"}, {"dim", "N,..."},
      {"from", "DIR"},        {"labels", "FILE"},     {"new-attributes", "FILE"},
      {"new-links", "FILE"},  {"node", "ID"},         {"nodes", "FILE"},
      {"output", "PATH"},     {"pairs", "FILE"},      {"source", "DIR"},
      {"split", "FILE"},      {"test-links", "FILE"}, {"write-schema", "FILE"},
      {"val-links", "FILE"}};
  if (std::holds_alternative<Index>(spec.fallback)) return "N";
  if (std::holds_alternative<double>(spec.fallback)) return "R";
  if (!spec.choices.empty()) return "NAME";
  const auto found = special.find(spec.name);
  return found == special.end() ? "TEXT" : found->second;
}

std::string flag_help(const OptionSpec& spec) {
  std::string help = spec.help;
  if (!help.ends_with('.')) help += '.';
  if (!spec.choices.empty()) help += fmt::format(" One of: {}.", join(spec.choices));
  // Empty text, 0 and false stand for "not given", which the help explains.
  const std::string fallback = to_text(spec.fallback);
  if (!fallback.empty() && fallback != "0" && fallback != "false") {
    help += fmt::format(" Default: {}.", fallback);
  }
  return wrapped(help);
}

/// The flags of one command, which fill `typed` as they are parsed.
class Flags {
 public:
  Flags(CLI::App& app, Options& typed) : app_(app), typed_(typed) {}

  void add(const FlagGroup& group) {
    for (const OptionSpec& spec : group.specs) {
      const std::string flag = "--" + spec.name;
      if (std::ranges::count(names_, flag) > 0) continue;  // methods share options
      if (const bool* on = std::get_if<bool>(&spec.fallback)) {
        add_switch(flag, spec.name, true, flag_help(spec))->group(group.title);
        if (!*on) continue;
        add_switch("--no-" + spec.name, spec.name, false, "The opposite.")->group(group.title);
      } else {
        add_value(flag, spec)->group(group.title);
      }
    }
  }

  std::string suggest(const std::string& word) const {
    const std::vector<std::string_view> names(names_.begin(), names_.end());
    return suggestion(word.substr(0, word.find('=')), names);
  }

 private:
  CLI::Option* add_switch(const std::string& flag, const std::string& name, bool value,
                          const std::string& help) {
    names_.push_back(flag);
    return app_
        .add_flag_callback(
            flag, [this, name, value] { typed_[name] = value; }, help)
        ->disable_flag_override();
  }

  CLI::Option* add_value(const std::string& flag, const OptionSpec& spec) {
    names_.push_back(flag);
    const auto keep = [this, name = spec.name](const std::string& text) { typed_[name] = text; };
    return app_
        .add_option_function<std::string>(spec.name == "output" ? "-o," + flag : flag, keep,
                                          flag_help(spec))
        ->type_name(placeholder(spec));
  }

  CLI::App& app_;
  Options& typed_;
  std::vector<std::string> names_;
};

/// A command with some of its flags, which fill `parsed`.
class Parser {
 public:
  Parser(const Command& command, const std::vector<FlagGroup>& groups, Parsed& parsed)
      : app(command.summary + "\n", "graphkeel " + command.name), flags(app, parsed.typed) {
    app.allow_extras();
    app.get_formatter()->column_width(kFlagColumns);
    app.get_formatter()->label("Positionals", "Argument");
    app.footer("Examples:\n  graphkeel " + join(command.examples, "\n  graphkeel "));
    const bool shortens = command.short_help != nullptr;
    app.set_help_flag("-h,--help", shortens ? "Print this help; with --method, its options too."
                                            : "Print this help.");
    if (shortens) app.set_help_all_flag("--help-all", "List every option.");
    operand = app.add_option(command.operand, parsed.operand, wrapped(command.operand_help))
                  ->type_name("");
    flags.add({"Options", {{"quiet", false, "Show no progress and no notes, but only warnings"}}});
    for (const FlagGroup& group : groups) flags.add(group);
  }

  CLI::App app;
  Flags flags;
  const CLI::Option* operand;
};

Parsed parse_command(std::vector<std::string> words, const Command& command) {
  Parsed parsed;
  Parser parser(command, command.groups, parsed);
  auto& [app, flags, operand] = parser;

  const std::string see_help = fmt::format("See `graphkeel {} --help`.", command.name);
  std::ranges::reverse(words);  // as CLI11 wants them
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    if (command.short_help == nullptr) return {.reply = app.help()};
    return {
        .reply =
            Parser(command, command.short_help(command.groups, parsed.typed), parsed).app.help()};
  } catch (const CLI::CallForAllHelp&) {
    return {.reply = app.help()};
  } catch (const CLI::ParseError& error) {
    fail<UsageError>("{}. {}", error.what(), see_help);
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (extra.starts_with('-')) {
      fail<UsageError>("`{}` has no option '{}'.{} {}", command.name, extra, flags.suggest(extra),
                       see_help);
    }
    parsed.more_operands.push_back(extra);
    if (command.takes_several) continue;
    fail<UsageError>("`{}` takes one {}, but got '{}' and '{}'. {}", command.name, command.operand,
                     parsed.operand, extra, see_help);
  }
  if (operand->count() == 0) {
    fail<UsageError>("`{}` needs {}, as in `graphkeel {}`. {}", command.name, command.operand,
                     command.examples.front(), see_help);
  }
  parsed.command = &command;
  return parsed;
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

}  // namespace

Parsed parse(std::vector<std::string> words, const std::vector<Command>& commands) {
  if (words.empty()) fail<UsageError>("Name a command.\n\n{}", overview(commands));
  if (words[0] == "--version") return {.reply = "graphkeel " + version()};
  if (words[0] == "help" || asks_for_help(words[0])) {
    std::ranges::rotate(words, words.begin() + 1);
    words.back() = "--help";
    if (words.size() == 1) return {.reply = overview(commands)};
  }

  const std::string two_words = words[0] + " " + (words.size() > 1 ? words[1] : "");
  std::vector<std::string_view> names;
  std::vector<std::string> second_words;
  for (const Command& command : commands) {
    if (command.name == words[0]) return parse_command({words.begin() + 1, words.end()}, command);
    if (command.name == two_words && words.size() > 1) {
      return parse_command({words.begin() + 2, words.end()}, command);
    }
    names.emplace_back(command.name);
    if (command.name.starts_with(words[0] + " ")) {
      second_words.push_back(command.name.substr(words[0].size() + 1));
    }
  }
  if (second_words.empty()) {
    fail<UsageError>("There is no command '{}'.{} See `graphkeel --help`.", words[0],
                     suggestion(words[0], names));
  }
  if (std::ranges::any_of(words, asks_for_help)) return {.reply = overview(commands)};
  fail<UsageError>("After `{}` comes one of: {}.", words[0], join(second_words));
}

}  // namespace graphkeel::cli
