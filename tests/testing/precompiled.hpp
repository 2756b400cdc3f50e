// Third-party headers that every hosted test needs.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tautnn/support/xtensor.hpp"
