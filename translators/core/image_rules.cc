#include "translators/core/image_rules.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace jobglot {
namespace {

constexpr absl::string_view kHub = "docker.io/";
constexpr absl::string_view kHubLibrary = "docker.io/library/";

// As in Docker, the first of several parts is a registry if it cannot be a user's name.
bool HasRegistryPart(absl::string_view name) {
  const size_t slash = name.find('/');
  const absl::string_view first = name.substr(0, slash);
  return slash != absl::string_view::npos &&
         (first.find_first_of(".:") != absl::string_view::npos || first == "localhost");
}

bool HasTagOrDigest(absl::string_view name) {
  const size_t slash = name.rfind('/');
  return slash != absl::string_view::npos &&
         name.find_first_of(":@", slash) != absl::string_view::npos;
}

std::string WithLatest(const std::string& name) {
  return NamesImageFile(name) || HasTagOrDigest(name) ? name : name + ":latest";
}

// "ubuntu" gives "docker.io/library/ubuntu", and "index.docker.io/a/b" gives "docker.io/a/b".
std::string WithRegistryPart(absl::string_view name) {
  absl::ConsumePrefix(&name, "docker://");
  for (const absl::string_view alias : {"index.docker.io/", "registry-1.docker.io/"}) {
    if (absl::ConsumePrefix(&name, alias)) return absl::StrCat(kHub, name);
  }
  if (HasRegistryPart(name)) return std::string(name);
  return absl::StrCat(absl::StrContains(name, '/') ? kHub : kHubLibrary, name);
}

std::string FullImageName(absl::string_view image) {
  if (NamesImageFile(image)) return std::string(image);
  std::string name = WithRegistryPart(image);
  if (absl::StartsWith(name, kHub) && name.find('/', kHub.size()) == std::string::npos)
    name.replace(0, kHub.size(), kHubLibrary.data(), kHubLibrary.size());
  return name;
}

// The shortest spelling, which is also the only one of Docker Hub's that Enroot resolves.
std::string ShortImageName(const std::string& name) {
  for (const absl::string_view prefix : {kHubLibrary, kHub}) {
    const absl::string_view rest = absl::StripPrefix(name, prefix);
    if (rest.size() < name.size() && FullImageName(rest) == name) return std::string(rest);
  }
  return name;
}

// One side of a rule: a registry, a part of one, an image, or files.
std::string FullRuleSide(absl::string_view side) {
  if (NamesImageFile(side)) return std::string(side);
  absl::ConsumePrefix(&side, "docker://");
  const absl::string_view host = side.substr(0, side.find_first_of(":@"));
  const bool only_registry =
      !absl::StrContains(side, '/') && (absl::StrContains(host, '.') || host == "localhost");
  const std::string full = WithRegistryPart(absl::StrCat(side, only_registry ? "/" : ""));
  return std::string(absl::StripSuffix(full, "/"));
}

bool IsOneImage(absl::string_view side) {
  return NamesImageFile(side) ? !absl::StrContains(side, '*') : HasTagOrDigest(side);
}

// What the name has beyond one side of a rule: nothing, or text that starts with "/", ":" or "@".
std::optional<std::string> RestBeyond(absl::string_view side, const std::string& name) {
  if (IsOneImage(side)) {
    const bool same = WithLatest(name) == WithLatest(FullImageName(side));
    return same ? std::optional<std::string>("") : std::nullopt;
  }
  absl::string_view rest = name;
  if (NamesImageFile(side)) {
    const std::pair<absl::string_view, absl::string_view> ends = absl::StrSplit(side, '*');
    if (!absl::ConsumePrefix(&rest, ends.first) || !absl::ConsumeSuffix(&rest, ends.second))
      return std::nullopt;
    return absl::StrCat("/", rest);
  }
  if (absl::ConsumePrefix(&rest, side) && absl::StartsWith(rest, "/")) return std::string(rest);
  rest = name;
  if (absl::StrContains(side, '/') && absl::ConsumePrefix(&rest, FullImageName(side)) &&
      (rest.empty() || rest.front() == ':' || rest.front() == '@'))
    return std::string(rest);
  return std::nullopt;
}

// Nothing if that gives no image's name, as a tag right after a registry does.
std::optional<std::string> JoinRest(const std::string& side, const std::string& rest) {
  if (IsOneImage(side)) return side;
  const size_t star = side.find('*');
  const bool needs_path = star != std::string::npos || !absl::StrContains(side, '/');
  if (needs_path && !absl::StartsWith(rest, "/")) return std::nullopt;
  if (star == std::string::npos) return side + rest;
  return absl::StrCat(side.substr(0, star), WithLatest(rest).substr(1), side.substr(star + 1));
}

struct ImageMatch {
  // Nothing if no rule matches, or the two best disagree.
  std::optional<std::string> result;
  // The less of the name is left over, the better the rule.
  size_t left_over = std::string::npos;
};

ImageMatch BestImageMatch(absl::Span<const ImageRule> rules, const std::string& name,
                          std::string ImageRule::*from, std::string ImageRule::*to,
                          bool with_files) {
  ImageMatch best;
  for (const ImageRule& rule : rules) {
    if (NamesImageFile(rule.to) && !with_files) continue;
    if (NamesImageFile(rule.*from) != NamesImageFile(name)) continue;
    const std::optional<std::string> rest = RestBeyond(rule.*from, name);
    std::optional<std::string> result = rest ? JoinRest(rule.*to, *rest) : std::nullopt;
    if (!rest || !result) continue;
    const size_t left_over = IsOneImage(rule.*from) ? 0 : rest->size() + 1;
    if (left_over < best.left_over) {
      best = {std::move(result), left_over};
    } else if (left_over == best.left_over && result != best.result) {
      best.result.reset();
    }
  }
  return best;
}

}  // namespace

bool NamesImageFile(absl::string_view image) {
  return (absl::EndsWith(image, ".sif") || absl::EndsWith(image, ".sqsh")) &&
         !absl::StrContains(image, "://");
}

absl::StatusOr<ImageRule> MakeImageRule(absl::string_view from, absl::string_view to) {
  const bool to_files = NamesImageFile(to);
  if (NamesImageFile(from) || absl::StartsWith(from, "/") || absl::StrContains(from, '*'))
    return absl::InvalidArgumentError("the key must be an image's name, or the start of one");
  if (to_files != absl::StartsWith(to, "/"))
    return absl::InvalidArgumentError("a file needs its whole path, and ends in .sif or .sqsh");
  if (const auto stars = absl::c_count(to, '*');
      stars > 1 || (stars == 1 && !(to_files && absl::StrContains(to, "/*.")))) {
    return absl::InvalidArgumentError("a * can only stand for a file's name, as in /images/*.sif");
  }
  ImageRule rule = {FullRuleSide(from), FullRuleSide(to)};
  if (absl::StrContains(rule.from, "://") || absl::StrContains(rule.to, "://"))
    return absl::InvalidArgumentError("an image's name has no scheme such as https://");
  const auto holds_many = [](absl::string_view written, absl::string_view full) {
    return absl::EndsWith(written, "/") || absl::StrContains(full, '*') ||
           !absl::StrContains(full, '/');
  };
  const bool one_to_one = IsOneImage(rule.from) || IsOneImage(rule.to);
  const bool from_one_name = one_to_one || absl::StartsWith(rule.from, kHubLibrary);
  if ((one_to_one && holds_many(from, rule.from)) || (from_one_name && holds_many(to, rule.to)))
    return absl::InvalidArgumentError("one side names one image, and the other many");
  if (one_to_one) rule = {WithLatest(FullImageName(rule.from)), WithLatest(FullImageName(rule.to))};
  return rule;
}

std::optional<std::string> SiteImage(absl::Span<const ImageRule> rules, absl::string_view image,
                                     bool with_files) {
  if (rules.empty() || image.empty()) return std::nullopt;
  const std::string name = FullImageName(image);
  const ImageMatch there =
      BestImageMatch(rules, name, &ImageRule::from, &ImageRule::to, with_files);
  const ImageMatch back = BestImageMatch(rules, name, &ImageRule::to, &ImageRule::from, with_files);
  // A mirror may lie inside what it mirrors, and an image that is there already must stay.
  if (!there.result || back.left_over < there.left_over) return std::nullopt;
  if (WithLatest(FullImageName(*there.result)) == WithLatest(name)) return std::nullopt;
  return ShortImageName(*there.result);
}

std::optional<std::string> CommonImage(absl::Span<const ImageRule> rules, absl::string_view image) {
  if (rules.empty() || image.empty()) return std::nullopt;
  const std::string name = FullImageName(image);
  const ImageMatch back = BestImageMatch(rules, name, &ImageRule::to, &ImageRule::from, true);
  if (!back.result) return std::nullopt;
  const std::string common = FullImageName(*back.result);
  if (WithLatest(common) == WithLatest(name)) return std::nullopt;
  return ShortImageName(common);
}

}  // namespace jobglot
