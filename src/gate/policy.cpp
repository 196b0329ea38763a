#include "gate/policy.h"

namespace tg {

Cover find_cover(const Policy &policy, const TestId &test, const std::string &name) {
    Cover cover;
    // A slash in a top-level name, as in a pytest parameter, does not make it a subtest.
    for (size_t end = test.name.size();; end = name.find('/', end + 1)) {
        const std::string ancestor = name.substr(0, end);
        if (const auto *entry =
                policy.quarantine.find(test.package, ancestor, policy.labels, policy.now_unix))
            cover = {entry, ancestor, !entry->has_expired(policy.now_unix)};
        if (cover.excuses || end >= name.size())
            return cover;
    }
}

} // namespace tg
