// scikit-learn's synthetic data sets: the same options and distributions, from other random
// numbers.
#pragma once

#include "tautnn/data/generators/classification.hpp"
#include "tautnn/data/generators/moons.hpp"
#include "tautnn/data/generators/multilabel.hpp"
#include "tautnn/data/generators/regression.hpp"
