#include "model/answers/answer_table.hpp"

#include <algorithm>

#include "model/answers/ranking.hpp"

namespace graphkeel {
namespace {

/// The vector that has an element for each row.
template <class Values>
auto& cells_of(Values& values) {
  if constexpr (std::is_same_v<std::remove_const_t<Values>, NamedCells>) {
    return values.ids;
  } else {
    return values;
  }
}

}  // namespace

Index AnswerTable::rows() const {
  return std::visit([](const auto& values) { return std::ssize(cells_of(values)); },
                    columns.at(0).values);
}

Table AnswerTable::slice(Index first, Index count) const {
  Table table;
  for (const AnswerColumn& column : columns) {
    std::visit(
        [&]<class Values>(const Values& values) {
          const auto cells = std::span(cells_of(values)).subspan(first, count);
          if constexpr (std::is_same_v<Values, NamedCells>) {
            table.columns.push_back({column.name, values.names.text_of(cells)});
          } else if constexpr (std::is_same_v<Values, Array<float>>) {
            std::vector<double> wide(count);
            std::ranges::transform(cells, wide.begin(), as_printed);
            table.columns.push_back({column.name, std::move(wide)});
          } else {
            table.columns.push_back({column.name, std::vector(cells.begin(), cells.end())});
          }
        },
        column.values);
  }
  return table;
}

void AnswerTable::scatter(const AnswerTable& part, std::span<const Id> rows) {
  for (std::size_t j = 0; j < columns.size(); ++j) {
    std::visit(
        [&]<class Values>(Values& values) {
          const auto& given = cells_of(std::get<Values>(part.columns[j].values));
          for (std::size_t k = 0; k < rows.size(); ++k) cells_of(values)[rows[k]] = given[k];
        },
        columns[j].values);
  }
}

}  // namespace graphkeel
