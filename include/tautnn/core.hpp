// Layers, View, Model, single-sample inference, and training on arrays and spans. It needs only the
// standard library, and builds without exceptions and RTTI.
#pragma once

#include "tautnn/support/standard.hpp"

#include "tautnn/support/macros/hide.hpp"

// First, so that an architecture error has a short chain of includes above it.
#include "tautnn/graph/diagnostics.hpp"
// The rest.
#include "tautnn/layers/activations.hpp"
#include "tautnn/layers/batch_norm.hpp"
#include "tautnn/layers/branches.hpp"
#include "tautnn/layers/causal_convolution.hpp"
#include "tautnn/layers/convolution.hpp"
#include "tautnn/layers/dropout.hpp"
#include "tautnn/layers/embedding.hpp"
#include "tautnn/layers/gru.hpp"
#include "tautnn/layers/layer_norm.hpp"
#include "tautnn/layers/linear.hpp"
#include "tautnn/layers/lstm.hpp"
#include "tautnn/layers/pooling.hpp"
#include "tautnn/layers/reshaping.hpp"
#include "tautnn/layers/scaling.hpp"
#include "tautnn/layers/sequential.hpp"
#include "tautnn/layers/softmax.hpp"
#include "tautnn/report/summary.hpp"
#include "tautnn/runtime/constants.hpp"
#include "tautnn/runtime/model.hpp"
#include "tautnn/runtime/stream.hpp"
#include "tautnn/runtime/view.hpp"
#include "tautnn/train/check_gradients.hpp"
#include "tautnn/train/losses/binary.hpp"
#include "tautnn/train/losses/multiclass.hpp"
#include "tautnn/train/losses/regression.hpp"
#include "tautnn/train/optimizers/adam.hpp"
#include "tautnn/train/optimizers/rmsprop.hpp"
#include "tautnn/train/optimizers/sgd.hpp"
#include "tautnn/train/schedules.hpp"
#include "tautnn/train/trainer.hpp"

#include "tautnn/support/macros/restore.hpp"
