// Core, plus batches as xtensor expressions, data, reports and files. Link with OpenBLAS.
#pragma once

#include "tautnn/core.hpp"

#include "tautnn/support/macros/hide.hpp"

#include "tautnn/batch/batches.hpp"
#include "tautnn/batch/quantize.hpp"
#include "tautnn/batch/training.hpp"
#include "tautnn/data/classes.hpp"
#include "tautnn/data/csv.hpp"
#include "tautnn/data/dataset.hpp"
#include "tautnn/data/folds.hpp"
#include "tautnn/data/generators.hpp"
#include "tautnn/data/loader.hpp"
#include "tautnn/data/split.hpp"
#include "tautnn/data/windows.hpp"
#include "tautnn/fit/fit.hpp"
#include "tautnn/fit/scalers.hpp"
#include "tautnn/io/checkpoint.hpp"
#include "tautnn/io/export_header.hpp"
#include "tautnn/io/export_int8.hpp"
#include "tautnn/io/int8_weights.hpp"
#include "tautnn/io/weights.hpp"
#include "tautnn/report/metrics.hpp"
#include "tautnn/report/plots.hpp"
#include "tautnn/report/progress.hpp"
#include "tautnn/report/quantization_report.hpp"

#include "tautnn/support/macros/restore.hpp"
