#include "labels/members/member.hpp"

namespace graphkeel {

std::unique_ptr<Member> make_trees(const LabelLoss& loss);
std::unique_ptr<Member> make_own_trees(const LabelLoss& loss);
std::unique_ptr<Member> make_degree_trees(const LabelLoss& loss);
std::unique_ptr<Member> make_graph_ridge(const LabelLoss& loss);
std::unique_ptr<Member> make_wide_ridge(const LabelLoss& loss);
std::unique_ptr<Member> make_embedding_ridge(const LabelLoss& loss);
std::unique_ptr<Member> make_forest(const LabelLoss& loss);
std::unique_ptr<Member> make_own_forest(const LabelLoss& loss);
std::unique_ptr<Member> make_network(const LabelLoss& loss);

std::span<const MemberType> member_types() {
  static constexpr MemberType kTypes[] = {
      {.name = "trees", .make = make_trees, .prior = 0.4F},
      {.name = "own_trees",
       .make = make_own_trees,
       .prior = 0.2F,
       .cold_prior = 0.5F,
       .baseline = true},
      {.name = "degree_trees", .make = make_degree_trees, .prior = 0.2F, .baseline = true},
      {.name = "graph_ridge", .make = make_graph_ridge, .prior = 0.1F},
      {.name = "wide_ridge", .make = make_wide_ridge, .prior = 0.1F, .cold_prior = 0.5F},
      {.name = "embedding_ridge", .make = make_embedding_ridge, .prior = 0.1F},
      {.name = "forest", .make = make_forest, .prior = 0.3F},
      {.name = "own_forest", .make = make_own_forest, .prior = 0.3F, .cold_prior = 0.5F},
      {.name = "network",
       .make = make_network,
       .prior = 0.3F,
       .late = true,
       .reason = "pattern several links away"},
  };
  return kTypes;
}

}  // namespace graphkeel
