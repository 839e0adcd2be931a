#pragma once

namespace graphkeel::python {

/// Makes the library read and write Parquet and Feather through graphkeel/_arrow.py.
void use_pyarrow();

}  // namespace graphkeel::python
