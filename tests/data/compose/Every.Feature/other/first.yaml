services:
  rooted:
    image: first
    volumes: ["./data:/data"]
