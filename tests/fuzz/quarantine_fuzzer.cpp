// Any bytes are refused with a reason, or give a quarantine that saves as valid JSON and reads back the same.
#include <cstdlib>

#include <simdjson.h>

#include "base/error.h"
#include "flake/render.h"

using namespace tg;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Quarantine quarantine;
    try {
        quarantine = Quarantine::parse({reinterpret_cast<const char *>(data), size}, "input");
    } catch (const Error &error) {
        if (error.status() != TG_ERROR_FORMAT)
            std::abort();
        return 0;
    }
    render(quarantine, TG_FORMAT_TEXT, 0);
    render(quarantine, TG_FORMAT_JSON, 0);
    const std::string saved = quarantine.encode();
    simdjson::dom::parser strict;
    const simdjson::error_code error = strict.parse(saved).error();
    const bool is_json =
        error == simdjson::SUCCESS || error == simdjson::NUMBER_ERROR; // too large, but valid
    if (!is_json || Quarantine::parse(saved, "saved").encode() != saved)
        std::abort();
    return 0;
}
