#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "results/identity.h"

namespace tg {

using Labels = std::map<std::string, std::string>;

// Names, and the JSON text of their values.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;

struct QuarantineEntry {
    std::string package;
    std::string test; // a test with all its subtests, or one subtest with those beneath it
    std::string note{};
    std::string owner{};
    std::string ticket{};
    Labels variant{}; // it applies only to runs that have all of these labels
    int64_t added_unix = 0;
    int64_t expires_unix = 0; // 0 for never
    JsonMembers unknown{};    // the fields that this version does not know

    bool has_expired(int64_t now_unix) const { return expires_unix != 0 && expires_unix <= now_unix; }
};

class Quarantine {
public:
    // As an added entry's expiry, removes the one that it had.
    static constexpr int64_t never = -1;

    // A missing file is an empty list. One that does not parse is an error.
    static Quarantine load(const Path &file);
    // `name` is for error messages.
    static Quarantine parse(std::string_view json, std::string_view name);

    // The entry that names exactly this test under these labels, in any spelling of its identity. An
    // unexpired entry is preferred; null if there is none at all.
    const QuarantineEntry *find(std::string_view package, std::string_view test, const Labels &labels,
                                int64_t now_unix) const;
    // Whether an unexpired entry names this test, or one that it is a subtest of. With null for the
    // labels, an entry of any variant will do.
    bool contains(std::string_view package, std::string_view test, const Labels *labels,
                  int64_t now_unix) const;
    // Package to tests, as identities, for the unexpired entries of every variant.
    std::map<std::string, Strings> blocked(int64_t now_unix) const;
    // By package, test and variant.
    const std::vector<QuarantineEntry> &entries() const { return entries_; }

    // Returns how many were new. An entry that is there already takes the fields that are not empty.
    size_t add(std::vector<QuarantineEntry> entries, int64_t now_unix);
    // Removes the test's entries of every variant, and returns how many there were.
    size_t remove(std::string_view package, std::string_view test);

    std::string encode() const;
    void save(const Path &file) const;

private:
    bool update(const QuarantineEntry &given, const std::vector<size_t> &candidates);
    void sort_and_index();

    std::vector<QuarantineEntry> entries_;
    std::map<TestId, std::vector<size_t>> index_;
    JsonMembers unknown_;
};

// Keeps other editors of the file waiting. It locks the directory, so that no lock file is left there.
std::unique_ptr<FileLock> lock_quarantine(const Path &file);

// Reads a duration from now ("14d"), a date ("2030-01-31") or "never".
int64_t parse_expiry(std::string_view text, int64_t now_unix);

// Reads labels that are spelled KEY=VALUE.
Labels parse_labels(const Strings &pairs);
Strings spell_labels(const Labels &labels);

} // namespace tg
