// Wording that messages share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"

namespace graphkeel {

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

/// The non-empty parts of a comma-separated list, without the spaces around them.
std::vector<std::string> split_list(std::string_view list);

/// Of UTF-8 text.
Index letter_count(std::string_view text);

/// 16191 -> "16,191".
std::string with_commas(Index count);

/// (1, "link") -> "1 link"; (1200, "link") -> "1,200 links".
std::string counted(Index count, std::string_view noun);

/// 1500000000 -> "1.5 GB".
std::string describe_bytes(Index bytes);

/// Rows of cells as lines, with the columns lined up.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// " Did you mean 'a' or 'b'?", or nothing when no choice is near.
std::string suggestion(std::string_view typed, std::span<const std::string_view> choices);

/// In quotes, if a shell would not take it for one plain word.
std::string shell_word(const std::string& word);

}  // namespace graphkeel
