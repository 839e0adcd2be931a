// The commands that put a question to a saved model.
#include "command.hpp"
#include "core/errors.hpp"
#include "formats/file/output_folder.hpp"
#include "formats/table/write_table.hpp"
#include "graphkeel/report.hpp"
#include "model/answers/answers.hpp"
#include "parts.hpp"

namespace graphkeel::cli {
namespace {

constexpr Index kDefaultAnswers = 10;

const OptionSpec kPairs = {"pairs", "", "Score the pairs in this file, in its order"};
const OptionSpec kTop = {"top", Index{0},
                         "The best N answers: of each node that is named, or else of the whole "
                         "graph. Without another query, 10",
                         1};
const OptionSpec kNode = {"node", "", "Ask about this node only"};
const OptionSpec kNodes = {"nodes", "", "Ask about the nodes in this file only, in its order"};
const OptionSpec kExclude = {"exclude", "",
                             "Ids, or source,target pairs, that may not be answers, one a line"};
const OptionSpec kUnknown = {
    .name = "unknown",
    .fallback = "error",
    .help = "For an id that the model lacks. `popular` answers as for a node without history",
    .choices = {"error", "skip", "popular"}};
const OptionSpec kPerNode = {"per-node", Index{0}, "The best N answers for every node", 1};
const OptionSpec kCandidates = {"candidates", "", "The only ids that may be answers, one a line"};
const OptionSpec kPopularity = {
    "popularity", Query().popularity,
    "How much it counts that a node has many links; 0 keeps hubs from crowding the answers", 0};
const OptionSpec kExplain = {
    "explain", false,
    "Add the neighbours and attributes that the two nodes share, and their history"};
const OptionSpec kNames = {"names", false,
                           "Add the nodes' names, of a model that was fitted with any"};
const OptionSpec kProbability = {
    "probability", false, "Add the chance that this very pair is linked, at the graph's real rate"};
const OptionSpec kMissingShare = {"missing-share", Query().missing_share,
                                  "For --probability: the share of all links that the graph lacks",
                                  0, 1};
const OptionSpec kIncludeKnown = {
    "include-known", false,
    "Pairs that are already linked may be answers: who writes or buys again"};
const OptionSpec kIncoming = {"incoming", false,
                              "With direction: a node's best sources, not its best targets"};
const OptionSpec kRelation = {"relation", "", "Only links of this relation"};
const OptionSpec kType = {"type", "", "Nodes of this type, or `any`. Default: the node's own"};
const OptionSpec kAsk = {
    "ask", Index{0}, "List the N links whose verdicts would teach the most, to be filled in", 1};
const OptionSpec kClusters = {"clusters", Index{0}, "The number of clusters", 1};
const OptionSpec kSeed = {"seed", Index{0}, "Seed of the starting points", 0};

/// A question's --relation names a relation, and the column of new links is found by itself.
OptionSpecs new_node_options() {
  OptionSpecs specs = read_options();
  std::erase_if(specs, [](const OptionSpec& spec) { return spec.name == kRelation.name; });
  return specs;
}

enum class Answer { table, embeddings, page };

/// After checking that the answer can be written.
Model open_model(const Call& call, Answer answer = Answer::table) {
  const Settings checked = call.settings(write_options());
  if (const auto output = call.text("output");
      output && answer != Answer::page && !call.text("distributed"))
    check_table_path(*output, answer == Answer::embeddings);
  const auto threads = call.threads();
  return call.model().with_threads(threads, call.monitor);
}

Model open_with_new_nodes(const Call& call, Answer answer = Answer::table) {
  const NewNodes nodes = {call.file("new-attributes"), call.file("new-links")};
  const Options reading = call.options(new_node_options());
  if (nodes.attributes || nodes.links) {
    return open_model(call, answer).with_new_nodes(nodes, reading, call.monitor);
  }
  if (!reading.empty()) {
    fail<UsageError>("--{} needs --new-attributes or --new-links.", reading.begin()->first);
  }
  return open_model(call, answer);
}

Unknown unknown_rule(const Call& call) {
  const std::string rule = call.settings({kUnknown}).text("unknown");
  return rule == "skip" ? Unknown::skip : (rule == "popular" ? Unknown::popular : Unknown::error);
}

Query read_query(const Call& call) {
  const Settings flags = call.settings({kTop, kPerNode, kPopularity, kExplain, kProbability,
                                        kMissingShare, kIncludeKnown, kIncoming});
  Query query = {.pairs = call.file("pairs"),
                 .top = flags.integer("top"),
                 .per_node = flags.integer("per-node"),
                 .node = call.text("node"),
                 .candidates = call.file("candidates"),
                 .popularity = flags.number("popularity"),
                 .explain = flags.flag("explain"),
                 .probability = flags.flag("probability"),
                 .missing_share = flags.number("missing-share"),
                 .include_known = flags.flag("include-known"),
                 .incoming = flags.flag("incoming"),
                 .relation = call.text("relation"),
                 .type = call.text("type"),
                 .nodes = call.file("nodes"),
                 .exclude = call.file("exclude"),
                 .unknown = unknown_rule(call)};
  if (call.text("missing-share") && !query.probability)
    fail<UsageError>("--missing-share needs --probability.");
  if (!query.pairs && query.top == 0 && query.per_node == 0) query.top = kDefaultAnswers;
  return query;
}

void write_answer(const Call& call, const Model& model, Table answer) {
  if (call.settings({kNames}).flag("names")) answer = model.with_names(std::move(answer));
  call.write(answer);
}

/// Writes what `ask` answers: all of it, or with --distributed this rank's part.
template <class Question>
void answer(const Call& given, const std::function<Model(const Call&)>& open,
            AnswerTable (*ask)(const ModelPtr&, const Question&), const Question& query) {
  const AnswerParts parts(given);
  const Call& call = parts.call();
  const Model model = parts.share_of(open(call));
  const AnswerTable table = ask(ModelCall(model).data(), query);
  const bool names = call.settings({kNames}).flag("names");
  const auto slice = [&](Index first, Index count) {
    Table rows = table.slice(first, count);
    return names ? model.with_names(std::move(rows)) : rows;
  };
  call.display->clear();
  parts.write([&](const std::filesystem::path& path) {
    write_table(TableSlices{table.rows(), slice}, path, call.options(write_options()),
                Context(call.threads(), call.monitor));
  });
}

Model open_for_table(const Call& call) { return open_with_new_nodes(call); }

void run_embed(const Call& call) {
  const Options for_map = call.options(report_options());
  if (!call.text("map") && call.text("sample")) fail<UsageError>("--sample needs --map.");
  const Model model =
      open_with_new_nodes(call, call.text("map") ? Answer::table : Answer::embeddings);
  write_answer(call, model,
               call.text("map") ? map_coordinates(model, for_map, call.monitor) : model.embed());
}

void run_predict_links(const Call& call) {
  answer(call, open_for_table, answer_links, read_query(call));
}

void run_predict_attributes(const Call& call) {
  answer(call, open_for_table, answer_attributes, read_query(call));
}

void run_predict_labels(const Call& call) {
  const Settings flags = call.settings({kTop, kExplain, kIncludeKnown});
  const LabelQuery query = {
      flags.integer("top"), call.text("label"), flags.flag("explain"), flags.flag("include-known"),
      call.file("nodes"),   call.file("pairs"), call.text("at"),       call.text("node"),
      unknown_rule(call)};
  const std::optional<Source> today = call.file("graph");
  for (const char* flag : {"labels", "attributes"}) {
    if (call.text(flag) && !today) fail<UsageError>("--{} needs --graph.", flag);
  }
  const auto open = [&](const Call& own) {
    const Model model = open_with_new_nodes(own);
    if (!today) return model;
    return model.with_graph({*today, own.file("attributes"), own.file("labels")}, own.monitor);
  };
  answer(call, open, answer_labels, query);
}

void run_audit(const Call& call) {
  using enum AuditQuery::Subject;
  if (call.text("nodes") && call.text("labels")) {
    fail<UsageError>("Give --nodes or --labels, not both.");
  }
  const Settings flags = call.settings({kTop, kExplain, kAsk});
  AuditQuery query = {links, flags.integer("top"), flags.flag("explain"), call.file("reviewed"),
                      flags.integer("ask")};
  if (std::error_code unknown;
      query.reviewed && call.text("output") &&
      std::filesystem::equivalent(*call.text("reviewed"), *call.text("output"), unknown))
    fail<UsageError>("-o would replace the verdicts in {}. Choose another file.",
                     *call.text("output"));
  if (call.text("nodes")) query.subject = nodes;
  if (call.text("labels")) query.subject = labels;
  answer(
      call, [](const Call& own) { return open_model(own); }, answer_audit, query);
}

void run_similar(const Call& call) {
  Query query = read_query(call);
  if (!query.node && !query.nodes && query.per_node == 0) std::swap(query.top, query.per_node);
  answer(call, open_for_table, answer_similar, query);
}

void run_cluster(const Call& call) {
  if (!call.text("clusters")) fail<UsageError>("Say how many clusters, as in `--clusters 10`.");
  const Settings flags = call.settings({kClusters, kSeed});
  const Model model = open_model(call);
  write_answer(call, model, model.cluster(flags.integer("clusters"), flags.integer("seed")));
}

void run_report(const Call& call) {
  const std::filesystem::path saved = call.operand;
  const std::filesystem::path folder =
      std::filesystem::is_directory(saved) ? saved : saved.parent_path();
  const std::filesystem::path output = call.text("output").value_or(folder / "report.html");
  const bool figure = output.extension() == ".svg";
  if (!figure && output.extension() != ".html") {
    fail<UsageError>("`report` writes .html or .svg, not '{}'.", output.string());
  }
  const Options options = call.settings(report_options()).values();
  if (call.text("output")) require_writable(output);
  const Model model = open_model(call, Answer::page);
  write_file(output, figure ? map_svg(model, options, call.monitor)
                            : report_html(model, options, call.monitor));
  if (call.monitor.on_note) call.monitor.on_note("Wrote " + output.string() + ".");
}

OptionSpec with_help(OptionSpec spec, std::string help) {
  spec.help = std::move(help);
  return spec;
}

Command model_command(std::string name, std::string summary, std::vector<FlagGroup> groups,
                      std::vector<std::string> examples, void (*run)(const Call&)) {
  groups.push_back({"Memory", memory_options()});
  return {std::move(name),   std::move(summary),  "DIR", "The folder that `fit` wrote.",
          std::move(groups), std::move(examples), run};
}

}  // namespace

std::vector<Command> model_commands() {
  FlagGroup table = {"Options",
                     {output_flag("Write to this file, in the format that its extension names"),
                      kNames, threads_flag()}};
  table.specs.insert(table.specs.end(), write_options().begin(), write_options().end());
  const FlagGroup fresh = {
      "New nodes",
      {{"new-attributes", "", "Attributes of nodes that the model has not seen"},
       {"new-links", "",
        "Links of such nodes, to old nodes or to each other; with times, any new events"}}};
  const FlagGroup ranks = {"Several machines", AnswerParts::options()};
  const FlagGroup reading = {"Reading the new nodes", new_node_options()};
  return {
      model_command("embed", "Print a vector for each node: node,e0,e1,...",
                    {table,
                     {"Map", {{"map", false, "Print node,x,y: places on the report's map"}}},
                     {"Map", report_options()},
                     fresh,
                     reading},
                    {"embed out -o vectors.npy", "embed out --map",
                     "embed out --new-attributes new_features.csv --new-links new_edges.csv"},
                    run_embed),
      model_command(
          "predict links", "Find missing or next links, or score pairs: source,target,score",
          {{"Query",
            {with_help(kPairs, kPairs.help + ". With relations: source,relation,target, where an "
                                             "empty end asks for the --top best"),
             kTop, kNode, kNodes, kPerNode, kCandidates, kExclude, kUnknown, kRelation, kIncoming,
             kIncludeKnown, kPopularity,
             with_help(kExplain, "Add the reasons, what the two nodes share, and their history"),
             kProbability, kMissingShare}},
           table,
           ranks,
           fresh,
           reading},
          {"predict links out --top 20 --probability",
           "predict links out --node dog.n.01 --explain",
           "predict links out --per-node 5 --candidates in_stock.csv",
           "predict links out --pairs pairs.csv -o scores.csv"},
          run_predict_links),
      model_command(
          "predict labels",
          "Give each node a label, or a number with an interval: node,label,probability",
          {{"Query",
            {with_help(kTop,
                       "The N likeliest labels of each node; with --label, the N likeliest nodes"),
             {"label", "", "List the unlabelled nodes by their probability of this label"},
             with_help(kIncludeKnown, "With --label, list the labelled nodes too"),
             with_help(kExplain, "Add the columns and neighbours that drove each answer"),
             kNode,
             {"nodes", "", "Only the nodes in this file. With a column `time`, each as of then"},
             kUnknown}},
           {"Dated labels, and labels on links",
            {{"at", "", "Answer as of this time. Default: just after the last event"},
             with_help(kPairs, "Answer about the links in this file, in its order"),
             {"graph", "",
              "Read today's schema or links in place of the saved ones, without a new fit"},
             {"labels", "", "With --graph: today's file of labels"},
             {"attributes", "", "With --graph and one file of links: today's attributes"}}},
           table,
           ranks,
           fresh,
           reading},
          {"predict labels out", "predict labels out --label fraud --top 100 --explain",
           "predict labels out --graph today.toml --at 2025-01-01",
           "predict labels out --top 3 --new-attributes new_features.csv"},
          run_predict_labels),
      model_command(
          "predict attributes", "Find missing attributes: node,attribute,score",
          {{"Query", {kPairs, kTop, kNode, kNodes, kPerNode, kCandidates, kUnknown}},
           table,
           ranks,
           fresh,
           reading},
          {"predict attributes out --node dog.n.01", "predict attributes out --per-node 5"},
          run_predict_attributes),
      model_command(
          "audit", "List the links, nodes or labels to doubt, most suspect first",
          {{"Query",
            {{"nodes", false, "List nodes instead of links"},
             {"labels", false, "List the given labels, by what the other labels say of each"},
             with_help(kTop, "Only the N most suspect"),
             kExplain}},
           {"Review",
            {{"reviewed", "", "Learn from this file of source,target,verdict (true or false)"},
             kAsk}},
           table},
          {"audit out --top 20 --explain", "audit out --nodes --top 10", "audit out --labels",
           "audit out --ask 50 -o verdicts.csv", "audit out --reviewed verdicts.csv --top 20"},
          run_audit),
      model_command("similar", "Find the nodes most like a node: node,similarity",
                    {{"Query",
                      {kNode, kNodes,
                       with_help(kTop,
                                 "The N most similar to --node, or else to each node. "
                                 "Default: 10"),
                       kPerNode, kCandidates, kExclude, kUnknown, kType}},
                     table,
                     ranks,
                     fresh,
                     reading},
                    {"similar out --node dog.n.01", "similar out --per-node 5 -o neighbours.csv"},
                    run_similar),
      model_command("cluster", "Group the nodes by k-means: node,cluster",
                    {{"Query", {kClusters, kSeed}}, table}, {"cluster out --clusters 10"},
                    run_cluster),
      model_command("report", "Write a page that shows the graph and judges the model",
                    {{"Options",
                      {output_flag("A .html page, or the map as a .svg figure. Default: "
                                   "DIR/report.html")}},
                     {"Options", report_options()}},
                    {"report out", "report out -o map.svg"}, run_report),
  };
}

}  // namespace graphkeel::cli
