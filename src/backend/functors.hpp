// The definitions of all that item_work.hpp lists. Only a backend needs them all.
#pragma once

#include "backend/item_work.hpp"
#include "math/batch_items.hpp"
#include "math/decoder_items.hpp"
#include "math/dropout_item.hpp"
#include "math/label_items.hpp"
#include "math/matrix_cells.hpp"
#include "math/task_weight_item.hpp"
#include "methods/can/gaussian_items.hpp"
#include "methods/dane/autoencoder_items.hpp"
#include "methods/fastrp/projection_cells.hpp"
#include "methods/keel/train/attribute_items.hpp"
#include "methods/keel/train/link_items.hpp"
#include "methods/keel/train/ranking_items.hpp"
#include "methods/rrge/link_batch_items.hpp"
#include "methods/rrge/pair_loss_cells.hpp"
#include "methods/walks/walk_items.hpp"
