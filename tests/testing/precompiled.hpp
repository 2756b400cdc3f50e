// The headers that most hosted tests need.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"
