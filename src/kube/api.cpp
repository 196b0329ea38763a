#include "kube/api.h"

#include <algorithm>
#include <set>
#include <strings.h>

#include "base/error.h"

namespace tg::kube {
namespace {

constexpr size_t in_flight = 50;
constexpr net::Retries retries{.attempts = 5, .first_wait = std::chrono::milliseconds(100)};

// Servers before 1.30 speak only v2beta1.
constexpr const char *discovery_types =
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
    "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,"
    "application/json";

// A group's versions come best first.
void add_group(const Value &group, std::vector<Resource> &resources) {
    const std::string &name = group["metadata"]["name"].text;
    std::set<std::string> served;
    for (const Value &version : group["versions"].items) {
        for (const Value &entry : version["resources"].items) {
            Resource resource{(name.empty() ? "" : name + "/") + version["version"].text,
                              entry["responseKind"]["kind"].text,
                              entry["resource"].text,
                              {entry["singularResource"].text}};
            for (const Value &alias : entry["shortNames"].items)
                resource.aliases.push_back(alias.text);
            resource.is_namespaced = entry["scope"].text == "Namespaced";
            // What cannot be watched, such as metrics, is computed rather than stored.
            resource.is_listable = std::ranges::count(entry["verbs"].items, "watch", &Value::text) > 0 &&
                                   version["freshness"].text != "Stale";
            resource.is_preferred = served.insert(resource.plural).second;
            resources.push_back(std::move(resource));
        }
    }
}

bool answers_to(const Resource &resource, std::string_view word) {
    const size_t dot = word.find('.');
    const std::string name(word.substr(0, dot));
    const auto is_name = [&](const std::string &candidate) {
        return strcasecmp(candidate.c_str(), name.c_str()) == 0;
    };
    if (name.empty() || !(is_name(resource.kind) || is_name(resource.plural) ||
                          std::ranges::any_of(resource.aliases, is_name)))
        return false;
    const std::string version = resource.api_version.substr(resource.api_version.find('/') + 1);
    const std::string_view rest = word.substr(dot + 1);
    return dot == std::string_view::npos || rest == resource.group() ||
           rest == version + "." + resource.group();
}

// A name that is not one path segment would address something else.
std::string segment(const std::string &name) {
    if (name.empty() || name == "." || name == ".." || name.find_first_of("/%") != std::string::npos)
        fail(TG_ERROR_ARGUMENT, "'{}' cannot be the name of an object or a namespace", printable(name));
    return net::url_encode(name);
}

} // namespace

Api::Api(Access access, Cancel *cancel) : access_(std::move(access)), cancel_(cancel) {
    connect();
    discover();
}

void Api::connect() {
    net::Server server = log_in(access_, cancel_);
    origin_ = server.origin;
    http_.emplace(std::move(server), cancel_, retries);
}

void Api::set_cancel(Cancel *cancel) {
    cancel_ = cancel;
    http_->set_cancel(cancel);
}

std::vector<net::Response> Api::send_all(const std::vector<net::Request> &requests) {
    std::vector<net::Response> responses = http_->send_all(requests, in_flight);
    std::vector<net::Request> refused;
    for (size_t i = 0; i < requests.size(); ++i)
        if (responses[i].status == 401)
            refused.push_back(requests[i]);
    if (refused.empty())
        return responses;
    connect();
    std::vector<net::Response> repeated = http_->send_all(std::move(refused), in_flight);
    auto next = repeated.begin();
    for (net::Response &response : responses)
        if (response.status == 401)
            response = std::move(*next++);
    return responses;
}

void Api::discover() {
    const net::Headers accept{{"Accept", discovery_types}};
    std::vector<Resource> resources;
    for (const net::Response &response : send_all(
             {{.url = origin_ + "/api", .headers = accept}, {.url = origin_ + "/apis", .headers = accept}})) {
        const std::string server = net::displayed_url(origin_);
        if (!response.ok())
            fail(TG_ERROR_IO, "cannot use the cluster at {}: {}", server, failure_of(response));
        const Value groups = parse_json(response.body, "the answer of " + server);
        if (groups["kind"].text != "APIGroupDiscoveryList")
            fail(TG_ERROR_UNSUPPORTED, "{} is not an apiserver of Kubernetes 1.27 or later", server);
        for (const Value &group : groups["items"].items)
            add_group(group, resources);
    }
    resources_ = std::move(resources);
}

const Resource *Api::resource_of(const ObjectName &name) const {
    const auto found = std::ranges::find_if(resources_, [&](const Resource &resource) {
        return resource.kind == name.kind && resource.api_version == name.api_version;
    });
    return found != resources_.end() ? &*found : nullptr;
}

const Resource &Api::resource_called(std::string_view word) const {
    const auto found =
        std::ranges::find_if(resources_, [&](const Resource &r) { return answers_to(r, word); });
    if (found == resources_.end())
        fail(TG_ERROR_NOT_FOUND, "the cluster serves no kind called '{}'", word);
    return *found;
}

std::string Api::collection_url(const Resource &resource, const std::string &namespace_name) const {
    const bool is_scoped = resource.is_namespaced && !namespace_name.empty();
    return fmt::format("{}/{}/{}{}/{}", origin_, resource.group().empty() ? "api" : "apis",
                       resource.api_version, is_scoped ? "/namespaces/" + segment(namespace_name) : "",
                       resource.plural);
}

std::string Api::namespace_of(const ObjectName &name) const {
    return name.namespace_name.empty() ? access_.namespace_name : name.namespace_name;
}

std::string Api::url_of(const ObjectName &name) const {
    const Resource *resource = resource_of(name);
    if (resource == nullptr)
        fail(TG_ERROR_NOT_FOUND, "the cluster serves no {} in {}", name.kind, name.api_version);
    return collection_url(*resource, namespace_of(name)) + "/" + segment(name.name);
}

Value status_of(const net::Response &response) {
    std::optional<std::vector<Value>> values = parse_json_stream(response.body);
    return values && values->front()["kind"].text == "Status" ? std::move(values->front()) : Value();
}

std::string failure_of(const net::Response &response) {
    if (response.status == 0)
        return response.failure;
    const Value status = status_of(response);
    const std::string text =
        status.is_set() ? status["message"].text : printable(trim(response.body).substr(0, 200));
    return fmt::format("{} (HTTP {})", text, response.status);
}

} // namespace tg::kube
