#include "flake/row.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace tg {

Row Row::nth(int64_t index) const {
    const bool is_last = index == times - 1;
    Row single = *this;
    single.times = 1;
    single.first_unix = single.last_unix = index == 0 && !is_last ? first_unix : last_unix;
    single.duration_us = duration_us / times + (is_last ? duration_us % times : 0);
    if (!is_last)
        single.detail = {};
    return single;
}

Row row_of(const Observation &observation, int64_t now_unix) {
    if (observation.test.empty())
        fail(TG_ERROR_ARGUMENT, "an observation in the package '{}' names no test",
             printable(observation.package));
    if (observation.fingerprint.empty())
        fail(TG_ERROR_ARGUMENT, "an observation of '{}' has no fingerprint", printable(observation.test));
    if (verdict_word(observation.outcome).empty())
        fail(TG_ERROR_ARGUMENT, "an observation of '{}' has no outcome", printable(observation.test));
    const int64_t time = observation.unix_time != 0 ? observation.unix_time : now_unix;
    const double microseconds = observation.seconds > 0 ? observation.seconds * 1e6 : 0;
    return {.package = observation.package,
            .test = observation.test,
            .fingerprint = observation.fingerprint,
            .source = observation.source.empty() ? "run" : observation.source,
            .detail = observation.detail,
            .tree = observation.tree,
            .origin = {},
            .outcome = observation.outcome,
            .first_unix = time,
            .last_unix = time,
            .duration_us = std::llround(std::min(microseconds, static_cast<double>(most_duration_us)))};
}

Observation observation_of(const Row &single) {
    return {single.package, single.test,      single.fingerprint,
            single.outcome, single.source,    single.detail,
            single.tree,    single.last_unix, static_cast<double>(single.duration_us) / 1e6};
}

std::string_view verdict_word(tg_outcome outcome) {
    switch (outcome) {
    case TG_OUTCOME_PASS:
        return "pass";
    case TG_OUTCOME_FAIL:
        return "fail";
    case TG_OUTCOME_TIMEOUT:
        return "timeout";
    case TG_OUTCOME_SKIP:
        return "skip";
    default:
        return {};
    }
}

void RowStore::add(Row row) {
    const Row none;
    const Row &previous = rows.empty() ? none : rows.back();
    for (const auto field :
         {&Row::package, &Row::test, &Row::fingerprint, &Row::source, &Row::detail, &Row::tree, &Row::origin})
        row.*field = text.keep(row.*field, previous.*field);
    rows.push_back(row);
}

} // namespace tg
