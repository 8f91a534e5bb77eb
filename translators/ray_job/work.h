// Converts between a job and its "work": the entrypoint, runtime_env and resources that Ray is
// given.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_WORK_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_WORK_H_

#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/launch/container_settings.h"

namespace jobglot::ray_job {

// What Ray sets aside for one replica: numbers, or null where the job names none.
struct Reservation {
  document::Node cpus;
  document::Node gpus;
  document::Node memory;
  // A mapping by name.
  document::Node other;
};

// Reports each field of the containers' resources and limits that the result does not show.
Reservation ReservationOf(const v1::Job& job, int group, Report& report);

// The `written_for` of programs that expect a Ray cluster around them.
inline constexpr absl::string_view kRay = "ray";

// How the Ray cluster runs containers.
struct Site {
  // Ray enters each group's image itself, through image_uri. Otherwise `launch.runtime` does.
  bool image_uri = true;
  launch::ContainerSettings launch = {.runtime = launch::ContainerRuntime::kNone};
  // The replicas are pods, which have jobglot-run mounted if they need it.
  bool has_pods = false;
  // For reading back: whether the text has a launch script, which may be there only to set up a
  // pod.
  std::optional<bool> sets_up_pods;

  bool EntersImageOf(const v1::Job& job) const {
    return image_uri && absl::c_any_of(job.groups(), [](const auto& group) {
             return !group.containers(0).image().empty();
           });
  }
};

// The parts of a Jobs API request that say what runs. A node is null if the job needs no such part.
struct Work {
  // Text for /bin/sh, which may have several commands and lines.
  std::string entrypoint;
  // May hold env_vars and image_uri.
  document::Node runtime_env;
  // Empty with the driver, which reserves what each replica needs.
  Reservation reservation;
};

// Whether the job needs the driver: it has several replicas or groups, an array, a time limit, a
// deadline, retries, exit rules or a variable with a fact, or is a service.
bool NeedsDriver(const v1::Job& job);

// Writes or reports the job's kind, time_limit, deadline, retries, array and config_maps, and all
// of each group but its placement, labels, annotations, min_replicas, max_replicas and
// native_configs. A caller that sees to one of them itself, such as images, clears it first.
// `profile` may be null.
Work WriteWork(const v1::Job& given, const Site& site, const Profile* profile, Report& report);

// Where the parts of a Work stand in a file. Any may be absent. They must not come from For().
struct Source {
  document::Cursor entrypoint;
  document::Cursor runtime_env;
  document::Cursor num_cpus;
  document::Cursor num_gpus;
  document::Cursor memory;
  document::Cursor resources;
};

// The inverse of WriteWork. Fills a job that has no groups yet, and takes what it reads. What it
// leaves, such as runtime_env.pip, is for native_configs. Problems are reported through the
// cursors.
void ReadWork(const Source& source, const Site& site, const Limits& limits, ParsedJob& parsed);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_WORK_H_
