allow: [all]
