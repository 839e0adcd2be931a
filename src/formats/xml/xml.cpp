#include "formats/xml/xml.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "formats/file/limits.hpp"

namespace graphkeel {

pugi::xml_document parse_xml(const Bytes& text, const std::string& name, bool trim) {
  require_memory(6.0 * static_cast<double>(text.size()), name);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(
      text.data(), text.size(),
      pugi::parse_default | (trim ? pugi::parse_trim_pcdata : pugi::parse_ws_pcdata_single),
      pugi::encoding_utf8);
  if (!parsed) {
    const std::string_view before = std::string_view(text).substr(0, parsed.offset);
    fail("{}, line {}: this is not well-formed XML. {}.", name,
         1 + std::ranges::count(before, '\n'), parsed.description());
  }
  return document;
}

bool is_element(pugi::xml_node element, std::string_view name) {
  const std::string_view full = element.name();
  return full.substr(full.find(':') + 1) == name;
}

pugi::xml_node child_element(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return is_element(child, name); });
}

}  // namespace graphkeel
