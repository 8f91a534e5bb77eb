// What Ray sets aside for one replica.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_RESERVATION_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_RESERVATION_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::ray_job {

// Numbers, or null where the job names none.
struct Reservation {
  document::Node cpus;
  document::Node gpus;
  document::Node memory;
  // A mapping by name.
  document::Node other;
};

// Reports each field of the containers' resources and limits that the result does not show.
Reservation ReservationOf(const v1::Job& job, int group, Report& report);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_RESERVATION_H_
