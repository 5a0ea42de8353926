services:
  overridden:
    image: after
    user: !reset null
    command: [after]
    entrypoint: null
    cap_add: [SYS_NICE]
    env_file: env/other.env
    environment:
      CHANGED: after
      DROPPED: !reset null
      LATER: !reset null
    volumes: !override ["./after:/after"]
  removed: !reset null
---
services:
  added:
    image: second-document
