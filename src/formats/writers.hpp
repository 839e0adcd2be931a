// Tables as text, and as NumPy files that open without pickle. write_table() chooses among them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "formats/file/output_file.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// Which text gets an apostrophe, so that no spreadsheet runs it.
enum class Guard {
  none,
  formulas,  ///< that which needs_guard()
  all        ///< all that starts as a formula may; the file then has a byte order mark too
};

/// `separator` is a comma or a tab. Unless the table `starts` the file, only its rows are written.
/// Returns the number of cells that got an apostrophe.
Index write_delimited(const Table& table, bool starts, char separator, Guard guard,
                      OutputFile& file, const Context& context);

/// Excel's .xlsx, in which text stays text.
void write_workbook(const Table& table, const std::filesystem::path& path);

void write_word2vec(const std::vector<std::string>& ids, const Vectors& vectors, OutputFile& file);

/// NAME.npy, and the ids of its rows in NAME.ids.txt.
void write_npy_with_ids(const std::vector<std::string>& ids, const Vectors& vectors,
                        const std::filesystem::path& path);

/// An array for each column, under its name; the vectors `e` are called `embeddings`.
void write_npz(const Table& table, const std::filesystem::path& path);

}  // namespace graphkeel
