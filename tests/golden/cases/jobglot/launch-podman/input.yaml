name: pod
config_maps: [{name: settings, data: {app.conf: "level = 3\n"}}]
groups:
  - init_containers:
      - {name: proxy, image: "example.com/proxy:2", sidecar: true}
    containers:
      - name: main
        image: nvcr.io/team/train:1
        command: [python, train.py]
        working_directory: /app
        env: [{name: MODE, value: fast}, {name: HOME, value: /data}]
        resources: {gpus: 1}
        mounts: [{volume: data, path: /data}, {volume: settings, path: /etc/app}]
    volumes:
      - {name: data, claim: {name: datasets}}
      - {name: settings, config_map: {name: settings}}
