#include "results/identity.h"

#include <algorithm>

#include "results/scan.h"

namespace tg {
namespace {

// The part of a node id before its parameters, which may hold "::" themselves.
std::string_view before_parameters(std::string_view text) {
    return text.substr(0, text.find('[', text.find("::")));
}

bool names_python_file(std::string_view text) {
    return text.substr(0, text.find("::")).ends_with(".py");
}

} // namespace

TestId pytest_identity(std::string_view node_id) {
    const std::string_view address = before_parameters(node_id);
    const size_t file_end = std::min(address.find("::"), address.size());
    std::string_view file = address.substr(0, file_end);
    if (file.ends_with(".py"))
        file.remove_suffix(3);
    Strings names{std::string(file)};
    std::ranges::replace(names[0], '/', '.');
    for (std::string_view rest = address.substr(file_end); consume(rest, "::");) {
        names.emplace_back(rest.substr(0, rest.find("::")));
        rest.remove_prefix(names.back().size());
    }
    std::string name = names.back().append(node_id.substr(address.size()));
    names.pop_back();
    return {join(names, "."), std::move(name)};
}

std::string meson_project_name(std::string_view project) {
    std::string name(project);
    std::ranges::replace_if(
        name, [](char c) { return c == ' ' || c == ':'; }, '_');
    return name;
}

TestId meson_identity(std::string_view logged_name, std::string_view project) {
    // A test's own name never holds a colon.
    const std::string_view prefix = before(logged_name, " / ");
    const std::string_view first = before(prefix, ":");
    if (prefix != logged_name && !contains(first, " "))
        return {std::string(first), std::string(after(logged_name, " / "))};
    if (first != prefix)
        return {std::string(first.substr(first.rfind(' ') + 1)), std::string(after(logged_name, ":"))};
    return {meson_project_name(project), std::string(logged_name)};
}

TestId canonical_identity(std::string_view package, std::string_view name) {
    const auto from_node_id = [](std::string_view node_id) {
        consume(node_id, "./");
        return pytest_identity(node_id);
    };
    if (contains(name, "::") && names_python_file(name) && !contains(name.substr(0, name.find("::")), "["))
        return from_node_id(name);
    if (names_python_file(package))
        return from_node_id(std::string(package).append("::").append(name));
    return {std::string(package), std::string(name)};
}

} // namespace tg
