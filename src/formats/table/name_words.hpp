// Column names, word by word: `from_uid`, `movieId`, `V1`.
#pragma once

#include <string_view>

#include "formats/table/row_source.hpp"

namespace graphkeel {

/// "user_id" for RecBole's `user_id:token`, and likewise for its other types.
std::string_view without_declared_type(std::string_view name);

/// The words of a name in lower case and the singular, without digits: "buyerUserIDs_2" has
/// buyer, user and id.
Line words_of_name(std::string_view name);

/// Removes what only says "id", and returns whether there was any.
bool drop_id_words(Line& words);
bool says_id(std::string_view name);

/// The words of a name without those.
Line stem_words(std::string_view name);

bool is_plural(std::string_view name);

/// Whether the names differ only in a word for each end of a link, as `from_city` and `to_city` or
/// `payer` and `payee` do. The source's is the first.
bool name_two_ends(std::string_view source, std::string_view target);

/// The same, if the rest of the names says no more than "node" or "account".
bool name_link_ends(std::string_view source, std::string_view target);

/// Whether the names may be those of two parts that one kind of node plays: `user` and `friend`,
/// `author1` and `author2`, `u` and `v`.
bool name_one_kind(std::string_view first, std::string_view second);

/// Whether it has a word for what people rate or buy.
bool names_an_item(std::string_view name);

/// Whether its last word is one for something that lasts: an item, a customer, a shop.
bool names_a_thing(std::string_view name);

/// Whether it ends in a word such as `status` or `type`, but for one that says "id".
bool names_a_kind(std::string_view name);

/// Whether it ends in a word such as `amount` or `price`.
bool names_an_amount(std::string_view name);

}  // namespace graphkeel
