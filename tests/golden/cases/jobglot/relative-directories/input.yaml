name: here
groups:
  - containers:
      - {image: busybox, command: [pwd], working_directory: runs/a}
---
name: dot
groups:
  - containers:
      - {image: busybox, command: [pwd], working_directory: .}
