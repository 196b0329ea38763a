// A throwaway etcd and kube-apiserver on loopback, which end with this object.
#pragma once

#include <atomic>
#include <thread>

#include "base/process.h"

namespace tg::kube {

// Runs a server until it is destroyed.
class Daemon {
public:
    explicit Daemon(Command command);
    ~Daemon();

    // Throws TG_ERROR_IO, with the end of its log, if it has stopped.
    void require_running() const;

private:
    std::string program_;
    Cancel stop_;
    std::string last_words_; // the thread's alone until `ended_`
    std::atomic<bool> ended_ = false;
    std::jthread thread_;
};

class LocalCluster {
public:
    // Takes the programs from $KUBEBUILDER_ASSETS, else from PATH, and waits until the server is ready.
    explicit LocalCluster(Cancel *cancel);

    Path kubeconfig() const { return directory_.path() / "kubeconfig"; }

private:
    void start(Cancel *cancel);

    TempDirectory directory_;
    std::optional<Daemon> etcd_;
    std::optional<Daemon> apiserver_;
};

} // namespace tg::kube
