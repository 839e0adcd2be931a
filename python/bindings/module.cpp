// graphkeel._core: the C++ API, as it is. The package around it makes it feel like Python.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "formats/file/output_folder.hpp"
#include "formats/file/tensor_file.hpp"
#include "formats/table/column_names.hpp"
#include "graph/graph_data.hpp"
#include "graphkeel/graphkeel.hpp"
#include "graphkeel/report.hpp"
#include "ingest/draft/draft_schema.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/schema/read_tables.hpp"
#include "learn/search/k_means.hpp"
#include "learn/statistics/metrics.hpp"
#include "model/current_tables.hpp"
#include "model/graph_tensors.hpp"
#include "model/model_data.hpp"
#include "model/reviewed_fit.hpp"
#include "program.hpp"
#include "pyarrow.hpp"
#include "tables.hpp"
#include "watcher.hpp"

namespace graphkeel::python {
namespace {

using namespace nb::literals;
using std::filesystem::path;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* kind, const std::exception& error, int code = 0) {
    const nb::object exception = nb::module_::import_("graphkeel._calls")
                                     .attr("exception")(kind, nb::bytes(error.what()), code);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const FileError& error) {
    raise("file", error, error.code().value());
  } catch (const std::filesystem::filesystem_error& error) {
    raise("file", error, error.code().value());
  } catch (const InputError& error) {
    raise("value", error);
  } catch (const UsageError& error) {
    raise("value", error);
  } catch (const Error& error) {
    raise("run", error);
  }
}

/// Runs `question` on the model, with the threads and hooks of this call.
template <class Question>
nb::list answer(const Model& model, nb::handle hooks, bool names, const Question& question) {
  const int threads = nb::cast<int>(hooks.attr("threads"));
  return from_table(Watcher(hooks).run([&](const Monitor& monitor) {
    Table table = question(model.with_threads(threads, monitor));
    if (names) table = model.with_names(std::move(table));
    return table;
  }));
}

template <Table (Model::*Method)(const Query&) const>
nb::list answer_query(const Model& model, nb::handle hooks, nb::handle pairs, std::int64_t top,
                      std::int64_t per_node, const std::optional<std::string>& node,
                      nb::handle candidates, double popularity, bool explain, bool probability,
                      double missing_share, bool include_known, bool incoming,
                      const std::optional<std::string>& relation,
                      const std::optional<std::string>& type, nb::handle nodes, nb::handle exclude,
                      Unknown unknown, bool names) {
  const Query query = {to_source(pairs),
                       top,
                       per_node,
                       node,
                       to_source(candidates),
                       popularity,
                       explain,
                       probability,
                       missing_share,
                       include_known,
                       incoming,
                       relation,
                       type,
                       to_source(nodes),
                       to_source(exclude),
                       unknown};
  return answer(model, hooks, names, [&](const Model& asked) { return (asked.*Method)(query); });
}

/// For the functions that take (subject, options, monitor).
template <class Subject, class Result,
          Result (*Function)(const Subject&, const Options&, const Monitor&)>
Result watched(const Subject& subject, const Options& options, nb::handle hooks) {
  return Watcher(hooks).run(
      [&](const Monitor& monitor) { return Function(subject, options, monitor); });
}

void bind_graph(nb::module_& module) {
  nb::class_<Graph>(module, "Graph")
      .def_prop_ro("node_count", &Graph::node_count)
      .def_prop_ro("link_count", &Graph::link_count)
      .def("describe", &Graph::describe, WithoutGil())
      .def("json", &Graph::json, WithoutGil());
  module.def("read_graph", [](const nb::tuple& inputs, const Options& options, nb::handle hooks) {
    const GraphSources sources = {to_source(inputs[0]).value(), to_source(inputs[1]),
                                  to_source(inputs[2]), to_source(inputs[3]), to_source(inputs[4])};
    return Watcher(hooks).run(
        [&](const Monitor& monitor) { return Graph(sources, options, monitor); });
  });
  nb::enum_<Meaning>(module, "Meaning")
      .value("source", Meaning::source)
      .value("target", Meaning::target)
      .value("node", Meaning::node)
      .value("attribute", Meaning::attribute)
      .value("label", Meaning::label)
      .value("split", Meaning::split);
  module.def("means",
             [](const std::string& name, Meaning meaning) { return means(name, meaning); });
  module.def("link_ends", [](nb::handle columns, const Options& options) {
    RowSource table = table_rows(to_table(columns), "The links table");
    const LinkColumns found = find_link_columns(table, ReadOptions(options));
    return std::vector{found.source, found.target};
  });
  module.def("with_id_types", [](const Graph& graph, const std::string& types) {
    GraphData data = *GraphAccess::data(graph);
    data.id_types = Array<std::uint8_t>(types.begin(), types.end());
    return GraphAccess::wrap(std::move(data));
  });
  module.def("id_types", [](const Model& model) {
    const SharedArray<std::uint8_t>& types = ModelAccess::data(model)->graph->id_types;
    return nb::bytes(types.begin(), types.size());
  });
  module.def("save_graph", [](const Graph& graph, const path& file) {
    const GraphData& data = *GraphAccess::data(graph);
    write_tensor_file({graph_to_tensors(data), {{"reading", data.reading}}}, file);
    return data.first_rows;
  });
  module.def("load_graph", [](const path& file, const std::vector<Line>& first_rows) {
    const TensorFile saved = read_tensor_file(file);
    GraphData data = graph_from_tensors(saved.tensors);
    data.first_rows = first_rows;
    data.reading = saved.metadata.at("reading");
    return GraphAccess::wrap(std::move(data));
  });
}

std::vector<std::pair<std::string, Source>> named_tables(const nb::dict& tables) {
  std::vector<std::pair<std::string, Source>> named;
  for (const auto [name, table] : tables)
    named.emplace_back(nb::cast<std::string>(name), to_source(table).value());
  return named;
}

void bind_schemas(nb::module_& module) {
  module.def("read_tables", [](const std::string& text, const std::string& name, const path& folder,
                               const nb::dict& tables, const nb::tuple& labels,
                               const Options& options, nb::handle hooks) {
    const std::optional<Source> given = to_source(labels[0]);
    std::map<std::string, Source> sources;
    for (auto& [file, source] : named_tables(tables)) sources.emplace(file, std::move(source));
    return Watcher(hooks).run([&](const Monitor& monitor) {
      return GraphAccess::wrap(read_tables(parse_schema(text, name), folder, std::move(sources),
                                           options, Context(0, monitor), given));
    });
  });
  module.def("schema_files", [](const std::string& text) {
    const SchemaFile schema = parse_schema(text, "The schema");
    Line files;
    const auto add = [&](const auto& specs) {
      for (const TableSpec& spec : specs) files.push_back(spec.file.text);
    };
    add(schema.nodes);
    add(schema.links);
    add(schema.events);
    add(std::array{schema.labels});
    return files;
  });
  using ForeignKey = std::array<std::string, 3>;
  using Keys = std::map<std::string, std::pair<std::string, std::vector<ForeignKey>>>;
  module.def("draft_schema",
             [](const nb::dict& tables, Keys keys, Options options, nb::handle hooks) {
               std::vector<DraftTable> named;
               for (auto& [file, source] : named_tables(tables)) {
                 DraftTable& table =
                     named.emplace_back(DraftTable{file, std::move(source), {keys[file].first}});
                 for (const auto& [columns, parent, to] : keys[file].second)
                   table.keys.foreign.push_back({columns, parent, to});
               }
               return Watcher(hooks).run([&](const Monitor& monitor) {
                 return draft_schema(named, options, Context(0, monitor));
               });
             });
}

void bind_questions(nb::class_<Model>& model) {
  nb::enum_<Unknown>(model, "Unknown")
      .value("error", Unknown::error)
      .value("skip", Unknown::skip)
      .value("popular", Unknown::popular);
  const auto def_query = [&](const char* name, auto* function) {
    model.def(name, function, "hooks"_a, "pairs"_a.none(), "top"_a, "per_node"_a, "node"_a.none(),
              "candidates"_a.none(), "popularity"_a = Query().popularity, "explain"_a = false,
              "probability"_a = false, "missing_share"_a = Query().missing_share,
              "include_known"_a = false, "incoming"_a = false, "relation"_a = nb::none(),
              "type"_a = nb::none(), "nodes"_a = nb::none(), "exclude"_a = nb::none(),
              "unknown"_a = Unknown::error, "names"_a = false);
  };
  def_query("predict_links", &answer_query<&Model::predict_links>);
  def_query("predict_attributes", &answer_query<&Model::predict_attributes>);
  def_query("similar", &answer_query<&Model::similar>);
  model.def("embed", [](const Model& self) { return from_table(self.embed()); });
  model.def(
      "predict_labels",
      [](const Model& self, nb::handle hooks, std::int64_t top,
         const std::optional<std::string>& label, bool explain, bool include_known,
         nb::handle nodes, nb::handle pairs, const std::optional<std::string>& at,
         const std::optional<std::string>& node, Unknown unknown, bool names) {
        const LabelQuery query = {
            top, label, explain, include_known, to_source(nodes), to_source(pairs),
            at,  node,  unknown};
        return answer(self, hooks, names,
                      [&](const Model& asked) { return asked.predict_labels(query); });
      },
      "hooks"_a, "top"_a, "label"_a.none(), "explain"_a, "include_known"_a, "nodes"_a.none(),
      "pairs"_a.none(), "at"_a.none(), "node"_a.none(), "unknown"_a, "names"_a);
  nb::enum_<AuditQuery::Subject>(model, "Subject")
      .value("links", AuditQuery::Subject::links)
      .value("nodes", AuditQuery::Subject::nodes)
      .value("labels", AuditQuery::Subject::labels);
  model.def(
      "audit",
      [](const Model& self, nb::handle hooks, AuditQuery::Subject subject, std::int64_t top,
         bool explain, nb::handle reviewed, std::int64_t ask, bool names) {
        const AuditQuery query = {subject, top, explain, to_source(reviewed), ask};
        return answer(self, hooks, names, [&](const Model& asked) { return asked.audit(query); });
      },
      "hooks"_a, "subject"_a, "top"_a, "explain"_a, "reviewed"_a.none(), "ask"_a, "names"_a);
  model.def("cluster", [](const Model& self, nb::handle hooks, std::int64_t clusters,
                          std::int64_t seed, bool names) {
    return answer(self, hooks, names,
                  [&](const Model& asked) { return asked.cluster(clusters, seed); });
  });
}

void bind_model(nb::module_& module) {
  nb::class_<Model> model(module, "Model");
  model.def("nodes", &Model::nodes)
      .def("embeddings", [](const Model& self) { return from_vectors(self.embeddings()); })
      .def("describe", &Model::describe)
      .def("json", &Model::json)
      .def("save", &Model::save, WithoutGil())
      .def("save_file", &write_model_file, WithoutGil())
      .def(
          "with_new_nodes",
          [](const Model& self, const nb::tuple& inputs, const Options& options, nb::handle hooks) {
            const NewNodes nodes = {to_source(inputs[0]), to_source(inputs[1])};
            const int threads = nb::cast<int>(hooks.attr("threads"));
            return Watcher(hooks).run([&](const Monitor& monitor) {
              return self.with_threads(threads).with_new_nodes(nodes, options, monitor);
            });
          })
      .def_prop_ro("has_vectors",
                   [](const Model& self) { return ModelAccess::data(self)->predictor != nullptr; })
      .def("options_for_graph",
           [](const Model& self, bool is_schema, bool has_attributes) {
             return options_for_current_tables(*ModelAccess::data(self), is_schema, has_attributes);
           })
      .def(
          "with_graph",
          [](const Model& self, const Graph& today) {
            return ModelAccess::wrap(
                with_current_tables(*ModelAccess::data(self), *GraphAccess::data(today)));
          },
          WithoutGil())
      .def("report", &watched<Model, std::string, report_html>)
      .def("map_svg", &watched<Model, std::string, map_svg>)
      .def("map", [](const Model& self, const Options& options, nb::handle hooks) {
        return from_table(watched<Model, Table, map_coordinates>(self, options, hooks));
      });
  bind_questions(model);

  module.def(
      "fit",
      [](const Graph& graph, nb::handle reviewed, const Options& options, nb::handle hooks) {
        const std::optional<Source> verdicts = to_source(reviewed);
        return Watcher(hooks).run(
            [&](const Monitor& monitor) { return fit(graph, verdicts, options, monitor); });
      },
      "graph"_a, "reviewed"_a.none(), "options"_a, "hooks"_a);
  module.def(
      "fit_into",
      [](const path& folder, const Graph& graph, nb::handle reviewed, const Options& options,
         nb::handle hooks) {
        const std::optional<Source> verdicts = to_source(reviewed);
        return Watcher(hooks).run([&](const Monitor& monitor) {
          return fit_into(folder, graph, verdicts, options, monitor);
        });
      },
      "folder"_a, "graph"_a, "reviewed"_a.none(), "options"_a, "hooks"_a);
  module.def("load", &open_model_file, WithoutGil());
  model.def("prepare", [](const Model& self, bool as_loaded, nb::handle hooks) {
    const int threads = nb::cast<int>(hooks.attr("threads"));
    Watcher(hooks).run([&](const Monitor& monitor) {
      const Model asked = self.with_threads(threads, monitor);
      as_loaded ? prepare_as_loaded(asked) : asked.prepare();
      return true;
    });
  });
}

void bind_evaluation(nb::module_& module) {
  nb::class_<Evaluation>(module, "Evaluation")
      .def("table", [](const Evaluation& self) { return from_table(self.table()); })
      .def("describe", &Evaluation::describe)
      .def("json", &Evaluation::json)
      .def("report", [](const Evaluation& self) { return report_html(self); });
  module.def("evaluate", &watched<Graph, Evaluation, evaluate>);
}

void bind_files(nb::module_& module) {
  nb::class_<MemoryCap>(module, "MemoryCap").def(nb::init<double, const path&>());
  module.def("write_dataset", [](const std::string& name, const path& folder,
                                 const Options& options, nb::handle hooks) {
    Watcher(hooks).run([&](const Monitor& monitor) {
      write_dataset(name, folder, options, monitor);
      return true;
    });
  });
  module.def("write_table",
             [](nb::handle columns, const path& file, const Options& options, nb::handle hooks) {
               const Table table = to_table(columns);
               Watcher(hooks).run([&](const Monitor& monitor) {
                 write_table(table, file, options, monitor);
                 return true;
               });
             });
  module.def("write_file", [](const path& file, const nb::bytes& contents) {
    write_file(file, {contents.c_str(), contents.size()});
  });
}

void bind_options(nb::module_& module) {
  nb::class_<OptionSpec>(module, "OptionSpec")
      .def_ro("name", &OptionSpec::name)
      .def_ro("fallback", &OptionSpec::fallback)
      .def_ro("help", &OptionSpec::help)
      .def_ro("choices", &OptionSpec::choices);
  module.def("version", &version)
      .def("methods", &methods)
      .def("datasets", &datasets)
      .def("read_options", &read_options, nb::rv_policy::copy)
      .def("write_options", &write_options, nb::rv_policy::copy)
      .def("fit_options", &fit_options)
      .def("folder_options", &folder_options, nb::rv_policy::copy)
      .def("evaluate_options", &evaluate_options, nb::rv_policy::copy)
      .def("report_options", &report_options, nb::rv_policy::copy)
      .def("dataset_options", &dataset_options);
}

/// For the tests that compare them with scikit-learn's.
void bind_metrics(nb::module_& module) {
  using Ids = std::vector<Id>;
  using Scores = std::vector<float>;
  module.def("_auc", [](const Scores& ones, const Scores& zeros) { return auc(ones, zeros); });
  module.def("_average_precision", [](const Scores& ones, const Scores& zeros) {
    return average_precision(ones, zeros);
  });
  module.def("_macro_f1",
             [](const std::vector<Ids>& truth, const std::vector<Ids>& guess, Index labels) {
               const auto sparse = [&](const std::vector<Ids>& rows) {
                 Csr matrix;
                 matrix.cols = labels;
                 for (const Ids& row : rows) {
                   for (const Id label : row) matrix.add(label, 1);
                   matrix.end_row();
                 }
                 return matrix;
               };
               return macro_f1(sparse(truth), sparse(guess));
             });
  module.def("_ari", [](const Ids& a, const Ids& b) { return adjusted_rand_index(a, b); });
  module.def("_nmi",
             [](const Ids& a, const Ids& b) { return normalised_mutual_information(a, b); });
}

}  // namespace
}  // namespace graphkeel::python

NB_MODULE(_core, module) {
  using namespace graphkeel::python;
  nb::set_leak_warnings(false);  // daemon threads and notebooks keep objects past the end
  nb::register_exception_translator(translate);
  use_pyarrow();
  module.def("run_command", [](const nb::list& words) {
    std::vector<std::string> bytes;
    for (const nb::handle word : words) bytes.emplace_back(nb::cast<nb::bytes>(word).c_str());
    const nb::gil_scoped_release released;
    return graphkeel::cli::exit_status(std::move(bytes));
  });
  bind_graph(module);
  bind_schemas(module);
  bind_model(module);
  bind_evaluation(module);
  bind_files(module);
  bind_options(module);
  bind_metrics(module);
}
