// A test's one identity, whichever report or runner named it.
#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace tg {

struct TestId {
    std::string package;
    std::string name;

    auto operator<=>(const TestId &) const = default;
};

// "tests/test_a.py::Suite::test_b[1]" is ("tests.test_a.Suite", "test_b[1]"), as in pytest's JUnit.
TestId pytest_identity(std::string_view node_id);

// Turns the other spellings that people type, such as ("tests/test_a.py", "Suite::test_b"), into the
// identity.
TestId canonical_identity(std::string_view package, std::string_view name);

} // namespace tg
