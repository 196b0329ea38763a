// What a subcommand is given, and the few helpers that all of them share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <truegreen/truegreen.h>

namespace cli {

using Strings = std::vector<std::string>;

struct Invocation {
    tg_options *options = nullptr;
    bool json = false;
    std::map<std::string, Strings> arguments; // by Argument::name; empty if not given

    const Strings &all(const std::string &name) const { return arguments.at(name); }
    std::string one(const std::string &name) const { return all(name).empty() ? "" : all(name).back(); }
    tg_format format() const { return json ? TG_FORMAT_JSON : TG_FORMAT_TEXT; }
};

// An argument that is not a library option: "FILE" is positional, and "--note" is a flag with a value.
struct Argument {
    std::string name;
    std::string help;
    bool required = true;
    bool repeats = false;
};

struct Subcommand {
    std::string path; // "quarantine add"
    std::string help;
    std::vector<Argument> arguments{};
    std::function<tg_exit_code(const Invocation &)> run{}; // empty for a group
};

template <typename Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

// Calls `function(arguments..., &error)`, and throws its error's message.
template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
    tg_error *error = nullptr;
    if (function(arguments..., &error) != TG_OK) {
        const Owned<tg_error> owned(error, tg_error_free);
        throw std::runtime_error(error != nullptr ? tg_error_message(error) : "out of memory");
    }
}

// Calls `function(&handle, arguments..., &error)`, and owns the handle.
template <typename Handle, typename Function, typename... Arguments>
Owned<Handle> make(void (*free)(Handle *), Function function, Arguments... arguments) {
    Handle *handle = nullptr;
    call(function, &handle, arguments...);
    return {handle, free};
}

inline tg_str borrow(const std::string &text) {
    return {text.data(), text.size()};
}

std::vector<tg_str> borrow_all(const Strings &texts);

// Writes to standard output, and throws if it cannot.
void print(std::string_view text);

// Prints what `render(arguments..., &text, &error)` gives.
template <typename Render, typename... Arguments>
void print_rendered(Render render, Arguments... arguments) {
    tg_text *text = nullptr;
    call(render, arguments..., &text);
    const Owned<tg_text> owned(text, tg_text_free);
    print({tg_text_view(text).data, tg_text_view(text).size});
}

} // namespace cli
