#include <algorithm>

#include "core/settings.hpp"
#include "features/tokenizer.hpp"
#include "graphkeel/table.hpp"
#include "io/formats/numpy/write_numpy.hpp"
#include "io/formats/text/write_text.hpp"
#include "io/table/row_source.hpp"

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

/// The vectors of a table of ids and vectors, which is all that some formats hold.
const Vectors& only_vectors(const Table& table, const std::string& extension) {
  if (table.columns.size() != 2 ||
      !std::holds_alternative<std::vector<std::string>>(table.columns[0].values) ||
      !std::holds_alternative<Vectors>(table.columns[1].values)) {
    fail<UsageError>("{} files hold only embeddings. Write this table as .csv, .tsv or .npz.",
                     extension);
  }
  return std::get<Vectors>(table.columns[1].values);
}

}  // namespace

const OptionSpecs& write_options() {
  static const OptionSpecs specs = {
      {"spreadsheet", false,
       "Write CSV for a spreadsheet: ' before text that would run as a formula, and a BOM"}};
  return specs;
}

void write_table(const Table& table, const std::filesystem::path& path, const Options& options) {
  const bool spreadsheet = Settings(options, write_options()).flag("spreadsheet");
  const std::string extension = lower_case(path.extension().string());
  table_header(table);  // checks the columns' lengths
  require_finite(table);
  if (extension.empty() || extension == ".csv" || extension == ".tsv") {
    OutputFile file(path);
    write_delimited(table, extension == ".tsv" ? '\t' : ',', spreadsheet, file);
    file.commit();
  } else if (extension == ".txt" || extension == ".vec" || extension == ".w2v" ||
             extension == ".emb") {
    const Vectors& vectors = only_vectors(table, extension);
    OutputFile file(path);
    write_word2vec(table.text(table.columns[0].name), vectors, file);
    file.commit();
  } else if (extension == ".npy") {
    const Vectors& vectors = only_vectors(table, extension);
    write_npy_with_ids(table.text(table.columns[0].name), vectors, path);
  } else if (extension == ".npz") {
    write_npz(table, path);
  } else {
    fail<UsageError>(
        "Cannot write {}: the formats are .csv, .tsv, .npz and, for embeddings, .npy and word2vec "
        "text (.txt, .vec, .w2v or .emb).",
        path.string());
  }
}

}  // namespace graphkeel
