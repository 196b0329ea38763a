#include "kube/kubeconfig.h"

#include "base/error.h"
#include "base/process.h"

namespace tg::kube {
namespace {

constexpr size_t largest_file = size_t{16} << 20;

bool is_true(const Value &value) {
    return value.kind == Value::Kind::literal &&
           contains(" true True TRUE yes Yes YES y Y on On ON ", " " + value.text + " ");
}

Strings default_files() {
    Strings files;
    const std::string listed = environment_value("KUBECONFIG");
    for (const std::string_view file : split(listed, ':'))
        if (!file.empty())
            files.emplace_back(file);
    return files.empty() ? Strings{environment_value("HOME") + "/.kube/config"} : files;
}

struct Merged {
    Strings files;
    std::vector<ConfigEntry> documents{};

    // The first file that has the name wins.
    ConfigEntry entry(const std::string &type, const std::string &name) const {
        for (const ConfigEntry &document : documents)
            for (const Value &item : document.body[type + "s"].items)
                if (item["name"].text == name)
                    return {item[type], document.file};
        fail(TG_ERROR_NOT_FOUND, "there is no {} '{}' in {}", type, name, join(files, ", "));
    }
};

Access from_files(const Options &options) {
    const bool is_named = !options.text("kubeconfig").empty();
    Merged merged{is_named ? Strings{options.text("kubeconfig")} : default_files()};
    std::string context_name = options.text("context");
    for (std::string &file : merged.files) {
        const auto text = is_named ? read_file(file, largest_file) : read_file_if_present(file, largest_file);
        std::vector<Value> documents = parse_documents(text.value_or(""), file);
        file = std::filesystem::absolute(file);
        if (documents.empty())
            continue;
        if (context_name.empty())
            context_name = documents.front()["current-context"].text;
        merged.documents.push_back({std::move(documents.front()), file});
    }
    if (context_name.empty())
        fail(TG_ERROR_FORMAT, "{} has no current-context; name one with --context", merged.files.front());
    const Value context = merged.entry("context", context_name).body;
    const std::string &user = context["user"].text;
    return {merged.entry("cluster", context["cluster"].text),
            user.empty() ? ConfigEntry{} : merged.entry("user", user), context["namespace"].text,
            merged.files, context_name};
}

Access from_service_account() {
    const Path mount = "/var/run/secrets/kubernetes.io/serviceaccount";
    const std::string host = environment_value("KUBERNETES_SERVICE_HOST");
    const std::string port = environment_value("KUBERNETES_SERVICE_PORT");
    if (host.empty() || port.empty())
        fail(TG_ERROR_NOT_FOUND, "this is not a pod: KUBERNETES_SERVICE_HOST or _PORT is not set");
    const std::string url = fmt::format("https://{}:{}", contains(host, ":") ? "[" + host + "]" : host, port);
    const auto entry = [&](const std::string &json) {
        return ConfigEntry{parse_json(json, "a pod's access"), mount / "token"};
    };
    return {entry(fmt::format(R"({{"server":{},"certificate-authority":"ca.crt"}})", quote(url))),
            entry(R"({"tokenFile":"token"})"), std::string(trim(read_file(mount / "namespace")))};
}

// What `key`-data holds, else the file that `key` names.
std::string pem_of(const ConfigEntry &entry, const std::string &key) {
    if (const std::string &data = entry.body[key + "-data"].text; !data.empty()) {
        if (std::optional<std::string> pem = decode_base64(data))
            return std::move(*pem);
        fail(TG_ERROR_FORMAT, "{}: {}-data is not base64", entry.file.string(), key);
    }
    const std::string &file = entry.body[key].text;
    return file.empty() ? "" : read_file(entry.file.parent_path() / file, largest_file);
}

std::string exec_info(const Access &access, const net::Server &server) {
    const Value &plugin = access.user.body["exec"];
    std::string cluster;
    if (is_true(plugin["provideClusterInfo"])) {
        Value config;
        for (const Value &extension : access.cluster.body["extensions"].items)
            if (extension["name"].text == "client.authentication.k8s.io/exec")
                config = extension["extension"];
        cluster =
            fmt::format(R"(,"cluster":{{"server":{},"certificate-authority-data":"{}","tls-server-name":{},)"
                        R"("insecure-skip-tls-verify":{},"proxy-url":{},"config":{}}})",
                        quote(server.origin), encode_base64(server.ca_pem), quote(server.tls_name),
                        server.skip_verification, quote(server.proxy), dump(config));
    }
    return fmt::format(R"({{"apiVersion":{},"kind":"ExecCredential","spec":{{"interactive":false{}}}}})",
                       quote(plugin["apiVersion"].text), cluster);
}

// Gives the status of the plugin's ExecCredential.
Value run_plugin(const Access &access, const net::Server &server, Cancel *cancel) {
    const Value &plugin = access.user.body["exec"];
    const std::string &program = plugin["command"].text;
    Command command{{contains(program, "/") ? (access.user.file.parent_path() / program).string() : program}};
    for (const Value &argument : plugin["args"].items)
        command.arguments.push_back(argument.text);
    for (const Value &variable : plugin["env"].items)
        command.environment[variable["name"].text] = variable["value"].text;
    command.environment["KUBERNETES_EXEC_INFO"] = exec_info(access, server);
    const Captured done = capture(command, cancel);
    if (!done.status.ok())
        fail(TG_ERROR_IO, "the credential plugin '{}' {}: {}", program, done.status.describe(),
             trim(done.errors));
    const std::vector<Value> answer = parse_documents(done.output, "the output of " + program);
    if (answer.empty() || !answer.front()["status"].is_set())
        fail(TG_ERROR_FORMAT, "the credential plugin '{}' printed no ExecCredential", program);
    return answer.front()["status"];
}

std::string stored_token(const ConfigEntry &user) {
    if (const std::string &file = user.body["tokenFile"].text; !file.empty())
        return std::string(trim(read_file(user.file.parent_path() / file, largest_file)));
    const Value &provider = user.body["auth-provider"];
    if (provider.is_set() && provider["name"].text != "oidc")
        fail(TG_ERROR_UNSUPPORTED, "{}: the auth-provider '{}' is obsolete; use its exec plugin",
             user.file.string(), provider["name"].text);
    return std::string(
        trim(provider.is_set() ? provider["config"]["id-token"].text : user.body["token"].text));
}

void add_impersonation(const Value &user, net::Headers &headers) {
    if (!user["as"].text.empty())
        headers.emplace_back("Impersonate-User", user["as"].text);
    if (!user["as-uid"].text.empty())
        headers.emplace_back("Impersonate-Uid", user["as-uid"].text);
    for (const Value &group : user["as-groups"].items)
        headers.emplace_back("Impersonate-Group", group.text);
    for (const Value &extra : user["as-user-extra"].items)
        for (const Value &value : extra.items)
            headers.emplace_back("Impersonate-Extra-" + net::url_encode(extra.key), value.text);
}

} // namespace

Access find_access(const Options &options) {
    const bool has_file = !options.text("kubeconfig").empty() || !options.text("context").empty();
    if (has_file == options.flag("in-cluster"))
        fail(TG_ERROR_ARGUMENT, "name one cluster, with --kubeconfig, --context or --in-cluster; "
                                "this check writes, so it never uses the ambient context");
    Access access = has_file ? from_files(options) : from_service_account();
    if (access.cluster.body["server"].text.empty())
        fail(TG_ERROR_FORMAT, "{}: the cluster has no server", access.cluster.file.string());
    if (!options.text("namespace").empty())
        access.namespace_name = options.text("namespace");
    if (access.namespace_name.empty())
        access.namespace_name = "default";
    return access;
}

net::Server log_in(const Access &access, Cancel *cancel) {
    const Value &cluster = access.cluster.body;
    const Value &user = access.user.body;
    net::Server server{.origin = cluster["server"].text,
                       .ca_pem = pem_of(access.cluster, "certificate-authority"),
                       .tls_name = cluster["tls-server-name"].text,
                       .skip_verification = is_true(cluster["insecure-skip-tls-verify"]),
                       .proxy = cluster["proxy-url"].text};
    if (!contains(server.origin, "://"))
        server.origin.insert(0, "https://");
    while (server.origin.ends_with('/'))
        server.origin.pop_back();
    add_impersonation(user, server.credentials);
    // As with kubectl, credentials never travel in the clear.
    if (net::origin_of(server.origin).scheme != "https")
        return server;

    server.certificate_pem = pem_of(access.user, "client-certificate");
    server.key_pem = pem_of(access.user, "client-key");
    std::string token = stored_token(access.user);
    if (user["exec"].is_set() && token.empty() && server.certificate_pem.empty()) {
        const Value granted = run_plugin(access, server, cancel);
        token = granted["token"].text;
        server.certificate_pem = granted["clientCertificateData"].text;
        server.key_pem = granted["clientKeyData"].text;
    }
    if (!token.empty())
        server.credentials.emplace_back("Authorization", "Bearer " + token);
    else if (!user["username"].text.empty())
        server.credentials.emplace_back(
            "Authorization", "Basic " + encode_base64(user["username"].text + ":" + user["password"].text));
    return server;
}

} // namespace tg::kube
