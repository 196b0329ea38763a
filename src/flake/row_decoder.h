#pragma once

#include <memory>
#include <string_view>

#include "flake/row.h"

namespace tg {

class RowDecoder {
public:
    RowDecoder();
    RowDecoder(const RowDecoder &) = delete;
    RowDecoder &operator=(const RowDecoder &) = delete;
    ~RowDecoder();

    // Null if the line is malformed. The row lives as long as the line, and until the next call.
    const Row *decode(std::string_view line);
    // Why the last malformed line was.
    std::string_view fault() const { return fault_; }

private:
    struct Parser;

    bool read_usual(std::string_view line);
    bool read_any(std::string_view line);
    bool refuse(std::string_view fault);

    std::unique_ptr<Parser> parser_;
    Row row_;
    std::string_view verdict_;
    std::string_view fault_;
};

} // namespace tg
