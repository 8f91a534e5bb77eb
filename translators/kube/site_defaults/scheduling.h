// Adds to and takes from a pod spec's tolerations, node selector and required node affinity. With
// these, a site also keeps jobs on or off its preemptible nodes.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_SCHEDULING_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_SCHEDULING_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/document/node.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::site_defaults {

// Whether the list has a toleration for the same taints, for however long.
bool HasToleration(absl::Span<const document::Node> list, const document::Node& toleration);

// Adds the tolerations. Those that the pod has already move to the end, so that applying a profile
// twice gives the same order. `key` is the profile's setting, for the notes.
void AddTolerations(absl::Span<const document::Node> tolerations, absl::string_view key,
                    document::Node& spec, const Notes& notes);
void RemoveToleration(const document::Node& toleration, document::Node& spec);

// Adds the entries that the mapping at `name` lacks. `whose` goes before that name in the notes.
void AddEntries(const TextMap& entries, absl::string_view key, absl::string_view name,
                document::Node& owner, const Notes& notes, absl::string_view whose = "");

// Whether the node selector has all these labels.
bool Selects(document::Node& spec, const TextMap& labels);

// Removes from the node selector each of these labels that has the same value there.
void RemoveSelected(const TextMap& labels, document::Node& spec);

// The terms of the required node affinity, of which a node must meet one.
absl::Span<document::Node> TermsOf(document::Node& spec);

// Replaces those terms. Removes the affinity if none of them asks for anything.
void SetTerms(Nodes terms, document::Node& spec);

bool HasExpression(const document::Node& term, const document::Node& expression);
void RemoveExpression(const document::Node& expression, document::Node& term);

// Whether there are terms, and each has the expression.
bool Requires(document::Node& spec, const document::Node& expression);

// Makes a node meet one of the `alternatives` too, each of which is a list of expressions.
void RequireOneOf(absl::Span<const Nodes> alternatives, document::Node& spec);

// Whether the section says how to tell preemptible nodes from others.
bool KnowsInterruptible(const Section& section);

// Adds the node selector, affinity and tolerations for an interruptible pod, or else for an
// ordinary one. If the job does not say which, a pod that already looks interruptible is left so.
// `own_affinity` says that the job gave the pod an affinity.
void ApplyInterruptible(const Section& section, std::optional<bool> interruptible,
                        bool own_affinity, document::Node& spec, const Notes& notes);

// Whether the pod has all that an interruptible one gets.
bool IsInterruptible(const Section& section, document::Node& spec);
void RemoveInterruptible(const Section& section, document::Node& spec);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_SCHEDULING_H_
