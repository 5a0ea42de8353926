# The output of `docker compose config`, in the terms of `fuzz-targets --json`.

# Compose writes its result so that it can be read again, with each dollar doubled.
tojson | gsub("\\$\\$"; "$") | fromjson
| . as $project
| .services | del(.prometheus, .grafana, .db) | to_entries[]
| .key as $name | .value
| {
    name: $name,
    image: (.image // .build.tags[0] // "\($project.name)-\($name)"),
    build_args: (.build.args // {}),
    command: (.command // []),
    entrypoint,
    environment: (.environment // {} | with_entries(select(.value != null))),
    user,
    working_dir,
    mounts: [.volumes[]? | {
        type,
        source: (if .type == "volume" and .source then $project.volumes[.source].name else .source end),
        target,
        read_only: (.read_only == true),
        create: (if .type == "bind" then .bind.create_host_path != false else null end),
    } | with_entries(select(.value != null))],
    options: [
        "--cap-add=\(.cap_add[]?)",
        "--add-host=\(.extra_hosts[]? | sub("="; ":"))",
        "--device=\(.devices[]? | "\(.source):\(.target):\(.permissions)")",
        "--dns=\(.dns[]?)",
        "--hostname=\(.hostname // empty)",
        if .init then "--init" else empty end,
        if .read_only then "--read-only" else empty end,
        "--security-opt=\(.security_opt[]?)",
        "--shm-size=\(.shm_size // empty)",
        "--sysctl=\(.sysctls // {} | to_entries[] | "\(.key)=\(.value)")",
        "--tmpfs=\(.tmpfs[]?)",
        "--ulimit=\(.ulimits // {} | to_entries[] | "\(.key)=\(.value | numbers // "\(.soft):\(.hard)")")"
    ] | sort,
}
