// Any bytes, as a file to import and as a journal on disk.
#include <cstdlib>

#include "base/clock.h"
#include "base/error.h"
#include "flake/journal.h"
#include "flake/render.h"
#include "flake/row_decoder.h"
#include "flake/row_writer.h"

using namespace tg;

namespace {

void require(bool condition) {
    if (!condition)
        std::abort();
}

std::string reencoded(std::string_view line) {
    std::string text;
    RowDecoder decoder;
    RowWriter writer([&](std::string_view bytes) { text += bytes; });
    if (const Row *row = decoder.decode(line))
        writer.add(*row);
    writer.flush();
    return text;
}

std::string report(const Journal &journal) {
    Flakes flakes = journal.detect(nullptr);
    flakes.malformed = 0;
    render(flakes, Quarantine(), TG_FORMAT_TEXT, 0);
    return render(flakes, Quarantine(), TG_FORMAT_JSON, 0);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const std::string_view bytes(reinterpret_cast<const char *>(data), size);
    // A leading space sends a line to the general parser, which must agree with the quick one.
    for (const std::string_view line : split(bytes, '\n'))
        require(reencoded(line) == reencoded(" " + std::string(line)));

    const TempDirectory scratch;
    const Path file = scratch.path() / "journal.jsonl";
    replace_file(file, bytes);
    try {
        Journal imported(scratch.path() / "imported");
        imported.import_file(file, nullptr);
        require(imported.import_file(file, nullptr).observations == 0);
        const std::string before = report(imported);
        require(imported.compact(unix_now(), nullptr).malformed == 0);
        require(report(imported) == before);

        Journal found(scratch.path());
        report(found);
        const std::array one{Observation{"p", "T", "f", TG_OUTCOME_PASS, "run"}};
        found.record(one);
        require(found.has_passed(one, nullptr).at(0));
    } catch (const Error &error) {
        require(error.status() == TG_ERROR_FORMAT);
    }
    return 0;
}
