// A user's domain: each line of a command's output is NAME, or NAME, a tab and VALUE.
#include "base/error.h"
#include "base/process.h"
#include "snapshot/domains.h"

namespace tg::snapshot {

Domain collect_command(Context &context, const std::string &name) {
    constexpr size_t output_limit = size_t{64} << 20;
    constexpr std::chrono::minutes time_limit(5);
    const auto command = context.commands.find(name);
    if (command == context.commands.end())
        return failed("the option 'domain-command' does not name it");

    std::string output;
    const auto keep = [&](std::string_view bytes) {
        if (output.size() + bytes.size() > output_limit)
            fail(TG_ERROR_LIMIT, "its command printed more than the limit of {} bytes", output_limit);
        output += bytes;
    };
    // Its errors are dropped, as they can hold secrets.
    const ExitStatus status =
        run_process({.arguments = {"/bin/sh", "-c", command->second}, .directory = context.root},
                    {.on_output = keep,
                     .on_errors = [](std::string_view) {},
                     .cancel = context.cancel,
                     .deadline = now() + time_limit});
    checkpoint(context.cancel);
    if (!status.ok())
        return failed("its command " + status.describe());

    Items items;
    for (std::string_view line : split(output, '\n')) {
        if (line.ends_with('\r'))
            line.remove_suffix(1);
        const size_t tab = line.find('\t');
        if (!line.empty())
            items.push_back({std::string(line.substr(0, tab)),
                             tab == std::string_view::npos ? "present" : std::string(line.substr(tab + 1))});
    }
    return present(std::move(items));
}

} // namespace tg::snapshot
