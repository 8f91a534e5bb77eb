profile: site
