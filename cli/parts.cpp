#include "parts.hpp"

#include "core/errors.hpp"
#include "core/memory_options.hpp"
#include "formats/table/part_files.hpp"
#include "formats/table/write_table.hpp"
#include "model/model_data.hpp"

namespace graphkeel::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPartPrefix = "part-";
// Spark and Dask name their parts likewise, and those must never be replaced.
constexpr const char* kOwnMark = ".graphkeel-parts";
constexpr const char* kCompleteMark = "_SUCCESS";

/// A part has the format that the folder's extension names, or else CSV.
std::string part_name(const fs::path& folder, int number) {
  const std::string extension = (folder / "").parent_path().extension();
  return fmt::format("{}{:05}{}", kPartPrefix, number, extension.empty() ? ".csv" : extension);
}

}  // namespace

const OptionSpecs& AnswerParts::options() {
  static const OptionSpecs specs = {
      {"distributed", false,
       "Share the nodes or pairs among the ranks that mpirun started. --output is then a folder, "
       "in which each writes a part"}};
  return specs;
}

AnswerParts::AnswerParts(const Call& call)
    : call_(call),
      is_distributed_(call.settings(options()).flag("distributed")),
      comm_(is_distributed_ ? mpi_world() : single_process()) {
  if (!is_distributed_) return;
  const fs::path folder = call.text("output").value_or("-");
  if (folder == "-")
    fail<UsageError>("--distributed writes parts. Name their folder, as in `-o answers`.");
  comm_.set_working(true);
  if (comm_.is_root()) {
    lock_.emplace(folder);
    for (const fs::path& entry : visible_entries(folder)) {
      if (!entry.filename().string().starts_with(kPartPrefix) || !fs::exists(folder / kOwnMark))
        fail<UsageError>("{} is no part of an earlier answer. Choose an empty folder.",
                         entry.string());
    }
    check_table_path(folder / part_name(folder, 0), false);
  } else {
    call_.monitor = {.cancelled = call.monitor.cancelled, .on_warning = [](const std::string&) {}};
  }
  comm_.barrier();
  scope_.emplace(storage_of_rank(comm_.size()));
}

Model AnswerParts::share_of(const Model& model) const {
  if (comm_.size() == 1) return model;
  ModelData own = *ModelAccess::as_it_is(model);
  own.part = {comm_.rank(), comm_.size()};
  return ModelAccess::wrap(std::move(own));
}

void AnswerParts::write(const std::function<void(const fs::path&)>& write) const {
  const fs::path output = call_.text("output").value_or("-");
  if (!is_distributed_) return write(output);
  // The earlier answer stays until all of this one is written.
  const fs::path staging = output / kStagingFolder;
  if (comm_.is_root()) fs::create_directory(staging);
  comm_.barrier();
  write(staging / part_name(output, comm_.rank()));
  comm_.barrier();
  if (comm_.is_root()) {
    write_file(output / kOwnMark, "");
    fs::remove(output / kCompleteMark);
    for (const fs::path& earlier : visible_entries(output)) fs::remove(earlier);
    for (const fs::path& part : visible_entries(staging))
      fs::rename(part, output / part.filename());
    fs::remove(staging);
    write_file(output / kCompleteMark, "");
  }
  comm_.set_working(false);
}

}  // namespace graphkeel::cli
