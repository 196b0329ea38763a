#include "kube/cluster.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "kube/calls.h"
#include "kube/checks.h"
#include "kube/reading.h"

namespace tg::kube {
namespace {

using namespace std::chrono_literals;

constexpr Duration poll_interval = 50ms;
constexpr Duration time_to_establish = 60s;
constexpr Duration time_to_vanish = 5s;

net::Request patch_request(std::string url, std::string_view type, std::string_view body) {
    return {.method = "PATCH",
            .url = std::move(url),
            .headers = {{"Content-Type", std::string(type)}},
            .body = std::string(body),
            .repeatable = true};
}

net::Request merge_request(const Api &api, const ObjectName &name, std::string_view body) {
    return patch_request(api.url_of(name) + "?fieldManager=truegreen-nudge", "application/merge-patch+json",
                         body);
}

// Why an apply failed, without the values that the server's message may quote.
std::string safe_reason(const net::Response &response) {
    if (response.status == 0 || response.status == 401 || response.status == 404 || response.status == 429)
        return failure_of(response);
    const Value status = status_of(response);
    std::string reason = fmt::format("HTTP {} {}", response.status, status["reason"].text);
    for (const Value &cause : status["details"]["causes"].items)
        reason += fmt::format(", {} at {}", cause["reason"].text, cause["field"].text);
    return reason + " (the message is hidden, as it may quote a Secret)";
}

// Whether nobody else has written more than its status.
bool is_solely_by(const Value &object, const std::string &manager) {
    const std::vector<Value> &entries = object["metadata"]["managedFields"].items;
    return std::ranges::all_of(entries,
                               [&](const Value &entry) {
                                   return entry["manager"].text == manager || entry["subresource"].is_set();
                               }) &&
           std::ranges::any_of(entries, [&](const Value &entry) { return entry["manager"].text == manager; });
}

Finding remainder(const ObjectName &name, const std::string &message) {
    return {"left-behind", TG_SEVERITY_WARNING, name.subject(), message};
}

} // namespace

Cluster::Cluster(const Options &options, Cancel *cancel)
    : api_(find_access(options), cancel), keeps_(options.flag("keep")) {}

Reply Cluster::answer(const Action &action) {
    if (action.name == "get")
        return {.fields = get(action.fields.rows())};
    if (action.name == "apply")
        return {.fields = apply(action.fields.rows())};
    if (action.name == "history")
        return {.fields = answer_history(api_, action.fields.rows())};
    if (action.name == "list")
        return {.fields = answer_list(api_, action.fields)};
    if (action.name == "patch")
        return patch(action.fields);
    return {TG_REPLY_UNSUPPORTED};
}

Fields Cluster::get(const std::vector<Fields> &rows) {
    // A long-lived client may not know of a kind yet, and must not take its objects for absent.
    if (!std::ranges::all_of(rows,
                             [&](const Fields &row) { return api_.resource_of(name_in(row)) != nullptr; }))
        api_.discover();
    Fields reply = answer_get(api_, rows);
    for (const Field &field : reply.all()) {
        const std::string identity = name_in(rows[field.row]).identity();
        if (std::holds_alternative<std::monostate>(field.value))
            absent_.insert(identity);
        else
            absent_.erase(identity);
    }
    return reply;
}

// A definition is served only once the server has established it.
void Cluster::await_kind(const ObjectName &name) {
    if (defined_kinds_.erase(name.api_version + " " + name.kind) == 0)
        return;
    for (const Instant deadline = now() + time_to_establish;
         api_.resource_of(name) == nullptr && now() < deadline;) {
        std::this_thread::sleep_for(poll_interval);
        api_.discover();
    }
}

Fields Cluster::apply(const std::vector<Fields> &rows) {
    Fields reply;
    std::vector<net::Request> requests;
    std::vector<size_t> sent;
    for (size_t i = 0; i < rows.size(); ++i) {
        const ObjectName name = name_in(rows[i]);
        await_kind(name);
        if (api_.resource_of(name) == nullptr) {
            reply.add("error",
                      fmt::format("the cluster serves no {} in {}; include its CustomResourceDefinition",
                                  name.kind, name.api_version),
                      i);
            continue;
        }
        const std::string manager(rows[i].text("manager").value_or(""));
        requests.push_back(patch_request(
            fmt::format("{}?force=true&fieldManager={}", api_.url_of(name), net::url_encode(manager)),
            "application/apply-patch+yaml", rows[i].text("body").value_or("")));
        sent.push_back(i);
        // Noted first, because an apply that is cut short may still have happened.
        if (!keeps_ && absent_.contains(name.identity()))
            creations_.try_emplace(name.identity(), Creation{name, manager});
    }
    std::vector<net::Response> responses = api_.send_all(requests);
    for (size_t i = 0; i < sent.size(); ++i) {
        net::Response &response = responses[i];
        if (response.ok()) {
            note_applied(name_in(rows[sent[i]]), response);
            reply.add("object", std::move(response.body), sent[i]);
        } else {
            reply.add("error", failure_of(response), sent[i]).add("reason", safe_reason(response), sent[i]);
            reply.add("status", int64_t{response.status}, sent[i]);
        }
    }
    return reply;
}

void Cluster::note_applied(const ObjectName &name, const net::Response &response) {
    const auto creation = creations_.find(name.identity());
    if (response.status == 201 && creation != creations_.end())
        creation->second.uid = uid_of(parse_json(response.body, name.subject()));
    if (name.kind != "CustomResourceDefinition")
        return;
    const Value spec = parse_json(response.body, name.subject())["spec"];
    for (const Value &version : spec["versions"].items)
        if (version["served"].text == "true")
            defined_kinds_.insert(fmt::format("{}/{} {}", spec["group"].text, version["name"].text,
                                              spec["names"]["kind"].text));
}

Reply Cluster::patch(const Fields &call) {
    const std::string_view body = call.text("body").value_or("");
    nudged_ = name_in(call);
    const net::Response response = api_.send(merge_request(api_, *nudged_, body));
    if (!response.ok() && response.status != 404)
        return {TG_REPLY_ERROR, nudged_->is_secret() ? safe_reason(response) : failure_of(response)};
    if (body == nudge_patch(std::nullopt))
        nudged_.reset();
    return {};
}

std::vector<Finding> Cluster::clean_up() {
    api_.set_cancel(nullptr);
    std::vector<Finding> remains;
    if (const std::optional<ObjectName> name = std::exchange(nudged_, std::nullopt)) {
        const net::Response response = api_.send(merge_request(api_, *name, nudge_patch(std::nullopt)));
        if (!response.ok() && response.status != 404)
            remains.push_back(
                remainder(*name, fmt::format("It may still bear the annotation {}.", nudge_annotation)));
    }
    std::map<int, std::vector<Creation>, std::greater<>> waves;
    for (auto &[identity, creation] : std::exchange(creations_, {}))
        waves[wave_of(creation.name)].push_back(std::move(creation));
    for (auto &[number, wave] : waves)
        delete_wave(std::move(wave), remains);
    return remains;
}

Findings Cluster::finish(Findings findings) {
    std::ranges::move(clean_up(), std::back_inserter(findings.items));
    std::ranges::stable_sort(findings.items, std::greater(), &Finding::severity);
    return findings;
}

void Cluster::delete_wave(std::vector<Creation> wave, std::vector<Finding> &remains) {
    std::ranges::stable_partition(wave, [](const Creation &creation) { return creation.uid.empty(); });
    std::vector<net::Request> requests;
    for (size_t i = 0; i < wave.size() && wave[i].uid.empty(); ++i)
        requests.push_back({.url = api_.url_of(wave[i].name)});
    std::vector<net::Response> responses = api_.send_all(requests);
    for (size_t i = 0; i < responses.size(); ++i) {
        const Value object = responses[i].ok() ? parse_json(responses[i].body, "an object") : Value();
        if (is_solely_by(object, wave[i].manager))
            wave[i].uid = uid_of(object);
        else if (responses[i].status != 404)
            remains.push_back(remainder(
                wave[i].name, "It was not deleted, as it is not certain that the check created it."));
    }
    std::erase_if(wave, [](const Creation &creation) { return creation.uid.empty(); });

    requests.clear();
    for (const Creation &creation : wave)
        requests.push_back(
            {.method = "DELETE",
             .url = api_.url_of(creation.name),
             .headers = {{"Content-Type", "application/json"}},
             .body = fmt::format(R"({{"propagationPolicy":"Background","preconditions":{{"uid":{}}}}})",
                                 quote(creation.uid)),
             .repeatable = true});
    // Finalizers take a moment, and the next check would refuse what is still there.
    for (const Instant deadline = now() + time_to_vanish; !wave.empty();) {
        responses = api_.send_all(requests);
        requests.clear();
        std::vector<Creation> lingering;
        for (size_t i = 0; i < wave.size(); ++i) {
            const net::Response &response = responses[i];
            // A 409 means that the name now belongs to another object.
            if (response.status == 404 || response.status == 409 ||
                (response.ok() && uid_of(parse_json(response.body, "an object")) != wave[i].uid))
                continue;
            if (response.ok() && now() < deadline) {
                requests.push_back({.url = api_.url_of(wave[i].name)});
                lingering.push_back(std::move(wave[i]));
            } else {
                remains.push_back(remainder(
                    wave[i].name, response.ok() ? "It was deleted, but waits for its finalizers."
                                                : "It could not be deleted: " + failure_of(response)));
            }
        }
        wave = std::move(lingering);
        if (!wave.empty())
            std::this_thread::sleep_for(poll_interval);
    }
}

} // namespace tg::kube
