#include "contract/contract.h"

#include <algorithm>

#include "base/error.h"

namespace tg::contract {
namespace {

const std::vector<Contract> &all_contracts() {
    static const std::vector<Contract> contracts = [] {
        std::vector<Contract> all{step_store(), session_store()};
        for (Contract &contract : all) {
            contract.cases.push_back({random_case, "Seeded random sequences agree with a model."});
            contract.cases.push_back({concurrent_case, "The history of concurrent callers is linearizable."});
        }
        return all;
    }();
    return contracts;
}

} // namespace

FieldKind Contract::kind_of(std::string_view field) const {
    const auto found = std::ranges::find(fields, field, &FieldSpec::name);
    if (found == fields.end())
        fail(TG_ERROR_INTERNAL, "the {} contract does not declare the field '{}'", name, field);
    return found->kind;
}

const Contract *find_contract(std::string_view name) {
    const auto found = std::ranges::find(all_contracts(), name, &Contract::name);
    return found != all_contracts().end() ? &*found : nullptr;
}

const Contract &contract_named(std::string_view name) {
    if (const Contract *contract = find_contract(name))
        return *contract;
    Strings names;
    for (const Contract &contract : all_contracts())
        names.emplace_back(contract.name);
    fail(TG_ERROR_ARGUMENT, "there is no contract '{}'; there are {}", name, join(names, ", "));
}

} // namespace tg::contract
