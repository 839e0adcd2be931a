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

enum class TableFormat { csv, tsv, xlsx, npz, arrow, npy, word2vec };

TableFormat format_for(const std::filesystem::path& path, bool embeddings) {
  const std::string extension = lower_case(path.extension().string());
  if (extension.empty() || extension == ".csv") return TableFormat::csv;
  if (extension == ".tsv") return TableFormat::tsv;
  if (extension == ".xlsx") return TableFormat::xlsx;
  if (extension == ".npz") return TableFormat::npz;
  if (arrow_format_of_extension(extension)) return TableFormat::arrow;
  if (!is_among(extension, split_list(".npy, .txt, .vec, .w2v, .emb"))) {
    fail<UsageError>(
        "Cannot write {}: the formats are .csv, .tsv, .xlsx, .parquet, .feather, .npz and, for "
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

Guard guard_of(const Options& options) {
  const Settings settings(options, write_options());
  const bool exact = settings.flag("exact");
  if (exact && settings.flag("spreadsheet"))
    fail<UsageError>("Give --exact or --spreadsheet, not both.");
  return exact ? Guard::none : settings.flag("spreadsheet") ? Guard::all : Guard::formulas;
}

void note_guarded(Index guarded, Guard guard, const Context& context) {
  if (guarded == 0 || guard == Guard::all) return;
  context.note(fmt::format(
      "Put ' before {} that a spreadsheet would run as a formula. graphkeel reads such cells "
      "without it, and --exact writes them unchanged.",
      counted(guarded, "cell")));
}

char separator_of(TableFormat format) { return format == TableFormat::tsv ? '\t' : ','; }

}  // namespace

const OptionSpecs& write_options() {
  static const OptionSpecs specs = {
      {"spreadsheet", false,
       "Write CSV for Excel: a BOM, and ' before all text that starts with = + - @"},
      {"exact", false, "Write every cell of CSV unchanged, even one that a spreadsheet would run"}};
  return specs;
}

void check_table_path(const std::filesystem::path& path, bool embeddings) {
  // An empty table shows whether Arrow is there.
  if (format_for(path, embeddings) == TableFormat::arrow)
    arrow_file_of({}, ArrowFormat::feather, path.string());
  require_writable(path);
}

void write_table(const Table& table, const std::filesystem::path& path, const Options& options,
                 const Monitor& monitor) {
  write_table(table, path, options, Context(0, monitor));
}

void write_table(const Table& table, const std::filesystem::path& path, const Options& options,
                 const Context& context) {
  const Guard guard = guard_of(options);
  table_header(table);  // checks the columns' lengths
  require_finite(table);
  const TableFormat format = format_for(path, holds_embeddings(table));
  const auto ids = [&]() -> const Line& { return std::get<Line>(table.columns[0].values); };
  const auto vectors = [&] { return std::get<Vectors>(table.columns[1].values); };
  if (format == TableFormat::npy) return write_npy_with_ids(ids(), vectors(), path);
  if (format == TableFormat::npz) return write_npz(table, path);
  if (format == TableFormat::xlsx) return write_workbook(table, path);
  OutputFile file(path);
  Index guarded = 0;
  if (format == TableFormat::arrow) {
    file.write(arrow_file_of(
        table, *arrow_format_of_extension(lower_case(path.extension().string())), path.string()));
  } else if (format == TableFormat::word2vec) {
    write_word2vec(ids(), vectors(), file);
  } else {
    guarded = write_delimited(table, true, separator_of(format), guard, file, context);
  }
  file.commit();
  note_guarded(guarded, guard, context);
}

void write_table(const TableSlices& table, const std::filesystem::path& path,
                 const Options& options, const Context& context) {
  constexpr Index kSlice = 1 << 14;  // rows
  const TableFormat format = format_for(path, true);
  if (table.rows <= kSlice || (format != TableFormat::csv && format != TableFormat::tsv))
    return write_table(table.slice(0, table.rows), path, options, context);
  const Guard guard = guard_of(options);
  OutputFile file(path);
  Index guarded = 0;
  std::vector<Table> slices(std::min(context.threads(), 8));
  const Index step = kSlice * std::ssize(slices);
  for (Index first = 0; first < table.rows; first += step) {
    const Index count = std::min(step, table.rows - first);
    context.for_chunks(count, kSlice, [&](Index begin, Index end) {
      slices[begin / kSlice] = {};
      slices[begin / kSlice] = table.slice(first + begin, end - begin);
    });
    for (Index k = 0; k < chunk_count(count, kSlice); ++k) {
      require_finite(slices[k]);
      guarded +=
          write_delimited(slices[k], first + k == 0, separator_of(format), guard, file, context);
    }
  }
  file.commit();
  note_guarded(guarded, guard, context);
}

}  // namespace graphkeel
