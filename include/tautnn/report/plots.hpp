// Every plot.
#pragma once

#include "tautnn/report/plots/boundary.hpp"
#include "tautnn/report/plots/confusion.hpp"
#include "tautnn/report/plots/curves.hpp"
#include "tautnn/report/plots/pairs.hpp"
#include "tautnn/report/plots/roc.hpp"
#include "tautnn/report/plots/scatter.hpp"
