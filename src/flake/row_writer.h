#pragma once

#include <string>

#include "base/files.h"
#include "flake/row.h"

namespace tg {

// Encodes rows as JSON lines, and hands them on in large pieces.
class RowWriter {
public:
    explicit RowWriter(ByteSink sink) : sink_(std::move(sink)) {}

    void add(const Row &row);
    void flush();
    // Forgets what has not been handed on.
    void discard() { used_ = 0; }

private:
    void put(std::string_view bytes);
    void text(std::string_view opening, std::string_view value);
    void number(std::string_view opening, int64_t value);

    ByteSink sink_;
    std::string buffer_;
    size_t used_ = 0;
};

} // namespace tg
