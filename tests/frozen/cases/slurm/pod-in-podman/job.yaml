name: pod
retries:
  limit: 2
  count_lost_nodes: false
groups:
  - containers:
      - name: main
        image: example.com/app:1
        command: [train]
        args: [--epochs, "3"]
        working_directory: /app
        env:
          - name: MODE
            value: fast
          - name: TOKEN
            secret:
              name: hub
              key: token
        env_from:
          - secret: login
        mounts:
          - volume: data
            path: /data
          - volume: settings
            path: /etc/app
    init_containers:
      - name: first
        image: example.com/app:1
        script: |
          #!/usr/bin/env python3
          print(1)
      - name: proxy
        image: example.com/proxy:2
        command: [proxy]
        sidecar: true
    volumes:
      - name: data
        claim:
          name: datasets
      - name: settings
        config_map:
          name: settings
config_maps:
  - name: settings
    data:
      app.conf: |
        level = 3

        # a comment of the user's
