// Names in a file of tensors. The getters throw InputError for tensors that are not sound.
#pragma once

#include "core/tensors.hpp"
#include "graph/names.hpp"

namespace graphkeel {

void require_sound(bool holds, std::string_view tensor);

/// They ascend from 0 to `total`.
std::span<const Index> get_offsets(const Tensors& tensors, const std::string& name, Index total);

void put_names(Tensors& tensors, const std::string& name, const Names& names);
Names get_names(const Tensors& tensors, const std::string& name);

}  // namespace graphkeel
