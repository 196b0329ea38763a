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

// Meson spells a project's name with underscores for spaces and colons, and so do identities.
std::string meson_project_name(std::string_view project);

// "app:unit / parse" and "unit - app:parse" are ("app", "parse"). A plain name belongs to `project`.
TestId meson_identity(std::string_view logged_name, std::string_view project);

// Turns the other spellings that people type, such as ("tests/test_a.py", "Suite::test_b"), into the
// identity.
TestId canonical_identity(std::string_view package, std::string_view name);

} // namespace tg
