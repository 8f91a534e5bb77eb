#include "translators/engine/images.h"

#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/image_rules.h"
#include "translators/core/job_fields.h"
#include "translators/engine/site_names.h"

namespace jobglot {
namespace {

bool HasNativeImage(const v1::Container& container, const BackendTraits& target) {
  const google::protobuf::Struct* native = NativeConfigOf(container, target.name);
  return native != nullptr && native->fields().contains("image");
}

void RenameImage(std::optional<std::string> name, v1::Container& container, ContainerId id,
                 const Profile& profile, Report& report) {
  if (!name) return;
  report.Add(Code::kRenamed, id.Field("image"),
             absl::StrCat("the image ", Quoted(container.image()), " becomes ", Quoted(*name),
                          ByProfile(profile)));
  container.set_image(*std::move(name));
}

void NameImagesForSite(v1::Job& job, const BackendTraits& target, const Profile* profile,
                       Report& report) {
  const bool opens_files = !target.needs_image;
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (profile != nullptr) {
      RenameImage(SiteImage(profile->images, container.image(), opens_files), container, id,
                  *profile, report);
    }
    if (opens_files || IsReadFrom(job, target.name) || !NamesImageFile(container.image())) return;
    report.Add({Code::kNameUnmapped, v1::IMPACT_RESULT}, id.Field("image"),
               absl::StrCat(Quoted(container.image()), " is a file, and ", target.name,
                            " takes images only from registries"),
               "name its image under `images` in the profile that you give with --source-profile");
  });
}

}  // namespace

bool HasImageElsewhere(const v1::Job& job, const Backend& manager) {
  return manager.format.runs_without_image && manager.format.runs_without_image(job);
}

bool HasImageElsewhere(const v1::Job& job, const Registry& managers) {
  return absl::c_any_of(managers.all(),
                        [&](const auto& each) { return HasImageElsewhere(job, *each); });
}

void SupplyImages(v1::Job& job, const std::string& image, const BackendTraits& target,
                  const Profile* profile, const Registry& managers, Report& report) {
  // Each container gets a copy.
  constexpr size_t kLongestImage = 1024;
  if (image.size() > kLongestImage) {
    return report.AddAt(
        Code::kLimitExceeded, {"image"},
        absl::StrCat("this has ", image.size(), " bytes, more than the limit of ", kLongestImage),
        "give the name of an image");
  }
  // A job that runs without an image on its own manager must stay as it is there.
  const bool wants_image = target.needs_image || job.written_for() != target.name;
  const bool has_default =
      target.needs_image && profile != nullptr && !profile->default_image.empty();
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (!container.image().empty() || HasNativeImage(container, target)) return;
    if (wants_image && !image.empty()) {
      container.set_image(image);
    } else if (has_default) {
      container.set_image(profile->default_image);
      report.Add(Code::kDefaultApplied, id.Field("image"),
                 absl::StrCat("the image is ", Quoted(container.image()), ", from profile ",
                              Quoted(profile->name)));
    } else if (target.needs_image) {
      report.Add(Code::kImageRequired, id.Field("image"),
                 absl::StrCat(target.name, " runs only images, and the job names none"),
                 "give one with --image (the request's image), or as a profile's default_image");
    } else if (id.group == 0 && !HasProgram(container) && container.native_configs().empty() &&
               !IsStatedNatively(job, "command", managers)) {
      report.Add(Code::kMissingField, id.Field("command"), "the container has nothing to run",
                 "give it a command, a script or an image");
    }
  });
  if (!target.is_neutral()) NameImagesForSite(job, target, profile, report);
}

void NameImagesCommonly(v1::Job& job, const Profile& source, Report& report) {
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    RenameImage(CommonImage(source.images, container.image()), container, id, source, report);
  });
}

}  // namespace jobglot
