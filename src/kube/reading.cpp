#include "kube/reading.h"

#include <algorithm>
#include <deque>
#include <set>

#include "base/error.h"
#include "kube/calls.h"

namespace tg::kube {
namespace {

// For more objects of one collection than this, a list is cheaper than asking for each.
constexpr size_t most_single_gets = 16;
constexpr size_t longest_history = 64;
constexpr int watch_seconds = 5;

net::Request list_request(const std::string &collection, const std::string &continuation = "") {
    return {
        .url = fmt::format("{}?limit=500&continue={}", collection, net::url_encode(continuation)),
        .headers = {
            {"Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"}}};
}

// By collection, the names in those that are worth listing and fit in one page.
std::map<std::string, std::set<std::string>> list_names(Api &api, const Strings &collections) {
    std::map<std::string, size_t> wanted;
    for (const std::string &collection : collections)
        ++wanted[collection];
    std::map<std::string, std::set<std::string>> names;
    for (const auto &[collection, count] : wanted) {
        if (collection.empty() || count <= most_single_gets)
            continue;
        const net::Response response = api.send(list_request(collection));
        const Value list = response.ok() ? parse_json(response.body, "a list") : Value();
        if (!list.is_set() || !list["metadata"]["continue"].text.empty())
            continue;
        std::set<std::string> &listed = names[collection];
        for (const Value &item : list["items"].items)
            listed.insert(name_of(item).name);
    }
    return names;
}

std::vector<const Resource *> kinds_to_list(const Api &api, std::string_view kinds, bool within_namespace) {
    std::vector<const Resource *> resources;
    if (!kinds.empty()) {
        for (const std::string_view word : split(kinds, ','))
            resources.push_back(&api.resource_called(word));
        return resources;
    }
    for (const Resource &resource : api.resources())
        if (resource.is_listable && resource.is_preferred && resource.kind != "Event" &&
            (resource.is_namespaced || !within_namespace))
            resources.push_back(&resource);
    return resources;
}

// Collects a watch's events up to a known version.
struct Replay {
    std::string last_version;
    net::Ticket ticket = 0;
    std::string partial_line{};
    std::deque<std::string> versions{};
    bool ended = false;

    void receive(std::string_view bytes) {
        for (size_t end = 0; !ended && (end = bytes.find('\n')) != std::string_view::npos;
             bytes.remove_prefix(end + 1)) {
            const Value event = parse_json(partial_line.append(bytes.substr(0, end)), "a watch event");
            partial_line.clear();
            // An ERROR, such as for an expired version, comes with HTTP 200. The judge sees the history fall
            // short.
            ended = event["type"].text == "ERROR" || version_of(event["object"]) == last_version;
            versions.push_back(dump(event["object"]));
            if (versions.size() > longest_history)
                versions.pop_front();
        }
        partial_line += bytes;
    }
};

struct Replays {
    net::Client &http;
    std::deque<Replay> all{};

    ~Replays() {
        for (const Replay &replay : all)
            http.abandon(replay.ticket);
    }
};

// An object exists under every version of its kind, including one that is about to be added.
ObjectName served_name(const Api &api, const Fields &row) {
    ObjectName name = name_in(row);
    if (api.resource_of(name) != nullptr)
        return name;
    const auto other = std::ranges::find_if(api.resources(), [&](const Resource &resource) {
        return resource.kind == name.kind && resource.group() == name.group();
    });
    if (other != api.resources().end())
        name.api_version = other->api_version;
    return name;
}

} // namespace

Fields answer_get(Api &api, const std::vector<Fields> &rows) {
    // No object exists of a kind that is not served.
    Strings collections;
    for (const Fields &row : rows) {
        const ObjectName name = served_name(api, row);
        const Resource *resource = api.resource_of(name);
        collections.push_back(resource != nullptr ? api.collection_url(*resource, api.namespace_of(name))
                                                  : "");
    }
    const auto listed = list_names(api, collections);
    Fields reply;
    std::vector<net::Request> requests;
    std::vector<size_t> asked;
    for (size_t i = 0; i < rows.size(); ++i) {
        const ObjectName name = served_name(api, rows[i]);
        const auto names = listed.find(collections[i]);
        if (collections[i].empty() || (names != listed.end() && !names->second.contains(name.name))) {
            reply.add("object", {}, i);
            continue;
        }
        requests.push_back({.url = api.url_of(name)});
        asked.push_back(i);
    }
    std::vector<net::Response> responses = api.send_all(requests);
    for (size_t i = 0; i < asked.size(); ++i) {
        if (responses[i].ok())
            reply.add("object", std::move(responses[i].body), asked[i]);
        else if (responses[i].status == 404)
            reply.add("object", {}, asked[i]);
        else
            reply.add("error", failure_of(responses[i]), asked[i]);
    }
    return reply;
}

Fields answer_list(Api &api, const Fields &call) {
    const std::string namespace_name(call.text("namespace").value_or(""));
    const auto resources = kinds_to_list(api, call.text("kinds").value_or(""), !namespace_name.empty());
    std::vector<net::Request> requests;
    for (const Resource *resource : resources)
        requests.push_back(list_request(api.collection_url(*resource, namespace_name)));
    std::vector<net::Response> responses = api.send_all(requests);
    Fields reply;
    size_t row = 0;
    for (size_t i = 0; i < resources.size(); ++i) {
        // A 404 is a CustomResourceDefinition that was deleted since discovery.
        for (net::Response &page = responses[i]; page.status != 404;) {
            reply.add("api_version", resources[i]->api_version, row).add("kind", resources[i]->kind, row);
            if (!page.ok()) {
                reply.add("error", failure_of(page), row++);
                break;
            }
            const std::string continuation = parse_json(page.body, "a list")["metadata"]["continue"].text;
            reply.add("list", std::move(page.body), row++);
            if (continuation.empty())
                break;
            page = api.send(list_request(api.collection_url(*resources[i], namespace_name), continuation));
        }
    }
    return reply;
}

Fields answer_history(Api &api, const std::vector<Fields> &rows) {
    Replays replays{api.http()};
    for (const Fields &row : rows) {
        const ObjectName name = name_in(row);
        const std::string url = api.url_of(name);
        Replay &replay = replays.all.emplace_back(Replay{std::string(row.text("to").value_or(""))});
        replay.ticket = api.http().start(
            {.url = fmt::format("{}?watch=true&timeoutSeconds={}&resourceVersion={}&fieldSelector={}",
                                url.substr(0, url.rfind('/')), watch_seconds,
                                net::url_encode(row.text("from").value_or("")),
                                net::url_encode("metadata.name=" + name.name)),
             .on_body = [&replay](std::string_view bytes) { replay.receive(bytes); }});
    }
    Fields reply;
    for (size_t i = 0; i < rows.size(); ++i) {
        Replay &replay = replays.all[i];
        while (!replay.ended && !api.http().take(replay.ticket))
            api.http().pump(std::chrono::seconds(1));
        api.http().abandon(replay.ticket);
        reply.add("versions", "[" + join({replay.versions.begin(), replay.versions.end()}, ",") + "]", i);
    }
    return reply;
}

bool declares_observed_generation(Api &api, const Resource &resource) {
    const ObjectName name{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "",
                          resource.plural + "." + resource.group()};
    const net::Response response = api.send({.url = api.url_of(name)});
    const Value definition = response.ok() ? parse_json(response.body, name.subject()) : Value();
    return std::ranges::any_of(definition["spec"]["versions"].items, [&](const Value &version) {
        const Value &status = version["schema"]["openAPIV3Schema"]["properties"]["status"];
        return resource.api_version.ends_with("/" + version["name"].text) &&
               status["properties"]["observedGeneration"].is_set();
    });
}

} // namespace tg::kube
