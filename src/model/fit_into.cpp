// Fitting into a folder: checkpoints, resuming, and what may be replaced.
#include <cmath>
#include <optional>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "formats/file/output_folder.hpp"
#include "formats/file/tensor_file.hpp"
#include "model/checkpoint_file.hpp"
#include "model/fit_clock.hpp"
#include "model/graph_tensors.hpp"
#include "model/memory_budget.hpp"
#include "model/migrate/migrations.hpp"
#include "model/reviewed_fit.hpp"
#include "model/run_record.hpp"
#include "model/val_links.hpp"

namespace graphkeel {
namespace {

namespace fs = std::filesystem;
using Metadata = std::map<std::string, std::string>;

/// What a checkpoint must share with the run that resumes it.
Metadata run_identity(const GraphData& graph, const std::optional<Review>& review,
                      const GivenLinks& val_links, const Settings& settings) {
  Tensors input = graph_to_tensors(graph);
  // Training reads none of these, and the checkpoints of 0.1 were made without them.
  input.erase_under("events/");
  input.erase("id_types");
  input.erase_under("loops/");
  if (review) input.merge(review->verdicts.tensors(), "verdicts/");
  Array<Id> tuned;
  for (const auto [source, relation, target] : val_links.links)
    tuned.insert(tuned.end(), {source, relation, target});
  if (!tuned.empty()) input.set("val_links", std::move(tuned));
  Metadata identity = {{"graph", fingerprint(input)}};
  for (const auto& [name, value] : settings.values()) {
    if (!leaves_result_alone(name) && name != "device" && name != "tf32")
      identity["--" + name] = to_text(value);
  }
  return identity;
}

/// What the method settled by itself when the fit began is not decided again.
void take_settled_options(const Metadata& saved, Options& options) {
  const Settings asked = fit_settings(options);
  if (find_method(asked.text("method")).settle == nullptr) return;
  if (saved.contains("--batches") && asked.values().contains("batches") &&
      asked.integer("batches") == 0)
    options["batches"] = saved.at("--batches");
  for (const auto& [name, value] : asked.values()) {
    if (to_text(value) != "auto" || !saved.contains("--" + name)) continue;
    take_options(options, {{name, ""}});  // under either spelling
    options[name] = saved.at("--" + name);
  }
}

void require_same_run(const fs::path& path, Metadata saved, const Metadata& identity) {
  for (const auto& [key, wanted] : identity) {
    if (key != "graph" && !saved.contains(key)) continue;  // an option that came later
    const std::string& found = saved[key];
    if (found == wanted) continue;
    if (key == "graph") {
      fail(
          "{} was made from other input. Restore the input, or start again with --force in place "
          "of --resume.",
          path.string());
    }
    fail(
        "{} was made with {} {}, not {}. Use the same, or start again with --force in place of "
        "--resume.",
        path.string(), key, found, wanted);
  }
}

void require_agreement(const Metadata& identity, bool resume, Communicator& comm) {
  std::string own = resume ? "resume" : "start";
  for (const auto& [key, value] : identity) own += key + value;
  Array<char> of_root(own.begin(), own.end());
  comm.broadcast_values(of_root);
  if (std::ranges::equal(own, of_root)) return;
  fail(
      "Rank {} has other input, options or checkpoint than rank 0. All must read the same files "
      "and share the folder.",
      comm.rank());
}

std::optional<Model> model_to_start_from(const std::string& path, const Settings& settings,
                                         const Context& context) {
  if (path.empty()) return std::nullopt;
  Model model = open_model_file(path);
  const std::string& method = ModelAccess::data(model)->method;
  if (method != settings.text("method"))
    fail<UsageError>("{} is a {} model; pass --method {}.", path, method, method);
  context.note(
      ModelAccess::data(model)->graph->timed()
          ? "Starting from an earlier model, whose horizon stays unless --horizon is given."
          : "Starting from an earlier model. Only what it never trained on is held back; "
            "where that is too little, its scorers and calibration are kept.");
  return model;
}

}  // namespace

const OptionSpecs& folder_options() {
  static const OptionSpecs specs = {
      {"checkpoint-seconds", 60.0, "Time between checkpoints; 0 writes one after every epoch", 0},
      {"resume", false, "Go on from the folder's checkpoint"},
      {"force", false, "Replace the folder's model or checkpoint"},
      {"from", "", "A model folder to start from, matched by id"},
      {"distributed", false,
       "Train on all the ranks that mpirun started; they must share the folder"},
  };
  return specs;
}

Model fit_into(const fs::path& folder, const Graph& graph, const Options& options,
               const Monitor& monitor) {
  Options rest = options;
  const std::optional<Source> reviewed = take_reviewed(rest);
  return fit_into(folder, graph, reviewed, rest, monitor);
}

Model fit_into(const fs::path& folder, const Graph& graph, const std::optional<Source>& reviewed,
               const Options& options, const Monitor& monitor) {
  Options rest = options;
  const Settings asked(take_options(rest, folder_options()), folder_options());
  const fs::path val_file = take_val_links(rest);
  const auto threads = static_cast<int>(fit_settings(rest).integer("threads"));
  Communicator& comm = asked.flag("distributed") ? mpi_world() : single_process();
  comm.set_working(true);
  const Context heard(threads, monitor);
  Context context = comm.is_root() ? heard : heard.quiet();
  const GivenLinks val_links = read_val_links(val_file, *GraphAccess::data(graph), context);
  const GraphPtr data = without_val_links(GraphAccess::data(graph), val_links, context);
  // Ranks can stop only together, between epochs.
  const Interruptible interruptible(context, comm.size() == 1 ? kGraceSeconds : INFINITY);

  std::optional<FolderLock> lock;
  if (comm.is_root()) lock.emplace(folder);
  const fs::path checkpoint = CheckpointFile::in(folder);
  const bool resume = asked.flag("resume") && fs::exists(checkpoint);
  // A checkpoint beside a finished model is from a run that --force has already allowed.
  if (!resume && !asked.flag("force") && comm.is_root()) {
    if (fs::exists(checkpoint)) {
      fail<Error>(
          "{} holds an unfinished fit. Pass --resume to go on with it, or --force to start again.",
          folder.string());
    }
    if (fs::exists(folder / kModelFile)) {
      fail<Error>(
          "{} already holds a finished model. Pass --force to replace it, or choose another "
          "folder.",
          folder.string());
    }
  }
  if (asked.flag("resume") && !resume)
    context.note("There is no checkpoint yet, so the fit starts from the beginning.");

  FitClock clock(*data, fit_settings(rest), context);
  MemoryBudget budget(fit_settings(rest), folder);
  const std::optional<Review> review = read_review(reviewed, *data, context);
  TensorFile saved = resume ? read_tensor_file(checkpoint) : TensorFile();
  if (resume) migrate_checkpoint_options(saved);
  take_settled_options(saved.metadata, rest);
  const Settings settings = budget.settle(*data, rest, comm.size(), context);
  context = context.with_storage(budget.storage());
  const Metadata identity = run_identity(*data, review, val_links, settings);
  require_agreement(identity, resume, comm);
  if (resume) require_same_run(checkpoint, saved.metadata, identity);
  const bool has_trained = saved.tensors.has("epochs");  // a checkpoint may be from before that
  const std::optional<Model> start =
      model_to_start_from(has_trained ? "" : asked.text("from"), settings, context);
  FitPlan plan{.val_links = val_links};
  plan.start = start ? ModelAccess::data(*start).get() : nullptr;
  plan.training.comm = &comm;
  ModelData salvaged;
  if (has_trained) {
    plan.training.resume = &saved.tensors;
    migrate_checkpoint(saved, data, settings, salvaged, plan, context);
  }
  plan.training.checkpoint_seconds = asked.number("checkpoint-seconds");
  CheckpointFile file(folder, identity, context);
  Journal journal(saved.tensors, plan.training.checkpoint_seconds, [&](const Tensors& state) {
    if (comm.is_root()) file.write(state);
  });
  plan.journal = &journal;
  plan.training.checkpoint = [&](const Tensors& now) { journal.write(now); };
  try {
    ModelData model = fit_reviewed(data, settings, review, plan, context);
    if (comm.is_root()) {
      clock.lap(model, "write");
      const auto write = [&] {
        write_model(ModelAccess::wrap(model), folder, [&] {
          clock.lap(model);
          return ModelAccess::wrap(model).json();
        });
      };
      file.replace_by(write, journal);
      clock.write_trace();
      if (const Index held = budget.storage().peak_scratch_bytes(); held > 0)
        context.note(fmt::format("The scratch files held {} at most.", describe_bytes(held)));
    }
    char written = 1;
    comm.broadcast(&written, 1, 0);
    comm.set_working(false);
    return comm.is_root() ? ModelAccess::wrap(std::move(model)) : open_model_file(folder);
  } catch (const Cancelled& stop) {
    context.stop_interrupting();
    journal.flush();
    if (comm.size() == 1 && !fs::exists(checkpoint)) throw;
    fail<Cancelled>("{} The checkpoint in {} lets --resume go on from there.", stop.what(),
                    folder.string());
  } catch (const FileError&) {
    journal.flush();
    throw;
  } catch (const std::bad_alloc&) {  // as when a scratch file finds no room
    journal.flush();
    throw;
  }
}

}  // namespace graphkeel
