#include <truegreen/findings.h>

#include "capi/facade.h"

using namespace tg::capi;

tg_status tg_findings_unjudged(tg_findings **findings, tg_str message, tg_error **error) {
    return create(findings, error, [&] { return tg::unjudged(view(message)); });
}

tg_verdict tg_findings_verdict(const tg_findings *findings) {
    return findings != nullptr ? findings->value.verdict : TG_VERDICT_UNJUDGED;
}

tg_exit_code tg_findings_exit_code(const tg_findings *findings) {
    return findings != nullptr ? tg::exit_code(findings->value) : TG_EXIT_UNJUDGED;
}

size_t tg_findings_count(const tg_findings *findings) {
    return findings != nullptr ? findings->value.items.size() : 0;
}

size_t tg_findings_get(const tg_findings *findings, size_t first, tg_finding *out, size_t count,
                       size_t stride) {
    return fill(tg_findings_count(findings), first, out, count, stride, [&](size_t index) {
        const tg::Finding &item = findings->value.items[index];
        return tg_finding{borrow(item.kind),   borrow(item.subject), borrow(item.message),  borrow(item.diff),
                          borrow(item.detail), borrow(item.advice),  borrow(item.accepted), item.severity};
    });
}

size_t tg_findings_counter_count(const tg_findings *findings) {
    return findings != nullptr ? findings->value.counters.size() : 0;
}

size_t tg_findings_counters(const tg_findings *findings, size_t first, tg_counter *out, size_t count,
                            size_t stride) {
    return fill(tg_findings_counter_count(findings), first, out, count, stride, [&](size_t index) {
        const auto &[name, value] = findings->value.counters[index];
        return tg_counter{borrow(name), value};
    });
}

tg_str tg_findings_field(const tg_findings *findings, tg_str name) {
    if (findings != nullptr && name.data != nullptr)
        for (const auto &[key, value] : findings->value.fields)
            if (key == view(name))
                return borrow(value);
    return borrow("");
}

tg_status tg_findings_render(const tg_findings *findings, tg_format format, tg_text **text,
                             tg_error **error) {
    return create(text, error, [&] { return tg::render(required(findings, "findings").value, format); });
}

void tg_findings_free(tg_findings *findings) {
    delete findings;
}
