// What a snapshot holds. Every domain is a sorted list of named items, so one comparison serves them all.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "snapshot/scope.h"

namespace tg::snapshot {

struct Item {
    std::string name;
    std::string value{};  // compared, and shown
    std::string digest{}; // compared, and never shown: a short secret can be found from its hash
    std::optional<std::string> content{}; // of a file that the option "content" names
    std::string label{};                  // shown in place of the name, and not compared
    uint64_t stamp = 0;                   // stands for the stat data; zero if that cannot be trusted
    bool unreadable = false;
    bool local = false; // only this process and its descendants can change it; not stored

    const std::string &subject() const { return label.empty() ? name : label; }
    bool same_as(const Item &other) const {
        return value == other.value && digest == other.digest && unreadable == other.unreadable;
    }
};

inline bool same_state(const std::optional<Item> &left, const std::optional<Item> &right) {
    return left && right ? left->same_as(*right) : left.has_value() == right.has_value();
}

using Items = std::vector<Item>;

struct Domain {
    enum class Status { failed, absent, present };
    Status status = Status::failed;
    std::string reason{}; // why it is absent or failed, or a warning about what is present
    Items items{};

    bool is_present() const { return status == Status::present; }
};

struct Snapshot {
    Scope scope;
    std::string privilege;
    int64_t taken_unix = 0;
    std::map<std::string, Domain> domains;
};

// Byte order, but with '/' first, so that what is beneath a path directly follows it.
bool name_less(std::string_view left, std::string_view right);

// Sorts the items, and joins those of one name.
Domain present(Items items);
Domain absent(std::string reason);
Domain failed(std::string reason);

const Item *find_item(std::span<const Item> items, std::string_view name);

struct Change {
    std::string domain;
    std::optional<Item> before;
    std::optional<Item> after;

    const Item &item() const { return after ? *after : *before; }
    // A process that has ended was not left running.
    bool counts() const { return after || domain != "processes"; }
};
using Changes = std::vector<Change>;

// Leaves out what is beneath a directory that one side could not read.
void add_changes(Changes &changes, const std::string &domain, std::span<const Item> before,
                 std::span<const Item> after);

} // namespace tg::snapshot
