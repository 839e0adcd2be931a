// What a command declares, and what it is given when it runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "graphkeel/graphkeel.hpp"
#include "progress.hpp"

namespace graphkeel::cli {

/// One run of a command.
struct Call {
  std::string operand;
  std::vector<std::string> more_operands;
  Options typed;  ///< only the flags that were typed, as text
  Monitor monitor;
  ProgressDisplay* display = nullptr;

  /// The typed flags that `specs` declares.
  Options options(const OptionSpecs& specs) const;
  /// The same, checked and with their defaults.
  Settings settings(const OptionSpecs& specs) const { return {options(specs), specs}; }
  std::optional<std::string> text(const std::string& flag) const;
  std::optional<Source> file(const std::string& flag) const;
  int threads() const;

  /// The model that the operand names.
  Model model() const;

  /// To standard output.
  void print(const std::string& text) const;
  /// To the file that --output names, or as CSV to standard output.
  void write(const Table& table) const;
};

struct FlagGroup {
  std::string title;
  OptionSpecs specs;
};

struct Command {
  std::string name;  ///< one word or two
  std::string summary;
  std::string operand;
  std::string operand_help;
  std::vector<FlagGroup> groups;
  std::vector<std::string> examples;
  void (*run)(const Call&);
  bool takes_several = false;  ///< operands
  /// Of a command with many flags: those that --help shows, given what else was typed.
  std::vector<FlagGroup> (*short_help)(const std::vector<FlagGroup>&, const Options&) = nullptr;
};

OptionSpec threads_flag();
/// --output with the given help.
OptionSpec output_flag(std::string help);

std::vector<Command> graph_commands();
std::vector<Command> model_commands();

}  // namespace graphkeel::cli
