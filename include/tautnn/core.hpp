// Layers, View, Model, single-sample inference, and training on arrays and spans. It needs only the
// standard library, and builds without exceptions and RTTI.
#pragma once

#include "tautnn/support/standard.hpp"

#include "tautnn/support/macros/hide.hpp"

// First, so that an architecture error has a short chain of includes above it.
#include "tautnn/graph/diagnostics.hpp"
// The rest.
#include "tautnn/infer/constants.hpp"
#include "tautnn/infer/model.hpp"
#include "tautnn/infer/stream.hpp"
#include "tautnn/infer/view.hpp"
#include "tautnn/layers/gru.hpp"
#include "tautnn/layers/lstm.hpp"
#include "tautnn/layers/scaling.hpp"
#include "tautnn/layers/sequential.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/ops/batch_norm.hpp"
#include "tautnn/ops/branches.hpp"
#include "tautnn/ops/causal_convolution.hpp"
#include "tautnn/ops/convolution.hpp"
#include "tautnn/ops/dropout.hpp"
#include "tautnn/ops/embedding.hpp"
#include "tautnn/ops/layer_norm.hpp"
#include "tautnn/ops/linear.hpp"
#include "tautnn/ops/pooling.hpp"
#include "tautnn/ops/reshaping.hpp"
#include "tautnn/ops/softmax.hpp"
#include "tautnn/ops/transposed_convolution.hpp"
#include "tautnn/ops/upsample.hpp"
#include "tautnn/report/summary.hpp"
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
