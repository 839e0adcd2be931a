#include "formats/table/shared_parts.hpp"

#include <nlohmann/json.hpp>

#include "device/mpi/shared_work.hpp"
#include "formats/table/column_block.hpp"

namespace graphkeel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, level, text)
// What a table of parts reads of any but its first.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowSource, name, header, width, findings)

namespace {

Tensors sent_part(const RowSource& table) {
  Tensors sent;
  std::string layout;
  nlohmann::json::to_cbor(table, layout);
  sent.set_text("layout", layout);
  for (std::size_t k = 0; k < table.blocks->size(); ++k)
    sent.merge((*table.blocks)[k].tensors(), fmt::format("{}/", k));
  return sent;
}

RowSource received_part(const Tensors& sent) {
  auto table = nlohmann::json::from_cbor(sent.text("layout")).get<RowSource>();
  std::vector<ColumnBlock> blocks;
  for (Tensors own; !(own = sent.under(fmt::format("{}/", blocks.size()))).all().empty();)
    blocks.emplace_back(own);
  set_blocks(table, std::move(blocks));
  return table;
}

}  // namespace

std::vector<std::optional<RowSource>> parts_of_ranks(
    Index count, const std::function<std::optional<RowSource>(Index)>& open,
    const Context& context) {
  std::vector<std::optional<RowSource>> parts(count);
  if (context.ranks() == nullptr) return parts;
  // In rounds of a part each, so that the names of a round's tensors are few.
  const Index round = context.ranks()->size();
  for (Index first = 0; first < count; first += round) {
    const auto parse = [&](Share share) {
      try {
        const std::optional<RowSource> table =
            share.count > 0 ? open(first + share.first) : std::nullopt;
        return table && table->blocks ? sent_part(*table) : Tensors();
      } catch (const Error&) {  // which every rank will meet, in the order of the parts
        return Tensors();
      }
    };
    share_results(context, std::min(round, count - first), parse,
                  [&](Share share, const Tensors& sent) {
                    if (!sent.all().empty()) parts[first + share.first] = received_part(sent);
                  });
  }
  return parts;
}

}  // namespace graphkeel
