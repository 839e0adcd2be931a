#include "report/model_page.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/table/numbers.hpp"
#include "ingest/graph/typed_rows.hpp"
#include "ingest/inspect/read_report.hpp"
#include "model/answers/answers.hpp"
#include "model/answers/link_output.hpp"
#include "model/answers/ranking.hpp"
#include "model/run_record.hpp"
#include "report/forecast_page.hpp"
#include "report/label_findings.hpp"
#include "report/page.hpp"

namespace graphkeel {
namespace {

using nlohmann::json;

constexpr Index kFindings = 50;
constexpr float kMapExtent = 50000;  // places are whole numbers up to this

json pair_finding(NodeDetails& details, Pair pair, double value, const Reason& reason = {}) {
  return {details.nodes.number(pair.first), json::parse(details.relation(pair, value, reason))};
}

json predicted_link_findings(const ModelData& model, const NodeMap& map, const MapAnswers& answers,
                             NodeDetails& details) {
  const GraphData& graph = *model.graph;
  std::vector<std::pair<Id, const PredictedLink*>> all;
  for (Id position = 0; position < map.size(); ++position) {
    const Id node = map.nodes[position];
    if (graph.side_of(node) == 1) continue;  // its links are in the lists of their sources
    for (const PredictedLink& link : answers.predicted_links[position])
      all.emplace_back(node, &link);
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const auto& each) { return each.second->score; });
  json rows = json::array();
  std::set<std::pair<Pair, Id>> listed;
  std::map<Pair, Index> by_types;  // so that each type has its findings
  for (const auto& [node, found] : all) {
    const PredictedLink& link = *found;
    const Pair pair = {node, link.target};
    const bool as_asked = graph.heterogeneous() && graph.schema.relations[link.relation].oriented();
    Index& count = by_types[{graph.type_of(node), graph.type_of(link.target)}];
    if (count == kFindings ||
        !listed.emplace(as_asked ? pair : graph.as_given(pair), link.relation).second)
      continue;
    ++count;
    rows.push_back(pair_finding(details, pair, link.probability, link.reason));
    const bool typed = model.graph->typed();
    if (typed || model.graph->has_link(reversed(pair))) rows.back().push_back(!typed);
    if (typed) rows.back().push_back(model.graph->schema.relations[link.relation].name);
  }
  return rows;
}

json suspect_link_findings(const Model& model, const GraphData& graph, NodeDetails& details) {
  const AnswerTable suspects = answer_audit(
      ModelCall(model).data(), {AuditQuery::Subject::links, graph.timed() ? 0 : kFindings});
  json rows = json::array();
  for (Index k = 0; k < suspects.rows() && std::ssize(rows) < kFindings; ++k) {
    const Table row = suspects.slice(k, 1);
    if (graph.timed() && is_record(graph, require_relation(graph, row.text("relation")[0])))
      continue;
    const Pair link = {graph.nodes.find(row.text("source")[0]),
                       graph.nodes.find(row.text("target")[0])};
    rows.push_back(pair_finding(details, link, row.numbers("trust")[0]));
    if (graph.typed()) rows.back().insert(rows.back().end(), {false, row.text("relation")[0]});
  }
  return rows;
}

json suspect_node_findings(const Model& model, const GraphData& graph, NodeDetails& details) {
  const Table table =
      model.audit({AuditQuery::Subject::nodes, graph.node_type.empty() ? kFindings : 0});
  const auto links = std::ranges::find(table.columns, "links", &Column::name);
  json rows = json::array();
  Array<Index> by_type(graph.schema.node_types.size());
  for (Index row = 0; row < table.rows(); ++row) {
    const Id node = graph.nodes.find(table.text("node")[row]);
    if (by_type[graph.type_of(node)]++ >= kFindings) continue;
    rows.push_back({{"node", details.nodes.number(node)},
                    {"links", std::get<std::vector<Index>>(links->values)[row]},
                    {"trust", table.numbers("trust")[row]}});
  }
  return rows;
}

json doubtful_label_findings(const Model& model, const GraphData& graph, NodeDetails& details) {
  const Table table = model.audit({AuditQuery::Subject::labels});
  json rows = json::array();
  for (Index row = 0; row < table.rows() && std::ssize(rows) < kFindings; ++row) {
    const std::string& given = table.text("label")[row];
    const std::string& predicted = table.text("predicted")[row];
    if (given == predicted || table.numbers("trust")[row] >= 0.5) continue;
    rows.push_back({{"node", details.nodes.number(graph.nodes.find(table.text("node")[row]))},
                    {"label", given},
                    {"predicted", predicted},
                    {"probability", table.numbers("probability")[row]}});
  }
  return rows;
}

json colouring_json(const Colouring& colouring) {
  json groups = json::array();
  for (const Group& group : colouring.groups) {
    groups.push_back({{"name", group.name},
                      {"mark", group.mark},
                      {"size", group.size},
                      {"rest", group.rest},
                      {"centre", group.centre}});
  }
  return {{"title", colouring.title},
          {"groups", groups},
          {"group_of", colouring.group_of},
          {"type", colouring.type}};
}

/// The nodes that the page mentions: what it calls them, and their ids and types where those
/// differ.
void add_nodes(const GraphData& graph, const PageNames& nodes, json& data) {
  data["names"] = nodes.list();
  if (!graph.titles.empty()) data["ids"] = nodes.list();
  for (std::size_t k = 0; k < nodes.ids().size(); ++k) {
    const Id node = nodes.ids()[k];
    if (!graph.titles.empty()) data["names"][k] = graph.title(node);
    if (!graph.node_type.empty()) data["type_of"].push_back(graph.type_of(node));
  }
  if (graph.node_type.empty()) return;
  data["types"] = graph.schema.node_types;
  // Two sides that no schema names are called as their columns were.
  const LinkLayout layout = reading_from_json(graph.reading).layout;
  const Index last = std::max(layout.source, layout.target);
  if (graph.schema.node_types == Schema::two_sided().node_types &&
      last < std::ssize(layout.header) && std::min(layout.source, layout.target) >= 0 &&
      !is_digits(layout.header[last]))
    data["types"] = Line{layout.header[layout.source], layout.header[layout.target]};
}

/// The run record, how the input was read, and the command that fits the model again.
json run_json(const ModelData& model) {
  json run = json::parse(model.record);
  run["reading"] = json::parse(reading_to_json(reading_from_json(model.graph->reading)));
  if (model.forecast) run["validation"].erase("labels");  // which has sections of its own
  run["command"] = fit_command(model);
  return run;
}

}  // namespace

std::string model_page(const Model& model, const NodeMap& map, const MapAnswers& answers,
                       const std::vector<Colouring>& colourings, Id type,
                       const std::string& sample_note) {
  const ModelData& fitted = *ModelAccess::data(model);
  const GraphData& graph = *fitted.graph;
  json data = {{"run", run_json(fitted)},
               {"marks", chart_marks()},
               {"node_count", graph.size()},
               {"first_type", type},
               {"sample", sample_note},
               {"missing_share", Query().missing_share},
               {"span", probability_span(fitted)},
               {"measured_probabilities", fitted.links().has_measured_probabilities()},
               {"audited", answers.trust.has_value()},
               {"extent", kMapExtent}};
  if (fitted.forecast) data["forecast"] = forecast_data(model);
  for (const Point place : map.places_in_square(kMapExtent)) {
    data["x"].push_back(std::lround(place.x));
    data["y"].push_back(std::lround(place.y));
  }
  for (const Colouring& colouring : colourings)
    data["colourings"].push_back(colouring_json(colouring));
  if (answers.all_labels.rows > 0)
    data["importance"] = column_importance(fitted, map, answers.all_labels);
  for (Id i = 0; i < answers.all_labels.rows && graph.has_quantity(); ++i) {
    const float* three = answers.all_labels.row(i);
    if (std::isnan(three[0])) {
      data["quantities"].push_back(nullptr);
      continue;
    }
    // JSON writes NaN as null.
    data["quantities"].push_back({as_printed(graph.quantity[map.nodes[i]]), as_printed(three[0]),
                                  as_printed(three[1]), as_printed(three[2])});
  }

  NodeDetails details(fitted, map, answers);
  json& findings = data["findings"] = json::object();
  if (fitted.jobs.contains(Job::links))
    findings["predicted_links"] = predicted_link_findings(fitted, map, answers, details);
  if (answers.trust) findings["suspect_links"] = suspect_link_findings(model, graph, details);
  if (fitted.jobs.contains(Job::audit) && fitted.predictor->audits())
    findings["suspect_nodes"] = suspect_node_findings(model, graph, details);
  if (graph.labels.count() > 0 && fitted.jobs.contains(Job::labels))
    findings["doubtful_labels"] = doubtful_label_findings(model, graph, details);
  add_nodes(graph, details.nodes, data);
  data["attribute_names"] = details.attributes.list();
  data["label_names"] = details.labels.list();

  // The details are most of the page and hold only numbers, so they join it as the text they are.
  return assemble_page("model.html",
                       {"dom.js", "chart.js", "run.js", "types.js", "labels.js", "map.js",
                        "gestures.js", "search.js", "node_panel.js", "review.js", "findings.js",
                        "explorer.js", "backtest.js", "forecast.js"},
                       R"({"details":)" + details.json() + ',' + script_json(data).substr(1));
}

}  // namespace graphkeel
