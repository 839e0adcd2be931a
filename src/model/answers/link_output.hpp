// The table of answers about links, for plain and typed graphs alike.
#pragma once

#include "model/answers/answer_table.hpp"
#include "model/answers/request.hpp"

namespace graphkeel {

/// A row of a query as its relation has it: turned, if that has no direction and the types say so.
Triple from_source(const GraphData& graph, Triple row);

/// When the event that a probability speaks of is due: "the 27 days after 2004-10-26". Else "".
std::string probability_span(const ModelData& model);

/// source, relation if the graph is typed, target, score, and the columns that the query adds.
/// `searched` is null, or has the levels that the search for these answers came by.
AnswerTable link_output(const ModelData& model, const Request& request, Array<ScoredTriple> answers,
                        PairContext* searched = nullptr);

AnswerColumn relation_column(const GraphData& graph, std::span<const Id> relations);

}  // namespace graphkeel
