#include "capi/quarantine.h"

#include "capi/facade.h"
#include "flake/render.h"
#include "workspace/workspace.h"

using namespace tg::capi;

namespace {

QuarantineArrays arrays_of(const tg::Quarantine &quarantine) {
    QuarantineArrays arrays;
    const auto keep_all = [&](const tg::Strings &texts) {
        std::vector<tg_str> kept;
        for (const std::string &text : texts)
            kept.push_back(borrow(arrays.text.keep(text)));
        return kept;
    };
    for (const tg::QuarantineEntry &entry : quarantine.entries())
        arrays.variants.push_back(keep_all(tg::spell_labels(entry.variant)));
    for (const auto &[package, tests] : quarantine.blocked(tg::unix_now()))
        arrays.blocked.emplace_back(borrow(arrays.text.keep(package)), keep_all(tests));
    return arrays;
}

tg_quarantine load(const tg::Path &path, std::unique_ptr<tg::FileLock> lock = nullptr) {
    tg::Quarantine quarantine = tg::Quarantine::load(path);
    QuarantineArrays arrays = arrays_of(quarantine);
    return {std::move(quarantine), path, std::move(lock), std::move(arrays)};
}

// Changes a copy, so that a failure leaves the entries and their arrays as they were.
template <typename Change>
tg_status change(tg_quarantine *quarantine, size_t *count, tg_error **error, Change &&apply) {
    size_t changed = 0;
    const tg_status status = guard(error, [&] {
        tg::Quarantine copy = required(quarantine, "quarantine").value;
        const size_t applied = apply(copy);
        quarantine->arrays = arrays_of(copy);
        quarantine->value = std::move(copy);
        changed = applied;
    });
    if (count != nullptr)
        *count = changed;
    return status;
}

tg::QuarantineEntry entry_of(const tg_quarantine_entry &given, int64_t now_unix) {
    const auto text = [](tg_str bytes) { return tg::valid_utf8(view(bytes)); };
    return {text(given.package),
            text(given.test),
            text(given.note),
            text(given.owner),
            text(given.ticket),
            tg::parse_labels(system_texts(given.variant, given.variant_count)),
            given.added_unix,
            given.expires.size != 0 ? tg::parse_expiry(view(given.expires), now_unix) : given.expires_unix};
}

tg::Path workspace_file(const tg_options *options) {
    return tg::open_workspace(options_of(options)).quarantine_file();
}

} // namespace

tg_status tg_quarantine_new(tg_quarantine **quarantine, tg_error **error) {
    return create(quarantine, error, [] { return tg_quarantine(); });
}

tg_status tg_quarantine_load(tg_quarantine **quarantine, tg_str path, tg_error **error) {
    return create(quarantine, error, [&] {
        if (path.size == 0)
            tg::fail(TG_ERROR_ARGUMENT, "the quarantine's path is empty");
        return load(std::filesystem::absolute(system_text(path)));
    });
}

tg_status tg_quarantine_open(tg_quarantine **quarantine, const tg_options *options, tg_error **error) {
    return create(quarantine, error, [&] { return load(workspace_file(options)); });
}

tg_status tg_quarantine_edit(tg_quarantine **quarantine, const tg_options *options, tg_error **error) {
    return create(quarantine, error, [&] {
        const tg::Path path = workspace_file(options);
        return load(path, tg::lock_quarantine(path));
    });
}

void tg_quarantine_free(tg_quarantine *quarantine) {
    delete quarantine;
}

tg_str tg_quarantine_path(const tg_quarantine *quarantine) {
    return quarantine != nullptr ? borrow(quarantine->path.native()) : borrow("");
}

tg_status tg_quarantine_save(const tg_quarantine *quarantine, tg_str path, tg_error **error) {
    return guard(error, [&] {
        const tg_quarantine &handle = required(quarantine, "quarantine");
        const tg::Path file = path.size != 0 ? tg::Path(system_text(path)) : handle.path;
        if (file.empty())
            tg::fail(TG_ERROR_ARGUMENT, "a new quarantine needs a path to be saved to");
        handle.value.save(file);
    });
}

tg_status tg_quarantine_add(tg_quarantine *quarantine, const tg_quarantine_entry *entries, size_t count,
                            size_t stride, size_t *added, tg_error **error) {
    return change(quarantine, added, error, [&](tg::Quarantine &copy) {
        const int64_t now_unix = tg::unix_now();
        std::vector<tg::QuarantineEntry> given;
        for (size_t i = 0; i < count; ++i)
            given.push_back(entry_of(record_at(entries, i, stride), now_unix));
        return copy.add(std::move(given), now_unix);
    });
}

tg_status tg_quarantine_remove(tg_quarantine *quarantine, tg_str package, tg_str test, size_t *removed,
                               tg_error **error) {
    return change(quarantine, removed, error,
                  [&](tg::Quarantine &copy) { return copy.remove(view(package), view(test)); });
}

bool tg_quarantine_contains(const tg_quarantine *quarantine, tg_str package, tg_str test,
                            const tg_str *labels, size_t label_count) {
    bool found = false;
    guard(nullptr, [&] {
        const tg::Labels variant = tg::parse_labels(system_texts(labels, label_count));
        found = quarantine != nullptr &&
                quarantine->value.contains(view(package), view(test), &variant, tg::unix_now());
    });
    return found;
}

size_t tg_quarantine_length(const tg_quarantine *quarantine) {
    return quarantine != nullptr ? quarantine->value.entries().size() : 0;
}

size_t tg_quarantine_entries(const tg_quarantine *quarantine, size_t first, tg_quarantine_entry *out,
                             size_t count, size_t stride) {
    return fill(tg_quarantine_length(quarantine), first, out, count, stride, [&](size_t index) {
        const tg::QuarantineEntry &entry = quarantine->value.entries()[index];
        const std::vector<tg_str> &variant = quarantine->arrays.variants[index];
        return tg_quarantine_entry{
            borrow(entry.package), borrow(entry.test), borrow(entry.note), borrow(entry.owner),
            borrow(entry.ticket),  variant.data(),     variant.size(),     entry.added_unix,
            entry.expires_unix,    borrow("")};
    });
}

size_t tg_quarantine_blocked(const tg_quarantine *quarantine, size_t first, tg_blocked *out, size_t count,
                             size_t stride) {
    const size_t total = quarantine != nullptr ? quarantine->arrays.blocked.size() : 0;
    return fill(total, first, out, count, stride, [&](size_t index) {
        const auto &[package, tests] = quarantine->arrays.blocked[index];
        return tg_blocked{package, tests.data(), tests.size()};
    });
}

tg_status tg_quarantine_render(const tg_quarantine *quarantine, tg_format format, tg_text **text,
                               tg_error **error) {
    return create(text, error, [&] {
        return tg::render(required(quarantine, "quarantine").value, format, tg::unix_now());
    });
}
