// What the workspace's unit tests share.
#pragma once

#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <fcntl.h>
#include <string>

#include "base/error.h"
#include "base/process.h"
#include "workspace/workspace.h"

extern "C" {
#include <cmocka.h>
}
#undef fail

// A directory to work in, with room beside it for what is outside the workspace.
class Scratch {
public:
    explicit Scratch(const std::string &name = "project")
        : base(std::filesystem::canonical(temporary_.path())), root(base / name) {
        tg::make_directories(root);
        options.set("directory", root.native());
    }

    void write(const tg::Path &name, std::string_view text) const {
        tg::make_directories((root / name).lexically_normal().parent_path());
        tg::write_all(tg::open_file(root / name, O_WRONLY | O_CREAT | O_TRUNC).get(), text, name.native());
    }

    void shell(const std::string &script) const {
        const tg::Captured done = tg::capture({{"sh", "-ec", script}, root});
        if (!done.status.ok())
            print_error("%s\n%s", script.c_str(), done.errors.c_str());
        assert_true(done.status.ok());
    }

    tg::Workspace open() const { return tg::open_workspace(options); }

private:
    tg::TempDirectory temporary_;

public:
    const tg::Path base;
    const tg::Path root;
    tg::Options options;
};

#define assert_text(actual, expected)                                                                        \
    assert_string_equal(std::string(actual).c_str(), std::string(expected).c_str())
#define assert_list(actual, expected) assert_text(tg::join(actual, " "), expected)

// The message of the error that `action` throws; empty if it throws none.
template <typename Action>
std::string error_of(Action action) {
    try {
        action();
        return {};
    } catch (const tg::Error &error) {
        return error.what();
    }
}
