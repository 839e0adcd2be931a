// What GraphML, GEXF and Excel's sheets share.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "core/types.hpp"

namespace graphkeel {

/// `text` is UTF-8. No entity that the document declares is expanded, and no other file is opened.
pugi::xml_document parse_xml(const Bytes& text, const std::string& name, bool trim = true);

/// Whether the element has this name, after any namespace prefix.
bool is_element(pugi::xml_node element, std::string_view name);
/// The first such child.
pugi::xml_node child_element(pugi::xml_node parent, std::string_view name);

}  // namespace graphkeel
