#include "flake/quarantine.h"

#include <algorithm>
#include <tuple>

#include "base/clock.h"
#include "base/error.h"
#include "flake/date.h"

namespace tg {
namespace {

// The file holds only UTF-8, so other bytes are matched as they would be saved.
TestId identity_of(std::string_view package, std::string_view test) {
    return canonical_identity(valid_utf8(package), valid_utf8(test));
}

bool applies(const QuarantineEntry &entry, const Labels &labels) {
    return std::ranges::includes(labels, entry.variant);
}

void check(const QuarantineEntry &entry) {
    if (entry.test.empty())
        fail(TG_ERROR_ARGUMENT, "a quarantine entry in the package '{}' names no test",
             printable(entry.package));
    if (entry.expires_unix < Quarantine::never || entry.expires_unix > last_date_unix)
        fail(TG_ERROR_ARGUMENT, "the expiry of '{}', {}, is not a time in seconds since 1970",
             printable(entry.test), entry.expires_unix);
}

void take_given_fields(QuarantineEntry &entry, const QuarantineEntry &given) {
    for (const auto field : {&QuarantineEntry::note, &QuarantineEntry::owner, &QuarantineEntry::ticket})
        if (!(given.*field).empty())
            entry.*field = given.*field;
    if (!given.variant.empty())
        entry.variant = given.variant;
    if (given.expires_unix != 0)
        entry.expires_unix = given.expires_unix == Quarantine::never ? 0 : given.expires_unix;
}

} // namespace

const QuarantineEntry *Quarantine::find(std::string_view package, std::string_view test, const Labels &labels,
                                        int64_t now_unix) const {
    const auto named = index_.find(identity_of(package, test));
    if (named == index_.end())
        return nullptr;
    const QuarantineEntry *best = nullptr;
    for (const size_t position : named->second)
        if (applies(entries_[position], labels) && (best == nullptr || best->has_expired(now_unix)))
            best = &entries_[position];
    return best;
}

bool Quarantine::contains(std::string_view package, std::string_view test, const Labels *labels,
                          int64_t now_unix) const {
    const auto is_in_force = [&](size_t position) {
        const QuarantineEntry &entry = entries_[position];
        return !entry.has_expired(now_unix) && (labels == nullptr || applies(entry, *labels));
    };
    for (TestId id = identity_of(package, test);; id.name.resize(id.name.rfind('/'))) {
        const auto named = index_.find(id);
        if (named != index_.end() && std::ranges::any_of(named->second, is_in_force))
            return true;
        if (id.name.rfind('/') == std::string::npos)
            return false;
    }
}

std::map<std::string, Strings> Quarantine::blocked(int64_t now_unix) const {
    std::map<std::string, Strings> tests;
    for (const auto &[id, positions] : index_)
        if (!std::ranges::all_of(positions, [&](size_t at) { return entries_[at].has_expired(now_unix); }))
            tests[id.package].push_back(id.name);
    return tests;
}

size_t Quarantine::add(std::vector<QuarantineEntry> entries, int64_t now_unix) {
    std::ranges::for_each(entries, check);
    const size_t before = entries_.size();
    for (QuarantineEntry &entry : entries) {
        std::vector<size_t> &positions = index_[identity_of(entry.package, entry.test)];
        if (update(entry, positions))
            continue;
        entry.expires_unix = std::max<int64_t>(entry.expires_unix, 0);
        entry.added_unix = entry.added_unix != 0 ? entry.added_unix : now_unix;
        positions.push_back(entries_.size());
        entries_.push_back(std::move(entry));
    }
    sort_and_index();
    return entries_.size() - before;
}

// With no variant given, all of the test's entries are meant: editing a note must not widen an excuse. A
// variant means the entry that has it, or else narrows the entry that has none.
bool Quarantine::update(const QuarantineEntry &given, const std::vector<size_t> &candidates) {
    for (const Labels &wanted : {given.variant, Labels()}) {
        bool found = false;
        for (const size_t position : candidates) {
            if (given.variant.empty() || entries_[position].variant == wanted) {
                take_given_fields(entries_[position], given);
                found = true;
            }
        }
        if (found)
            return true;
    }
    return false;
}

size_t Quarantine::remove(std::string_view package, std::string_view test) {
    const TestId id = identity_of(package, test);
    const size_t removed = std::erase_if(
        entries_, [&](const QuarantineEntry &entry) { return identity_of(entry.package, entry.test) == id; });
    sort_and_index();
    return removed;
}

void Quarantine::sort_and_index() {
    std::ranges::stable_sort(entries_, {}, [](const QuarantineEntry &entry) {
        return std::tie(entry.package, entry.test, entry.variant);
    });
    index_.clear();
    for (size_t i = 0; i < entries_.size(); ++i)
        index_[identity_of(entries_[i].package, entries_[i].test)].push_back(i);
}

int64_t parse_expiry(std::string_view text, int64_t now_unix) {
    if (text == "never")
        return Quarantine::never;
    if (const std::optional<Duration> duration = parse_duration(text))
        return now_unix + std::chrono::floor<std::chrono::seconds>(*duration).count();
    if (const std::optional<int64_t> date = parse_date(text))
        return *date;
    fail(TG_ERROR_ARGUMENT,
         "an expiry is a duration such as 14d, a date such as 2030-01-31, or never; not '{}'",
         printable(text));
}

Labels parse_labels(const Strings &pairs) {
    Labels labels;
    for (const std::string &pair : pairs) {
        const size_t equals = pair.find('=');
        if (equals == 0 || equals == std::string::npos)
            fail(TG_ERROR_ARGUMENT, "a variant label is KEY=VALUE, not '{}'", printable(pair));
        labels[valid_utf8(pair.substr(0, equals))] = valid_utf8(pair.substr(equals + 1));
    }
    return labels;
}

Strings spell_labels(const Labels &labels) {
    Strings pairs;
    for (const auto &[key, value] : labels)
        pairs.push_back(fmt::format("{}={}", key, value));
    return pairs;
}

} // namespace tg
