/* The whole API. core.h states the conventions that every function follows. */
#ifndef TRUEGREEN_TRUEGREEN_H
#define TRUEGREEN_TRUEGREEN_H

#include <truegreen/babysit.h>
#include <truegreen/checker.h>
#include <truegreen/contract.h>
#include <truegreen/core.h>
#include <truegreen/findings.h>
#include <truegreen/fingerprint.h>
#include <truegreen/gate.h>
#include <truegreen/journal.h>
#include <truegreen/kube.h>
#include <truegreen/options.h>
#include <truegreen/quarantine.h>
#include <truegreen/report.h>
#include <truegreen/snapshot.h>

#endif
