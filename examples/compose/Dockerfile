# Run `make` first: it compiles the fuzzer and packs rootfs.tar.
FROM scratch
ADD rootfs.tar /

ARG FUZZ
# The fuzzer comes compiled with every module, so these flags are only recorded.
ARG CXXFLAGS
LABEL cxxflags="${CXXFLAGS}"

ENV FUZZ=${FUZZ}
ENV FUZZ_DATADIR=/app/data/${FUZZ}
ENV FUZZ_HINT=${FUZZ_DATADIR}/hint
ENV ASAN_SYMBOLIZER_PATH=/bin/addr2line

USER root
WORKDIR /app
VOLUME /app/data

# One worker for each whole core of the CPU quota, or else for each core of the host.
ENTRYPOINT mkdir -p "${FUZZ_DATADIR}/crash" "${FUZZ_DATADIR}/corpus" || exit; \
    cores=$(nproc); \
    if [ -r /sys/fs/cgroup/cpu.max ] && read -r quota period </sys/fs/cgroup/cpu.max && \
        [ "$quota" != max ] && [ "$quota" -ge "$period" ]; then cores=$((quota / period)); fi; \
    exec /app/fuzzer \
    -artifact_prefix=${FUZZ_DATADIR}/crash/ \
    -merge_control_file=${FUZZ_DATADIR}/merge \
    -fork=${LIBFUZZ_FORKS:-$cores} \
    -runs=${LIBFUZZ_RUNS:--1} \
    -max_len=${LIBFUZZ_MAX_LEN:-10000} \
    -len_control=${LIBFUZZ_LEN_CONTROL:-100} \
    -timeout=${LIBFUZZ_TIMEOUT:-300} \
    -rss_limit_mb=${LIBFUZZ_RSS_LIMIT_MB:-1024} \
    -malloc_limit_mb=${LIBFUZZ_MALLOC_LIMIT_MB:-0} \
    -max_total_time=${LIBFUZZ_MAX_TOTAL_TIME:-0} \
    -merge=${LIBFUZZ_MERGE:-0} \
    -reload=${LIBFUZZ_RELOAD:-1} \
    -jobs=${LIBFUZZ_JOBS:-0} \
    -reduce_inputs=${LIBFUZZ_REDUCE_INPUTS:-1} \
    -print_pcs=${LIBFUZZ_PRINT_PCS:-0} \
    -print_final_stats=${LIBFUZZ_PRINT_FINAL_STATS:-1} \
    -detect_leaks=${LIBFUZZ_DETECT_LEAKS:-1} \
    -only_ascii=${LIBFUZZ_ONLY_ASCII:-0} \
    ${LIBFUZZ_SEED:+-seed=$LIBFUZZ_SEED} \
    ${LIBFUZZ_DICT:+-dict=$LIBFUZZ_DICT} \
    ${LIBFUZZ_MINIMIZE_CRASH:+-minimize_crash=$LIBFUZZ_MINIMIZE_CRASH} \
    ${LIBFUZZ_WORKERS:+-workers=$LIBFUZZ_WORKERS} \
    ${FUZZ_DATADIR}/corpus
