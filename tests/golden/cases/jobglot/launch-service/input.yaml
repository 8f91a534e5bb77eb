name: web
kind: service
groups:
  - containers: [{image: "nginx:1.27", ports: [{port: 80, expose: true}]}]
