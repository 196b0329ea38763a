// The lines with which Go reports a test and a package.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <truegreen/core.h>

namespace tg {

// "--- FAIL: TestA (0.01s)", perhaps after other text on its line.
struct GoResultLine {
    std::string_view prefix;
    std::string_view name;
    tg_outcome outcome;
    double seconds;
};
std::optional<GoResultLine> parse_go_result(std::string_view line);

enum class GoEnd { never, passed, failed, build_failed };

// "ok  \texample.com/a\t0.01s", and the like.
struct GoPackageLine {
    std::string name;
    GoEnd end;
    bool cached;
};
std::optional<GoPackageLine> parse_go_package(std::string_view line);

inline std::string_view go_top_level(std::string_view name) {
    return name.substr(0, name.find('/'));
}

} // namespace tg
