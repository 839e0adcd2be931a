// Parquet and Feather through Arrow's C++ library. src/formats/arrow/ is the other side.
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/iterator.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include <functional>
#include <stdexcept>

#include "formats/arrow/arrow_library.hpp"

namespace graphkeel {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Value>
Value checked(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

struct Batches {
  std::shared_ptr<arrow::Schema> schema;
  std::function<arrow::Result<Batch>()> next;  // null at the end
};

Batches open_batches(ArrowFormat format, const std::shared_ptr<arrow::io::BufferReader>& input) {
  if (format == ArrowFormat::stream) {
    const auto file = checked(arrow::ipc::RecordBatchStreamReader::Open(input));
    return {file->schema(), [file] { return file->Next(); }};
  }
  if (format == ArrowFormat::feather) {
    const auto file = checked(arrow::ipc::RecordBatchFileReader::Open(input));
    return {file->schema(), [file, at = 0]() mutable -> arrow::Result<Batch> {
              return at < file->num_record_batches() ? file->ReadRecordBatch(at++) : Batch();
            }};
  }
  parquet::ArrowReaderProperties properties(/*use_threads=*/true);
  properties.set_batch_size(1 << 18);
  properties.set_pre_buffer(false);
  // As nanoseconds, Spark's times would overflow after the year 2262.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(input));
  const std::shared_ptr<parquet::arrow::FileReader> file =
      checked(builder.properties(properties)->Build());
  std::shared_ptr<arrow::Schema> schema;
  check(file->GetSchema(&schema));
  const std::shared_ptr<arrow::RecordBatchReader> reader = checked(file->GetRecordBatchReader());
  return {schema, [file, reader] { return reader->Next(); }};
}

class LinkedArrow final : public ArrowLibrary {
 public:
  void read(ArrowFormat format, std::string_view bytes, ArrowArrayStream* out) const override {
    const Batches batches = open_batches(
        format, std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes)));
    auto validated = arrow::MakeFunctionIterator([next = batches.next]() -> arrow::Result<Batch> {
      ARROW_ASSIGN_OR_RAISE(Batch batch, next());
      if (batch) ARROW_RETURN_NOT_OK(batch->ValidateFull());
      return batch;
    });
    check(arrow::ExportRecordBatchReader(
        checked(arrow::RecordBatchReader::MakeFromIterator(std::move(validated), batches.schema)),
        out));
  }

  std::string write(ArrowFormat format, ArrowSchema* schema, ArrowArray* batch) const override {
    const auto table = checked(
        arrow::Table::FromRecordBatches({checked(arrow::ImportRecordBatch(batch, schema))}));
    check(table->ValidateFull());
    const auto sink = checked(arrow::io::BufferOutputStream::Create());
    if (format == ArrowFormat::parquet) {
      const auto properties =
          parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build();
      check(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), sink, 1 << 20,
                                       properties));
    } else {
      const auto writer = checked(arrow::ipc::MakeFileWriter(sink, table->schema()));
      check(writer->WriteTable(*table));
      check(writer->Close());
    }
    return checked(sink->Finish())->ToString();
  }
};

}  // namespace
}  // namespace graphkeel

extern "C" const graphkeel::ArrowLibrary* graphkeel_arrow_library() {
  static const graphkeel::LinkedArrow library;
  return &library;
}
