#include <truegreen/fingerprint.h>

#include "capi/facade.h"
#include "runner/run.h"

using namespace tg::capi;

struct tg_fingerprint {
    tg::FingerprintSurvey value;
};

tg_status tg_fingerprint_take(tg_fingerprint **fingerprint, const tg_str *command, size_t count,
                              const tg_options *options, tg_cancel *cancel, tg_error **error) {
    return create(fingerprint, error, [&] {
        return tg::survey_fingerprints(system_texts(command, count), options_of(options), cancel_of(cancel));
    });
}

tg_str tg_fingerprint_of(const tg_fingerprint *fingerprint, tg_str package) {
    if (fingerprint == nullptr)
        return {};
    return borrow(fingerprint->value.of({package.data, package.data != nullptr ? package.size : 0}));
}

tg_str tg_fingerprint_tree(const tg_fingerprint *fingerprint) {
    return fingerprint != nullptr ? borrow(fingerprint->value.tree) : tg_str{};
}

tg_status tg_fingerprint_render(const tg_fingerprint *fingerprint, tg_format format, tg_text **text,
                                tg_error **error) {
    return create(text, error, [&] { return required(fingerprint, "fingerprint").value.render(format); });
}

void tg_fingerprint_free(tg_fingerprint *fingerprint) {
    delete fingerprint;
}
