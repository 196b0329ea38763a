#include "kube/workflow.h"

#include <algorithm>

#include "base/checker.h"
#include "base/error.h"
#include "kube/checks.h"
#include "kube/cluster.h"
#include "kube/local_cluster.h"
#include "kube/reading.h"

namespace tg::kube {
namespace {

constexpr size_t largest_payload = size_t{128} << 20;
constexpr int requeue_status = 75; // EX_TEMPFAIL

// Runs the user's commands, so that kubectl and helm within them reach the cluster under test.
class Shell {
public:
    Shell(const Options &options, const Access &access, Cancel *cancel)
        : timeout_(options.duration("timeout")), stream_fd_(static_cast<int>(options.integer("stream-fd"))),
          cancel_(cancel) {
        Strings files = access.files;
        if (!options.text("context").empty()) {
            files.insert(files.begin(), scratch_.emplace().path() / "context");
            replace_file(files.front(), fmt::format("current-context: {}\n", quote(access.context)));
        }
        environment_["KUBECONFIG"] = join(files, ":");
        environment_["TRUEGREEN_NAMESPACE"] = access.namespace_name;
    }

    // Its output may hold secrets, so it is shown but never reaches a finding.
    ExitStatus run(const std::string &line, int64_t pass, const ByteSink &on_output = nullptr) const {
        const ByteSink show = [this](std::string_view bytes) {
            if (stream_fd_ != 0)
                write_all(stream_fd_, bytes, "the output stream");
        };
        Command command{{"/bin/sh", "-c", line}, {}, environment_};
        command.environment["TRUEGREEN_PASS"] = std::to_string(pass);
        const ExitStatus status =
            run_process(command, {on_output ? on_output : show, show, cancel_, now() + timeout_});
        checkpoint(cancel_);
        if (status.kind == ExitStatus::Kind::lost)
            fail(TG_ERROR_IO, "the command {}", status.describe());
        return status;
    }

private:
    Duration timeout_;
    int stream_fd_;
    Cancel *cancel_;
    std::optional<TempDirectory> scratch_;
    std::map<std::string, std::optional<std::string>> environment_;
};

Strings manifests_at(const std::string &path) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored))
        return {path};
    Strings files;
    for (const Path &file : std::filesystem::directory_iterator(path))
        if (file.extension() == ".yaml" || file.extension() == ".yml" || file.extension() == ".json")
            files.push_back(file);
    if (files.empty())
        fail(TG_ERROR_NOT_FOUND, "{} holds no .yaml, .yml or .json files", path);
    std::ranges::sort(files);
    return files;
}

// The reply to "render" for the fixed files, which are read once. Gives the number of rows.
size_t read_files(const Options &options, Fields &rows) {
    size_t row = 0;
    for (const std::string &path : options.list("filename"))
        for (const std::string &file : manifests_at(path == "-" ? "/dev/stdin" : path)) {
            rows.add("source", file, row).add("text", read_file(file, largest_payload), row);
            ++row;
        }
    return row;
}

std::string render(const Shell &shell, const std::string &line, int64_t apply) {
    std::string text;
    const ExitStatus status = shell.run(line, apply, [&](std::string_view bytes) {
        if (text.size() + bytes.size() > largest_payload)
            fail(TG_ERROR_LIMIT, "the render command printed more than {} MiB", largest_payload >> 20);
        text += bytes;
    });
    if (!status.ok())
        fail(TG_ERROR_IO, "the render command {} for apply {}", status.describe(), apply);
    return text;
}

Reply reconcile(const Shell &shell, const std::string &line, int64_t pass) {
    const ExitStatus status = shell.run(line, pass);
    if (status.kind == ExitStatus::Kind::exited && status.code == requeue_status)
        return {.fields = Fields().add("requeue_after_ms", int64_t{0})};
    return status.ok() ? Reply() : Reply{TG_REPLY_ERROR, "the command " + status.describe()};
}

Findings drive_and_clean_up(Checker &checker, const Perform &perform, Cluster &cluster, Cancel *cancel) {
    Findings findings;
    try {
        findings = drive(checker, perform, cancel);
    } catch (const std::exception &cause) {
        Strings left;
        for (const Finding &remainder : cluster.clean_up())
            left.push_back(remainder.subject);
        if (left.empty())
            throw;
        const auto *error = dynamic_cast<const Error *>(&cause);
        fail(error != nullptr ? error->status() : TG_ERROR_INTERNAL, "{}; left in the cluster: {}",
             cause.what(), abridge(left, 10));
    }
    return cluster.finish(std::move(findings));
}

} // namespace

Findings run_apply_check(Options options, Cancel *cancel) {
    const std::string line = options.text("render");
    if (line.empty() && options.list("filename").empty())
        fail(TG_ERROR_ARGUMENT, "give the payload with -f FILE or --render SHELL_COMMAND");
    Fields files;
    const size_t file_count = read_files(options, files);

    std::optional<LocalCluster> local;
    if (options.flag("local")) {
        if (options.is_set("kubeconfig") || options.is_set("context") || options.flag("in-cluster"))
            fail(TG_ERROR_ARGUMENT, "--local starts a cluster of its own, so name no other");
        options.set("kubeconfig", local.emplace(cancel).kubeconfig().string());
        options.set("allow-existing", true);
        options.set("keep", true);
    }
    Cluster cluster(options, cancel);
    options.set("namespace", cluster.api().access().namespace_name);
    const Shell shell(options, cluster.api().access(), cancel);

    const Perform perform = [&](const Action &action) {
        if (action.name != "render")
            return cluster.answer(action);
        Reply reply{.fields = files};
        if (!line.empty()) {
            reply.fields.add("source", "the render command's output", file_count);
            reply.fields.add("text", render(shell, line, *action.fields.integer("apply")), file_count);
        }
        return reply;
    };
    Checker checker(check_apply(options), options);
    return drive_and_clean_up(checker, perform, cluster, cancel);
}

Findings run_converge_check(std::string_view target, const Options &options, Cancel *cancel) {
    const std::vector<std::string_view> parts = split(target, '/');
    if (parts.size() != 2 || parts[0].empty() || parts[1].empty())
        fail(TG_ERROR_ARGUMENT, "'{}' is not KIND/NAME", target);
    const std::string line = options.text("reconcile");
    if (options.is_set("reconcile") && trim(line).empty())
        fail(TG_ERROR_ARGUMENT, "--reconcile is empty; leave it out to watch a running controller");

    Cluster cluster(options, cancel);
    Api &api = cluster.api();
    const Resource &resource = api.resource_called(parts[0]);
    const ObjectName name{resource.api_version, resource.kind,
                          resource.is_namespaced ? api.access().namespace_name : "", std::string(parts[1])};
    Checker checker(
        check_convergence({name, line.empty() && declares_observed_generation(api, resource)}, options),
        options);
    const Shell shell(options, api.access(), cancel);
    const Perform perform = [&](const Action &action) {
        const bool is_ours = action.name != "reconcile" || line.empty();
        return is_ours ? cluster.answer(action) : reconcile(shell, line, *action.fields.integer("pass"));
    };
    return drive_and_clean_up(checker, perform, cluster, cancel);
}

} // namespace tg::kube
