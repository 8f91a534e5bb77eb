# By default, the two programs and what they load, with no shell. With --target runtime, jobglot-run
# alone. See docs/service/deployment.md.

# The runtime is cross-compiled, so an image for the other architecture needs no emulator.
FROM --platform=$BUILDPLATFORM docker.io/library/debian:bookworm-slim AS runtime-build
WORKDIR /src
COPY tools/packages.sh tools/
RUN bash -ec 'source tools/packages.sh && need_packages "${build_packages[@]}" && find_musl'
COPY . .
ARG TARGETARCH
RUN ./dev build "jobglot-run-$TARGETARCH" && install "build/bin/jobglot-run-$TARGETARCH" /jobglot-run

FROM scratch AS runtime
LABEL org.opencontainers.image.title="jobglot-run" \
      org.opencontainers.image.description="Runs a batch script's steps inside a translated job"
COPY --from=runtime-build /jobglot-run /
COPY --from=runtime-build /usr/share/doc/musl-dev/copyright /usr/share/doc/musl-dev/
USER 65532:65532
ENTRYPOINT ["/jobglot-run"]

FROM docker.io/library/debian:bookworm-slim AS build
WORKDIR /src

# A layer of its own, so that a change to the code installs nothing again. The upgrade is for the
# libraries that come with the base, since the last stage takes them too.
COPY tools/packages.sh tools/
RUN bash -ec 'source tools/packages.sh && need_packages "${build_packages[@]}" ca-certificates && \
    find_musl' && \
    DEBIAN_FRONTEND=noninteractive apt-get -qq upgrade

COPY . .
# To use a cache of your own, mount it and name it with --build-arg.
ARG CCACHE_DIR=/var/cache/ccache
RUN --mount=type=cache,target=/var/cache/ccache \
    export CCACHE_STATSLOG=/tmp/ccache.log && ./dev build && ccache --show-log-stats
RUN deploy/image/gather.sh /image build/bin/jobglotd build/bin/jobglot

FROM scratch
LABEL org.opencontainers.image.title="Jobglot" \
      org.opencontainers.image.description="Translates jobs between Kubernetes, Slurm and Ray"
COPY --from=build /image/ /
# Variables rather than CMD, so that they still hold when flags are given.
ENV PATH=/usr/bin JOBGLOTD_LISTEN=0.0.0.0:50051 JOBGLOTD_METRICS_LISTEN=0.0.0.0:9464
# A number, since Kubernetes cannot check runAsNonRoot against a name.
USER 65532:65532
EXPOSE 50051 9464
ENTRYPOINT ["/usr/bin/jobglotd"]
