// Puts a page together from the files of page/, which the build embeds.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "report/marks.hpp"

namespace graphkeel {

void to_json(nlohmann::json& json, const Mark& mark);

/// JSON that can stand inside a script element, whatever its strings hold.
std::string script_json(const nlohmann::json& value);

/// `body` and `scripts` name files of page/. The scripts find `data`, from `script_json`, as
/// `data`.
std::string assemble_page(std::string_view body, const Array<std::string_view>& scripts,
                          std::string_view data);

/// Every mark, for the series of charts.
nlohmann::json chart_marks();

}  // namespace graphkeel
