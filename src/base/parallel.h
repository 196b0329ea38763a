#pragma once

#include <cstddef>
#include <functional>

namespace tg {

// Calls `work` for each index below `count`, on threads that end before it returns. A thread takes `batch`
// indexes at a time, so a small job starts none. The first exception stops the work and is thrown again.
void parallel_for(size_t count, size_t batch, const std::function<void(size_t)> &work);

} // namespace tg
