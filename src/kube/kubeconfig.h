// Finds the cluster that the options name, and the credentials for it.
#pragma once

#include "base/cancel.h"
#include "base/options.h"
#include "kube/value.h"
#include "net/http.h"

namespace tg::kube {

// An entry of a kubeconfig, with the file that its relative paths start from.
struct ConfigEntry {
    Value body{};
    Path file{};
};

struct Access {
    ConfigEntry cluster;
    ConfigEntry user;
    std::string namespace_name; // for objects that name none
    Strings files{};            // the kubeconfigs that were merged
    std::string context{};
};

// Throws TG_ERROR_ARGUMENT unless a cluster is named explicitly: the ambient context is never used.
Access find_access(const Options &options);

// Reads the credentials afresh, running an exec plugin if there is one.
net::Server log_in(const Access &access, Cancel *cancel);

} // namespace tg::kube
