#include "kube/object.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace tg::kube {
namespace {

void require_identity(const Value &object, const std::string &place) {
    if (object.kind != Value::Kind::map)
        fail(TG_ERROR_FORMAT, "{} is not a Kubernetes object", place);
    const ObjectName name = name_of(object);
    if (name.api_version.empty() || name.kind.empty())
        fail(TG_ERROR_FORMAT, "{} has no {}", place, name.kind.empty() ? "kind" : "apiVersion");
    if (name.name.empty() && object["metadata"]["generateName"].is_set())
        fail(TG_ERROR_FORMAT, "{} has only a generateName, and server-side apply needs a name", place);
    if (name.name.empty())
        fail(TG_ERROR_FORMAT, "{} has no metadata.name", place);
}

void collect(Value document, const std::string &place, std::vector<Value> &objects) {
    Value *items = document.find("items");
    if (items != nullptr && document["kind"].text.ends_with("List") && name_of(document).name.empty()) {
        if (items->is_set() && items->kind != Value::Kind::list)
            fail(TG_ERROR_FORMAT, "{} has items that are not a list", place);
        const std::string &kind = document["kind"].text;
        for (size_t i = 0; i < items->items.size(); ++i) {
            Value &item = items->items[i];
            // The items of a typed list, such as a ConfigMapList, need not repeat their type.
            if (item.kind == Value::Kind::map && !item["kind"].is_set() && kind != "List") {
                item.items.push_back({Value::Kind::string, document["apiVersion"].text, {}, "apiVersion"});
                item.items.push_back({Value::Kind::string, kind.substr(0, kind.size() - 4), {}, "kind"});
                item.sort_members();
            }
            collect(std::move(item), fmt::format("{}, item {}", place, i + 1), objects);
        }
        return;
    }
    require_identity(document, place);
    for (const std::string_view field : {"resourceVersion", "managedFields", "uid"})
        document.find("metadata")->erase(field);
    objects.push_back(std::move(document));
}

} // namespace

std::string_view ObjectName::group() const {
    const size_t slash = api_version.find('/');
    return std::string_view(api_version).substr(0, slash == std::string::npos ? 0 : slash);
}

std::string ObjectName::identity() const {
    return fmt::format("{}/{}", group(), subject());
}

std::string ObjectName::subject() const {
    return fmt::format("{}/{}{}{}", kind, namespace_name, namespace_name.empty() ? "" : "/", name);
}

ObjectName name_of(const Value &object) {
    const Value &metadata = object["metadata"];
    return {object["apiVersion"].text, object["kind"].text, metadata["namespace"].text,
            metadata["name"].text};
}

std::vector<Value> read_manifest(std::string_view text, std::string_view source) {
    std::vector<Value> objects;
    size_t number = 0;
    for (Value &document : parse_documents(text, source)) {
        ++number;
        const bool is_empty =
            !document.is_set() || (document.kind == Value::Kind::map && document.items.empty());
        if (!is_empty)
            collect(std::move(document), fmt::format("{}: document {}", source, number), objects);
    }
    return objects;
}

int wave_of(const ObjectName &name) {
    constexpr std::array<std::pair<std::string_view, int>, 12> waves{{
        {"Namespace", -2},
        {"CustomResourceDefinition", -2},
        {"ServiceAccount", -1},
        {"Role", -1},
        {"ClusterRole", -1},
        {"PriorityClass", -1},
        {"RuntimeClass", -1},
        {"StorageClass", -1},
        {"APIService", 1},
        {"MutatingWebhookConfiguration", 1},
        {"ValidatingWebhookConfiguration", 1},
        {"ValidatingAdmissionPolicyBinding", 1},
    }};
    for (const auto &[kind, wave] : waves)
        if (kind == name.kind)
            return wave;
    return 0;
}

} // namespace tg::kube
