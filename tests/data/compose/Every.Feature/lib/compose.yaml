name: ignored
services:
  included:
    build: .
    env_file: service.env
    environment: [LIB, "TAG=${TAG}"]
    volumes: ["./data:/data"]
  amended:
    image: amended:${LIB}
volumes:
  from-lib:
