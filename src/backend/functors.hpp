// The definitions of all that item_work.hpp lists. Only a backend needs them all.
#pragma once

#include "backend/item_work.hpp"
#include "math/attribute_items.hpp"
#include "math/autoencoder_items.hpp"
#include "math/batch_items.hpp"
#include "math/decoder_items.hpp"
#include "math/dropout_item.hpp"
#include "math/gaussian_items.hpp"
#include "math/label_items.hpp"
#include "math/link_batch_items.hpp"
#include "math/link_items.hpp"
#include "math/matrix_cells.hpp"
#include "math/pair_loss_cells.hpp"
#include "math/rival_items.hpp"
#include "math/task_weight_item.hpp"
#include "math/walk_items.hpp"
