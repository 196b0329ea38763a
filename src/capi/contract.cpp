#include <truegreen/contract.h>

#include "capi/checker.h"
#include "contract/adapter.h"
#include "contract/contract.h"
#include "contract/engine.h"
#include "contract/history.h"

using namespace tg::capi;
using namespace tg::contract;

namespace {

std::span<const Case> cases_of(tg_str name) {
    const Contract *contract = nullptr;
    guard(nullptr, [&] { contract = find_contract(view(name)); });
    return contract != nullptr ? contract->cases : std::span<const Case>();
}

} // namespace

size_t tg_contract_case_count(tg_str contract) {
    return cases_of(contract).size();
}

size_t tg_contract_cases(tg_str contract, size_t first, tg_contract_case *out, size_t count, size_t stride) {
    const std::span<const Case> cases = cases_of(contract);
    return fill(cases.size(), first, out, count, stride, [&](size_t index) {
        return tg_contract_case{borrow(cases[index].name), borrow(cases[index].promise)};
    });
}

tg_status tg_contract_checker(tg_checker **checker, tg_str contract, const tg_options *options,
                              tg_error **error) {
    return create(checker, error, [&] {
        return make_checker(view(contract), contract_options(view(contract), options_of(options)));
    });
}

tg_status tg_contract_check_adapter(tg_findings **findings, tg_str contract, const tg_str *command,
                                    size_t count, const tg_options *options, tg_cancel *cancel,
                                    tg_error **error) {
    return create(findings, error, [&] {
        return check_adapter(view(contract), system_texts(command, count), options_of(options),
                             cancel_of(cancel));
    });
}

tg_status tg_history_check(tg_findings **findings, tg_history_kind kind, const tg_history_call *calls,
                           size_t count, size_t stride, tg_error **error) {
    return create(findings, error, [&] {
        std::vector<tg_history_call> history(count);
        for (size_t i = 0; i < count; ++i)
            history[i] = record_at(calls, i, stride);
        return check_history(kind, history);
    });
}
