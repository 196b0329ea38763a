#include <truegreen/options.h>

#include "capi/facade.h"

using namespace tg::capi;

namespace {

template <typename Make>
tg_status set(tg_options *options, tg_str name, tg_error **error, Make &&value) {
    return guard(error, [&] { required(options, "options").value.set(view(name), value()); });
}

} // namespace

tg_status tg_options_new(tg_options **options, tg_error **error) {
    return create(options, error, [] { return tg::Options(); });
}

void tg_options_free(tg_options *options) {
    delete options;
}

tg_status tg_options_set_bool(tg_options *options, tg_str name, bool value, tg_error **error) {
    return set(options, name, error, [&] { return value; });
}

tg_status tg_options_set_int(tg_options *options, tg_str name, int64_t value, tg_error **error) {
    return set(options, name, error, [&] { return value; });
}

tg_status tg_options_set_duration(tg_options *options, tg_str name, int64_t milliseconds, tg_error **error) {
    return set(options, name, error, [&] { return tg::Duration(milliseconds); });
}

tg_status tg_options_set_text(tg_options *options, tg_str name, tg_str value, tg_error **error) {
    return set(options, name, error, [&] { return std::string(view(value)); });
}

tg_status tg_options_add_text(tg_options *options, tg_str name, tg_str value, tg_error **error) {
    return set(options, name, error, [&] { return tg::Strings{std::string(view(value))}; });
}

tg_status tg_options_parse(tg_options *options, tg_str name, tg_str value, tg_error **error) {
    return guard(error, [&] { required(options, "options").value.parse(view(name), view(value)); });
}

size_t tg_option_info_count(void) {
    return tg::option_table().size();
}

size_t tg_option_info_get(size_t first, tg_option_info *out, size_t count, size_t stride) {
    return fill(tg_option_info_count(), first, out, count, stride, [](size_t index) {
        const tg::OptionSpec &spec = tg::option_table()[index];
        return tg_option_info{borrow(spec.name),     borrow(spec.default_value), borrow(spec.value_name),
                              borrow(spec.commands), borrow(spec.help),          spec.type,
                              spec.in_settings};
    });
}
