// A model's file to the class and the tensors of its network.
#pragma once

#include <filesystem>

#include "importer/options.hpp"
#include "importer/writer/header.hpp"

namespace tautnn::importer {

Network convert(const std::filesystem::path& model, const Options& options);

}  // namespace tautnn::importer
