// One apiserver: its credentials, the kinds that it serves, and their URLs.
#pragma once

#include "kube/kubeconfig.h"
#include "kube/object.h"
#include "net/client.h"

namespace tg::kube {

struct Resource {
    std::string api_version;
    std::string kind;
    std::string plural;
    Strings aliases; // singular and short names
    bool is_namespaced = false;
    bool is_listable = false;
    bool is_preferred = false; // no better version of its group serves it

    std::string group() const { return std::string(ObjectName{api_version, {}, {}, {}}.group()); }
};

class Api {
public:
    Api(Access access, Cancel *cancel);

    const Access &access() const { return access_; }
    net::Client &http() { return *http_; }
    void set_cancel(Cancel *cancel);

    // Logs in again, once, if the credentials have expired.
    std::vector<net::Response> send_all(const std::vector<net::Request> &requests);
    net::Response send(const net::Request &request) { return std::move(send_all({request}).front()); }

    void discover();
    const std::vector<Resource> &resources() const { return resources_; }
    // Null if it is not served.
    const Resource *resource_of(const ObjectName &name) const;
    // Reads what kubectl does: "Deployment", "deploy", "deployments.apps", "deployments.v1.apps".
    const Resource &resource_called(std::string_view word) const;

    // An empty namespace means all of them.
    std::string collection_url(const Resource &resource, const std::string &namespace_name) const;
    std::string namespace_of(const ObjectName &name) const;
    // Throws TG_ERROR_NOT_FOUND if its kind is not served.
    std::string url_of(const ObjectName &name) const;

private:
    void connect();

    Access access_;
    Cancel *cancel_;
    std::string origin_;
    std::optional<net::Client> http_;
    std::vector<Resource> resources_;
};

// The Status in a failed response, or an absent value: a 429 or a proxy's error is plain text.
Value status_of(const net::Response &response);
std::string failure_of(const net::Response &response);

} // namespace tg::kube
