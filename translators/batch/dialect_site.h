// A dialect's section of a profile.

namespace jobglot::batch {

// Reports every problem through the cursor.
std::shared_ptr<const DialectSite> LoadDialectSite(const Dialect& dialect, const document::Cursor& section);

// The profile's section, or the defaults. `profile` may be null.
const DialectSite& SiteOf(const Dialect& dialect, const Profile* profile);

}  // namespace jobglot::batch
