#include "kube/local_cluster.h"

#include <array>
#include <csignal>
#include <netinet/in.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "kube/value.h"
#include "net/client.h"

namespace tg::kube {
namespace {

using namespace std::chrono_literals;

constexpr size_t log_kept = 2000;
constexpr Duration time_to_start = 3min;
constexpr int most_starts = 3;

std::string find_program(const std::string &name) {
    const std::string folders = environment_value("KUBEBUILDER_ASSETS") + ":" + environment_value("PATH");
    for (const std::string_view folder : split(folders, ':'))
        if (const Path program = Path(folder) / name; !folder.empty() && access(program.c_str(), X_OK) == 0)
            return std::filesystem::absolute(program);
    fail(TG_ERROR_NOT_FOUND, "--local needs {} in $KUBEBUILDER_ASSETS or on PATH; setup-envtest installs it",
         name);
}

std::array<int, 3> free_ports() {
    std::array<int, 3> ports{};
    std::vector<Fd> held;
    for (int &port : ports) {
        const int socket = held.emplace_back(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).get();
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
        socklen_t size = sizeof address;
        auto *generic = reinterpret_cast<sockaddr *>(&address);
        if (bind(socket, generic, size) != 0 || getsockname(socket, generic, &size) != 0)
            fail_errno("find", "a free port");
        port = ntohs(address.sin_port);
    }
    return ports;
}

Command etcd_command(const std::string &program, const Path &directory, int client_port, int peer_port) {
    const std::string client = fmt::format("http://127.0.0.1:{}", client_port);
    const std::string peer = fmt::format("http://127.0.0.1:{}", peer_port);
    Command command{{program, "--data-dir=etcd", "--listen-client-urls=" + client,
                     "--advertise-client-urls=" + client, "--listen-peer-urls=" + peer,
                     "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
                     "--unsafe-no-fsync"},
                    directory};
    // These would override our flags, and could make it join a real cluster.
    for (char **entry = environ; entry != nullptr && *entry != nullptr; ++entry)
        if (const std::string_view text = *entry;
            text.starts_with("ETCD_") && !text.starts_with("ETCD_UNSUPPORTED"))
            command.environment[std::string(text.substr(0, text.find('=')))] = std::nullopt;
    return command;
}

Command apiserver_command(const std::string &program, const Path &directory, int etcd_port, int port) {
    // With no controllers and no pods, there are no service accounts and no webhook can answer.
    const std::string unusable =
        "NamespaceLifecycle,ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook";
    return {{program, fmt::format("--etcd-servers=http://127.0.0.1:{}", etcd_port),
             fmt::format("--secure-port={}", port), "--bind-address=127.0.0.1",
             "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
             "--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--allow-privileged=true",
             "--service-cluster-ip-range=10.96.0.0/16", "--disable-admission-plugins=" + unusable,
             // It makes its own key before it reads the service accounts', so one serves for both.
             "--cert-dir=.", "--service-account-key-file=apiserver.key",
             "--service-account-signing-key-file=apiserver.key",
             "--service-account-issuer=https://127.0.0.1"},
            directory};
}

bool is_ready(const std::string &url, const std::string &token, const Path &certificate, Cancel *cancel) {
    const std::string authority = read_file_if_present(certificate).value_or("");
    net::Client client({url, {{"Authorization", "Bearer " + token}}, authority}, cancel, {.attempts = 1});
    return !authority.empty() && client.send_all({{.url = url + "/readyz", .timeout = 5s}}).front().ok();
}

} // namespace

Daemon::Daemon(Command command) : program_(command.arguments.front()) {
    thread_ = std::jthread([this, command = std::move(command)] {
        try {
            const auto keep = [&](std::string_view bytes) {
                last_words_ += bytes;
                last_words_.erase(0, last_words_.size() - std::min(last_words_.size(), log_kept));
            };
            const ExitStatus status = run_process(command, {.on_output = keep, .cancel = &stop_});
            last_words_ = fmt::format("it {}: {}", status.describe(), trim(last_words_));
        } catch (const std::exception &error) {
            last_words_ = error.what();
        }
        ended_ = true;
    });
}

Daemon::~Daemon() {
    stop_.request(SIGKILL);
}

void Daemon::require_running() const {
    if (ended_)
        fail(TG_ERROR_IO, "cannot start {}: {}", program_, last_words_);
}

LocalCluster::LocalCluster(Cancel *cancel) {
    // Another program may take a port between our choosing it and the server's binding it.
    for (int attempt = 1;; ++attempt) {
        try {
            start(cancel);
            return;
        } catch (const Error &error) {
            if (attempt == most_starts || !contains(error.what(), "address already in use"))
                throw;
        }
        apiserver_.reset();
        etcd_.reset();
        std::filesystem::remove_all(directory_.path() / "etcd");
    }
}

void LocalCluster::start(Cancel *cancel) {
    const Path &directory = directory_.path();
    const auto [etcd_port, peer_port, port] = free_ports();
    const std::string url = fmt::format("https://127.0.0.1:{}", port);
    const std::string token = random_digest().hex();
    replace_file(directory / "tokens.csv", token + ",admin,admin,system:masters\n", 0600);
    replace_file(
        kubeconfig(),
        fmt::format(
            "apiVersion: v1\nkind: Config\ncurrent-context: local\n"
            "contexts: [{{name: local, context: {{cluster: local, user: local}}}}]\n"
            "clusters: [{{name: local, cluster: {{server: {}, certificate-authority: apiserver.crt}}}}]\n"
            "users: [{{name: local, user: {{token: {}}}}}]\n",
            quote(url), quote(token)),
        0600);
    const std::string apiserver = find_program("kube-apiserver");
    etcd_.emplace(etcd_command(find_program("etcd"), directory, etcd_port, peer_port));
    apiserver_.emplace(apiserver_command(apiserver, directory, etcd_port, port));
    for (const Instant deadline = now() + time_to_start;
         !is_ready(url, token, directory / "apiserver.crt", cancel);) {
        checkpoint(cancel);
        etcd_->require_running();
        apiserver_->require_running();
        if (now() > deadline)
            fail(TG_ERROR_IO, "{} was not ready after three minutes", apiserver);
        std::this_thread::sleep_for(100ms);
    }
}

} // namespace tg::kube
