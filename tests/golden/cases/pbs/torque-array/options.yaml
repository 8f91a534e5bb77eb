image: debian:12
