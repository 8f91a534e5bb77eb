#include "translators/backends/htcondor/commands.h"

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/option_table.h"
#include "translators/shell/words.h"

namespace jobglot::batch::htcondor {
namespace {

using enum Form;

constexpr v1::Impact kNone = v1::IMPACT_NONE;
constexpr v1::Impact kHandling = v1::IMPACT_HANDLING;
constexpr v1::Impact kPrerequisite = v1::IMPACT_PREREQUISITE;
constexpr v1::Impact kResult = v1::IMPACT_RESULT;

// From the manual of condor_submit 23.9.
constexpr auto kRows = std::to_array<Option>({
    {"queue", kInternal, kResult},
    {"arguments environment env executable initialdir input transfer_input_files "
     "transfer_output_files transfer_output_remaps",
     kValue, kResult, "name an executable, since nothing can run before an image's own entrypoint"},
    {"accounting_group accounting_group_user batch_name error hold max_idle max_materialize output "
     "priority"},
    {"checkpoint_exit_code copy_to_spool description docker_pull_policy dont_encrypt_input_files "
     "dont_encrypt_output_files erase_output_and_error_on_restart getenv image_size "
     "job_ad_information_attrs job_lease_duration "
     "job_machine_attrs job_machine_attrs_history_length keep_claim_idle leave_in_queue "
     "load_profile log log_xml dagman_log match_list_length max_transfer_input_mb "
     "max_transfer_output_mb "
     "next_job_start_delay preserve_relative_paths should_transfer_files skip_filechecks "
     "starter_debug starter_log stream_error stream_input stream_output submit_event_notes "
     "transfer_checkpoint_files "
     "transfer_container transfer_error transfer_executable transfer_input transfer_output "
     "ulog_execute_attrs universe when_to_transfer_output",
     kValue, kNone},
    {"email_attributes notification notify_user", kValue, kHandling, kMailHint},
    {"rank requirements cuda_version require_gpus gpus_minimum_capability gpus_maximum_capability "
     "gpus_minimum_memory gpus_minimum_runtime",
     kValue, kHandling, "choose the nodes and their GPUs in the target's own terms"},
    {"allowed_execute_duration allowed_job_duration on_exit_hold on_exit_hold_reason "
     "on_exit_hold_subcode periodic_hold periodic_hold_reason periodic_hold_subcode "
     "periodic_release periodic_remove periodic_vacate",
     kValue, kHandling, "no expression watches the job; state a time limit and retries instead"},
    {"checkpoint_destination coresize docker_network_type hold_kill_sig job_max_vacate_time "
     "kill_sig kill_sig_timeout manifest manifest_dir max_job_retirement_time nice_user "
     "remove_kill_sig run_as_owner stack_size want_graceful_removal"},
    {"request_cpus request_disk request_gpus request_memory retry_request_memory", kValue,
     kPrerequisite, "state a plain amount, the same for all jobs"},
    {"concurrency_limits concurrency_limits_expr container_service_names container_target_dir "
     "docker_override_entrypoint transfer_plugins use_oauth_services use_scitokens scitokens_file "
     "use_x509userproxy x509userproxy "
     "delegate_job_gsi_credentials_lifetime aws_access_key_id_file aws_region "
     "aws_secret_access_key_file gs_access_key_id_file gs_secret_access_key_file",
     kValue, kPrerequisite, "make sure that the target gives the job the same"},
    {"container_image docker_image", kValue, kResult,
     "push the image to a registry, and name it with docker://"},
    {"machine_count max_retries on_exit_remove retry_until success_exit_code", kValue, kResult,
     "state plain numbers in machine_count and max_retries, and have the job exit with 0 when it "
     "succeeds"},
    {"cron_day_of_month cron_day_of_week cron_hour cron_minute cron_month cron_prep_time "
     "cron_window deferral_prep_time deferral_time deferral_window",
     kValue, kResult, kStartTimeHint},
    {"encrypt_execute_directory encrypt_input_files encrypt_output_files noop_job "
     "noop_job_exit_code noop_job_exit_signal output_destination public_input_files "
     "remote_initialdir shell skip_if_dataflow",
     kValue, kResult, "do this in the job's own program"},
    {"arc_application arc_resources arc_rte batch_extra_submit_args batch_project batch_queue "
     "batch_runtime cloud_label_names grid_resource jar_files java_vm_args rendezvousdir "
     "vm_checkpoint vm_disk vm_macaddr vm_memory vm_networking vm_networking_type vm_no_output_vm "
     "vm_type vm_vcpus xen_initrd xen_kernel xen_kernel_params xen_root",
     kValue, kResult, "only the vanilla, container, docker and parallel universes travel"},
});

// Attributes of the job, resources of the site, and macros.
constexpr Option kOther = {"", kValue, kHandling,
                           "the pool gives this its meaning; set the target's counterpart"};

constexpr auto kAliases = std::to_array<std::pair<absl::string_view, absl::string_view>>(
    {{"args", "arguments"},
     {"cmd", "executable"},
     {"initial_dir", "initialdir"},
     {"iwd", "initialdir"},
     {"jobbatchname", "batch_name"},
     {"prio", "priority"},
     {"stderr", "error"},
     {"stdin", "input"},
     {"stdout", "output"},
     {"userlog", "log"},
     {"transferinputfiles", "transfer_input_files"},
     {"transferoutputfiles", "transfer_output_files"}});

}  // namespace

const OptionTable& Commands() {
  static constexpr OptionTable kTable = {.rows = kRows, .dashes = "", .other = &kOther};
  return kTable;
}

std::string CanonicalName(absl::string_view name) {
  // Most commands may also be written as their attribute is, without underscores.
  static const auto* const kNames = [] {
    auto* names =
        new absl::flat_hash_map<std::string, absl::string_view>(kAliases.begin(), kAliases.end());
    for (const Option& row : kRows) {
      for (const absl::string_view each : absl::StrSplit(row.names, ' ')) {
        names->emplace(each, each);
        if (absl::StartsWith(each, "request_") || absl::StartsWith(each, "periodic_") ||
            absl::StartsWith(each, "on_exit_") ||
            shell::IsAmong(
                each,
                "should_transfer_files when_to_transfer_output transfer_executable notify_user"))
          names->emplace(absl::StrReplaceAll(each, {{"_", ""}}), each);
      }
    }
    return names;
  }();
  if (absl::StartsWithIgnoreCase(name, "my."))
    return absl::StrCat("+", name.substr(name.find('.') + 1));
  const auto found = kNames->find(absl::AsciiStrToLower(name));
  return std::string(found == kNames->end() ? name : found->second);
}

bool IsCommand(absl::string_view name) {
  const auto starts = [&](absl::string_view start) {
    return absl::StartsWithIgnoreCase(name, start);
  };
  return Commands().Find(name) != &kOther ||
         absl::c_any_of(std::array{"+", "request_", "ec2_", "gce_", "azure_", "cloud_label_"},
                        starts) ||
         absl::StrContains(name, "_oauth_") || absl::EndsWithIgnoreCase(name, "_container_port");
}

std::optional<bool> ParseBoolean(absl::string_view text) {
  bool value = false;
  return absl::SimpleAtob(text, &value) ? std::optional(value) : std::nullopt;
}

}  // namespace jobglot::batch::htcondor
