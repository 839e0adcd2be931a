// Tables across the border. graphkeel/_inputs.py and _outputs.py are the other side.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "graphkeel/table.hpp"

namespace graphkeel::python {

namespace nb = nanobind;

/// From a list of (name, values), where values are a list of str, an int64 or float64 vector, or
/// a float32 matrix. A matrix is borrowed, so `columns` must outlive the table. A name with the
/// attribute `categorical` marks its column so.
Table to_table(nb::handle columns);

/// From such a list, a path, or None.
std::optional<Source> to_source(nb::handle source);

/// To a list of (name, values), without copying numbers. Text is (codes, distinct strings).
nb::list from_table(Table table);

/// A read-only NumPy array that shares the floats.
nb::object from_vectors(const Vectors& vectors);

}  // namespace graphkeel::python
