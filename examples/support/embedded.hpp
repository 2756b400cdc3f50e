// The files of examples/data, compiled into the programs so that they run from any folder.
#pragma once

#include <string_view>

namespace example {

/// The text of the file `name`.
std::string_view embedded(std::string_view name);

}  // namespace example
