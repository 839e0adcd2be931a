// The commands that start from a graph's files, or write them.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "command.hpp"
#include "core/errors.hpp"
#include "core/memory_options.hpp"
#include "core/text.hpp"
#include "device/mpi/communicator.hpp"
#include "formats/file/output_folder.hpp"
#include "formats/table/write_table.hpp"
#include "graphkeel/report.hpp"
#include "ingest/draft/draft_schema.hpp"
#include "method_flags.hpp"
#include "model/public_graph.hpp"
#include "model/reviewed_fit.hpp"
#include "model/val_links.hpp"

namespace graphkeel::cli {
namespace {

constexpr const char* kLinksHelp =
    "The links: source,target[,weight]. `-` is standard input. Or a .toml schema of several "
    "tables.";

OptionSpecs joined(OptionSpecs specs, const OptionSpecs& more) {
  specs.insert(specs.end(), more.begin(), more.end());
  return specs;
}

FlagGroup input_flags() {
  return {
      "Inputs",
      {{"attributes", "", "Rows of node,attribute,value, or a wide table with the id first"},
       {"labels", "",
        "Rows of node,label, or with --horizon of node,time,label; unlabelled nodes are left out"},
       {"split", "", "Rows of node,split with train, val or test; test labels are never read"},
       {"nodes", "", "Ids in the first column, for nodes that are in no other input"}}};
}

OptionSpec json_flag() { return {"json", false, "Print JSON"}; }

OptionSpecs options_of_every_dataset() {
  OptionSpecs specs;
  for (const std::string& name : datasets()) specs = joined(specs, dataset_options(name));
  return specs;
}

/// As text, for `evaluate` to take apart.
OptionSpecs with_lists(OptionSpecs specs) {
  for (OptionSpec& spec : specs) {
    if (spec.name != "method" && spec.name != "dim") continue;
    spec.fallback = to_text(spec.fallback);
    spec.help = "One or several, with commas. " + spec.help;
  }
  return specs;
}

/// The `ranks` share the parts of a folder.
Graph read_inputs(const Call& call, Communicator* ranks = nullptr) {
  return read_timed({.links = std::filesystem::path(call.operand),
                     .attributes = call.file("attributes"),
                     .labels = call.file("labels"),
                     .split = call.file("split"),
                     .nodes = call.file("nodes")},
                    call.options(read_options()), Context(0, call.monitor).with_ranks(ranks));
}

std::string output_folder(const Call& call) {
  std::string folder = call.text("output").value_or("");
  if (folder.empty()) fail<UsageError>("Name the folder to write to, as in `-o out`.");
  return folder;
}

void run_fit(const Call& call) {
  const std::string folder = output_folder(call);
  const OptionSpecs own_specs =
      joined(joined(folder_options(), review_options()), val_link_options());
  const Options options = call.options(joined(options_of_every_method(), own_specs));
  // A mistyped option should not wait for a large graph to load.
  const std::optional<std::string> method = call.text("method");
  const Settings checked(options, joined(method ? fit_options(*method) : fit_options(), own_specs));

  jobs_from_text(checked.text("for"));
  const bool is_root = !checked.flag("distributed") || mpi_world().is_root();
  Call own = call;
  if (!is_root) own.monitor = {.cancelled = call.monitor.cancelled};
  if (is_root) FolderLock{folder};  // nor should a folder that cannot be written
  const StorageScope scope(storage_for(checked, folder));
  if (checked.flag("distributed")) mpi_world().set_working(true);  // reading may fail on one rank
  const auto read_graph = [&] {
    const int ranks = checked.flag("distributed") ? mpi_world().size() : 1;
    const StorageScope reading(storage_of_rank(ranks));
    return read_inputs(own, ranks > 1 ? &mpi_world() : nullptr);
  };
  const Model model = fit_into(folder, read_graph(), options, own.monitor);
  if (!is_root) return;
  call.print(model.describe());
  const auto next = [&](const char* command, const char* flags, const char* purpose) {
    return std::vector<std::string>{
        fmt::format("  graphkeel {} {}{}", command, shell_word(folder), flags), purpose};
  };
  std::vector<std::vector<std::string>> rows = {
      next("report", "", "# a page that shows the graph and the model")};
  const GraphData& graph = *ModelAccess::data(model)->graph;
  const Jobs& jobs = ModelAccess::data(model)->jobs;
  const bool has_vectors = ModelAccess::data(model)->predictor != nullptr;
  if (!has_vectors) {
    rows = {next("report", "", "# a page that shows the backtest")};
  } else if (!jobs.contains(Job::links)) {
    rows.push_back(next("similar", " --per-node 5", "# the nodes most like each node"));
  } else if (graph.timed()) {
    rows.push_back(next("predict links", " --per-node 20", "# each node's next new links"));
    rows.push_back(next("predict links", " --per-node 20 --include-known", "# with repeats"));
  } else if (graph.bipartite()) {
    rows.push_back(next("predict links", " --per-node 20", "# recommendations"));
  } else {
    rows.push_back(next("predict links", " --top 20", "# links that are probably missing"));
  }
  if (checked.text("method") == "keel" && jobs.contains(Job::audit) && !has_only_records(graph))
    rows.push_back(next("audit", " --top 20", "# links that are probably false"));
  if (jobs.contains(Job::labels) && (graph.labels.count() > 0 || graph.has_quantity()))
    rows.push_back(next("predict labels", "", "# a label for each node"));
  if (graph.dated && graph.dated->of_links()) {
    rows.push_back(next("predict labels", " --pairs pairs.csv", "# a label for each pair"));
  } else if (graph.dated) {
    rows.push_back(next("predict labels", " --explain", "# the forecasts, with their reasons"));
  }
  call.print(fmt::format("\nThe model {} in {}. Next:\n{}",
                         has_vectors ? "and embeddings.csv are" : "is", folder, aligned(rows)));
}

void run_evaluate(const Call& call) {
  const Settings checked = call.settings(joined(evaluate_options(), write_options()));
  const std::filesystem::path output = call.text("output").value_or("");
  if (output.extension() == ".html" || output.extension() == ".json") {
    require_writable(output);
  } else if (!output.empty()) {
    check_table_path(output, /*embeddings=*/false);
  }
  const Evaluation evaluation =
      evaluate(read_inputs(call),
               call.options(joined(evaluate_options(), options_of_every_method())), call.monitor);
  // Printed first, so that a file that cannot be written does not lose a long run.
  call.print(call.text("json") ? evaluation.json() : evaluation.describe());
  if (output.extension() == ".html") {
    write_file(output, report_html(evaluation));
  } else if (output.extension() == ".json") {
    write_file(output, evaluation.json());
  } else if (!output.empty()) {
    call.write(evaluation.table());
  }
}

/// Drafts the schema, and reads the graph that it describes.
Graph write_schema(const Call& call, const std::filesystem::path& schema) {
  namespace fs = std::filesystem;
  if (schema.extension() != ".toml")
    fail<UsageError>("The name of a schema ends in .toml, and '{}' does not.", schema.string());
  if (fs::exists(schema) && !call.text("force"))
    fail<Error>("{} exists. Pass --force to replace it.", schema.string());
  if (const Options others = call.options(input_flags().specs); !others.empty())
    fail<UsageError>("--write-schema takes all its tables as arguments, and no --{}.",
                     others.begin()->first);
  std::vector<std::string> files = call.more_operands;
  files.insert(files.begin(), call.operand);
  std::vector<DraftTable> tables;
  for (fs::path file : files) {
    if (!file.has_filename()) file = file.parent_path();
    // Only the folders' links are resolved, so that a file keeps the name that it was given by.
    const fs::path folder =
        fs::relative(fs::absolute(file).parent_path(), fs::absolute(schema).parent_path());
    tables.push_back({(folder / file.filename()).lexically_normal(), file});
  }
  Options options = call.options(read_options());
  write_file(schema, draft_schema(tables, options, Context(0, call.monitor)));
  if (call.monitor.on_note) {
    call.monitor.on_note(fmt::format(
        "Wrote {0}. Check its comments, then:\n  graphkeel fit {0} -o out", shell_word(schema)));
  }
  return Graph({schema}, options, call.monitor);
}

void run_inspect(const Call& call) {
  const auto show = [&](const auto& subject) {
    call.print(call.text("json") ? subject.json() : subject.describe());
  };
  if (const auto schema = call.text("write-schema")) return show(write_schema(call, *schema));
  if (!call.more_operands.empty())
    fail<UsageError>("Several tables need a schema. To draft one, add --write-schema graph.toml.");
  const std::filesystem::path path = call.operand;
  if (path.extension() != ".safetensors" && !std::filesystem::exists(path / "model.safetensors")) {
    show(read_inputs(call));
    return;
  }
  const Options for_files = call.options(joined(input_flags().specs, read_options()));
  if (!for_files.empty()) {
    fail<UsageError>("--{} goes with a file of links, but '{}' is taken for a model.",
                     for_files.begin()->first, call.operand);
  }
  show(call.model());
}

void run_dataset(const Call& call) {
  const std::string folder = output_folder(call);
  write_dataset(call.operand, folder, call.options(options_of_every_dataset()), call.monitor);
  const auto file = [&](const char* name) {
    return shell_word(std::filesystem::path(folder) / name);
  };
  if (!call.monitor.on_note) return;
  if (call.operand.ends_with("-tables"))
    return call.monitor.on_note(
        fmt::format("Next:\n  graphkeel fit {} -o out", file("graph.toml")));
  call.monitor.on_note(fmt::format("Next:\n  graphkeel fit {} --attributes {} --labels {} -o out",
                                   file("edges.csv"), file("features.csv"), file("labels.csv")));
}

std::vector<FlagGroup> dataset_flags() {
  std::vector<FlagGroup> groups = {{"Options", {output_flag("The folder to write to")}}};
  for (const std::string& name : datasets()) {
    groups.push_back({"For " + name, dataset_options(name)});
  }
  return groups;
}

}  // namespace

std::vector<Command> graph_commands() {
  const FlagGroup reading = {"Reading", read_options()};
  return {
      {"fit",
       "Train a model on a graph, and save it with its embeddings",
       "LINKS",
       kLinksHelp,
       {{"Options", joined({output_flag("The folder to save the model in")}, folder_options())},
        input_flags(),
        {"Training",
         joined(joined(review_options(), val_link_options()), options_of_every_method())},
        reading},
       {"fit edges.csv -o out",
        "fit edges.csv --attributes features.csv --labels labels.csv -o out",
        "fit messages.csv --directed --time sent -o out",
        "fit purchases.csv --bipartite --directed -o out",
        "fit payments.csv --attributes accounts.csv --label-column status -o out",
        "fit graph.toml -o out",
        "fit shop.toml --label-type customer --predict \"no invoice\" --horizon 60d -o out"},
       run_fit,
       false,
       usual_flags},
      {"evaluate",
       "Hide part of a graph, and score the answers beside untrained baselines",
       "LINKS",
       kLinksHelp,
       {{"Options",
         joined({output_flag("Also write the scores: .html draws them; .json, .csv and .tsv "
                             "hold them"),
                 json_flag()},
                write_options())},
        input_flags(),
        {"Evaluation", with_lists(evaluate_options())},
        {"Training", with_lists(options_of_every_method())},
        reading},
       {"evaluate edges.csv --task links",
        "evaluate edges.csv --attributes features.csv --labels labels.csv --task links,labels",
        "evaluate edges.csv --task links --noise 0,0.25,0.5 --dim 32,128 -o scores.html"},
       run_evaluate,
       false,
       usual_evaluate_flags},
      {"inspect",
       "Show how input files are read, or what a model holds",
       "PATH",
       "A file of links, a schema, or the folder of a model. With --write-schema, any number of "
       "tables.",
       {{"Options",
         {json_flag(),
          {"write-schema", "", "Draft a .toml schema for the tables, with a comment at each doubt"},
          {"force", false, "Replace that file"}}},
        input_flags(),
        reading,
        {"Memory", memory_options()}},
       {"inspect edges.csv --attributes features.csv --labels labels.csv", "inspect out --json",
        "inspect users.csv movies.csv ratings.csv --write-schema graph.toml"},
       run_inspect,
       true},
      {"dataset",
       "Write an example graph as CSV files",
       "NAME",
       fmt::format("One of: {}.", join(datasets())),
       dataset_flags(),
       {"dataset wordnet -o data", "dataset planted --nodes 100000 --links 1000000 -o data"},
       run_dataset},
  };
}

}  // namespace graphkeel::cli
