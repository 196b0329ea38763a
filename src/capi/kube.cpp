#include <truegreen/kube.h>

#include "capi/checker.h"
#include "kube/checks.h"
#include "kube/cluster.h"
#include "kube/workflow.h"
#include "workspace/workspace.h"

using namespace tg::capi;
namespace kube = tg::kube;

struct tg_kube_cluster {
    kube::Cluster value;
};

namespace {

tg::Options with_settings(const tg_options *options) {
    return tg::open_workspace(options_of(options)).options;
}

} // namespace

tg_status tg_kube_apply_check(tg_findings **findings, const tg_options *options, tg_cancel *cancel,
                              tg_error **error) {
    return create(findings, error,
                  [&] { return kube::run_apply_check(with_settings(options), cancel_of(cancel)); });
}

tg_status tg_kube_converge_check(tg_findings **findings, tg_str target, const tg_options *options,
                                 tg_cancel *cancel, tg_error **error) {
    return create(findings, error, [&] {
        return kube::run_converge_check(view(target), with_settings(options), cancel_of(cancel));
    });
}

tg_status tg_kube_apply_checker_new(tg_checker **checker, const tg_options *options, tg_error **error) {
    return create(checker, error, [&] {
        const tg::Options merged = with_settings(options);
        return tg::Checker(kube::check_apply(merged), merged);
    });
}

tg_status tg_kube_converge_checker_new(tg_checker **checker, tg_str api_version, tg_str kind, tg_str name,
                                       const tg_options *options, tg_error **error) {
    return create(checker, error, [&] {
        const tg::Options merged = with_settings(options);
        const kube::ObjectName target{system_text(api_version), system_text(kind), merged.text("namespace"),
                                      system_text(name)};
        return tg::Checker(kube::check_convergence({target}, merged), merged);
    });
}

tg_status tg_kube_cluster_open(tg_kube_cluster **cluster, const tg_options *options, tg_cancel *cancel,
                               tg_error **error) {
    return create(cluster, error, [&] { return kube::Cluster(options_of(options), cancel_of(cancel)); });
}

tg_status tg_kube_cluster_answer(tg_kube_cluster *cluster, tg_checker *checker, tg_error **error) {
    return guard(error, [&] {
        tg::Checker &stepped = required(checker, "checker").value;
        stepped.reply(0, required(cluster, "cluster").value.answer(stepped.open_call(0)));
    });
}

tg_status tg_kube_cluster_finish(tg_kube_cluster *cluster, const tg_checker *checker, tg_findings **findings,
                                 tg_error **error) {
    return create(findings, error, [&] {
        return required(cluster, "cluster").value.finish(required(checker, "checker").value.finish());
    });
}

void tg_kube_cluster_free(tg_kube_cluster *cluster) {
    delete cluster;
}
