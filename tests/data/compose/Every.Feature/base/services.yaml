services:
  parent:
    extends: {file: deep/services.yaml, service: ancestor}
    build:
      context: .
      args: {FUZZ: parent, CXXFLAGS: "-DA -DB"}
    cap_add: [SYS_PTRACE]
    command: [parent, argument]
    environment: [LEVEL=parent, "TAG=${TAG}"]
    extra_hosts: {two.invalid: 127.0.0.3}
    volumes: ["./theirs:/data", "./shared:/shared"]
