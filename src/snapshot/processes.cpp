#include <algorithm>
#include <charconv>
#include <unistd.h>

#include "base/error.h"
#include "base/walk.h"
#include "snapshot/domains.h"
#include "snapshot/proc.h"

namespace tg::snapshot {
namespace {

using ProcessTable = std::map<std::string, Process>;

// Nullopt for a kernel thread, and for a process that has ended.
std::optional<Process> read_process(const std::string &pid) {
    // PID (NAME) STATE PARENT GROUP SESSION TERMINAL FOREGROUND FLAGS ..., where NAME may hold anything.
    const std::string stat = read_process_file(pid, "stat").value_or("");
    const size_t open = stat.find('(');
    const size_t close = stat.rfind(')');
    if (open == std::string::npos || close == std::string::npos)
        return std::nullopt;
    const auto fields = words_of(std::string_view(stat).substr(close + 1));
    const auto number = [&](size_t index) {
        uint64_t value = 0;
        std::from_chars(fields[index].begin(), fields[index].end(), value);
        return value;
    };
    constexpr uint64_t kernel_thread = 0x00200000;
    if (fields.size() < 20 || (number(6) & kernel_thread) != 0)
        return std::nullopt;
    // A zombie with other threads is still running.
    if ((fields[0] == "Z" || fields[0] == "X") && number(17) <= 1)
        return std::nullopt;
    return Process{pid, stat.substr(open + 1, close - open - 1), std::string(fields[1]), number(19)};
}

ProcessTable read_processes() {
    const auto entries = list_directory("/proc");
    if (!entries)
        fail_errno("list", "/proc");
    ProcessTable table;
    for (const DirectoryEntry &entry : *entries)
        if (entry.name[0] >= '1' && entry.name[0] <= '9')
            if (std::optional<Process> process = read_process(entry.name))
                table.emplace(entry.name, std::move(*process));
    return table;
}

// Python starts these once, and they end with the interpreter.
bool is_runtime_helper(const Process &process) {
    const std::string command = read_process_file(process.pid, "cmdline").value_or("");
    return contains(command, "from multiprocessing.resource_tracker import") ||
           contains(command, "from multiprocessing.forkserver import");
}

} // namespace

std::vector<Process> tests_processes(const Context &context) {
    const ProcessTable table = read_processes();
    const auto self = table.find(std::to_string(getpid()));
    if (self == table.end())
        fail(TG_ERROR_IO, "/proc does not show this process");

    std::multimap<std::string_view, const Process *> children;
    std::vector<const Process *> found{&self->second};
    std::set<const Process *> seen{&self->second};
    for (const auto &[pid, process] : table) {
        children.emplace(process.parent, &process);
        if (process.start >= self->second.start && &process != &self->second &&
            contains(read_process_file(pid, "environ").value_or(""), context.marker + "=")) {
            found.push_back(&process);
            seen.insert(&process);
        }
    }
    std::vector<Process> processes;
    for (size_t next = 0; next < found.size(); ++next) {
        for (auto [child, end] = children.equal_range(found[next]->pid); child != end; ++child)
            if (seen.insert(child->second).second)
                found.push_back(child->second);
        if (next > 0 && !is_runtime_helper(*found[next]))
            processes.push_back(*found[next]);
    }
    std::map<std::string, std::string> parents;
    for (const Process &process : processes)
        parents.emplace(process.pid, process.parent);
    for (Process &process : processes) {
        process.eldest = process.pid;
        // Bounded, as a number that was reused while we read could close a cycle.
        for (size_t depth = 0; depth < parents.size() && parents.contains(parents.at(process.eldest));
             ++depth)
            process.eldest = parents.at(process.eldest);
    }
    return processes;
}

Domain collect_processes(Context &context) {
    if (!read_process("self"))
        return absent("there is no /proc");
    std::vector<Process> processes;
    if (context.marker.empty()) {
        // With no guard there are no tests to tell from the rest, so all count but we and our ancestors.
        ProcessTable table = read_processes();
        for (auto ours = table.extract(std::to_string(getpid())); ours;)
            ours = table.extract(ours.mapped().parent);
        for (auto &[pid, process] : table)
            processes.push_back(std::move(process));
    } else {
        processes = tests_processes(context);
        // A server's workers come and go, and are its own affair.
        std::erase_if(processes, [](const Process &process) { return process.eldest != process.pid; });
    }
    Items items;
    // A command line can hold a secret.
    for (const Process &process : processes)
        items.push_back({.name = process.pid,
                         .value = "running",
                         .digest = std::to_string(process.start),
                         .label = fmt::format("{}[{}]", process.name, process.pid),
                         .local = true});
    return present(std::move(items));
}

} // namespace tg::snapshot
