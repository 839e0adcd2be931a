// Excel's .xlsx.
#pragma once

#include "formats/file/zip_archive.hpp"
#include "formats/text/header.hpp"

namespace graphkeel {

bool is_workbook(const ZipArchive& zip);

/// The sheet called `wanted`; or else the only one with cells, or the one named after the role. It
/// is read as its CSV would be, with numbers at full precision and dates in ISO 8601.
Input workbook_input(ZipArchive& zip, const std::string& wanted, const Expected& expected);

}  // namespace graphkeel
