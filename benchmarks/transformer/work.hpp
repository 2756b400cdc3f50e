// The transformer's table. peers/python_peers.py has the same network.
#pragma once

namespace transformer {

void add_tautnn();

}  // namespace transformer
