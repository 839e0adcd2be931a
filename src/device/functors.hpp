// The definitions of all that item_work.hpp lists. Only a backend needs them all.
#pragma once

#include "device/functors/batch_items.hpp"
#include "device/functors/can/gaussian_items.hpp"
#include "device/functors/dane/autoencoder_items.hpp"
#include "device/functors/decoder_items.hpp"
#include "device/functors/dropout_item.hpp"
#include "device/functors/fastrp/projection_cells.hpp"
#include "device/functors/keel/attribute_items.hpp"
#include "device/functors/keel/link_items.hpp"
#include "device/functors/keel/ranking_items.hpp"
#include "device/functors/label_items.hpp"
#include "device/functors/matrix_cells.hpp"
#include "device/functors/rrge/link_batch_items.hpp"
#include "device/functors/rrge/pair_loss_cells.hpp"
#include "device/functors/task_weight_item.hpp"
#include "device/functors/walks/walk_items.hpp"
#include "device/item_work.hpp"
