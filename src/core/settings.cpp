#include "core/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

std::string flag_name(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

template <class Number>
Number parse_option(const std::string& text, const OptionSpec& spec, const char* expected) {
  Number number{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto value = static_cast<double>(number);
  if (problem != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    fail<UsageError>("--{} takes {}, not '{}'.", spec.name, expected, text);
  }
  if (value < spec.min) {
    fail<UsageError>("--{} must be at least {}, not {}.", spec.name, spec.min, text);
  }
  if (value > spec.max) {
    fail<UsageError>("--{} must be at most {}, not {}.", spec.name, spec.max, text);
  }
  return number;
}

}  // namespace

std::string version() { return GRAPHKEEL_VERSION; }

std::string to_text(const OptionValue& value) {
  return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}

OptionValue checked(const OptionValue& value, const OptionSpec& spec) {
  std::string text = to_text(value);
  if (std::holds_alternative<Index>(spec.fallback)) {
    return parse_option<Index>(text, spec, "a whole number");
  }
  if (std::holds_alternative<double>(spec.fallback)) {
    return parse_option<double>(text, spec, "a number");
  }
  if (std::holds_alternative<bool>(spec.fallback)) {
    if (text == "true" || text == "1") return true;
    if (text == "false" || text == "0") return false;
    fail<UsageError>("--{} is true or false, not '{}'.", spec.name, text);
  }
  if (!spec.choices.empty() && std::ranges::count(spec.choices, text) == 0) {
    fail<UsageError>("--{} cannot be '{}'. Choose from: {}.", spec.name, text, join(spec.choices));
  }
  return text;
}

Settings::Settings(const Options& options, const OptionSpecs& specs) {
  std::vector<std::string_view> names;
  for (const OptionSpec& spec : specs) {
    values_[spec.name] = spec.fallback;
    names.push_back(spec.name);
  }
  for (const auto& [typed, value] : options) {
    const std::string name = flag_name(typed);
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) {
      fail<UsageError>("There is no option '{}' here.{}", typed, suggestion(name, names));
    }
    values_[name] = checked(value, *spec);
  }
}

Options take_options(Options& options, const OptionSpecs& specs) {
  Options taken;
  std::erase_if(options, [&](const auto& option) {
    const std::string name = flag_name(option.first);
    const bool declared = std::ranges::count(specs, name, &OptionSpec::name) > 0;
    if (declared) taken[name] = option.second;
    return declared;
  });
  return taken;
}

}  // namespace graphkeel
