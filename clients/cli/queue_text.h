// Queues and admissions, for people.
#ifndef JOBGLOT_CLIENTS_CLI_QUEUE_TEXT_H_
#define JOBGLOT_CLIENTS_CLI_QUEUE_TEXT_H_

#include <string>

#include "jobglot/v1/queue.pb.h"

namespace jobglot::cli {

// A line for the queue, then each flavor with its quota, labels and taints.
std::string QueueText(const v1::Queue& queue);

// Indented: a line for the queue, then one for each flavor.
std::string AdmissionText(const v1::Admission& admission);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_QUEUE_TEXT_H_
