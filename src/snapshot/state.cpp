#include "snapshot/state.h"

#include <algorithm>
#include <tuple>

#include "base/walk.h"

namespace tg::snapshot {

bool name_less(std::string_view left, std::string_view right) {
    const auto [l, r] = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
    if (l == left.end() || r == right.end())
        return r != right.end();
    const auto rank = [](unsigned char c) { return c == '/' ? -1 : c; };
    return rank(*l) < rank(*r);
}

Domain present(Items items) {
    std::ranges::sort(items, [](const Item &a, const Item &b) {
        return a.name != b.name ? name_less(a.name, b.name)
                                : std::tie(a.value, a.digest) < std::tie(b.value, b.digest);
    });
    Domain domain{Domain::Status::present};
    for (Item &item : items) {
        if (domain.items.empty() || domain.items.back().name != item.name) {
            domain.items.push_back(std::move(item));
        } else {
            domain.items.back().value += "; " + item.value;
            domain.items.back().digest += item.digest;
        }
    }
    return domain;
}

Domain absent(std::string reason) {
    return {Domain::Status::absent, std::move(reason)};
}

Domain failed(std::string reason) {
    return {Domain::Status::failed, std::move(reason)};
}

const Item *find_item(std::span<const Item> items, std::string_view name) {
    const auto found = std::ranges::lower_bound(items, name, name_less, &Item::name);
    return found != items.end() && found->name == name ? &*found : nullptr;
}

void add_changes(Changes &changes, const std::string &domain, std::span<const Item> before,
                 std::span<const Item> after) {
    auto old = before.begin();
    auto fresh = after.begin();
    std::string_view closed;
    const auto is_hidden = [&](const Item &item) {
        return !closed.empty() && path_within(closed, item.name);
    };
    while (old != before.end() || fresh != after.end()) {
        if (old != before.end() && fresh != after.end() && old->name == fresh->name) {
            if (!old->same_as(*fresh))
                changes.push_back({domain, *old, *fresh});
            if ((old->unreadable || fresh->unreadable) && !is_hidden(*old))
                closed = old->name;
            ++old;
            ++fresh;
        } else if (fresh == after.end() || (old != before.end() && name_less(old->name, fresh->name))) {
            if (!is_hidden(*old))
                changes.push_back({domain, *old, std::nullopt});
            ++old;
        } else {
            if (!is_hidden(*fresh))
                changes.push_back({domain, std::nullopt, *fresh});
            ++fresh;
        }
    }
}

} // namespace tg::snapshot
