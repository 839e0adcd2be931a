// Events, and the further columns of links.
#pragma once

#include "graph/event_table.hpp"
#include "ingest/dated/read_dated_labels.hpp"
#include "ingest/graph/links/read_links.hpp"
#include "ingest/schema/schema_tables.hpp"

namespace graphkeel {

/// What a reference adds to the name of a relation: "studio" for the column `studioId`.
std::string reference_name(const LinkEndSpec& end);

/// The links that a table of events gives between two of the nodes that it leads to.
struct EventLinks {
  std::string relation;
  std::array<LinkEndSpec, 2> ends;
  LinkRows rows;
};

/// Reads the tables of events in turn. Their nodes are numbered as the reader met them.
class EventReader {
 public:
  EventReader(const SchemaFile& schema, SchemaTables& tables, ReadContext& reader)
      : schema_(schema), tables_(tables), reader_(reader) {}

  /// Returns its relations: one for each two nodes that a row leads to, of which it names one
  /// itself.
  std::vector<EventLinks> read(const EventTableSpec& spec);

  /// Keeps the rows of a table of links that has just been read, if it has further columns or if
  /// labels are dated.
  void keep_links(const LinkTableSpec& spec, const std::string& name, RowSource table,
                  const LinkRows& rows);
  /// The same for the links that a table of nodes has just given, if labels are dated.
  void keep_foreign_key(const std::string& name, const std::array<LinkEndSpec, 2>& ends,
                        RowSource table, const LinkRows& rows);

  /// All that were read or kept.
  std::vector<EventTable> finish() &&;

  DatedRows link_labels;  ///< those of --link-label, once a table has had the column

 private:
  /// A node that each row leads to, or kNone.
  struct End {
    LinkEndSpec names;
    SharedArray<Id> nodes;
    bool is_own;
  };

  const EventTable& table_of(const std::string& type) const;
  void drop_undated_rows(const EventTableSpec& spec, RowSource& table) const;
  Names read_ids(const EventTableSpec& spec, const RowSource& table) const;
  EventReference read_reference(const LinkEndSpec& end, const EventTable& own, RowSource& table);
  Array<double> read_times(const EventTableSpec& spec, const EventTable& events, RowSource& table);
  std::vector<End> ends_of(const EventTableSpec& spec, const EventTable& events) const;
  void read_labels(RowSource& table, const EventTable& links);

  const SchemaFile& schema_;
  SchemaTables& tables_;
  ReadContext& reader_;
  std::vector<EventTable> events_;
  std::vector<EventTable> of_links_;
  std::map<std::string, std::vector<End>> ends_;  // by the type of events
};

}  // namespace graphkeel
