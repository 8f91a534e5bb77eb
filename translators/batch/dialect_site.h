// A dialect's section of a profile.
#ifndef JOBGLOT_TRANSLATORS_BATCH_DIALECT_SITE_H_
#define JOBGLOT_TRANSLATORS_BATCH_DIALECT_SITE_H_

#include <memory>

#include "translators/batch/dialect.h"
#include "translators/core/profile.h"
#include "translators/document/cursor.h"

namespace jobglot::batch {

// Reports every problem through the cursor.
std::shared_ptr<const DialectSite> LoadDialectSite(const Dialect& dialect,
                                                   const document::Cursor& section);

// The profile's section, or the defaults. `profile` may be null.
const DialectSite& SiteOf(const Dialect& dialect, const Profile* profile);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_DIALECT_SITE_H_
