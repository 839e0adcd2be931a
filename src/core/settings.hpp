#pragma once

#include <string>

#include "core/types.hpp"
#include "graphkeel/options.hpp"

namespace graphkeel {

/// Options checked against their declarations, with the defaults filled in.
class Settings {
 public:
  Settings() = default;
  /// Throws UsageError for an unknown name, a wrong type or a value out of range.
  Settings(const Options& options, const OptionSpecs& specs);

  bool flag(const std::string& name) const { return std::get<bool>(values_.at(name)); }
  Index integer(const std::string& name) const { return std::get<Index>(values_.at(name)); }
  /// For an option whose 0 leaves the choice to the method.
  Index integer_or(const std::string& name, Index chosen) const {
    return integer(name) > 0 ? integer(name) : chosen;
  }
  double number(const std::string& name) const { return std::get<double>(values_.at(name)); }
  float real(const std::string& name) const { return static_cast<float>(number(name)); }
  const std::string& text(const std::string& name) const {
    return std::get<std::string>(values_.at(name));
  }
  const Options& values() const { return values_; }

 private:
  Options values_;
};

/// Moves the options that `specs` declares out of `options`.
Options take_options(Options& options, const OptionSpecs& specs);

/// `value` as the type that `spec` declares, checked against its range and choices.
OptionValue checked(const OptionValue& value, const OptionSpec& spec);

std::string to_text(const OptionValue& value);

}  // namespace graphkeel
