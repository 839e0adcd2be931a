// The whole public API.
#pragma once

#include "graphkeel/dataset.hpp"
#include "graphkeel/error.hpp"
#include "graphkeel/evaluate.hpp"
#include "graphkeel/graph.hpp"
#include "graphkeel/memory.hpp"
#include "graphkeel/model.hpp"
#include "graphkeel/monitor.hpp"
#include "graphkeel/options.hpp"
#include "graphkeel/table.hpp"
