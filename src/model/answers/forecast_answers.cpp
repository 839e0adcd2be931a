#include "model/answers/forecast_answers.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "forecast/forecast_head.hpp"
#include "forecast/reasons.hpp"
#include "formats/table/row_source.hpp"
#include "ingest/dated/read_questions.hpp"
#include "model/answers/ranking.hpp"

namespace graphkeel {
namespace {

class ForecastAnswerer {
 public:
  ForecastAnswerer(const ModelData& model, const LabelQuery& query)
      : query_(query),
        part_(model.part),
        context_(model.context),
        head_(*model.forecast),
        graph_(*model.graph),
        database_(graph_),
        timelines_(database_),
        subject_(database_.subject()),
        of_links_(database_.labels().of_links()) {}

  AnswerTable table() {
    check_query();
    const Id wanted = query_.label ? head_.classes.require(*query_.label, "label") : kNone;
    if (query_.at) at_ = read_time(*query_.at, graph_);
    if (query_.nodes || query_.pairs) {
      read_questions();
    } else {
      choose_questions();
    }
    note_past_questions();
    note_stale_tables();
    if (query_.label || (query_.top > 0 && head_.classes.size() == 0)) part_.require_whole();
    const Array<Id> own = part_.among(questions_.size());
    const Matrix predicted = head_.answers(timelines_, questions_.at(own), context_.silent());
    const Array<ScoredPair> answers = chosen_answers(predicted, wanted);
    Array<Id> asked;
    for (const ScoredPair& answer : answers) asked.push_back(own[answer.pair.first]);

    AnswerTable table = question_columns(asked);
    if (head_.classes.size() > 0) {
      table.columns.push_back(id_column("label", head_.classes, answers, &Pair::second));
      table.columns.push_back(score_column("probability", answers));
    }
    constexpr const char* kNames[] = {"value", "median", "low", "high"};
    for (Index k = 0; k < kQuantityColumns && head_.classes.size() == 0; ++k) {
      Array<double> values;
      for (const ScoredPair& answer : answers)
        values.push_back(as_printed(predicted(answer.pair.first, k)));
      table.columns.push_back({kNames[k], std::move(values)});
    }
    if (query_.explain) table.columns.push_back({"columns", reasons(asked, answers)});
    return table;
  }

 private:
  void check_query() const {
    if (query_.top < 0) fail<UsageError>("--top must be at least 1.");
    if (query_.label && head_.classes.size() == 0)
      fail<UsageError>(
          "This model predicts a number, so it takes no --label. --top lists the largest.");
    if (of_links_ && query_.nodes)
      fail<UsageError>("This model predicts labels of links, so it takes --pairs and not --nodes.");
    if (!of_links_ && query_.pairs)
      fail<UsageError>(
          "--pairs needs a model that was fitted with --link-label. This one takes --nodes.");
    if (query_.at && subject_.timeless)
      fail<UsageError>("The model's links have no times, so it takes no --at.");
  }

  const EventTable* events() const {
    const auto found = std::ranges::find(graph_.events, subject_.type, &EventTable::type);
    return subject_.kind == DataTable::Kind::nodes ? nullptr : &*found;
  }

  /// An event is asked about as long before it as the labels were.
  double usual_time(Id row) const {
    if (subject_.kind == DataTable::Kind::nodes || subject_.timeless) return database_.now();
    return subject_.time(row) - head_.lead;
  }

  void read_questions() {
    AskedRows given;
    if (of_links_) {
      const auto [source, target] = database_.link_ends();
      const auto& tables = database_.tables();
      given = read_asked_pairs(*query_.pairs, graph_, {source->column, target->column},
                               {tables[source->table].type, tables[target->table].type});
    } else {
      given = read_asked_rows(*query_.nodes, graph_, subject_.type, events(),
                              query_.unknown == Unknown::skip);
    }
    if (subject_.timeless) given.times.clear();
    if (at_ && !given.times.empty())
      fail<UsageError>("The rows that are asked about have their own times, so drop --at.");
    for (std::size_t i = given.times.size(); i < std::max(given.rows.size(), given.ends.size());
         ++i)
      given.times.push_back(at_.value_or(of_links_ ? database_.now() : usual_time(given.rows[i])));
    questions_ = {std::move(given.rows), std::move(given.times), std::move(given.ends)};
    unknown_ = std::move(given.unknown);
    if (!unknown_.empty())
      context_.note(fmt::format(
          "The model lacks {} of the ends, such as {}. It answers as for nodes without a history.",
          with_commas(std::ssize(unknown_)), excerpt(unknown_[0])));
    for (Index i = 0; i < questions_.size() && subject_.kind == DataTable::Kind::nodes; ++i) {
      const Id node = questions_.rows[i];
      if (graph_.schema.node_types[graph_.type_of(node)] != subject_.type)
        fail("{} is no {}, which the labels are about.", excerpt(graph_.nodes[node]),
             subject_.type);
      if (subject_.time(node) > questions_.times[i])
        fail("{} is asked about at {}, but exists only from {}.", excerpt(graph_.nodes[node]),
             database_.time_text(questions_.times[i]), database_.time_text(subject_.time(node)));
    }
  }

  void choose_questions() {
    if (subject_.kind == DataTable::Kind::nodes) {
      const double time = at_.value_or(database_.now());
      questions_.rows = Population(timelines_, !database_.labels().rule.empty()).at(time);
      questions_.times.assign(questions_.rows.size(), time);
      if (questions_.rows.empty())
        context_.note(
            fmt::format("No {} is active at {}.", subject_.type, database_.time_text(time)));
      return;
    }
    Array<bool> known(subject_.rows);
    for (const Id row : database_.labels().rows) known[row] = !query_.include_known;
    for (Id row = 0; row < events()->rows; ++row) {
      if (known[row]) continue;
      questions_.rows.push_back(row);
      questions_.times.push_back(std::min(at_.value_or(INFINITY), usual_time(row)));
    }
    if (of_links_) {
      const auto [source, target] = database_.link_ends();
      Array<Id> whole = all_ids(questions_.size());
      for (const Id row : questions_.rows)
        questions_.ends.push_back({source->rows[row], target->rows[row]});
      std::erase_if(whole, [&](Id i) { return ordered(questions_.ends[i]).first == kNone; });
      questions_ = questions_.at(whole);
    }
    if (questions_.size() == 0)
      context_.note(fmt::format("Every {} has a label already. Ask about others with {}.",
                                subject_.noun, of_links_ ? "--pairs" : "--graph"));
  }

  void note_past_questions() const {
    if (!at_ && !query_.nodes && !query_.pairs) return;
    const Index past = std::ranges::count_if(
        questions_.times, [&](double time) { return time < head_.learned_until; });
    if (past == 0) return;
    context_.note(
        fmt::format("The model learned from labels up to {}, so its answers to the {} before then "
                    "are no fair test. `evaluate` gives one.",
                    database_.time_text(head_.learned_until), counted(past, "question")));
  }

  void note_stale_tables() const {
    const Index later = std::ranges::count_if(questions_.times, [&](double time) {
      return time > database_.now() + head_.label_patience;
    });
    if (later == 0) return;
    context_.note(
        fmt::format("The tables end by {}, long before {}. The answers take it that nothing has "
                    "happened since. Give today's tables with --graph.",
                    database_.time_text(database_.now()), counted(later, "question")));
  }

  /// (question, class) with its probability; or for a quantity (question, 0) with its value.
  Array<ScoredPair> chosen_answers(ConstView predicted, Id wanted) const {
    Array<ScoredPair> answers;
    const bool ranks_questions = wanted != kNone || head_.classes.size() == 0;
    for (Id i = 0; i < predicted.rows; ++i) {
      if (std::isnan(predicted(i, 0)))
        fail("The model gives answers that are not numbers. Fit it again.");
      if (ranks_questions) {
        answers.push_back({{i, std::max(wanted, 0)}, predicted(i, std::max(wanted, 0))});
        continue;
      }
      for (const Scored& label :
           best_of(std::span(predicted.row(i), predicted.cols), std::max<Index>(query_.top, 1)))
        answers.push_back({{i, label.id}, label.score});
    }
    if (!ranks_questions) return answers;
    if (query_.top > 0 || (wanted != kNone && !query_.nodes && !query_.pairs))
      std::ranges::stable_sort(answers, std::greater(), &ScoredPair::score);
    if (query_.top > 0) answers.resize(std::min(std::ssize(answers), query_.top));
    return answers;
  }

  AnswerTable question_columns(std::span<const Id> asked) const {
    AnswerTable table;
    if (of_links_) {
      std::array<Line, 2> ends;
      auto unknown = unknown_.begin();
      for (const auto [source, target] : questions_.ends) {
        ends[0].emplace_back(source == kNone ? *unknown++ : graph_.nodes[source]);
        ends[1].emplace_back(target == kNone ? *unknown++ : graph_.nodes[target]);
      }
      table.columns = {{"source", picked(ends[0], asked)}, {"target", picked(ends[1], asked)}};
    } else {
      Line ids = (events() != nullptr ? events()->ids : graph_.nodes)
                     .text_of(picked(questions_.rows, asked));
      for (std::size_t k = 0; k < ids.size() && events() != nullptr; ++k)
        ids[k].insert(0, subject_.type + kTypeMark);
      table.columns = {{"node", std::move(ids)}};
    }
    const Array<double> times = picked(questions_.times, asked);
    if (database_.has_calendar() && !subject_.timeless) {
      Line texts;
      for (std::size_t k = 0; k < times.size(); ++k)
        texts.push_back(k > 0 && times[k] == times[k - 1] ? texts.back()
                                                          : database_.time_text(times[k]));
      table.columns.push_back({"time", std::move(texts)});
    } else if (!subject_.timeless) {
      table.columns.push_back({"time", times});
    }
    return table;
  }

  Line reasons(std::span<const Id> asked, std::span<const ScoredPair> answers) {
    const Reasons why(head_.feature_names(database_));
    Line all(asked.size());
    head_.for_features(timelines_, questions_.at(asked), context_.silent(),
                       [&](Index i, const float* features, const ForecastStack& stack) {
                         all[i] = why.of_answer(stack, features, answers[i].pair.second);
                       });
    return all;
  }

  const LabelQuery& query_;
  AnswerPart part_;
  const Context& context_;
  const ForecastHead& head_;
  const GraphData& graph_;
  const Database database_;
  Timelines timelines_;
  const DataTable& subject_;
  bool of_links_;
  std::optional<double> at_;
  Questions questions_;
  Line unknown_;  // the ids of the ends that the graph lacks
};

}  // namespace

AnswerTable forecast_answers(const ModelData& model, const LabelQuery& query) {
  if (query.unknown == Unknown::popular)
    fail<UsageError>("A forecast needs its nodes in the tables. Use --unknown skip, or --graph.");
  if (query.node && query.nodes) fail<UsageError>("Give --node or --nodes, not both.");
  LabelQuery listed = query;
  if (query.node) listed.nodes = Table{{{"node", std::vector{*query.node}}}};
  return ForecastAnswerer(model, listed).table();
}

}  // namespace graphkeel
