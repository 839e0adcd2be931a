#include "formats/table/write_table.hpp"

#include <algorithm>

#include "core/settings.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/arrow/arrow_table.hpp"
#include "formats/file/output_folder.hpp"
#include "formats/table/row_source.hpp"
#include "formats/writers.hpp"

namespace graphkeel {
namespace {

void require_finite(const Table& table) {
  for (const Column& column : table.columns) {
    const auto* vectors = std::get_if<Vectors>(&column.values);
    if (vectors == nullptr) continue;
    const std::span values(vectors->data.get(), vectors->rows * vectors->width);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      fail<Error>("The vectors are not all finite, so nothing was written.");
    }
  }
}

bool holds_embeddings(const Table& table) {
  return table.columns.size() == 2 &&
         std::holds_alternative<std::vector<std::string>>(table.columns[0].values) &&
         std::holds_alternative<Vectors>(table.columns[1].values);
}

enum class TableFormat { csv, tsv, npz, arrow, npy, word2vec };

TableFormat format_for(const std::filesystem::path& path, bool embeddings) {
  const std::string extension = lower_case(path.extension().string());
  if (extension.empty() || extension == ".csv") return TableFormat::csv;
  if (extension == ".tsv") return TableFormat::tsv;
  if (extension == ".npz") return TableFormat::npz;
  if (arrow_format_of_extension(extension)) return TableFormat::arrow;
  if (!is_among(extension, split_list(".npy, .txt, .vec, .w2v, .emb"))) {
    fail<UsageError>(
        "Cannot write {}: the formats are .csv, .tsv, .parquet, .feather, .npz and, for "
        "embeddings, .npy and word2vec text (.txt, .vec, .w2v or .emb).",
        path.string());
  }
  if (!embeddings) {
    fail<UsageError>(
        "{} files hold only embeddings. Write this table as .csv, .tsv, .parquet or .npz.",
        extension);
  }
  return extension == ".npy" ? TableFormat::npy : TableFormat::word2vec;
}

}  // namespace

const OptionSpecs& write_options() {
  static const OptionSpecs specs = {
      {"spreadsheet", false,
       "Write CSV for a spreadsheet: ' before text that would run as a formula, and a BOM"}};
  return specs;
}

void check_table_path(const std::filesystem::path& path, bool embeddings) {
  // An empty table shows whether Arrow is there.
  if (format_for(path, embeddings) == TableFormat::arrow)
    arrow_file_of({}, ArrowFormat::feather, path.string());
  require_writable(path);
}

void write_table(const Table& table, const std::filesystem::path& path, const Options& options) {
  write_table(table, path, options, Context());
}

void write_table(const Table& table, const std::filesystem::path& path, const Options& options,
                 const Context& context) {
  const bool spreadsheet = Settings(options, write_options()).flag("spreadsheet");
  table_header(table);  // checks the columns' lengths
  require_finite(table);
  const TableFormat format = format_for(path, holds_embeddings(table));
  const auto ids = [&]() -> const Line& { return std::get<Line>(table.columns[0].values); };
  const auto vectors = [&] { return std::get<Vectors>(table.columns[1].values); };
  if (format == TableFormat::npy) return write_npy_with_ids(ids(), vectors(), path);
  if (format == TableFormat::npz) return write_npz(table, path);
  OutputFile file(path);
  if (format == TableFormat::arrow) {
    file.write(arrow_file_of(
        table, *arrow_format_of_extension(lower_case(path.extension().string())), path.string()));
  } else if (format == TableFormat::word2vec) {
    write_word2vec(ids(), vectors(), file);
  } else {
    write_delimited(table, format == TableFormat::tsv ? '\t' : ',', spreadsheet, file, context);
  }
  file.commit();
}

}  // namespace graphkeel
