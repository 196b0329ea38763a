// Any bytes give a report that renders as valid JSON, and whose JUnit hides no failure.
#include <cstdlib>

#include <simdjson.h>

#include "results/reader.h"
#include "results/render.h"

using namespace tg;

namespace {

Report read(std::string_view bytes) {
    ReportReader reader({.directory = "/"});
    reader.feed(bytes.substr(0, bytes.size() / 2));
    reader.feed(bytes.substr(bytes.size() / 2));
    return reader.finish();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Report report = read({reinterpret_cast<const char *>(data), size});
    render(report, TG_FORMAT_TEXT, false);
    simdjson::dom::parser strict;
    if (strict.parse(render(report, TG_FORMAT_JSON, false)).error() != simdjson::SUCCESS)
        std::abort();
    const Report again = read(render(report, TG_FORMAT_JUNIT, false));
    const auto is_clean = [](const Report &one) {
        return count_tests(one).failed == 0 && one.problems.empty();
    };
    if (is_clean(again) && !is_clean(report))
        std::abort();
    return 0;
}
