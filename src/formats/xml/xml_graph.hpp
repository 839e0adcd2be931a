// GraphML and GEXF. Nested graphs are flattened.
#pragma once

#include <optional>
#include <string>

#include "formats/table/input.hpp"

namespace graphkeel {

/// The encoding that an XML file's first bytes declare, if any.
std::optional<std::string> declared_xml_encoding(std::string_view bytes);

/// `text` is UTF-8.
Input xml_graph_input(const std::string& text, const std::string& name, LinkKind kind);

}  // namespace graphkeel
