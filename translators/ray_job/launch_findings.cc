#include "translators/ray_job/launch_findings.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/source_map.h"

namespace jobglot::ray_job {
namespace {

constexpr absl::string_view kSamePathHint =
    ", or keep the data at this path on the nodes, as a host path or one of the profile's claims";

// Ray starts an image with the node's /dev/shm, and the image has a /tmp of its own.
bool ImageHasFolderFor(const v1::TaskGroup& group, const v1::Mount& mount) {
  const absl::string_view path = absl::StripSuffix(mount.path(), "/");
  return (path == "/dev/shm" || path == "/tmp") && !mount.read_only() &&
         absl::c_any_of(group.volumes(), [&](const v1::Volume& volume) {
           return volume.name() == mount.volume() &&
                  (volume.has_scratch() || volume.source_case() == v1::Volume::SOURCE_NOT_SET);
         });
}

}  // namespace

void ReportUnmounted(const v1::TaskGroup& group, const v1::Container& container,
                     absl::string_view field, Report& report) {
  for (int i = 0; i < container.mounts_size(); ++i) {
    const v1::Mount& mount = container.mounts(i);
    if (ImageHasFolderFor(group, mount)) {
      report.Add(Code::kConverted, JoinPath(field, "mounts", i),
                 absl::StrCat("the program can write to ", Quoted(mount.path()), " as it is"));
    } else {
      report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, JoinPath(field, "mounts", i),
                 absl::StrCat("nothing is mounted at ", Quoted(mount.path()),
                              ": Ray gives an image no volumes"),
                 std::string(kUseRuntime));
    }
  }
}

void AdoptLaunchFindings(const Report& findings, bool in_image, Report& report) {
  for (const v1::Diagnostic& each : findings.diagnostics()) {
    const Code code = FindCode(each.code())->code;
    if (code != Code::kSecretFromEnvironment) {
      // A Ray program runs on the node whatever the profile says.
      const bool is_mount =
          code == Code::kFieldDropped && absl::StrContains(each.field(), ".mounts[");
      report.Add({code, each.impact()}, each.field(), each.message(),
                 absl::StrCat(each.hint(), is_mount ? kSamePathHint : ""));
      continue;
    }
    report.Add({code, v1::IMPACT_RESULT}, each.field(),
               "Ray has no store for secrets: the job can take this one only from its node, "
               "where every other job can read it too",
               absl::StrCat(in_image ? absl::StrCat(kUseRuntime, ", and ") : "", each.hint(),
                            ", if the cluster's users may see it"));
  }
}

}  // namespace jobglot::ray_job
