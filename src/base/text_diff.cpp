#include "base/text_diff.h"

#include <memory>

#include <git2/buffer.h>
#include <git2/global.h>
#include <git2/patch.h>

#include "base/error.h"

namespace tg {

std::string unified_hunks(std::string_view before, std::string_view after) {
    static const bool is_ready = git_libgit2_init() > 0;
    git_patch *patch = nullptr;
    git_buf buffer{};
    const bool is_made = is_ready &&
                         git_patch_from_buffers(&patch, before.data(), before.size(), "a", after.data(),
                                                after.size(), "a", nullptr) == 0 &&
                         git_patch_to_buf(&buffer, patch) == 0;
    git_patch_free(patch);
    const std::unique_ptr<git_buf, void (*)(git_buf *)> owned(&buffer, git_buf_dispose);
    if (!is_made)
        fail(TG_ERROR_INTERNAL, "libgit2 could not make a diff");
    const std::string_view text(buffer.ptr, buffer.size);
    const size_t first_hunk = text.find("\n@@ ");
    return first_hunk == std::string_view::npos ? "" : std::string(text.substr(first_hunk + 1));
}

} // namespace tg
