// Kubernetes objects: how they are named, and the manifests that hold them.
#pragma once

#include "kube/value.h"

namespace tg::kube {

struct ObjectName {
    std::string api_version;
    std::string kind;
    std::string namespace_name; // empty leaves it to the client; ignored for a cluster-scoped kind
    std::string name;

    std::string_view group() const;
    // The same for every version of one object.
    std::string identity() const;
    // "Kind/namespace/name", or "Kind/name".
    std::string subject() const;
    bool is_secret() const { return kind == "Secret" && group().empty(); }
};

ObjectName name_of(const Value &object);

inline const std::string &version_of(const Value &object) {
    return object["metadata"]["resourceVersion"].text;
}

inline const std::string &uid_of(const Value &object) {
    return object["metadata"]["uid"].text;
}

// The objects of a manifest, with Lists opened, and without the metadata that belongs to the server.
std::vector<Value> read_manifest(std::string_view text, std::string_view source);

// Objects are applied in rising order of this, so that each finds what it needs, and deleted in reverse.
int wave_of(const ObjectName &name);

} // namespace tg::kube
