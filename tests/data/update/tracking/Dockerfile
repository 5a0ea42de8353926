FROM scratch
ADD rootfs.tar /
# Like a module that follows a branch, this changes while the checkout does not.
RUN ["/bin/bash", "-c", "read -r module </dev/tcp/127.0.0.1/8099 && echo $module >/module"]
ENTRYPOINT ["/fuzzer", "-artifact_prefix=/data/", "/data"]
