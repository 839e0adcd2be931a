// Tables as text: CSV, TSV and word2vec.
#pragma once

#include "core/context.hpp"
#include "formats/file/output_file.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// `separator` is a comma or a tab. With `spreadsheet`, no text can be taken for a formula.
void write_delimited(const Table& table, char separator, bool spreadsheet, OutputFile& file,
                     const Context& context);

void write_word2vec(const std::vector<std::string>& ids, const Vectors& vectors, OutputFile& file);

}  // namespace graphkeel
