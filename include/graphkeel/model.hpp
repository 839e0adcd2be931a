#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graphkeel/graph.hpp"
#include "graphkeel/monitor.hpp"
#include "graphkeel/options.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

struct ModelData;

/// What becomes of an id that the model lacks.
enum class Unknown {
  error,
  skip,     ///< it is left out
  popular,  ///< it is answered as a node without links or attributes
};

/// Which answers are wanted. Give one of `pairs`, `top` and `per_node`. Where links have relations,
/// `pairs` has source, relation and target, and an empty end asks for the `top` best in its place.
struct Query {
  std::optional<Source> pairs = {};       ///< answer these rows, in their order
  std::int64_t top = 0;                   ///< the best of the whole graph, or of each named node
  std::int64_t per_node = 0;              ///< the best of every node
  std::optional<std::string> node = {};   ///< ask about this node only
  std::optional<Source> candidates = {};  ///< the only nodes or attributes that may be answers
  double popularity = 1;                  ///< links: 0 ignores how well linked a node is
  bool explain = false;                   ///< links: add the reasons, and what the ends share
  bool probability = false;               ///< links: add the chance that this very pair is linked
  double missing_share = 0.1;             ///< for that: the share of all links that the graph lacks
  bool include_known = false;             ///< links: pairs that are linked may be answers too
  bool incoming = false;                  ///< links: a node's best sources, not its best targets
  std::optional<std::string> relation = {};  ///< links: only those of this relation
  std::optional<std::string> type = {};      ///< similar: nodes of this type, or "any", not its own
  std::optional<Source> nodes = {};          ///< ask about these nodes only, in their order
  std::optional<Source> exclude = {};  ///< nodes, or source and target pairs, that are no answers
  Unknown unknown = Unknown::error;    ///< among the nodes, the pairs and the candidates
};

struct LabelQuery {
  std::int64_t top = 0;  ///< the likeliest labels of each node; with `label`, the likeliest nodes
  std::optional<std::string> label =
      {};                      ///< list unlabelled nodes by their probability of this one
  bool explain = false;        ///< add the columns and neighbours behind each answer
  bool include_known = false;  ///< with `label`, list the labelled nodes too
  /// Only these nodes. With dated labels, a column `time` says as of when each is asked.
  std::optional<Source> nodes = {};
  std::optional<Source> pairs = {};      ///< labels on links: these pairs, which may have times too
  std::optional<std::string> at = {};    ///< dated labels: as of then, and not after the last event
  std::optional<std::string> node = {};  ///< only this node
  Unknown unknown = Unknown::error;
};

struct AuditQuery {
  enum class Subject { links, nodes, labels };
  Subject subject = Subject::links;
  std::int64_t top = 0;  ///< 0 lists all
  bool explain = false;  ///< links: add the shared neighbours and attributes
  /// Rows of source, (relation,) target, verdict to learn from. Those links are not listed.
  std::optional<Source> reviewed = {};
  std::int64_t ask = 0;  ///< list this many links whose verdicts would teach the most
};

/// Nodes that the model has not seen, described in the forms of the training inputs.
struct NewNodes {
  std::optional<Source> attributes = {};
  std::optional<Source> links = {};
};

/// A fitted model. It never changes, copies are cheap, and any thread may ask it questions.
class Model {
 public:
  std::vector<std::string> nodes() const;
  /// A row for each of `nodes()`, shared with the model. A forecast has none, unless `for` asked.
  Vectors embeddings() const;

  /// This model with more nodes. Old vectors do not move. Questions that name no node (`embed`,
  /// `predict_labels`, `top`, `per_node`) are then about the new nodes only.
  /// A timed model also takes events between old nodes; questions about links then cover all nodes.
  /// `options` are `read_options()`.
  Model with_new_nodes(const NewNodes& nodes, const Options& options = {},
                       const Monitor& monitor = {}) const;

  /// A model with dated labels or labels on links, over today's tables in place of the saved ones.
  /// They are read as the model's were, and nothing is trained. It answers only about labels.
  Model with_graph(const GraphSources& sources, const Monitor& monitor = {}) const;

  /// This model, answering on `threads` threads (0: all) and reporting to `monitor`.
  Model with_threads(int threads, const Monitor& monitor = {}) const;

  /// Does now what the first requests about links and labels would otherwise wait for.
  void prepare() const;

  Table embed() const;                                 ///< node, e0, e1, ...
  Table predict_links(const Query& query) const;       ///< source, (relation,) target, score
  Table predict_attributes(const Query& query) const;  ///< node, attribute, score
  /// node, label, probability; where the labels are numbers, node, value, low, high: a 90%
  /// interval. Dated labels add `time`, and a quantity then has a `median` after its expected
  /// value. Labels on links have source and target in place of node.
  Table predict_labels(const LabelQuery& query = {}) const;
  Table audit(const AuditQuery& query = {}) const;  ///< most suspect first
  /// node, similarity for `query.node`; source, node, similarity for `query.per_node`.
  Table similar(const Query& query) const;
  Table cluster(std::int64_t clusters, std::int64_t seed = 0) const;  ///< node, cluster

  /// An answer with `source_name`, `target_name` and `node_name` after those columns. The graph
  /// must have been read with `name-column`, or a schema's `name`.
  Table with_names(Table answer) const;

  /// What was read, the options, and the validation scores: for a person, and as JSON.
  std::string describe() const;
  std::string json() const;

  /// Writes model.safetensors, run.json and, if it has vectors, embeddings.csv.
  void save(const std::filesystem::path& folder) const;

 private:
  friend struct ModelAccess;
  explicit Model(std::shared_ptr<const ModelData> data) : data_(std::move(data)) {}
  std::shared_ptr<const ModelData> data_;
};

std::vector<std::string> methods();

/// The options that every method takes, then those of `method`.
OptionSpecs fit_options(const std::string& method = "keel");

/// What `fit_into` takes beside `fit_options()`.
const OptionSpecs& folder_options();

/// Beside `fit_options()`, it takes `reviewed`: the path of verdicts, as in `AuditQuery`; and
/// `val-links`, that of the links to tune on.
Model fit(const Graph& graph, const Options& options = {}, const Monitor& monitor = {});

/// Fits with checkpoints in `folder`, and saves the model there.
Model fit_into(const std::filesystem::path& folder, const Graph& graph, const Options& options = {},
               const Monitor& monitor = {});

/// Opens a saved folder, or its model.safetensors. With `prepare`, it is made ready for requests
/// about links. On a graph of up to 200,000 nodes, that is all of Model::prepare().
Model load(const std::filesystem::path& path, bool prepare = true);

}  // namespace graphkeel
