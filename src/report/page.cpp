#include "report/page.hpp"

#include <map>
#include <nlohmann/json.hpp>

namespace graphkeel {
namespace {

std::string_view page_file(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files = {
#include "report_assets.inc"
  };
  return files.at(name);
}

}  // namespace

void to_json(nlohmann::json& json, const Mark& mark) {
  json = {{"colour", mark.colour}, {"shape", mark.shape}};
}

std::string script_json(const nlohmann::json& value) {
  std::string escaped;
  for (char letter : value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
    // Only "<" can end the element or open a comment in it, and JSON has it only within strings.
    if (letter == '<') {
      escaped += "\\u003c";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string assemble_page(std::string_view body, const Array<std::string_view>& scripts,
                          std::string_view data) {
  std::string script;
  for (std::string_view name : scripts) script += page_file(name);
  const std::map<std::string_view, std::string_view> parts = {{"style", page_file("style.css")},
                                                              {"body", page_file(body)},
                                                              {"data", data},
                                                              {"script", script}};

  // One pass over the template, so that a {{name}} in the data is left as it is.
  std::string page;
  std::string_view rest = page_file("page.html");
  for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const std::size_t close = rest.find("}}", open);
    page += rest.substr(0, open);
    page += parts.at(rest.substr(open + 2, close - open - 2));
    rest.remove_prefix(close + 2);
  }
  page += rest;
  return page;
}

nlohmann::json chart_marks() {
  // The shape changes at every step too, since a chart has room to show it.
  nlohmann::json marks;
  for (Index n = 0; n < kMarkCount; ++n) {
    marks.push_back(
        Mark{kMarkColours[n % kMarkColours.size()], kMarkShapes[n % kMarkShapes.size()]});
  }
  return marks;
}

}  // namespace graphkeel
