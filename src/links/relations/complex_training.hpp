// Training by a softmax over the answers, the N3 penalty and Adagrad (Lacroix et al. 2018).
#pragma once

#include "device/backend.hpp"
#include "links/relations/complex.hpp"

namespace graphkeel {

struct ComplexConfig {
  /// Longer, and so with a higher penalty.
  static ComplexConfig thorough() {
    return {.dense_penalty = 0.03F, .links_to_meet = 212, .max_products = 1.5e12};
  }

  float rate = 0.1F;
  float dense_penalty = 0.01F;  ///< from `dense_links` links a node on
  float sparse_penalty = 0.1F;  ///< up to `sparse_links`
  double dense_links = 16;
  double sparse_links = 3;
  Index batch = 256;            ///< queries
  Index max_negatives = 4096;   ///< of one type. With more, the softmax is over a batch's nodes
  Index drawn_negatives = 256;  ///< and this many others,
  Index answers_at_once = 8;    ///< and a long list is asked in pieces
  float own_dropout = 0.3F;  ///< of the own vectors of nodes with attributes, which then stand in
  /// Training lasts until each node has met this many links, on average, and for this many batches.
  double links_to_meet = 85;
  double min_batches = 220;
  Index max_epochs = 25;
  Index min_epochs = 2;
  double max_products = 1.5e11;  ///< the multiplications of all epochs' scores
};

class ComplexTrainer {
 public:
  /// The model must outlive it. With `first_new` above 0, only the nodes from there on learn.
  ComplexTrainer(ComplexModel& model, const GraphData& graph, std::uint64_t seed,
                 const Context& context, Id first_new = 0, const ComplexConfig& config = {});

  /// For this share of the epochs that the graph needs and can afford. A later call goes on from
  /// there.
  void train(const AnswerLists& lists, double share = 1);

  /// With the model, all that training changes.
  Tensors state() const;
  void restore(const Tensors& state);

 private:
  struct Piece {
    LinkQuery query;
    std::span<const Id> answers;
  };
  /// The queries that one type answers, and its linked nodes.
  struct Group {
    std::vector<Piece> pieces;
    Array<Id> negatives;
    bool sampled = false;
  };

  std::vector<Group> groups_of(const AnswerLists& lists) const;
  Index epochs_for(std::span<const Group> groups) const;
  /// Lists the batch's nodes in `used_`, and returns how many of them are negatives, which come
  /// first.
  Index choose_nodes(const Group& group, std::span<const Piece> batch);
  void step(const Group& group, std::span<const Piece> batch);
  void update_steps(std::span<const Piece> batch, ConstView nodes, ConstView d_turned,
                    View d_nodes);
  void update_attributes(const Csr& inputs, ConstView d_nodes);
  void add_penalty(const float* row, float uses, float* gradient) const;
  void descend(const float* gradient, float* squares, float* row) const;

  ComplexModel& model_;
  const GraphData& graph_;
  ComplexConfig config_;
  Id first_new_;
  const Context& context_;
  std::unique_ptr<Backend> backend_;
  Random random_;
  CodedAttributes coded_;
  float penalty_;
  Matrix own_squares_, attribute_squares_, step_squares_;
  Array<Id> used_;
  Array<Id> slot_;  // of each node in `used_`, or kNone
  Array<float> scratch_;
};

}  // namespace graphkeel
