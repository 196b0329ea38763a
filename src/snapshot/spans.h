// The tests and fixtures that a guard knows of, its own and other processes'.
#pragma once

#include <cstdint>
#include <deque>
#include <set>

#include "base/text.h"

namespace tg::snapshot {

// Counts from 1.
using SpanId = uint64_t;
using SpanIds = std::set<SpanId>;

struct Span {
    std::string title; // "test NAME" or "fixture NAME"
    SpanId parent = 0;
    Strings modifies{};
    std::string reason{};
    bool has_ended = false;
    // For another process's span: the reading of the board at which its guard was first seen. Else zero.
    uint64_t known_since = 0;

    bool is_foreign() const { return known_since != 0; }
};

class Spans {
public:
    SpanId add(Span span) {
        spans_.push_back(std::move(span));
        return spans_.size();
    }
    Span &operator[](SpanId id) { return spans_[id - 1]; }
    const Span &operator[](SpanId id) const { return spans_[id - 1]; }

private:
    std::deque<Span> spans_;
};

} // namespace tg::snapshot
