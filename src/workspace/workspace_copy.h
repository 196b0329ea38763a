#pragma once

#include "workspace/workspace.h"

namespace tg {

// In g++ 12, copying Options whole has undefined behaviour when an allocation fails. Merging does not.
inline Workspace copy_of(const Workspace &workspace) {
    Workspace copy{workspace.directory, workspace.root, {}};
    copy.options.merge(workspace.options);
    return copy;
}

} // namespace tg
